/* A worker's series of timed samples. They go to the parent as they are taken, so that skipping
 * keeps them. */
#pragma once

#include "model/result/ks-series.h"

/* `timeout` is the limit for one sample. A `brief` series gets a fraction of the time. */
gboolean ks_sampling_run(const KsSampling *full, double timeout, gboolean brief, GError **error);

/* Restarts the parent's clock, with room for a series to begin. */
void ks_sampling_announce(double timeout);
