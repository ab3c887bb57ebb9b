/* What is installed for building OpenCL and CUDA programs. Two parts of the facts tell of it:
 *
 *   tools  {opencl: {include, library}, toolkits: [{path, version, compiler, include, library}]}
 *   cuda   {cuda_version, call, error, cards: [{name, address, correct, call, error}]}
 *
 * "include" and "library" are folders. Windows has no "opencl" but a list, "sdks", of [{name, path,
 * include, library}], and there each entry may have a "library32". "cuda" is the outcome of a test
 * kernel, in which "call" and "error" name what failed. */
#pragma once

#include "base/ks-json.h"

/* The "tools" part, which each platform's folder implements. It never fails. */
json_t *ks_system_find_tools(GError **error);

/* Every way of packaging CUDA has this header, where only some have a version.json. */
#define KS_CUDA_HEADER "cuda_runtime_api.h"

/* "12.4", from that header in the folder `include`; or NULL. */
char *ks_toolkit_read_version(const char *include);
