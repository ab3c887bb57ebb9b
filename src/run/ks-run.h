/* A whole run: build, check and time on the chosen device, then on the CPU, and compare. */
#pragma once

#include "model/device/ks-device.h"
#include "model/result/ks-result.h"
#include "plan/ks-plan.h"

typedef enum {
  KS_RUN_PREPARING, /* reading files, building, making data */
  KS_RUN_DEVICE,    /* on the chosen device: a window must not animate now */
  KS_RUN_BASELINE,  /* on the CPU: the same, and this part can be skipped */
} KsRunStage;

typedef struct {
  const KsExperiment *experiment;
  KsInputs *inputs; /* brought up to date by the run */
  KsDevice *device;
  GPtrArray *devices; /* every usable KsDevice; the CPUs among them are the baselines */

  /* All of the following may be NULL. The functions are called in the running thread. */
  GCancellable *skip; /* ends the baseline only; the run still succeeds */
  void (*on_progress)(KsRunStage stage, const char *phase, double fraction, gpointer data);
  void (*on_device_done)(KsResult *pending, gpointer data);
  gpointer data;

  /* The last moment to change the experiment, now that the signatures are known, or to refuse. */
  gboolean (*on_built)(const KsProgram *program, gpointer data, GError **error);

  gboolean brief; /* one of many runs, for which a few samples will do */

  /* KsDevice of any kind, timed in full in place of the baselines, with `on_device_done` after
   * each. The result is then a line-up, and has no verdict. May be NULL. */
  GPtrArray *rivals;

  gboolean ignores_watchdog; /* the user has had the warning of ks-watchdog.h */
} KsRunRequest;

/* Blocks. Outputs that differ are a result, not an error. */
KsResult *ks_run(const KsRunRequest *request, GCancellable *cancellable, GError **error);
