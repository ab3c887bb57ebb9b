/* A preview in a saved result. Pictures are deflated pixels, so that opening one needs no image
 * decoder outside the worker. */
#pragma once

#include "present/slices/ks-preview.h"

json_t *ks_preview_to_json(const KsPreview *preview);

/* NULL if it is damaged. The sketch has no `facts`. */
KsPreview *ks_preview_from_json(const json_t *object);
