/* Asking a worker for an example's native version. */
#pragma once

#include "plan/ks-plan.h"

/* Stands for the native version in a result. It is named after the first CPU among `devices`. */
KsDevice *ks_native_device_new(GPtrArray *devices);

/* Whether the source is still the example's, so that the native version says what is right. */
gboolean ks_native_is_reference(const KsExperiment *experiment);

/* "n, RADIUS": the arguments and macros that were changed from the example's and are not among the
 * keys of `follows`, the values that the native version reads. NULL if there are none. */
char *ks_native_dup_ignored(const KsExperiment *experiment, const KsPlan *plan,
                            const json_t *follows);

/* `before` holds a KsArray, or NULL for zeros, for each of the plan's buffers. */
json_t *ks_native_request_new(const KsExperiment *experiment, const KsPlan *plan,
                              GPtrArray *before);
