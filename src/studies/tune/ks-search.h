/* The search on one device: a knob at a time from the best so far, then a final. */
#pragma once

#include "studies/tune/ks-candidate-runner.h"

typedef struct {
  KsTuning *tuning; /* gets the KsSearch, once its starting point has been tried */
  KsCandidateRunner *runner;
  GPtrArray *tunables;     /* KsTunable */
  GPtrArray *start, *hint; /* settings; the second is tried next, and may be NULL */
  double budget;           /* seconds, without the final */

  KsProgressFunc on_progress;
  void (*on_change)(gpointer data);
  gpointer data;
} KsSearchJob;

/* Blocks. FALSE if cancelled. */
gboolean ks_search_run(const KsSearchJob *job);
