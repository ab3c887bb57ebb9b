/* One run at many sizes. Blocks. Once anything has
 * been measured, cancelling is no error: it gives what there is. */
#pragma once

#include "run/ks-run.h"

#include "studies/sweep/ks-sweep.h"

#define KS_SWEEP_BUDGET 60.0

typedef struct {
  KsRunRequest run; /* its progress covers the whole sweep */
  double budget;    /* seconds, which no size is started that seems likely to pass */
  GArray *sides;    /* gsize: the longest side of each size, ascending; NULL to have them chosen */

  /* May be NULL. Called in the running thread, with `run.data`, after each size. */
  void (*on_point)(const KsSweep *sweep, gpointer data);
} KsSweepRequest;

/* A size that fails is one point; it is an error only if all do. */
KsSweep *ks_run_sweep(const KsSweepRequest *request, GCancellable *cancellable, GError **error);
