/* One plane of an array, as runs of bytes, so that it can be fetched ahead of the rest. */
#pragma once

#include "array/ks-array.h"

typedef struct {
  gsize total;               /* of the whole array; 0 for no peek */
  gsize offset, run, stride; /* bytes */
  gsize count;               /* of runs */
} KsPeek;

json_t *ks_peek_to_json(const KsPeek *peek);

/* FALSE unless it is one, and lies within an array of `total` bytes. */
gboolean ks_peek_from_json(const json_t *object, gsize total, KsPeek *peek);

/* Its bytes, one run after the other. */
KsArray *ks_peek_gather(const KsPeek *peek, const KsArray *whole, GError **error);

/* A copy of the bytes of `earlier`, with those that were gathered in their places. */
KsArray *ks_peek_patch(const KsPeek *peek, const KsArray *earlier, const KsArray *gathered,
                       GError **error);
