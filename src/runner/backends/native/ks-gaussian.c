/* Both Gaussian blurs. Every pass is the same weighted sum of shifted lines. */
#include "runner/backends/native/ks-native.h"

#include <math.h>
#include <omp.h>

#define MAX_RADIUS 128

/* So that a ring of rows fits the first cache, and one of tiles the second. */
#define TILE_WIDTH 512
#define TILE_HEIGHT 128
#define COLUMN_HEIGHT 32
#define COLUMN_DEPTH 128
#define STRIDE (TILE_WIDTH + 16) /* or all rows would compete for the same places there */
#define TILE_SIZE ((gsize)COLUMN_HEIGHT * STRIDE + 16)
#define ROWS_AHEAD 3

/* Along one axis. */
typedef struct {
  int radius;
  float weights[MAX_RADIUS + 1];
} Filter;

typedef const float *Lines[2 * MAX_RADIUS + 1];

/* `lines` runs from -radius to radius. */
static inline void
mix_block(const Filter *filter, const float *const *lines, float *out, int start, int count)
{
  float sums[KS_LANES];

#pragma omp simd
  for (int x = 0; x < count; x++)
    sums[x] = filter->weights[0] * lines[0][start + x];
  for (int d = 1; d <= filter->radius; d++) {
    const float *before = lines[-d] + start, *after = lines[d] + start;

#pragma omp simd
    for (int x = 0; x < count; x++)
      sums[x] += filter->weights[d] * (before[x] + after[x]);
  }
  memcpy(out + start, sums, count * sizeof *out);
}

KS_WIDE static void
mix(const Filter *filter, const Lines lines, float *out, int width)
{
  int x = 0;

  for (; x + KS_LANES <= width; x += KS_LANES)
    mix_block(filter, lines + filter->radius, out, x, KS_LANES);
  mix_block(filter, lines + filter->radius, out, x, width - x);
}

/* A part of each slice. */
typedef struct {
  int left, top, width, height;
} Tile;

/* The last 2 * radius + 1 of something, each in turn in the oldest one's place. */
static float *
find_in_ring(float *ring, gsize each, int radius, int index)
{
  return ring + (gsize)((index + radius) % (2 * radius + 1)) * each;
}

/* Those around `centre`. */
static void
list_ring(float *ring, gsize each, int radius, int centre, Lines lines)
{
  const float *next = find_in_ring(ring, each, radius, centre - radius),
              *end = ring + (2 * radius + 1) * each;

  for (int i = 0; i <= 2 * radius; i++, next = next + each < end ? next + each : ring)
    lines[i] = next;
}

static void
blur_along(const Filter *filter, const float *row, int length, const Tile *tile, float *out)
{
  _Alignas(64) float padded[TILE_WIDTH + 2 * MAX_RADIUS];
  int radius = filter->radius;
  const float *first = row + tile->left;
  Lines lines;

  if (tile->left < radius || tile->left + tile->width + radius > length) {
    int from = MAX(-radius, -tile->left), to = MIN(tile->width + radius, length - tile->left);

    memcpy(padded + MAX_RADIUS + from, first + from, (to - from) * sizeof *row);
    for (int x = -radius; x < from; x++)
      padded[MAX_RADIUS + x] = row[0];
    for (int x = to; x < tile->width + radius; x++)
      padded[MAX_RADIUS + x] = row[length - 1];
    first = padded + MAX_RADIUS;
  }
  for (int d = -radius; d <= radius; d++)
    lines[radius + d] = first + d;
  mix(filter, lines, out, tile->width);
}

/* Each row is read once, and waits in `ring` for those below it. */
static void
blur_tile(const Filter *filters, const KsNativeArray *in, int z, const Tile *tile, float *ring,
          float *out, gsize stride)
{
  int radius = filters->radius;

  for (int y = -radius; y < tile->height + radius; y++) {
    const float *coming = ks_native_row(in, tile->top + y + ROWS_AHEAD, z) + tile->left;
    Lines lines;

    /* The processor would only follow a whole row. */
    for (int x = 0; x < tile->width; x += 16)
      __builtin_prefetch(coming + x, 0, 2);
    blur_along(&filters[0], ks_native_row(in, tile->top + y, z), in->width, tile,
               find_in_ring(ring, STRIDE, radius, y));
    if (y < radius)
      continue;
    list_ring(ring, STRIDE, radius, y - radius, lines);
    mix(&filters[1], lines, out + (y - radius) * stride, tile->width);
  }
}

static Tile
cut_tile(const KsNativeArray *in, int left, int top, int height)
{
  return (Tile){left, top, MIN(TILE_WIDTH, in->width - left), MIN(height, in->height - top)};
}

/* As in the kernels, all axes have the largest radius. */
static gboolean
prepare(const KsNativeJob *job, int n_axes, Filter *filters)
{
  const double *sigmas = job->values + 2, *radii = job->values + 5;
  /* The last step's argument, which the user may have set apart from the parameter. */
  double scale = job->values[0] / sigmas[n_axes == 3 ? 2 : 0],
         radius = fmax(fmax(radii[0], radii[1]), radii[n_axes - 1]);

  if (job->out.count != job->in->count || !(radius >= 0 && radius <= MAX_RADIUS))
    return FALSE;
  for (int axis = 0; axis < n_axes; axis++) {
    Filter *filter = &filters[axis];
    double sigma = scale * sigmas[axis], total = 0;

    filter->radius = (int)radius;
    for (int d = -filter->radius; d <= filter->radius; d++)
      total += exp(-0.5 * d * d / (sigma * sigma));
    for (int d = 0; d <= filter->radius; d++)
      filter->weights[d] = (float)(exp(-0.5 * d * d / (sigma * sigma)) / total);
  }
  return TRUE;
}

static gboolean
run_2d(KsNativeJob *job)
{
  KsNativeArray out = job->in[0];
  Filter filters[2];

  if (!prepare(job, 2, filters))
    return FALSE;
  out.data = job->out.data;
#pragma omp parallel
  {
    float *ring = g_aligned_alloc((gsize)STRIDE * (2 * filters->radius + 1), sizeof(float), 64);

#pragma omp for collapse(3) schedule(dynamic)
    for (int z = 0; z < out.depth; z++) {
      for (int top = 0; top < out.height; top += TILE_HEIGHT) {
        for (int left = 0; left < out.width; left += TILE_WIDTH) {
          Tile tile = cut_tile(&out, left, top, TILE_HEIGHT);

          blur_tile(filters, job->in, z, &tile, ring, ks_native_row(&out, top, z) + left,
                    out.width);
        }
      }
    }
    g_aligned_free(ring);
  }
  return TRUE;
}

/* One tile through COLUMN_DEPTH slices, which wait in `tiles` as rows do in `ring`. */
static void
blur_column(const Filter *filters, const KsNativeArray *in, const KsNativeArray *out,
            const Tile *tile, int first, float *ring, float *tiles)
{
  int radius = filters->radius;

  for (int z = first - radius; z < MIN(first + COLUMN_DEPTH, in->depth) + radius; z++) {
    Lines lines;

    blur_tile(filters, in, CLAMP(z, 0, in->depth - 1), tile, ring,
              find_in_ring(tiles, TILE_SIZE, radius, z), STRIDE);
    if (z < first + radius)
      continue;
    list_ring(tiles, TILE_SIZE, radius, z - radius, lines);
    for (int y = 0; y < tile->height; y++) {
      mix(&filters[2], lines, ks_native_row(out, tile->top + y, z - radius) + tile->left,
          tile->width);
      for (int i = 0; i <= 2 * radius; i++)
        lines[i] += STRIDE;
    }
  }
}

static gboolean
run_3d(KsNativeJob *job)
{
  KsNativeArray out = job->in[0];
  Filter filters[3];

  if (!prepare(job, 3, filters))
    return FALSE;
  out.data = job->out.data;

  gsize each = (2 * filters->radius + 1) * (TILE_SIZE + STRIDE);
  float *scratch = ks_native_scratch(job, each * omp_get_max_threads() + 16, sizeof(float));
#pragma omp parallel for collapse(3) schedule(dynamic)
  for (int z = 0; z < out.depth; z += COLUMN_DEPTH) {
    for (int top = 0; top < out.height; top += COLUMN_HEIGHT) {
      for (int left = 0; left < out.width; left += TILE_WIDTH) {
        Tile tile = cut_tile(&out, left, top, COLUMN_HEIGHT);
        float *ring =
            scratch + -(guintptr)scratch % 64 / sizeof(float) + each * omp_get_thread_num();

        blur_column(filters, job->in, &out, &tile, z, ring,
                    ring + (gsize)(2 * filters->radius + 1) * STRIDE);
      }
    }
  }
  return TRUE;
}

#define VALUES                                                                                     \
  {                                                                                                \
    "sigma", "radius", "sigma.x", "sigma.y", "sigma.z", "radius.x", "radius.y", "radius.z"         \
  }

const KsNative ks_native_gaussian = {
    "gaussian-blur", {KS_FLOATS("image")}, KS_FLOATS("blurred"), VALUES, run_2d};
const KsNative ks_native_gaussian_3d = {
    "gaussian-3d", {KS_FLOATS("volume")}, KS_FLOATS("blurred"), VALUES, run_3d};
