/* The arrays in a message that goes to another computer: taking them out, packing their pieces, and
 * putting them back. Only their type, shape and values travel. */
#pragma once

#include "array/ks-array.h"

/* A copy of `body` in which each array is its index in `arrays`, to which it is added. */
json_t *ks_cargo_unload(const json_t *body, GPtrArray *arrays, GError **error);

/* The way back, in place, for a body from a stranger. It also blanks what would command a terminal.
 * FALSE if an index or a size is wrong, or if it names memory or a file of this computer. */
gboolean ks_cargo_load(json_t *body, GPtrArray *arrays);

/* The same for the same bytes. */
char *ks_cargo_dup_id(const KsArray *array);

/* NULL unless deflating gains much, as it does for a mask. */
GBytes *ks_cargo_pack(const guint8 *bytes, gsize size);

/* FALSE unless it gives exactly `size` bytes. */
gboolean ks_cargo_unpack(const guint8 *packed, gsize packed_size, guint8 *bytes, gsize size);
