/* One layer in the viewer: its picture, the probed value, and its histogram and window.
 * Signals: "view-changed" and "tone-changed" for what the user does, and "ready" once it is read.
 */
#pragma once

#include "present/slices/ks-slice.h"

#include <adwaita.h>

#define KS_TYPE_PANE (ks_pane_get_type())
G_DECLARE_FINAL_TYPE(KsPane, ks_pane, KS, PANE, AdwBin)

/* `view` must outlast the pane's time in its window. The pane holds the layer's arrays. */
KsPane *ks_pane_new(KsView *view, KsLayer layer, const char *title);

/* Follows a change of the view. */
void ks_pane_refresh(KsPane *self);
void ks_pane_refresh_probe(KsPane *self);

/* NULL until the pane is ready. */
const KsColourScale *ks_pane_get_colours(KsPane *self);
void ks_pane_set_colours(KsPane *self, const KsColourScale *colours);
