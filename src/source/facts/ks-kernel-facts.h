/* What a driver does not tell about a kernel, from Clang's view of it: macros, constants and helper
 * functions have been followed, and inactive branches are gone. */
#pragma once

#include "base/ks-json.h"

/* The worker's request, in a worker that loads no driver. It takes the "source", its "options" and
 * "folder", and the "program" as a driver describes it. It gives the "program" with its facts and
 * its kernels in the source's order, or else the "obstacle". */
json_t *ks_op_read_kernels(const json_t *args, GError **error);
