/* The header bar's list of devices. Emits "changed" when its device may have. */
#pragma once

#include "model/device/ks-device.h"

#include <adwaita.h>

#define KS_TYPE_DEVICE_CHOOSER (ks_device_chooser_get_type())
G_DECLARE_FINAL_TYPE(KsDeviceChooser, ks_device_chooser, KS, DEVICE_CHOOSER, AdwBin)

/* Where the user's choice is kept; may be NULL. A device that is absent stays the choice for
 * when it is back, and the best one stands in for it. */
void ks_device_chooser_set_settings(KsDeviceChooser *self, GSettings *settings);

void ks_device_chooser_set_devices(KsDeviceChooser *self, GPtrArray *devices, gboolean scanning);

/* As if the user had picked it from the list. */
void ks_device_chooser_choose(KsDeviceChooser *self, KsDevice *device);

/* NULL while there are none. */
KsDevice *ks_device_chooser_get_device(KsDeviceChooser *self);
