#include "runner/backends/native/ks-tiles.h"

KS_WIDE static void
filter_tile(const KsNativeJob *job, int left, int top, int z, int halo, KsTileFunc filter)
{
  const KsNativeArray *in = job->in;
  _Alignas(64) float source[KS_TILE_ROWS + 2 * KS_TILE_MAX_HALO][KS_TILE_STRIDE];
  _Alignas(64) KsTileRow result[KS_TILE_ROWS];
  gboolean inside = left >= halo && left + KS_LANES + halo <= in->width;

  for (int y = -halo; y < KS_TILE_ROWS + halo; y++) {
    const float *from = ks_native_row(in, top + y, z);
    float *to = &source[y + halo][KS_TILE_MAX_HALO];

    if (inside)
      memcpy(to - halo, from + left - halo, (KS_LANES + 2 * (gsize)halo) * sizeof *to);
    for (int x = -halo; !inside && x < KS_LANES + halo; x++)
      to[x] = from[CLAMP(left + x, 0, in->width - 1)];
  }
  filter(&source[halo][KS_TILE_MAX_HALO], result, job->values);
  for (int y = 0; y < MIN(KS_TILE_ROWS, in->height - top); y++)
    memcpy(job->out.data + (ks_native_row(in, top + y, z) - in->data) + left, result[y],
           MIN(KS_LANES, in->width - left) * sizeof(float));
}

gboolean
ks_tiles_filter(const KsNativeJob *job, double halo, KsTileFunc filter)
{
  const KsNativeArray *in = job->in;

  if (job->out.count != in->count || !(halo >= 0 && halo <= KS_TILE_MAX_HALO))
    return FALSE;
#pragma omp parallel for collapse(3) schedule(dynamic, 8)
  for (int z = 0; z < in->depth; z++)
    for (int top = 0; top < in->height; top += KS_TILE_ROWS)
      for (int left = 0; left < in->width; left += KS_LANES)
        filter_tile(job, left, top, z, (int)halo, filter);
  return TRUE;
}
