/* The bilateral filter and non-local means: means of neighbours, weighted by likeness. Two pixels
 * count the same for each other, so one plane of weights serves for a shift and its opposite. */
#include "runner/backends/native/ks-tiles.h"

#define LOG2_E 1.4426950408889634
#define VECTOR 16 /* floats, in the widest unit */
#define MOST_ROWS (KS_TILE_ROWS + 2 * KS_TILE_MAX_HALO)
#define WEIGHTS_STRIDE ((gssize)KS_TILE_MAX_HALO + KS_LANES)

typedef float Vector
    __attribute__((vector_size(VECTOR * sizeof(float)), aligned(sizeof(float)), may_alias));

typedef struct {
  int patch; /* negative for the bilateral filter */
  float by_distance, by_value;
} Likeness;

/* Both weigh a strip, VECTOR wide, of pixels against those `offset` further on. */
static inline __attribute__((always_inline)) void
weigh_pixels(const float *own, gssize offset, int rows, float distance, float by_value,
             float *weights)
{
  for (int y = 0; y < rows; y++, own += KS_TILE_STRIDE, weights += WEIGHTS_STRIDE) {
#pragma omp simd
    for (int x = 0; x < VECTOR; x++) {
      float step = own[x + offset] - own[x];

      weights[x] = ks_exp2(distance + step * step * by_value);
    }
  }
}

/* Patches above each other share the sums along their rows. */
static inline __attribute__((always_inline)) void
weigh_patches(const float *own, gssize offset, int rows, int patch, float by_value, float *weights)
{
  Vector across[MOST_ROWS];

  own -= (gssize)patch * KS_TILE_STRIDE;
  for (int y = 0; y < rows + 2 * patch; y++, own += KS_TILE_STRIDE) {
    Vector sum = {0};

    for (const float *at = own - patch; at <= own + patch; at++) {
      Vector step = *(const Vector *)at - *(const Vector *)(at + offset);

      sum += step * step;
    }
    across[y] = sum;
  }
  for (int y = 0; y < rows; y++) {
    Vector sum = across[y];

    for (int d = 1; d <= 2 * patch; d++)
      sum += across[y + d];
    *(Vector *)(weights + y * WEIGHTS_STRIDE) = sum * by_value;
  }
  for (int y = 0; y < rows; y++, weights += WEIGHTS_STRIDE) {
#pragma omp simd
    for (int x = 0; x < VECTOR; x++)
      weights[x] = ks_exp2(weights[x]);
  }
}

KS_WIDE static void
add_both_ways(const float *in, int dx, int dy, Likeness how, KsTileRow *sums, KsTileRow *totals)
{
  _Alignas(64) float weights[MOST_ROWS][WEIGHTS_STRIDE];
  gssize offset = (gssize)dy * KS_TILE_STRIDE + dx, above = MAX(dy, 0);
  int rows = KS_TILE_ROWS + ABS(dy);

  /* The last strip of the margin may overlap the tile's first. */
  for (int x = -dx; x < KS_LANES; x = x < 0 ? MIN(x + VECTOR, 0) : x + VECTOR) {
    const float *own = in - above * KS_TILE_STRIDE + x;
    float *strip = &weights[0][KS_TILE_MAX_HALO + x];

    if (how.patch < 0)
      weigh_pixels(own, offset, rows, (float)(dx * dx + dy * dy) * how.by_distance, how.by_value,
                   strip);
    else if (how.patch == 2) /* the usual one, whose loops the compiler can then unroll */
      weigh_patches(own, offset, rows, 2, how.by_value, strip);
    else
      weigh_patches(own, offset, rows, how.patch, how.by_value, strip);
  }
  for (gssize y = 0; y < KS_TILE_ROWS; y++, in += KS_TILE_STRIDE) {
    const float *ahead = &weights[y + above][KS_TILE_MAX_HALO],
                *behind = &weights[y + above - dy][KS_TILE_MAX_HALO - dx];

#pragma omp simd
    for (int x = 0; x < KS_LANES; x++) {
      sums[y][x] += ahead[x] * in[x + offset] + behind[x] * in[x - offset];
      totals[y][x] += ahead[x] + behind[x];
    }
  }
}

/* Over a disc for the bilateral filter, and otherwise a square. */
KS_WIDE static void
average(const float *in, KsTileRow *out, int radius, Likeness how)
{
  _Alignas(64) KsTileRow totals[KS_TILE_ROWS] = {0};

  memset(out, 0, sizeof totals);
  for (int dx = 0; dx <= radius; dx++) {
    for (int dy = dx == 0 ? 1 : -radius; dy <= radius; dy++) {
      if (how.patch >= 0 || dx * dx + dy * dy <= radius * radius)
        add_both_ways(in, dx, dy, how, out, totals);
    }
  }
  for (gssize y = 0; y < KS_TILE_ROWS; y++) {
#pragma omp simd
    for (int x = 0; x < KS_LANES; x++)
      out[y][x] = (out[y][x] + in[y * KS_TILE_STRIDE + x]) / (totals[y][x] + 1);
  }
}

static void
bilateral(const float *in, KsTileRow *out, const double *values)
{
  average(in, out, (int)values[0],
          (Likeness){-1, (float)(-0.5 * LOG2_E / (values[1] * values[1])),
                     (float)(-0.5 * LOG2_E / (values[2] * values[2]))});
}

static void
non_local_means(const float *in, KsTileRow *out, const double *values)
{
  int patch = (int)values[1], side = 2 * patch + 1;

  average(in, out, (int)values[0],
          (Likeness){patch, 0, (float)(-LOG2_E / (side * side * values[2] * values[2]))});
}

static gboolean
run_bilateral(KsNativeJob *job)
{
  return ks_tiles_filter(job, job->values[0], bilateral);
}

static gboolean
run_non_local_means(KsNativeJob *job)
{
  return job->values[0] >= 0 && job->values[1] >= 0 &&
         ks_tiles_filter(job, job->values[0] + job->values[1], non_local_means);
}

const KsNative ks_native_bilateral = {"bilateral-filter",
                                      {KS_FLOATS("image")},
                                      KS_FLOATS("filtered"),
                                      {"radius", "sigma_space", "sigma_value"},
                                      run_bilateral};
const KsNative ks_native_non_local_means = {"non-local-means",
                                            {KS_FLOATS("image")},
                                            KS_FLOATS("denoised"),
                                            {"search", "patch", "strength"},
                                            run_non_local_means};
