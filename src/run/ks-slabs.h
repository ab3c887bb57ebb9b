/* Cutting a run into slabs, for runner/ks-conveyor.h. */
#pragma once

#include "run/ks-prepare.h"

/* Ways to overlap the transfers of `links`, a KsPrepared for each of `runs`, for the worker to
 * choose from. Empty if they cannot be cut, or are too small to gain by it. */
json_t *ks_slabs_offer(KsPrepared *const *links, KsDeviceRun *const *runs, guint count);

/* For a built-in filter whose data the device cannot hold: gives `self` a plan and its `slabs`. */
gboolean ks_slabs_plan_oversized(KsPrepared *self, KsProgram *program);
