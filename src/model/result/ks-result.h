/* What a run measured. Reference counted, and not changed once it has been handed out. */
#pragma once

#include "array/ks-compare.h"
#include "model/device/ks-device.h"
#include "model/device/ks-peaks.h"
#include "model/experiment/ks-experiment.h"
#include "model/program/ks-program.h"
#include "model/result/ks-workload.h"

#define KS_RESULT_FORMAT "kernelscope-result"
#define KS_RESULT_VERSION 2

/* Fewer samples than this are flagged. */
#define KS_WANTED_SAMPLES 10

/* Seconds. */
typedef struct {
  GArray *values;        /* double, in the order taken; never NULL in a KsTiming */
  double median, q1, q3; /* 0 while there are no values */
} KsSamples;

void ks_samples_add(KsSamples *samples, double seconds);

typedef enum {
  KS_TIMING_DONE,
  KS_TIMING_TIMED_OUT, /* only `at_least` is known */
  KS_TIMING_SKIPPED,   /* likewise; it may be 0 */
  KS_TIMING_FAILED,    /* see `problem` */
} KsTimingState;

/* "done", "timed-out" and so on, for JSON; NULL ends them. */
extern const char *const ks_timing_state_keys[];

/* One step's part of the kernel time. */
typedef struct {
  char *kernel;
  KsSamples time;
  guint n_axes;
  gsize global[3], local[3];            /* local is zeros where the driver chose */
  guint64 local_memory, private_memory; /* bytes for a work-group, and for a work-item */
} KsStepTime;

/* The experiment on one device. */
typedef struct {
  KsDevice *device;
  guint threads;             /* of a CPU; 0 for any other device */
  gboolean cores_are_shared; /* among threads, which must then not be called cores */
  KsTimingState state;
  char *problem;
  double at_least; /* how long one execution had been running when it was stopped */

  KsSamples kernel;                   /* "Kernel": event time */
  KsSamples total;                    /* "With transfers": wall time, the headline */
  KsSamples upload, launch, download; /* the parts of `total`; a CPU has no transfers */
  guint n_slabs;                      /* if those overlap in `total`; otherwise 0 */
  KsSamples in_turn;                  /* and then what `total` is if they do not */
  KsSamples overlapped;               /* until ks_timing_settle_overlap() */
  KsSamples unpinned;                 /* `total` from ordinary memory; none for a CPU */
  KsSamples longest_launch;           /* of any step in any round, for the watchdog; not saved */
  double first_run;                   /* "First run": the sum of the next four, taken once */
  double context, build, pinning, first_execution;
  guint64 bytes_up, bytes_down;
  GPtrArray *steps; /* KsStepTime */

  char *widened_source;      /* what ran on that route; otherwise NULL. Not saved */
  gboolean may_skip_barrier; /* likewise: a work-item may return before a barrier */
  GPtrArray *comparisons;    /* KsComparison; baselines only */
  gboolean is_reference;     /* an unedited example's native version, which no baseline overrules */
} KsTiming;

/* Makes the overlapped samples the headline, if they are faster by more than noise. */
void ks_timing_settle_overlap(KsTiming *timing, guint n_slabs);

typedef struct {
  char *name;
  KsRole role;        /* never KS_ROLE_AUTO */
  KsArray *before;    /* what the kernel was given; NULL for zeros */
  KsArray *after;     /* after one execution on the chosen device; NULL if it was not written */
  KsArray *reference; /* what `after` was compared with; may be NULL */
  json_t *saved_before, *saved_after; /* in a saved result, what stands for the arrays */
} KsResultBuffer;

/* The codes of the notices that the program itself acts on. */
#define KS_NOTICE_BURNED_IN "burned-in-text"
#define KS_NOTICE_NOTHING_CHANGED "nothing-changed"
#define KS_NOTICE_NATIVE_IGNORES "native-ignores"
#define KS_NOTICE_VALUES_LOST "values-lost"
#define KS_NOTICE_UNKNOWN_VALUE "unknown-value"
#define KS_NOTICE_OVERSIZED "oversized"
#define KS_NOTICE_NEW_NANS "new-nans"
#define KS_NOTICE_UNWRITTEN "never-written"
#define KS_NOTICE_READS_OUTSIDE "reads-outside"

typedef struct {
  KsSeverity severity;
  char *code; /* stable */
  char *text;
  char *about; /* the field or buffer, of one that withholds the verdict; otherwise NULL */
} KsNotice;

/* Of a run on another computer; it is in none of the times. */
typedef struct {
  double seconds, bytes; /* for one execution: sending what was not yet there, and fetching */
  double here_seconds;   /* the same work on this computer, with transfers; 0 if unknown */
} KsNetwork;

typedef struct KsScriptTiming KsScriptTiming;

typedef struct {
  char *title; /* the example's, or the kernel's name */
  char *source_name, *source;
  GDateTime *time;
  char *setup;       /* every size and value that was used, a line each */
  char *options;     /* likewise for macros, parameters and build options; may be NULL */
  char *software;    /* "Kernelscope 0.1.0, Debian GNU/Linux 12"; may be NULL */
  gboolean is_saved; /* it was read from a document, and has no arrays */

  /* The files and folders that its inputs came from. They may name a patient, so they are for the
   * screen, and are never saved or exported. */
  GPtrArray *data_paths;

  KsTiming *device;     /* always KS_TIMING_DONE */
  GPtrArray *baselines; /* KsTiming: each CPU contender that was tried */
  gboolean pending;     /* the baselines or the script are still to come */
  gboolean only_script_is_left;
  KsScriptTiming *script; /* NULL unless the user asked for that comparison */

  KsNetwork network;
  double converting; /* seconds to make the buffers' contents, in none of the times. Not saved */
  KsWorkload workload;
  KsPeaks peaks; /* only of a result that was read from a file; see ks_bottleneck_new() */

  GPtrArray *buffers;      /* KsResultBuffer, in argument order */
  GPtrArray *comparisons;  /* KsComparison: against the user's reference files, if any */
  double tolerance;        /* as a share of the output's magnitude */
  GPtrArray *notices;      /* KsNotice */
  char *printed;           /* what the kernel printed in one execution, capped */
  guint64 printed_dropped; /* bytes past the cap */
} KsResult;

#define ks_result_awaits_baselines(result) ((result)->pending && !(result)->only_script_is_left)

/* Timings and buffers are reference counted too, so a pending result shares them with the last. */
KsTiming *ks_timing_new(KsDevice *device, guint threads);
/* For a run, with as many of a CPU's threads as may be used. */
KsTiming *ks_timing_new_here(KsDevice *device);
KsTiming *ks_timing_copy(const KsTiming *timing);
KsTiming *ks_timing_ref(KsTiming *timing);
void ks_timing_unref(KsTiming *timing);
KsStepTime *ks_timing_add_step(KsTiming *timing, const char *kernel);

/* For a whole that is made of parts: adds the first run of one, and its steps without samples. */
void ks_timing_add_first_run(KsTiming *whole, const KsTiming *part);

/* Its median over the sum of all the steps' medians; 0 while there are no samples. */
double ks_timing_get_step_share(const KsTiming *timing, const KsStepTime *step);

#define ks_timing_is_cpu(timing) ((timing)->device->kind == KS_DEVICE_CPU)
#define ks_timing_is_on(timing, which) ((timing)->device->route == (which))
#define ks_timing_was_stopped(timing)                                                              \
  ((timing)->state == KS_TIMING_TIMED_OUT || (timing)->state == KS_TIMING_SKIPPED)

/* Whether it finished, and gave the same outputs as the chosen device. */
gboolean ks_timing_is_verified(const KsTiming *timing);

/* How much of a stopped timing's `at_least` can be put down to the kernel; may be 0. */
double ks_timing_get_bound(const KsTiming *timing);

KsResult *ks_result_new(void);

/* A result that can be added to while others read the original. */
KsResult *ks_result_copy(const KsResult *result);
KsResult *ks_result_ref(KsResult *result);
void ks_result_unref(KsResult *result);

#define ks_result_get_language(result) ks_language_detect((result)->source_name, (result)->source)

/* The chosen device or the baseline that is on the widened route, or NULL. */
const KsTiming *ks_result_find_widened(const KsResult *result);

KsResultBuffer *ks_result_add_buffer(KsResult *result, const char *name, KsRole role);
const KsResultBuffer *ks_result_find_buffer(const KsResult *result, const char *name);
KsNotice *ks_result_add_notice(KsResult *result, KsSeverity severity, const char *code,
                               const char *format, ...) G_GNUC_PRINTF(4, 5);
gboolean ks_result_has_notice(const KsResult *result, const char *code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsTiming, ks_timing_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsResult, ks_result_unref)
