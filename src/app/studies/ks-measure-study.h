/* Measures a device in a window of its own. */
#pragma once

#include "model/device/ks-device.h"

#include <gtk/gtk.h>

void ks_measure_study_open(GtkWidget *parent, KsDevice *device);
