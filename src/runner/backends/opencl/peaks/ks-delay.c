/* The time from queueing a small kernel on an idle device to its start. */
#include "runner/backends/opencl/peaks/ks-peak-bench.h"

#include "model/result/ks-result.h"

#define BATCH 50
#define MIN_BATCHES 3
#define SAMPLE_SECONDS 0.4

/* The settings: how many launches came before. The output counts them too. */
static const char source[] =
    "__kernel void count(__global const uint *in, __global uint *out, uint4 s) {\n"
    "  out[get_global_id(0)] = s.x == 0 ? 1 : out[get_global_id(0)] + 1;\n"
    "}\n";

static guint32
expect(const KsPeakBenchLaunch *launch, cl_uint4 settings, gsize item)
{
  return settings.s[0];
}

/* Means, because a driver's clock may tick in whole microseconds; their median, because the first
 * includes compiling, and others may meet another program. */
gboolean
ks_peak_bench_delay(KsPeak peak, KsPeaks *peaks, GError **error)
{
  g_auto(KsPeakBenchLaunch) launch = {.n_groups =
                                          MAX(ks_peak_bench_ask(CL_DEVICE_MAX_COMPUTE_UNITS), 1)};
  g_autoptr(GArray) means = g_array_new(FALSE, FALSE, sizeof(double));
  KsSamples samples = {means};
  cl_uint4 settings = {{0}};
  cl_mem out = ks_peak_bench_allocate(
      CL_MEM_READ_WRITE, launch.n_groups * KS_PEAK_BENCH_GROUP * sizeof(cl_uint), NULL, error);

  if (out == NULL || !ks_peak_bench_build(source, error) ||
      !ks_peak_bench_prepare(&launch, "count", out, out, error))
    return FALSE;
  for (double end = 0; means->len < MIN_BATCHES || ks_now() < end;) {
    KsPeakBenchTimes times;
    double sum = 0;

    for (guint i = 0; i < BATCH; i++, settings.s[0]++) {
      if (!ks_peak_bench_launch(&launch, settings, &times, error))
        return FALSE;
      sum += times.waiting;
    }
    ks_samples_add(&samples, sum / BATCH);
    if (means->len == 1)
      end = ks_now() + SAMPLE_SECONDS;
  }
  peaks->best[peak] = samples.median;
  return ks_peak_bench_check(&launch, settings, out, expect, error);
}
