/* The bilateral filter and non-local means: means of neighbours, weighted by likeness. */
#include "runner/backends/native/ks-tiles.h"

#define LOG2_E 1.4426950408889634

/* Of each pixel against the one `offset` further on, in `count` columns. */
static inline void
weigh_pairs(const float *own, gssize offset, int count, float distance, float by_value,
            float *weights)
{
  for (int done = 0; done < count; done += KS_VECTOR, own += KS_VECTOR, weights += KS_VECTOR) {
#pragma omp simd
    for (int x = 0; x < KS_VECTOR; x++) {
      float step = own[x + offset] - own[x];

      weights[x] = ks_exp2(distance + step * step * by_value);
    }
  }
}

/* Two pixels count the same for each other, so a weight serves for a shift and for its opposite. */
static inline void
add_both_ways(const float *in, int dx, int dy, float distance, float by_value, KsTileRow *sums,
              KsTileRow *totals)
{
  _Alignas(64) float weights[KS_TILE_ROWS + KS_TILE_MAX_HALO][KS_TILE_MAX_HALO + KS_LANES];
  gssize offset = (gssize)dy * KS_TILE_STRIDE + dx, above = MAX(dy, 0);
  int margin = ks_round_to_vectors(dx);

  for (gssize y = 0; y < KS_TILE_ROWS + ABS(dy); y++)
    weigh_pairs(in + (y - above) * KS_TILE_STRIDE - margin, offset, margin + KS_LANES, distance,
                by_value, weights[y]);
  for (gssize y = 0; y < KS_TILE_ROWS; y++, in += KS_TILE_STRIDE) {
    const float *ahead = weights[y + above] + margin,
                *behind = weights[y + above - dy] + margin - dx;

#pragma omp simd
    for (int x = 0; x < KS_LANES; x++) {
      sums[y][x] += ahead[x] * in[x + offset] + behind[x] * in[x - offset];
      totals[y][x] += ahead[x] + behind[x];
    }
  }
}

KS_WIDE static void
bilateral(const float *in, KsTileRow *out, const double *values)
{
  int radius = (int)values[0];
  float by_distance = (float)(-0.5 * LOG2_E / (values[1] * values[1]));
  float by_value = (float)(-0.5 * LOG2_E / (values[2] * values[2]));
  _Alignas(64) KsTileRow totals[KS_TILE_ROWS] = {0};

  memset(out, 0, sizeof totals);
  for (int dx = 0; dx <= radius; dx++) {
    for (int dy = dx == 0 ? 1 : -radius; dy <= radius; dy++) {
      if (dx * dx + dy * dy <= radius * radius)
        add_both_ways(in, dx, dy, (float)(dx * dx + dy * dy) * by_distance, by_value, out, totals);
    }
  }
  for (gssize y = 0; y < KS_TILE_ROWS; y++) {
#pragma omp simd
    for (int x = 0; x < KS_LANES; x++)
      out[y][x] = (out[y][x] + in[y * KS_TILE_STRIDE + x]) / (totals[y][x] + 1);
  }
}

/* For each pixel of a row, the squared differences summed across the width of a patch. */
static inline void
compare_row(const float *own, const float *other, int patch, KsTileRow out)
{
  KsTileRow sums = {0};

  for (int d = -patch; d <= patch; d++) {
#pragma omp simd
    for (int x = 0; x < KS_LANES; x++)
      sums[x] += (own[x + d] - other[x + d]) * (own[x + d] - other[x + d]);
  }
  memcpy(out, sums, sizeof sums);
}

static inline void
weigh_row(KsTileRow *across, int side, float scale, const float *other, float *sums, float *totals)
{
  KsTileRow distances = {0};

  for (int d = 0; d < side; d++) {
#pragma omp simd
    for (int x = 0; x < KS_LANES; x++)
      distances[x] += across[d][x];
  }
#pragma omp simd
  for (int x = 0; x < KS_LANES; x++) {
    float weight = ks_exp2(distances[x] * scale);

    sums[x] += weight * other[x];
    totals[x] += weight;
  }
}

/* One shift at a time, so that neighbouring patches share the sums along their rows. */
KS_WIDE static void
non_local_means(const float *in, KsTileRow *out, const double *values)
{
  int search = (int)values[0], patch = (int)values[1], side = 2 * patch + 1;
  float scale = (float)(-LOG2_E / (side * side * values[2] * values[2]));
  _Alignas(64) KsTileRow across[KS_TILE_ROWS + 2 * KS_TILE_MAX_HALO] = {0};
  _Alignas(64) KsTileRow totals[KS_TILE_ROWS] = {0};

  memset(out, 0, sizeof totals);
  for (int dy = -search; dy <= search; dy++) {
    for (int dx = -search; dx <= search; dx++) {
      const float *other = in + (gssize)dy * KS_TILE_STRIDE + dx;

      for (gssize y = -patch; y < KS_TILE_ROWS + patch; y++)
        compare_row(in + y * KS_TILE_STRIDE, other + y * KS_TILE_STRIDE, patch, across[y + patch]);
      for (gssize y = 0; y < KS_TILE_ROWS; y++)
        weigh_row(across + y, side, scale, other + y * KS_TILE_STRIDE, out[y], totals[y]);
    }
  }
  for (int y = 0; y < KS_TILE_ROWS; y++) {
#pragma omp simd
    for (int x = 0; x < KS_LANES; x++)
      out[y][x] /= totals[y][x];
  }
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
