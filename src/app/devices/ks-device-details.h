/* The pane beside the tree: the verdict on one row, over tabs with its checks and properties. Its
 * buttons activate the page's "devices.*" actions. */
#pragma once

#include "app/devices/ks-device-row.h"

#include <adwaita.h>

#define KS_TYPE_DEVICE_DETAILS (ks_device_details_get_type())
G_DECLARE_FINAL_TYPE(KsDeviceDetails, ks_device_details, KS, DEVICE_DETAILS, AdwBin)

/* Call it again when the row has changed. A snapshot's row offers nothing to do. */
void ks_device_details_show(KsDeviceDetails *self, KsDeviceRow *row, gboolean is_snapshot);
