/* Asking a worker for the widened form of a plan's kernels. */
#pragma once

#include "plan/ks-plan.h"

/* The reply that ks-widen.h describes. Blocks. An obstacle is KS_ERROR_BUILD, with its line. */
json_t *ks_widen_plan(const KsExperiment *experiment, const KsPlan *plan, gboolean shaken,
                      GCancellable *cancellable, GError **error);
