/* Taking data through the steps in slabs along its slowest axis, so that one slab goes up while
 * another is worked on and a third comes down. The kernels see each slab as whole data, with
 * margins that are thrown away. run/ks-slabs.h makes the descriptions. */
#pragma once

#include "runner/ks-launch.h"

typedef struct KsStream KsStream;

/* For links that have been loaded. Leaves the selection as it was, as the others do. */
KsStream *ks_stream_new(const json_t *description, GError **error);
void ks_stream_free(KsStream *self);

guint ks_stream_count_slabs(const KsStream *self);

/* Gives only `wall`, which then includes the transfers. */
gboolean ks_stream_overlap(KsStream *self, KsExecution *execution, GError **error);

/* Waits after each transfer and launch, to time them apart. */
gboolean ks_stream_take_turns(KsStream *self, KsExecution *execution, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsStream, ks_stream_free)
