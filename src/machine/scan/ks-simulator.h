/* Oclgrind, which interprets kernels and watches every access that they make. */
#pragma once

#include "model/device/ks-device.h"

/* Oclgrind as a device, whether or not it is registered as a driver. If it is not installed, the
 * error is KS_ERROR_NO_DEVICE, and says how to get it. */
KsDevice *ks_simulator_find(GError **error);
