/* Mistakes that raise no error: output that was never written, new NaNs, and results that depend on
 * luck or on memory outside the buffers. */
#pragma once

#include "run/ks-prepare.h"

/* Adds a notice for each to the result. It runs the kernels a few more times in `device_run`, which
 * has been sampled, and frees that; with NULL it only reads the outputs. Nothing that goes wrong
 * here fails the run. */
void ks_rerun_checks(KsPrepared *prepared, KsDeviceRun *device_run);
