/* One device's part in a run, in a worker of its own: build, execute once under guard, then
 * sample. Calls block. */
#pragma once

#include "model/result/ks-result.h"
#include "run/ks-outputs.h"

typedef struct KsDeviceRun KsDeviceRun;

typedef enum {
  KS_DEVICE_RUN_COLD = 1 << 0,       /* with the driver's compile cache off */
  KS_DEVICE_RUN_ONE_THREAD = 1 << 1, /* of a CPU runtime */
  KS_DEVICE_RUN_KEEP_BYTES = 1 << 2, /* see KsOutputs */
  /* One execution, and nothing after it. The kernel may work in the very memory of its data, unless
   * that is a file's: of a buffer that changes or swaps, only the summary then stays true. */
  KS_DEVICE_RUN_IN_PLACE = 1 << 3,
  KS_DEVICE_RUN_SHAKEN = 1 << 4, /* widened for ks_device_run_shake() */
  /* Executes again and again: what has not changed is neither built nor uploaded again, and scratch
   * buffers are not looked at. */
  KS_DEVICE_RUN_WARM = 1 << 5,
} KsDeviceRunFlags;

typedef enum {
  KS_SAMPLE_BRIEFLY = 1 << 0,
  KS_SAMPLE_KERNEL_ONLY = 1 << 1, /* no samples with transfers */
} KsSampleFlags;

/* `progress` may be NULL. The worker ends with the last reference. */
KsDeviceRun *ks_device_run_new(KsDevice *device, KsDeviceRunFlags flags, KsProgressFunc progress,
                               gpointer progress_data, GCancellable *cancellable);
/* Takes what ks-slabs.h has made, or NULL: for the next execution a way to cut it, and for the next
 * samples the offers. */
void ks_device_run_cut(KsDeviceRun *self, json_t *slabs);

/* Whether the outputs in slabs were other than those of the whole data. */
gboolean ks_device_run_found_seams(const KsDeviceRun *self);

/* Whether a native version's threads had to share their cores while it was sampled. */
gboolean ks_device_run_was_crowded(const KsDeviceRun *self);

guint ks_device_run_get_link(const KsDeviceRun *self);

KsDeviceRun *ks_device_run_ref(KsDeviceRun *self);
void ks_device_run_unref(KsDeviceRun *self);

/* For a link of a chain, in the worker of `first`. Links run in the order of their numbers. */
KsDeviceRun *ks_device_run_new_link(KsDeviceRun *first, guint link);

/* For one that outlasts the job that it was made for. */
void ks_device_run_attend(KsDeviceRun *self, KsProgressFunc progress, gpointer progress_data,
                          GCancellable *cancellable);

/* In later executions, that buffer gets what one of an earlier link holds on the device, in place
 * of its data. With `shares` it works in the same memory. A NULL `giver` ends that. */
void ks_device_run_feed(KsDeviceRun *self, guint buffer, const KsDeviceRun *giver, guint given,
                        gboolean shares);

/* The next execution fetches only that plane of the buffer, and gives a draft: `earlier`, which
 * has the buffer's layout and must last until then, with that plane in it. */
void ks_device_run_peek(KsDeviceRun *self, guint buffer, const KsPeek *peek,
                        const KsArray *earlier);

/* As ks_build(). It may be called again, for another setting. */
KsProgram *ks_device_run_build(KsDeviceRun *self, const KsExperiment *experiment, GError **error);

/* On the widened route, and for CUDA on a CPU, builds the plan's kernels in that form, in place of
 * any others. Otherwise it does nothing. */
gboolean ks_device_run_widen(KsDeviceRun *self, const KsExperiment *experiment, const KsPlan *plan,
                             GError **error);

/* `before` holds a KsArray, or NULL for zeros, for each buffer. A second execution gets a new
 * timing, and what fits of the first one's memory. */
KsOutputs *ks_device_run_execute(KsDeviceRun *self, const KsPlan *plan, GPtrArray *before,
                                 double timeout, GError **error);

/* In place of those two, where the device is an example's native version. */
KsOutputs *ks_device_run_execute_native(KsDeviceRun *self, const KsExperiment *experiment,
                                        const KsPlan *plan, GPtrArray *before, GError **error);

/* For one that samples what others have executed. */
void ks_device_run_set_timeout(KsDeviceRun *self, double timeout);

/* Of all links in the worker together. The samples taken so far are kept even if this fails. */
gboolean ks_device_run_sample(KsDeviceRun *self, KsSampleFlags flags, GError **error);

/* After those: from ordinary memory, and into a copy of the timing, which may be on show by now. */
gboolean ks_device_run_sample_unpinned(KsDeviceRun *self, GError **error);

/* One more execution, after the samples; it gives a list like KsOutputs' `after`. Consumes
 * `changes`, which the worker's ks-rerun.c reads. */
GPtrArray *ks_device_run_again(KsDeviceRun *self, const KsPlan *plan, json_t *changes,
                               double timeout, GError **error);

KsTiming *ks_device_run_get_timing(const KsDeviceRun *self);

/* Whether the kernel's median time is by our clock, because the driver's was false. */
gboolean ks_device_run_used_wall_clock(const KsDeviceRun *self);

/* The worker's own folder, once it has built. */
const char *ks_device_run_get_scratch(const KsDeviceRun *self);

/* Which shaking later executions get, from 1; 0 for none. See ks-rounding.h. */
void ks_device_run_shake(KsDeviceRun *self, guint shaking);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsDeviceRun, ks_device_run_unref)
