/* Mistakes that raise no error: output that was never written, new NaNs, and results that depend on
 * luck or on memory outside the buffers. */
#pragma once

#include "run/ks-device-run.h"

/* Adds a notice for each. `trial` has been sampled with `keep_worker`; this runs the kernels a few
 * more times in that worker, unless the trial is brief, and ends it. Nothing that goes wrong here
 * fails the run. FALSE if Windows reset the device meanwhile, which is a notice too. */
gboolean ks_rerun_checks(KsDeviceRun *trial, const KsPlan *plan, GPtrArray *before,
                         KsResult *result);
