/* One experiment at a range of sizes, and where the chosen device starts to win. */
#pragma once

#include "model/result/ks-verdict.h"

#define KS_SWEEP_VERSION 1

/* One size. It holds no data, so a long sweep needs no more memory than its largest run. */
typedef struct {
  KsShape size;
  char *failure;               /* why it has no times, or NULL */
  KsResult *result;            /* without its buffers; NULL if it failed */
  KsTiming *device, *baseline; /* NULL if it failed; the baseline may be NULL or unfinished */
  KsOutcome outcome;           /* these four as in KsVerdict */
  double speedup;
  gboolean is_upper_bound;
  guint64 launches_to_win;
} KsSweepPoint;

typedef enum {
  KS_SWEEP_RUNNING,
  KS_SWEEP_COMPLETE,
  KS_SWEEP_OUT_OF_TIME,
  KS_SWEEP_OUT_OF_MEMORY,
  KS_SWEEP_FAILING, /* the last sizes failed, so larger ones were not tried */
  KS_SWEEP_CANCELLED,
  KS_SWEEP_WATCHDOG,         /* Windows reset the card, or would have at the next size */
  KS_SWEEP_MISSES_REFERENCE, /* at the experiment's own size, which is then the only one */
} KsSweepEnd;

typedef struct {
  char *title;
  KsDevice *device;
  GPtrArray *notes;  /* sentences: what was varied, and the runs' warnings */
  GPtrArray *points; /* KsSweepPoint, smallest first */
  KsSweepEnd end;
} KsSweep;

KsSweep *ks_sweep_new(KsDevice *device);
KsSweep *ks_sweep_copy(const KsSweep *sweep);
void ks_sweep_free(KsSweep *sweep);

/* Takes `result`'s figures; with none, the size failed because of `failure`. */
const KsSweepPoint *ks_sweep_add(KsSweep *sweep, const KsShape *size, const KsResult *result,
                                 const char *failure);

#define ks_sweep_point_is_verified(point) ((point)->speedup > 0)

/* Of the verified sizes. A win is one beyond the spread of the samples. */
typedef enum {
  KS_WINS_UNKNOWN, /* no size is verified */
  KS_WINS_DIFFERENT,
  KS_WINS_ALWAYS,
  KS_WINS_NEVER,
  KS_WINS_WITHIN_NOISE,
  KS_WINS_ABOVE,
  KS_WINS_BELOW,
  KS_WINS_BETWEEN,
  KS_WINS_SCATTERED,
} KsWins;

/* Where a win begins or ends. */
typedef struct {
  const KsSweepPoint *before, *after;
  KsShape size; /* to two digits; where one neighbour is a tie, that neighbour's */
  double seconds;
  gboolean is_tie;
} KsCrossing;

/* `crossings` gets a GArray of KsCrossing, smallest first. */
KsWins ks_sweep_judge(const KsSweep *sweep, GArray **crossings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsSweep, ks_sweep_free)
