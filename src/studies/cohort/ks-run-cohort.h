/* Taking a cohort through an experiment. Several cases are in hand at once, each in a lane of its
 * own that reads it, waits for a device's warm worker, and writes its outputs. */
#pragma once

#include "run/ks-run.h"
#include "studies/cohort/ks-cohort.h"

typedef struct {
  KsRunRequest run;   /* its experiment is changed; its progress is that of the check */
  const char *series; /* the rule of ks_case_read(), or NULL */
  GPtrArray *helpers; /* KsDevice: further GPUs that share the cases; may be NULL */

  /* The figures of a case's output, or NULL if that is no mask. */
  json_t *(*measure)(KsArray *input, KsArray *output, const char *name);

  /* Optional. Called after the check and after each case, one call at a time, with run.data.
   * `ended` is NULL the first time. */
  void (*on_case)(const KsCohort *cohort, const KsCase *ended, gpointer data);
} KsCohortRequest;

/* The chosen device, and then its helpers. */
#define ks_cohort_request_count_devices(request)                                                   \
  (1 + ((request)->helpers != NULL ? (request)->helpers->len : 0))
#define ks_cohort_request_get_device(request, index)                                               \
  ((index) == 0 ? (request)->run.device : (KsDevice *)(request)->helpers->pdata[(index)-1])

/* Blocks. A case's own failure is no error. If the checked case differs from the CPU's, none is
 * run. After an error, the cohort has what had been done by then. */
gboolean ks_run_cohort(const KsCohortRequest *request, KsCohort *cohort, GCancellable *cancellable,
                       GError **error);

gboolean ks_cohort_differs(const KsCohort *cohort);
