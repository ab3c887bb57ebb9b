/* Cutting a run into slabs, for runner/ks-conveyor.h. */
#pragma once

#include "run/ks-prepare.h"

/* Ways to overlap the transfers of `links`, a KsPrepared for each of `runs`, for the worker to
 * choose from. Empty if they cannot be cut, or are too small to gain by it. */
json_t *ks_slabs_offer(KsPrepared *const *links, KsDeviceRun *const *runs, guint count);

/* Whether each has a reach of its own, so that seams show a mistake. A point operation may have
 * them for a good reason, such as a value that depends on its place. */
gboolean ks_slabs_are_declared(KsPrepared *const *links, guint count);

/* For a built-in filter whose data the device cannot hold: gives `self` a plan and its `slabs`. */
gboolean ks_slabs_plan_oversized(KsPrepared *self, KsProgram *program);

/* What such data is planned for: the device, with the computer's memory. */
KsDevice *ks_slabs_dup_roomy(const KsDevice *device);

/* The part of the data that one launch gets. */
double ks_slabs_get_share(const KsPrepared *self);
