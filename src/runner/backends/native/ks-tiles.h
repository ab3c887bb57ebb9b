/* Runs a neighbourhood filter tile by tile, so that it works in the cache and meets no edges. */
#pragma once

#include "runner/backends/native/ks-native.h"

#define KS_TILE_ROWS 32
#define KS_TILE_MAX_HALO 32
#define KS_TILE_STRIDE (KS_LANES + 2 * KS_TILE_MAX_HALO)

typedef float KsTileRow[KS_LANES];

/* `in` is the tile's first pixel, among rows of KS_TILE_STRIDE that reach `halo` beyond it. */
typedef void (*KsTileFunc)(const float *in, KsTileRow *out, const double *values);

/* From the job's first input to its output, slice by slice. */
gboolean ks_tiles_filter(const KsNativeJob *job, double halo, KsTileFunc filter);

/* 2^x for x up to 0, to 2 parts in 10^7, in a form that vectorises. NaN stays NaN. */
static inline float
ks_exp2(float x)
{
  const float rounder = 0x1.8p23F;
  float bounded = x < -100 ? -100 : x;
  union {
    float value;
    guint32 bits;
  } whole = {bounded + rounder};
  float f = bounded - (whole.value - rounder);
  float series = 1.5403530e-4F;

  /* The Taylor series of 2^f, for f within a half of 0. */
  series = series * f + 1.3333558e-3F;
  series = series * f + 9.6181291e-3F;
  series = series * f + 5.5504109e-2F;
  series = series * f + 2.4022651e-1F;
  series = series * f + 6.9314718e-1F;
  whole.bits = (whole.bits + 127) << 23;
  return (series * f + 1) * whole.value;
}
