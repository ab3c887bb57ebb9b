/* What a number in an experiment becomes when its data is scaled, with the aspect kept. */
#pragma once

#include "array/ks-array.h"

typedef struct {
  KsShape frame; /* the data's own size */
  double factor;
  gsize granule; /* a side stays a multiple of as much of this as it was */
} KsScale;

/* A short axis, such as colours or a table's columns, is no part of the size. */
gboolean ks_scale_varies(const KsShape *frame, gsize side);
gsize ks_scale_longest(const KsShape *frame);

/* 0 unless `value` is a side that varies, the area of a slice, or a multiple of the count. */
gsize ks_scale_value(const KsScale *scale, double value);

/* With each axis scaled that can be. */
KsShape ks_scale_shape(const KsScale *scale, const KsShape *shape);
