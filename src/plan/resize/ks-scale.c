#include "plan/resize/ks-scale.h"

#include <math.h>

#define MAX_LANES 4
#define MAX_COLUMNS 16

gsize
ks_scale_longest(const KsShape *frame)
{
  gsize longest = 1;

  for (guint axis = 0; axis < frame->n_axes; axis++)
    longest = MAX(longest, frame->size[axis]);
  return longest;
}

gboolean
ks_scale_varies(const KsShape *frame, gsize side)
{
  return side > MAX_LANES && (side > MAX_COLUMNS || side * 8 > ks_scale_longest(frame));
}

static gsize
scale_side(const KsScale *scale, gsize side)
{
  gsize step = MIN(scale->granule, side & (~side + 1));
  double exact = (double)side * scale->factor;

  if (!ks_scale_varies(&scale->frame, side))
    return side;
  if (side == ks_scale_longest(&scale->frame))
    step = 1;
  return step * (gsize)MAX(round(exact / (double)step), 1);
}

gsize
ks_scale_value(const KsScale *scale, double value)
{
  const KsShape *frame = &scale->frame;
  double count = 1;
  gsize scaled = 1;

  for (guint axis = frame->n_axes; axis-- > 0;) {
    gsize side = frame->size[axis];

    if (value == (double)side)
      return ks_scale_varies(frame, side) ? scale_side(scale, side) : 0;
    count *= (double)side;
    scaled *= scale_side(scale, side);
    if (value == count)
      return scaled;
  }
  return value > count && value <= MAX_COLUMNS * count && fmod(value, count) == 0
             ? scaled * (gsize)(value / count)
             : 0;
}

KsShape
ks_scale_shape(const KsScale *scale, const KsShape *shape)
{
  KsShape scaled = *shape;

  for (guint axis = 0; axis < shape->n_axes; axis++) {
    gsize side = ks_scale_value(scale, (double)shape->size[axis]);

    if (side > 0)
      scaled.size[axis] = side;
  }
  return scaled;
}
