/* A card with a small picture or plot of an array, and its shape, type and range. */
#pragma once

#include "present/history/ks-buffer-previews.h"

#include <adwaita.h>

#define KS_TYPE_PREVIEW_CARD (ks_preview_card_get_type())
G_DECLARE_FINAL_TYPE(KsPreviewCard, ks_preview_card, KS, PREVIEW_CARD, AdwBin)

/* An array can be opened in the viewer, and an output can be saved. The exhibit of a saved result
 * has been loaded, and gives up its sketch. */
GtkWidget *ks_preview_card_new(KsResult *result, KsBufferPreview *shown);
