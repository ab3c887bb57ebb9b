/* How long a series of samples goes on, in a worker or of the user's script. */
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

/* 1 once the series is to end. */
double ks_sampling_get_share_done(const KsSampling *series, guint count, double elapsed);
