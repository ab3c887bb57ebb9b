/* Checks and times one setting after another on a device. The worker, its program and its buffers
 * stay for the next one, unless this one may have harmed them. */
#pragma once

#include "run/ks-device-run.h"
#include "run/ks-run.h"
#include "studies/tune/ks-tuning.h"

typedef struct {
  /* Set by the caller. Plans are made for the request's device, so a CPU solves the same problem.
   */
  const KsRunRequest *request;
  const KsResult *first_run; /* has the data and the references */
  const KsPlan *first_plan;
  KsDevice *device;
  double timeout; /* for one execution */
  GCancellable *cancellable;

  char *reset; /* set, in words, once Windows has reset the device: nothing more is tried */

  /*< private >*/
  KsWorker *worker;
  KsProgram *program;
  char *built_with;   /* the build settings of `program` */
  KsPlan *loaded;     /* the plan whose buffers the worker holds, or NULL */
  GPtrArray *matched; /* the first outputs that were right */
} KsBench;

/* Sets the candidate's state, and adds its samples to `time`. FALSE if cancelled or reset. */
gboolean ks_bench_try(KsBench *bench, KsCandidate *candidate, KsSamples *time);

/* Builds if need be. */
KsPlan *ks_bench_plan(KsBench *bench, const KsExperiment *variant, GError **error);

void ks_bench_clear(KsBench *bench);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsBench, ks_bench_clear)
