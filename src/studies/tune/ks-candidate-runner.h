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
} KsCandidateRunner;

/* Sets the candidate's state, and adds its samples to `time`. FALSE if cancelled or reset. */
gboolean ks_candidate_runner_try(KsCandidateRunner *runner, KsCandidate *candidate,
                                 KsSamples *time);

/* Builds if need be. */
KsPlan *ks_candidate_runner_plan(KsCandidateRunner *runner, const KsExperiment *variant,
                                 GError **error);

void ks_candidate_runner_clear(KsCandidateRunner *runner);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsCandidateRunner, ks_candidate_runner_clear)
