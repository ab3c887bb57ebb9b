#include "runner/backends/native/ks-native.h"

#define PIECE 4096

/* Equal neighbours would wait for each other at one counter, so they take turns among several. */
#define COPIES 4

/* `tallies` has one more bin than `bins`, for what is out of range. */
KS_WIDE static void
tally(const float *values, int count, const double *range, int bins, guint32 *tallies)
{
  float low = (float)range[0], high = (float)range[1], scale = (float)range[2];
  double span = high - low;
  int places[PIECE];

#pragma omp simd
  for (int i = 0; i < count; i++) {
    /* As in the kernel: the nearest edge, and then the side of it by exact products. */
    int is_inside = (values[i] >= low) & (values[i] <= high);
    float above = is_inside ? values[i] - low : 0, place = above * scale + 0.5F;
    int edge = (int)MIN(place, (float)bins), bin = edge - ((double)above * bins < edge * span);

    places[i] = (is_inside ? MIN(bin, bins - 1) : bins) * COPIES + i % COPIES;
  }
  for (int i = 0; i < count; i++)
    tallies[places[i]]++;
}

static gboolean
run(KsNativeJob *job)
{
  guint32 *counts = job->out.whole;
  gsize n = job->in->count, bins = job->out.count;

  if (bins > 1 << 20 || !(job->values[2] >= 0))
    return FALSE;
  memset(counts, 0, bins * sizeof *counts);
#pragma omp parallel
  {
    g_autofree guint32 *tallies = g_new0(guint32, (bins + 1) * COPIES);

#pragma omp for nowait
    for (gsize i = 0; i < n; i += PIECE)
      tally(job->in->data + i, (int)MIN(PIECE, n - i), job->values, (int)bins, tallies);
#pragma omp critical
    for (gsize i = 0; i < bins * COPIES; i++)
      counts[i / COPIES] += tallies[i];
  }
  return TRUE;
}

const KsNative ks_native_histogram = {
    "histogram", {KS_FLOATS("image")}, {"counts", KS_UINT32}, {"low", "high", "scale"}, run};
