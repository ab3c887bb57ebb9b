/* Changing an array's type or channels, and saying what that loses. */
#pragma once

#include "array/ks-array.h"

typedef struct {
  guint64 n_rounded; /* changed by rounding */
  guint64 n_clipped; /* outside the new type's range */
  guint64 n_nan;     /* NaN that became 0 */
} KsLoss;

/* Returns `array` itself if it has that type already. `loss` may be NULL. */
KsArray *ks_array_convert(KsArray *array, KsDtype dtype, KsLoss *loss, GError **error);

/* A colour picture without its last axis: Rec. 601 luma in the same type, alpha dropped. */
KsArray *ks_array_to_grey(KsArray *array, GError **error);

/* A sentence on what a conversion to `dtype` lost, or NULL if it lost nothing. */
char *ks_loss_describe(const KsLoss *loss, KsDtype dtype);

/* The same before converting, from the array's summary alone and so without counts. */
char *ks_loss_predict(KsArray *array, KsDtype dtype);
