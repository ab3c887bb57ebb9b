/* Taking data through the steps in slabs along its slowest axis, so that one slab goes up while
 * another is worked on and a third comes down. The kernels see each slab as whole data, with
 * margins that are thrown away. run/ks-slabs.h makes the descriptions. */
#pragma once

#include "runner/ks-launch.h"

typedef struct KsConveyor KsConveyor;

/* For links that have been loaded. Leaves the selection as it was, as the others do. */
KsConveyor *ks_conveyor_new(const json_t *description, GError **error);
void ks_conveyor_free(KsConveyor *self);

/* Thin slabs start the download sooner, and thick ones have less overhead, so each of `offers` is
 * tried. NULL if none works. */
KsConveyor *ks_conveyor_choose(const json_t *offers, guint n_tries);

guint ks_conveyor_count_slabs(const KsConveyor *self);

/* Gives only `wall`, which then includes the transfers. */
gboolean ks_conveyor_overlap(KsConveyor *self, KsExecution *execution, GError **error);

/* Waits after each transfer and launch, to time them apart. */
gboolean ks_conveyor_take_turns(KsConveyor *self, KsExecution *execution, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsConveyor, ks_conveyor_free)
