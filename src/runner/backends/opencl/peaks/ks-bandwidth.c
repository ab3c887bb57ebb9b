/* Reads a buffer far larger than any cache, in each vector width and two orders. */
#include "runner/backends/opencl/peaks/ks-peak-bench.h"

#define MIB ((guint64)1 << 20)
#define READS 16

/* Scrambled, so that memory which compresses gains nothing. */
#define VALUE_AT(i) (((i)*2654435761u) ^ ((i) >> 7))

static const guint widths[] = {1, 2, 4, 16};

/* clang-format off */
static const char fill_source[] =
    "__kernel void fill(__global uint *data, __global uint *out, uint4 unused) {\n"
    "  uint i = get_global_id(0);\n"
    "  data[i] = " G_STRINGIFY(VALUE_AT(i)) ";\n"
    "}\n"
    "#define FOUR(k) (at[(k) * s.y] + at[(k + 1) * s.y] + at[(k + 2) * s.y] + at[(k + 3) * s.y])\n";

/* The settings: vectors from one group to the next, vectors between an item's reads, the width. */
static const char read_source[] =
    "__kernel void read_$W(__global const $T *in, __global uint *out, uint4 s) {\n"
    "  __global const $T *at = in + get_group_id(0) * s.x + get_local_id(0);\n"
    "  union { $T all; uint lane[$W]; } sum = {FOUR(0) + FOUR(4) + FOUR(8) + FOUR(12)};\n"
    "  uint total = 0;\n"
    "  for (int i = 0; i < $W; i++) total += sum.lane[i];\n"
    "  out[get_global_id(0)] = total;\n"
    "}\n";
/* clang-format on */

static guint32
expect(const KsPeakBenchLaunch *launch, cl_uint4 settings, gsize item)
{
  guint32 first = item / launch->group * settings.s[0] + item % launch->group, total = 0;

  for (guint32 read = 0; read < READS; read++) {
    for (guint32 lane = 0; lane < settings.s[2]; lane++)
      total += VALUE_AT((first + read * settings.s[1]) * settings.s[2] + lane);
  }
  return total;
}

static gboolean
fill(cl_mem in, cl_mem out, gsize bytes, GError **error)
{
  g_auto(KsPeakBenchLaunch) launch = {0};
  KsPeakBenchTimes ignored;

  if (!ks_peak_bench_prepare(&launch, "fill", in, out, error))
    return FALSE;
  launch.n_groups = bytes / sizeof(cl_uint) / launch.group;
  return ks_peak_bench_launch(&launch, (cl_uint4){{0}}, &ignored, error);
}

static gboolean
try_width(guint width, cl_mem in, cl_mem out, gsize bytes, double *best, GError **error)
{
  g_autofree char *name = g_strdup_printf("read_%u", width);
  g_auto(KsPeakBenchLaunch) launch = {0};
  cl_uint items = bytes / sizeof(cl_uint) / width / READS;

  if (!ks_peak_bench_prepare(&launch, name, in, out, error))
    return FALSE;
  launch.n_groups = items / launch.group;

  /* Each group through a block of its own, or all of them through the buffer together. */
  const cl_uint4 orders[] = {{{launch.group * READS, launch.group, width}},
                             {{launch.group, items, width}}};
  for (gsize i = 0; i < G_N_ELEMENTS(orders); i++) {
    double seconds;

    if (!ks_peak_bench_time(&launch, orders[i], &seconds, error) ||
        !ks_peak_bench_check(&launch, orders[i], out, expect, error))
      return FALSE;
    *best = MAX(*best, (double)bytes / seconds);
  }
  return TRUE;
}

gboolean
ks_peak_bench_memory(KsPeak peak, KsPeaks *peaks, GError **error)
{
  /* A fast card needs much to keep it busy; a device in the computer's memory should spare that. */
  guint64 cache = ks_peak_bench_ask(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  gsize bytes = ks_peak_bench_fit(ks_peak_bench_ask(CL_DEVICE_HOST_UNIFIED_MEMORY)
                                      ? CLAMP(8 * cache, 512 * MIB, 2048 * MIB)
                                      : 2048 * MIB);
  g_autoptr(GString) source = g_string_new(fill_source);
  cl_mem in, out;

  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++)
    ks_peak_bench_append(source, read_source, "uint", widths[i]);
  if (!ks_peak_bench_build(source->str, error) ||
      (in = ks_peak_bench_allocate(CL_MEM_READ_WRITE, bytes, NULL, error)) == NULL ||
      (out = ks_peak_bench_allocate(CL_MEM_READ_WRITE, bytes / READS, NULL, error)) == NULL ||
      !fill(in, out, bytes, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++) {
    if (!try_width(widths[i], in, out, bytes, &peaks->best[peak], error))
      return FALSE;
  }
  return TRUE;
}
