/* Which kernels without a reach are taken for point operations, and so offered in slabs. */
#include "machine/scan/ks-scan.h"
#include "run/ks-slabs.h"

#define FLAT "int n) { int i = get_global_id(0); if (i < n) "
#define PLANE                                                                                      \
  "int width, int height) { int x = get_global_id(0), y = get_global_id(1), i = y * width + x;"    \
  " if (x < width && y < height) "

typedef struct {
  const char *name, *rest;
  gboolean is_cut;
  const char *typed_n;
} Case;

static const Case cases[] = {
    {"flat", FLAT "out[i] = sqrt(in[i]);", TRUE},
    {"plane", PLANE "out[i] = in[i] > 0.5f;", TRUE},
    {"unchecked", "float gain) { out[get_global_id(0)] = gain * in[get_global_id(0)];", TRUE},
    {"neighbour", FLAT "out[i] = in[min(i + 1, n - 1)];"},
    {"next", FLAT "if (i + 1 < n) out[i] = in[i + 1];"},
    {"first", FLAT "out[i] = in[i] - in[0];"},
    {"mirror", FLAT "out[i] = in[n - 1 - i];"},
    {"lookup", FLAT "out[i] = in[(int)in[i]];"},
    {"row-above", PLANE "if (y > 0) out[i] = in[i - width];"},
    {"transpose", PLANE "out[x * height + y] = in[i];"},
    {"typed-size", FLAT "out[i] = in[i];", FALSE, "1048576"},
    {"fixed-size",
     "float gain) { int i = get_global_id(0); if (i < 1048576) out[i] = gain * in[i];"},
};

static KsDevice *device;

static void
test_case(gconstpointer data)
{
  const Case *own = data;
  g_autoptr(KsExperiment) experiment = ks_experiment_new();
  g_autoptr(KsInputs) inputs = ks_inputs_new();
  g_autofree char *source = g_strconcat("kernel void k(global const float *in, global float *out, ",
                                        own->rest, "}", NULL);
  KsRunRequest request = {experiment, inputs, .device = device, .purpose = KS_PURPOSE_TIME_BRIEFLY};
  g_autoptr(GError) error = NULL;

  ks_set_string(&experiment->source, source);
  ks_set_string(&ks_experiment_ensure_buffer(experiment, "in")->shape, "1024, 1024");
  if (own->typed_n != NULL)
    ks_step_set_arg(experiment->steps->pdata[0], "n", own->typed_n);

  g_autoptr(KsPrepared) prepared = ks_prepare(&request, NULL, &error);
  g_assert_no_error(error);

  g_autoptr(json_t) offers = ks_slabs_offer(&prepared, &prepared->device_run, 1);
  g_assert_cmpint(json_array_size(offers) > 0, ==, own->is_cut);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  ks_init();

  g_autoptr(GPtrArray) devices = ks_scan_devices("cpu", KS_LANGUAGE_OPENCL, NULL, NULL, NULL);
  device = ks_devices_find(devices, "pocl", KS_LANGUAGE_OPENCL, NULL);
  device->kind = KS_DEVICE_GPU;
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/points/", cases[i].name, NULL);

    g_test_add_data_func(path, &cases[i], test_case);
  }
  return g_test_run();
}
