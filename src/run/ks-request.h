/* What is asked of a run, or of a study that is made of runs. */
#pragma once

#include "model/device/ks-device.h"
#include "model/result/ks-result.h"
#include "plan/ks-plan.h"
#include "run/script/ks-script.h"

typedef enum {
  KS_RUN_PREPARING, /* reading files, building, making data */
  KS_RUN_DEVICE,    /* on the chosen device: a window must not animate now */
  KS_RUN_BASELINE,  /* on the CPU: the same, and this part can be skipped */
} KsRunStage;

typedef enum {
  KS_PURPOSE_TIME,         /* a cold build, every series of samples, and the extra runs */
  KS_PURPOSE_TIME_BRIEFLY, /* one of many runs, for which a few samples will do */
  KS_PURPOSE_CAPTURE, /* one execution, with its inputs and its outputs as the device has them */
  KS_PURPOSE_EXECUTE, /* one execution, in the least memory */
  KS_PURPOSE_PLAN,    /* nothing is executed as it stands, so no data is made */
} KsPurpose;

#define ks_purpose_is_timed(purpose) ((purpose) <= KS_PURPOSE_TIME_BRIEFLY)

typedef struct {
  KsExperiment *experiment; /* only `bind` and ks_experiment_aim() change it */
  KsInputs *inputs;         /* brought up to date by the run */
  KsDevice *device;
  GPtrArray *devices; /* every usable KsDevice of its computer; the CPUs are the baselines */
  KsPurpose purpose;
  gboolean names_options;    /* questions end with the options that answer them */
  guint link;                /* the experiment's place in a chain, from 1; otherwise 0 */
  gboolean ignores_watchdog; /* the user has had the warning of ks-watchdog-forecast.h */

  /* All of the following may be NULL. The functions are called in the running thread. */
  GCancellable *skip; /* ends the baseline only; the run still succeeds */
  void (*on_progress)(KsRunStage stage, const char *phase, double fraction, gpointer data);
  void (*on_device_done)(KsResult *pending, gpointer data);
  gpointer data;

  /* Completes the experiment once the signatures are known, or refuses. ks_prepare() clears it,
   * so a study that prepares again binds only once. */
  gboolean (*bind)(KsExperiment *experiment, const KsProgram *program, gpointer bind_data,
                   GError **error);
  gpointer bind_data;

  GPtrArray *home_devices; /* this computer's, to time the same work on, if that is another */
  KsScript *script;        /* for ks_run() to time as well, or NULL */
} KsRunRequest;
