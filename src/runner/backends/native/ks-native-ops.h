/* The worker's requests that run an example's native version, as "execute" and "sample" run
 * kernels. */
#pragma once

#include "base/ks-json.h"

json_t *ks_op_execute_native(const json_t *args, GError **error);
json_t *ks_op_sample_native(const json_t *args, GError **error);
