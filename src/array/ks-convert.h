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

/* From the least to the worst. */
typedef enum {
  KS_LOSS_NONE,
  KS_LOSS_PRECISION, /* the last digits of fractions */
  KS_LOSS_DIGITS,    /* whole numbers merge */
  KS_LOSS_TINY,      /* all of it is too small for a float */
  KS_LOSS_FRACTIONS,
  KS_LOSS_NAN,
  KS_LOSS_RANGE,
} KsLossKind;

/* The worst that converting would lose, from the array's summary alone. */
KsLossKind ks_loss_predict(KsArray *array, KsDtype dtype);

/* From its least to its largest finite value, the array then fills an integer type's range, or 0
 * to 1. */
KsArray *ks_array_rescale(KsArray *array, KsDtype dtype, GError **error);
