/* Tuning: a first run for the data and the reference, then a search on the chosen device, and
 * another on the CPU baseline. */
#pragma once

#include "run/ks-run.h"
#include "studies/tune/ks-tuning.h"

#define KS_TUNE_BUDGET 20.0

typedef struct {
  /* Its `on_progress` covers all of the tuning. */
  KsRunRequest run;
  double budget; /* seconds of searching on each device */

  /* May be NULL. Called in the running thread, with the run's `data`. */
  void (*on_update)(const KsTuning *so_far, gpointer data);
} KsTuneRequest;

/* Blocks. Once the starting point has been timed, cancelling gives what has been found. */
KsTuning *ks_tune(const KsTuneRequest *request, GCancellable *cancellable, GError **error);
