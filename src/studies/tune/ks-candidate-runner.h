/* Checks and times one setting after another on a device. The worker, its program and its buffers
 * stay for the next one, unless this one may have harmed them. */
#pragma once

#include "run/ks-prepare.h"
#include "studies/tune/ks-tuning.h"

typedef struct {
  /* Set by the caller. */
  const KsPrepared *first; /* has been executed, and has the data and the references */
  KsDevice *device;
  double timeout; /* for one execution */

  char *reset; /* set, in words, once Windows has reset the device: nothing more is tried */

  /*< private >*/
  KsDeviceRun *device_run;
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
