/* Asks a worker of its own for the widened form of a plan's kernels. */
#pragma once

#include "plan/ks-plan.h"

typedef enum {
  KS_WIDEN_PLAINLY,
  KS_WIDEN_SHAKEN,   /* see ks-rounding.h */
  KS_WIDEN_ONE_LANE, /* CUDA as written */
} KsWidening;

/* The reply of ks-widen.h; KS_ERROR_BUILD, with the reason, where there is none. An earlier reply,
 * `last`, is given again if it answers the same question; it may be NULL. */
json_t *ks_widen_plan(const KsExperiment *experiment, const KsPlan *plan, const char *host,
                      KsWidening widening, json_t *last, GCancellable *cancellable, GError **error);
