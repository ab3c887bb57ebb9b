/* A whole run: prepare, execute on the chosen device, then time the baselines and compare. */
#pragma once

#include "run/ks-request.h"

/* Blocks. Outputs that differ are a result, not an error. An untimed purpose gives a result with
 * no samples, which has no verdict. On the widened route, a run that fails or that differs from the
 * kernel as written is made again as written. */
KsResult *ks_run(const KsRunRequest *request, GCancellable *cancellable, GError **error);
