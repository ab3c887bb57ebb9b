#pragma once

#include "base/ks-json.h"
#include "runner/backends/opencl/loader/ks-cl.h"

/* What the device answers to each row of ks-properties.h, or the platform if `device` is NULL. */
json_t *ks_probe_properties(cl_platform_id platform, cl_device_id device);
