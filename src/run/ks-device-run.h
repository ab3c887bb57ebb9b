/* One device's part in a run, in a fresh worker: build, execute once under guard, then sample. */
#pragma once

#include "ipc/ks-worker.h"
#include "model/result/ks-result.h"
#include "plan/ks-plan.h"

typedef struct {
  /* Set by the caller. */
  const KsExperiment *experiment;
  KsDevice *device;
  gboolean one_thread;
  GCancellable *cancellable;
  KsProgressFunc progress;
  gpointer progress_data;
  gboolean brief;       /* a few samples will do */
  gboolean keep_worker; /* after sampling */
  gboolean kernel_only; /* no samples with transfers */

  KsTiming *timing;
  GArray *roles;          /* KsRole, for each of the plan's buffers */
  GPtrArray *after;       /* KsArray likewise; NULL for those that were not downloaded */
  GArray *changed;        /* gboolean likewise */
  GPtrArray *after_bytes; /* `after` in the device's layout, if the caller puts a list here */
  char *printed;
  guint64 printed_dropped;
  char *ignored; /* by a native version: see ks_native_dup_ignored() */
  KsWorker *worker;

  /*< private >*/
  double executing_since, reported_at, heard_at;
  gboolean guard_touched; /* so the device still answers, however long it took */
} KsDeviceRun;

/* Each follows the one before. `before` holds a KsArray, or NULL for zeros, for each buffer. */
KsProgram *ks_device_run_build(KsDeviceRun *trial, GError **error);
gboolean ks_device_run_execute(KsDeviceRun *trial, const KsPlan *plan, GPtrArray *before,
                               GError **error);

/* In place of those two, where the device is an example's native version. */
gboolean ks_device_run_execute_native(KsDeviceRun *trial, const KsPlan *plan, GPtrArray *before,
                                      GError **error);

/* The samples taken so far are kept even if this fails. It ends the worker, unless that is kept. */
gboolean ks_device_run_sample(KsDeviceRun *trial, GError **error);

void ks_device_run_clear(KsDeviceRun *trial);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsDeviceRun, ks_device_run_clear)
