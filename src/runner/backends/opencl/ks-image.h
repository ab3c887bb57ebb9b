/* Creating images and samplers on the session's device. */
#pragma once

#include "runner/backends/opencl/loader/ks-cl.h"

/* `description` is a ks_fill_describe_image(). `region` gets the three sizes. `host` is the memory
 * that it lives in, or NULL. */
cl_mem ks_image_create(const json_t *description, gpointer host, size_t *region, cl_int *status);

/* Fails if `status` says that the device has no such image. Other failures are the caller's. */
gboolean ks_image_check(const json_t *description, const char *name, cl_int status, GError **error);

/* `settings` is a ks_sampler_to_string(). */
cl_int ks_image_set_sampler(cl_kernel kernel, cl_uint index, const char *settings);
