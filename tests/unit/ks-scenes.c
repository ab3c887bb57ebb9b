#include "ks-scenes.h"

#include <math.h>

const char *const scene_names[] = {"wins",  "loses",   "even", "differs", "stopped",
                                   "alone", "pending", "cpu",  NULL};

static void
sample(KsSamples *samples, double median)
{
  for (int i = 0; i < KS_WANTED_SAMPLES && median > 0; i++)
    ks_samples_add(samples, median * (1 + (i - 4.5) / 90));
}

static KsTiming *
timing_new(const char *runtime, guint threads, double total, double kernel)
{
  g_autoptr(KsDevice) device = ks_device_new();

  device->kind = threads > 0 ? KS_DEVICE_CPU : KS_DEVICE_GPU;
  device->name = g_strdup(threads > 0 ? "Intel Xeon Platinum 8480+" : "NVIDIA H200");
  device->runtime = g_strdup(runtime);
  device->driver_version = g_strdup(threads > 0 ? "1.0" : "580.159");
  if (g_str_has_prefix(runtime, "PoCL")) {
    device->platform = g_strdup(KS_POCL_PLATFORM);
    device->route = g_str_has_suffix(runtime, "vectorised") ? KS_ROUTE_WIDENED : KS_ROUTE_SCALAR;
  }
  device->environment = g_strsplit("OCL_ICD_VENDORS=/home/patient/vendors", " ", -1);

  KsTiming *timing = ks_timing_new(device, threads);
  sample(&timing->total, total);
  sample(&timing->kernel, kernel);
  if (total == 0)
    return timing;
  timing->context = threads > 0 ? 0.02 : 0.31;
  timing->build = 0.24;
  timing->first_execution = total;
  timing->first_run = timing->context + timing->build + total;

  KsStepTime *step = ks_timing_add_step(timing, "blur");
  step->n_axes = 2;
  step->global[0] = 640;
  step->global[1] = 480;
  return timing;
}

static KsResult *
result_new(KsTiming *device)
{
  KsResult *result = ks_result_new();

  result->title = g_strdup("Blur <b>&");
  result->source_name = g_strdup("blur.cl");
  result->source = g_strdup("kernel void blur() {}");
  result->tolerance = 1e-4;
  result->device = device;
  return result;
}

KsResult *
scene_on_gpu(double upload, double kernel, double download)
{
  KsTiming *timing = timing_new("NVIDIA CUDA", 0, upload + kernel + download, kernel);

  sample(&timing->upload, upload);
  sample(&timing->launch, kernel);
  sample(&timing->download, download);
  sample(&timing->unpinned, 6 * (upload + download) + kernel);
  timing->bytes_up = (guint64)(upload * 52e9);
  timing->bytes_down = (guint64)(download * 52e9);
  return result_new(timing);
}

KsResult *
scene_on_cpu(double seconds)
{
  return result_new(timing_new("PoCL 3.1", 16, seconds, seconds));
}

KsTiming *
scene_add_baseline(KsResult *result, const char *runtime, guint threads, double seconds)
{
  KsTiming *timing = timing_new(runtime, threads, seconds, seconds);

  g_ptr_array_add(result->baselines, timing);
  if (seconds > 0) {
    KsComparison *comparison = ks_comparison_new("out");

    comparison->matches = TRUE;
    comparison->count = 1024;
    g_ptr_array_add(timing->comparisons, comparison);
  }
  return timing;
}

KsTiming *
scene_add_stopped(KsResult *result, const char *runtime, double at_least)
{
  KsTiming *timing = scene_add_baseline(result, runtime, 16, 0);

  timing->state = KS_TIMING_TIMED_OUT;
  timing->at_least = at_least;
  return timing;
}

void
scene_add_mismatch(GPtrArray *comparisons)
{
  KsComparison *comparison = ks_comparison_new("edges");

  comparison->count = 1024;
  comparison->n_different = 12;
  comparison->max_difference = 0.5;
  comparison->first_place = g_strdup("x 12, y 4");
  comparison->first_value = 1.25;
  comparison->first_expected = 1;
  g_ptr_array_add(comparisons, comparison);
}

static KsArray *
waves(const KsShape *shape, double height)
{
  KsArray *array = ks_array_new(KS_FLOAT32, shape, NULL);
  gsize width = shape->size[shape->n_axes - 1];

  for (gsize i = 0; i < array->count; i++) {
    gsize x = i % width, y = i / width;

    ((float *)array->data)[i] = (float)(height * sin(20 * hypot(x, y) / width));
  }
  return array;
}

static void
add_data(KsResult *result)
{
  ks_result_add_buffer(result, "in", KS_ROLE_INPUT)->before = waves(&(KsShape){2, {480, 640}}, 1);
  ks_result_add_buffer(result, "weights", KS_ROLE_INPUT)->before = waves(&(KsShape){1, {5000}}, 2);
  ks_result_add_buffer(result, "out", KS_ROLE_OUTPUT)->after = waves(&(KsShape){2, {48, 64}}, 0.5);
}

static KsResult *
timings_new(const char *name)
{
  if (g_str_equal(name, "cpu"))
    return scene_on_cpu(0.021);
  if (g_str_equal(name, "loses"))
    return scene_on_gpu(10e-3, 0.23e-3, 5e-3);
  return scene_on_gpu(0.7e-3, 0.9e-3, 0.4e-3);
}

KsResult *
scene_new(const char *name)
{
  if (!g_strv_contains(scene_names, name))
    return NULL;

  KsResult *result = timings_new(name);
  add_data(result);
  result->pending = g_str_equal(name, "pending");
  if (g_str_equal(name, "wins")) {
    scene_add_baseline(result, "PoCL 3.1, vectorised", 16, 2.6);
  } else if (g_str_equal(name, "loses")) {
    scene_add_baseline(result, "PoCL 3.1, vectorised", 16, 0.012);
    scene_add_baseline(result, "Intel OpenCL", 16, 0.006);
  } else if (g_str_equal(name, "even")) {
    scene_add_baseline(result, "Intel OpenCL", 16, 2.05e-3);
  } else if (g_str_equal(name, "differs")) {
    scene_add_mismatch(scene_add_baseline(result, "PoCL 3.1, vectorised", 16, 0.05)->comparisons);
    ks_result_add_notice(result, KS_SEVERITY_WARNING, "test", "A warning about <b>“in”</b>.");
    result->printed = g_strdup("item 0\nitem \xff\n");
    result->printed_dropped = 2048;
  } else if (g_str_equal(name, "stopped")) {
    scene_add_stopped(result, "PoCL 3.1, vectorised", 30);
  } else if (g_str_equal(name, "cpu")) {
    scene_add_baseline(result, "PoCL 3.1", 1, 0.25);
  }
  return result;
}
