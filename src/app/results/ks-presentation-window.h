#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_PROJECTOR (ks_projector_get_type())
G_DECLARE_FINAL_TYPE(KsProjector, ks_projector, KS, PROJECTOR, AdwWindow)

/* Fills the screen that `parent` is on with the result, until Escape or F11. */
void ks_projector_present(GtkWidget *parent, KsResult *result, gboolean with_pictures);
