/* The live readings of one card. It polls only while it is mapped and nothing is being timed. */
#pragma once

#include <adwaita.h>

#define KS_TYPE_READINGS_VIEW (ks_readings_view_get_type())
G_DECLARE_FINAL_TYPE(KsReadingsView, ks_readings_view, KS, READINGS_VIEW, AdwBin)

/* `address` is a PCI address of this machine. NULL or "" hides the view. */
void ks_readings_view_set_card(KsReadingsView *self, const char *host, const char *address);
