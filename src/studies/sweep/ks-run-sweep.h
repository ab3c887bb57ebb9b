/* Studies made of runs: one at many sizes, and one on every device. Calls block. Once anything has
 * been measured, cancelling is no error: it gives what there is. */
#pragma once

#include "run/ks-run.h"
#include "studies/all-devices/ks-ranking.h"
#include "studies/sweep/ks-sweep.h"

#define KS_SWEEP_BUDGET 60.0

typedef struct {
  KsRunRequest run; /* its progress covers the whole sweep; `on_built` is called once */
  double budget;    /* seconds, which no size is started that seems likely to pass */
  GArray *sides;    /* gsize: the longest side of each size, ascending; NULL to have them chosen */

  /* May be NULL. Called in the running thread, with `run.data`, after each size. */
  void (*on_point)(const KsSweep *sweep, gpointer data);
} KsSweepRequest;

/* A size that fails is one point; it is an error only if all do. */
KsSweep *ks_run_sweep(const KsSweepRequest *request, GCancellable *cancellable, GError **error);

/* A device that fails is one row, likewise. `on_device` may be NULL, and takes its line-up. */
KsRanking *ks_run_all_devices(const KsRunRequest *request,
                              void (*on_device)(KsRanking *ranking, gpointer data),
                              GCancellable *cancellable, GError **error);
