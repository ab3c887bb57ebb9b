/* A plan and its data as the worker's "execute" request. */
#pragma once

#include "plan/ks-plan.h"

/* `lent` gets the KsArray that the request names for each buffer, or NULL, and must outlast the
 * call. With `in_place` each buffer has one, which the worker writes to. */
json_t *ks_execute_request_new(const KsPlan *plan, const KsDevice *device, GPtrArray *before,
                               gboolean in_place, double timeout, GPtrArray *lent, GError **error);

/* What differs from that request in a plan of ks_plan_new_slab(). */
json_t *ks_execute_request_describe_slab(const KsPlan *slab, guint link);
