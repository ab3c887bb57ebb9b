/* A worker's series of timed samples. They go to the parent as they are taken, so that skipping
 * keeps them. */
#pragma once

#include "model/result/ks-result.h"

/* A series ends at `most` samples; or with `wanted` once `enough` seconds have passed; or with
 * three after `budget` seconds; or with one after three times that. */
typedef struct {
  gboolean (*take)(json_t *sample, GError **error);
  guint wanted, most;
  double enough, budget;
  double from, to; /* its share of the progress */
} KsSampling;

#define KS_SAMPLING_ON_CPU(take)                                                                   \
  {                                                                                                \
    take, KS_WANTED_SAMPLES, 200, 0.4, 5, 0, 1                                                     \
  }

/* Seconds for a copy into new memory, with its checking, on the slowest of computers. */
#define ks_allow_for_copying(bytes) ((double)(bytes) / 20e6)

/* `timeout` is the limit for one sample. A `brief` series gets a fraction of the time. */
gboolean ks_sampling_run(const KsSampling *full, double timeout, gboolean brief, GError **error);

/* Restarts the parent's clock, with room for a series to begin. */
void ks_sampling_announce(double timeout);
