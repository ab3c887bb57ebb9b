#include "ks-scenes.h"
#include "model/result/ks-result-json.h"
#include "present/ks-bottleneck.h"
#include "present/ks-result-document.h"

static const KsPeaks peaks = {.best = {1e12, 50e12, 1e12, 20e9, 10e9, 8e-6}, .time = 1800000000};

static KsResult *
make_result(double transfer, double kernel, KsWorkload workload)
{
  KsResult *result = scene_on_gpu(transfer, kernel, transfer);

  result->device->bytes_up = result->device->bytes_down = 100000000;
  result->workload = workload;
  result->peaks = peaks;
  return result;
}

static void
test_kinds(void)
{
  static const struct {
    double kernel;
    KsWorkload workload;
    KsBottleneckKind kind;
    double share;
    const char *words;
  } cases[] = {
      {1, {0.8e12, 0, 1}, KS_BOTTLENECK_MEMORY, 0.8, "Memory limits the kernel, at 80%"},
      {1, {3e12, 0, 1}, KS_BOTTLENECK_MEMORY, 3, "cache"},
      {1,
       {0.6e12, 45e12, 1},
       KS_BOTTLENECK_ARITHMETIC,
       0.9,
       "Arithmetic limits the kernel, at 90%"},
      {1, {1e9, 0.7e12, 1, TRUE}, KS_BOTTLENECK_ARITHMETIC, 0.7, "at 70%"},
      {1, {1e9, 100e12, 1}, KS_BOTTLENECK_ARITHMETIC, 2, "count of operations is too high"},
      {1, {0.9e12, 0, 500000}, KS_BOTTLENECK_LAUNCH, 0.8, "Launch delay"},
      {1, {1e9, 0.7e12, 1}, KS_BOTTLENECK_UNCLEAR, 0, "far from the peaks"},
      {1, {0.4e12, 0, 1}, KS_BOTTLENECK_UNCLEAR, 0, "unknown"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(KsResult) result = make_result(0.01, cases[i].kernel, cases[i].workload);
    g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(result);

    g_assert_cmpint(bottleneck->kind, ==, cases[i].kind);
    g_assert_nonnull(strstr(bottleneck->sentence, cases[i].words));
    if (bottleneck->kind < KS_N_SHARES)
      g_assert_cmpfloat_with_epsilon(bottleneck->shares[bottleneck->kind].share, cases[i].share,
                                     0.005);
  }
}

static void
test_transfers(void)
{
  g_autoptr(KsResult) result = make_result(0.01, 0.001, (KsWorkload){0.9e9, 0, 1});
  g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(result);

  /* At their peaks the copies would take 5 and 10 ms, and they took 20. */
  g_assert_cmpfloat_with_epsilon(bottleneck->shares[KS_BOTTLENECK_TRANSFERS].share, 0.75, 0.005);
  g_assert_cmpint(bottleneck->kind, ==, KS_BOTTLENECK_TRANSFERS);
  g_assert_cmpint(bottleneck->kernel_kind, ==, KS_BOTTLENECK_MEMORY);
}

static void
test_claims_nothing_without_the_peaks(void)
{
  g_autoptr(KsResult) result = make_result(0.01, 1, (KsWorkload){0.8e12, 0, 1});

  result->peaks.best[KS_PEAK_LAUNCH] = 0;
  g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(result);
  g_assert_cmpint(bottleneck->kind, ==, KS_BOTTLENECK_UNMEASURED);
  g_assert_null(bottleneck->shares[KS_BOTTLENECK_MEMORY].text);
}

static void
test_survives_json(void)
{
  g_autoptr(KsResult) result = make_result(0.01, 1, (KsWorkload){1e9, 0.7e12, 3, TRUE});
  g_autoptr(json_t) first = ks_result_document_new(result);
  g_autoptr(KsResult) read = ks_result_from_json(first, "result", NULL);
  g_autoptr(json_t) second = ks_result_document_new(read);

  g_assert_cmpfloat(read->workload.operations, ==, 0.7e12);
  g_assert_true(json_equal(json_object_get(first, "limit"), json_object_get(second, "limit")));
  g_assert_true(json_equal(json_object_get(first, "peaks"), json_object_get(second, "peaks")));
}

static void
test_remembers_by_driver_and_merges(void)
{
  KsDevice old = {.id = "card", .driver_version = "1"}, new = {.id = "card", .driver_version = "2"};
  KsPeaks partial = {.best = {2e12}, .time = peaks.time + 1}, read;

  g_assert_true(ks_peaks_save(&old, &peaks, NULL) && ks_peaks_save(&old, &partial, NULL));
  g_assert_true(ks_peaks_load(&old, &read, NULL));
  g_assert_cmpfloat(read.best[KS_PEAK_MEMORY], ==, 2e12);
  g_assert_cmpfloat(read.best[KS_PEAK_FP32], ==, 50e12);
  g_assert_true(ks_peaks_load(&new, &read, NULL));
  g_assert_cmpint(read.time, ==, 0);
}

static void
test_replaces_a_damaged_file_but_not_a_later_one(void)
{
  KsDevice device = {.id = "card"};
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "kernelscope", "peaks", NULL);
  g_autoptr(GError) error = NULL;
  KsPeaks read;

  g_assert_true(ks_peaks_save(&device, &peaks, NULL));
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_autofree char *path = g_build_filename(folder, g_dir_read_name(listing), NULL), *text = NULL;

  g_file_set_contents(path, "{\"peaks\": [", -1, NULL);
  g_assert_true(ks_peaks_load(&device, &read, NULL) && read.time == 0);
  g_assert_true(ks_peaks_save(&device, &peaks, NULL));

  g_file_set_contents(path, "{\"version\": 2}", -1, NULL);
  g_assert_false(ks_peaks_save(&device, &peaks, &error));
  g_assert_error(error, KS_ERROR, KS_ERROR_VERSION);
  g_file_get_contents(path, &text, NULL, NULL);
  g_assert_cmpstr(text, ==, "{\"version\": 2}");
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/limit/kinds", test_kinds);
  g_test_add_func("/limit/transfers", test_transfers);
  g_test_add_func("/limit/unmeasured", test_claims_nothing_without_the_peaks);
  g_test_add_func("/limit/json", test_survives_json);
  g_test_add_func("/peaks/remembered", test_remembers_by_driver_and_merges);
  g_test_add_func("/peaks/bad-file", test_replaces_a_damaged_file_but_not_a_later_one);
  return g_test_run();
}
