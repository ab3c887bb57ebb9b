/* The Devices page: the machine as a tree, beside the details of the selected row. It starts a
 * scan when it is constructed.
 *
 * Signals:
 *   "devices-changed" ()                    a scan or its tests started, found more, or ended
 *   "device-chosen" (gpointer KsDevice *)   "Use This Device", or a fix brought a better one */
#pragma once

#include "model/device/ks-device.h"

#include <adwaita.h>

#define KS_TYPE_DEVICES_PAGE (ks_devices_page_get_type())
G_DECLARE_FINAL_TYPE(KsDevicesPage, ks_devices_page, KS, DEVICES_PAGE, AdwBin)

/* For as long as a run waits or is timed: stops the test kernels, and allows no new scan. */
void ks_devices_page_set_paused(KsDevicesPage *self, gboolean is_paused);

/* Whether a test kernel may still be on a device. "devices-changed" follows when that ends. */
gboolean ks_devices_page_is_testing(KsDevicesPage *self);

/* Shows the file in place of this computer, whose devices still serve for runs. */
void ks_devices_page_open_snapshot(KsDevicesPage *self, const char *path);

/* The usable KsDevice items found so far. Never NULL; valid until "devices-changed". */
GPtrArray *ks_devices_page_get_devices(KsDevicesPage *self);

gboolean ks_devices_page_is_scanning(KsDevicesPage *self);

/* Why a finished scan found no device, and what to do; else NULL. */
const char *ks_devices_page_get_problem(KsDevicesPage *self);

/* Marks the device that runs use, by its id. `device` may be NULL. */
void ks_devices_page_set_chosen(KsDevicesPage *self, KsDevice *device);
