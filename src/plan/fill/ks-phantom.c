#include "plan/fill/ks-phantom.h"

#include <math.h>

#define NOISE 0.12
#define AIR 0.06F

/* Later ellipsoids lie on top of earlier ones. `lean` shears x along y. */
static const struct {
  float x, y, z, rx, ry, rz, lean, density;
} parts[] = {
    {0, 0, 0, 0.74F, 0.93F, 0.88F, 0, 0.30F},          /* scalp */
    {0, 0, 0, 0.71F, 0.90F, 0.85F, 0, 0.92F},          /* skull */
    {0, 0.01F, 0, 0.65F, 0.83F, 0.79F, 0, 0.16F},      /* fluid */
    {-0.30F, 0.04F, 0, 0.32F, 0.68F, 0.72F, 0, 0.42F}, /* hemispheres */
    {0.30F, 0.04F, 0, 0.32F, 0.68F, 0.72F, 0, 0.42F},
    {0, 0.08F, 0, 0.52F, 0.58F, 0.60F, 0, 0.42F},
    {-0.27F, 0.06F, 0, 0.24F, 0.52F, 0.55F, 0, 0.54F}, /* white matter */
    {0.27F, 0.06F, 0, 0.24F, 0.52F, 0.55F, 0, 0.54F},
    {-0.13F, 0.05F, 0.05F, 0.07F, 0.28F, 0.24F, -0.22F, 0.12F}, /* ventricles */
    {0.13F, 0.05F, 0.05F, 0.07F, 0.28F, 0.24F, 0.22F, 0.12F},
    {0, -0.76F, -0.10F, 0.10F, 0.05F, 0.22F, 0, 0.06F},    /* sinus */
    {0.34F, -0.26F, 0.04F, 0.08F, 0.09F, 0.12F, 0, 0.76F}, /* lesions */
    {-0.36F, 0.32F, 0, 0.035F, 0.035F, 0.05F, 0, 0.78F},
    {-0.27F, 0.41F, 0, 0.020F, 0.020F, 0.03F, 0, 0.78F},
    {-0.21F, 0.47F, 0, 0.010F, 0.010F, 0.02F, 0, 0.78F},
};

static float
density_at(float x, float y, float z)
{
  float density = AIR;

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    float dy = y - parts[i].y;
    float u = (x - parts[i].x - parts[i].lean * dy) / parts[i].rx;
    float v = dy / parts[i].ry, w = (z - parts[i].z) / parts[i].rz;

    if (u * u + v * v + w * w <= 1)
      density = parts[i].density;
    else if (i == 0)
      break;
  }
  return density;
}

double
ks_phantom_sample(const KsShape *extent, gsize index, double chance)
{
  float position[3] = {0};

  for (guint axis = 0; axis < MIN(extent->n_axes, 3); axis++) {
    gsize size = extent->size[extent->n_axes - 1 - axis];

    position[axis] = (float)(2 * (index % size) + 1) / (float)size - 1;
    index /= size;
  }
  return density_at(position[0], position[1], position[2]) + NOISE * (chance - 0.5);
}

static void
insert_sorted(float *list, guint *length, float value)
{
  guint i = (*length)++;

  for (; i > 0 && list[i - 1] > value; i--)
    list[i] = list[i - 1];
  list[i] = value;
}

/* The density is constant between the places where the beam crosses an ellipse. */
double
ks_phantom_project(const KsShape *extent, gsize index)
{
  gsize width = extent->size[extent->n_axes - 1];
  gsize height = extent->n_axes > 1 ? extent->size[extent->n_axes - 2] : 1, row = index / width;
  float angle = (float)G_PI * (float)(row % height) / (float)height;
  float offset = (float)(2 * (index % width) + 1) / (float)width - 1;
  float dx = -sinf(angle), dy = cosf(angle), x = offset * dy, y = -offset * dx;
  float crossings[2 * G_N_ELEMENTS(parts)], sum = 0;
  guint count = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    float u = (x - parts[i].x - parts[i].lean * (y - parts[i].y)) / parts[i].rx;
    float v = (y - parts[i].y) / parts[i].ry, w = parts[i].z / parts[i].rz;
    float du = (dx - parts[i].lean * dy) / parts[i].rx, dv = dy / parts[i].ry;
    float a = du * du + dv * dv, b = u * du + v * dv;
    float spread = b * b - a * (u * u + v * v + w * w - 1);

    if (spread > 0) {
      insert_sorted(crossings, &count, (-b - sqrtf(spread)) / a);
      insert_sorted(crossings, &count, (-b + sqrtf(spread)) / a);
    }
  }
  for (guint i = 1; i < count; i++) {
    float middle = (crossings[i - 1] + crossings[i]) / 2;

    sum += (crossings[i] - crossings[i - 1]) * density_at(x + middle * dx, y + middle * dy, 0);
  }
  return sum / 2;
}
