/* A preview in a saved result. Pictures are deflated pixels, so that opening one needs no image
 * decoder outside the worker. */
#pragma once

#include "present/slices/ks-preview.h"

json_t *ks_sketch_to_json(const KsSketch *sketch);

/* NULL if it is damaged. The sketch has no `facts`. */
KsSketch *ks_sketch_from_json(const json_t *object);
