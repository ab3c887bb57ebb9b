/* Any two OpenCL devices, side by side. */
#pragma once

#include "base/ks-json.h"

#include <adwaita.h>

#define KS_TYPE_COMPARE_WINDOW (ks_compare_window_get_type())
G_DECLARE_FINAL_TYPE(KsCompareWindow, ks_compare_window, KS, COMPARE_WINDOW, AdwWindow)

/* Offers the devices of this computer's `facts` and of `snapshot`. Either may be NULL, and neither
 * may change afterwards. */
void ks_compare_window_present(GtkWidget *parent, json_t *facts, json_t *snapshot);
