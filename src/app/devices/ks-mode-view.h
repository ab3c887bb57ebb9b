/* What a card's mode means, and the buttons that switch it. */
#pragma once

#include "machine/fixes/ks-switch.h"
#include "machine/tree/ks-node.h"

#include <adwaita.h>

#define KS_TYPE_MODE_VIEW (ks_mode_view_get_type())
G_DECLARE_FINAL_TYPE(KsModeView, ks_mode_view, KS, MODE_VIEW, GtkBox)

/* Hides itself if the row has no mode. */
void ks_mode_view_show(KsModeView *self, const KsNode *node);

/* Makes the switch that the diagnosis advises, after the same confirmation as its own buttons. */
gboolean ks_mode_view_has_advice(KsModeView *self);
void ks_mode_view_follow_advice(KsModeView *self);
