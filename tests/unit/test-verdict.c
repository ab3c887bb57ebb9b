#include "ks-scenes.h"
#include "model/result/ks-result-json.h"
#include "model/result/ks-verdict.h"
#include "present/ks-result-document.h"
#include "present/ks-verdict-text.h"
#include "studies/cohort/ks-cohort.h"

#include <math.h>

static KsVerdict *
judged(const KsResult *result, KsOutcome outcome, const char *sentence)
{
  KsVerdict *verdict = ks_verdict_new(result);
  gboolean claims =
      outcome == KS_OUTCOME_FASTER || outcome == KS_OUTCOME_SLOWER || outcome == KS_OUTCOME_EVEN;

  g_autofree char *said = ks_verdict_dup_sentence(verdict);

  g_assert_cmpstr(said, ==, sentence);
  g_assert_cmpint(verdict->outcome, ==, outcome);
  g_assert_cmpint(verdict->speedup > 0, ==, claims);
  g_assert_cmpint(verdict->kernel_speedup > 0, ==, claims);
  return verdict;
}

static gboolean
says(const KsVerdict *verdict, const char *words)
{
  g_auto(GStrv) all = ks_verdict_dup_remarks(verdict);
  g_autofree char *remarks = g_strjoinv("\n", all);

  return strstr(remarks, words) != NULL;
}

/* Takes 2 ms in all. */
static KsResult *
gpu(void)
{
  return scene_on_gpu(0.4e-3, 1.2e-3, 0.4e-3);
}

static void
test_quartiles(void)
{
  static const double values[] = {9, 1, 4, 100, 2, 7};
  g_autoptr(KsResult) result = gpu();
  KsSamples *samples = &scene_add_stopped(result, "PoCL 3.1, vectorised", 0)->total;

  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    ks_samples_add(samples, values[i]);
  g_assert_cmpfloat(samples->q1, ==, 2.5);
  g_assert_cmpfloat(samples->median, ==, 5.5);
  g_assert_cmpfloat(samples->q3, ==, 8.5);
  g_assert_cmpmem(samples->values->data, sizeof values, values, sizeof values);
}

static void
test_overlap_must_beat_the_noise(void)
{
  for (int is_clear = FALSE; is_clear <= TRUE; is_clear++) {
    g_autoptr(KsResult) result = gpu();
    double in_turn = result->device->total.median, overlapped = in_turn * (is_clear ? 0.6 : 0.99);

    ks_samples_add(&result->device->overlapped, overlapped);
    ks_timing_settle_overlap(result->device, 4);
    g_assert_cmpuint(result->device->n_slabs, ==, is_clear ? 4 : 0);
    g_assert_cmpfloat(result->device->total.median, ==, is_clear ? overlapped : in_turn);
  }
}

static void
test_copy_leaves_the_original(void)
{
  KsResult *pending = scene_new("pending");
  g_autoptr(KsResult) copy = ks_result_copy(pending);

  scene_add_baseline(copy, "PoCL 3.1", 16, 1);
  g_assert_cmpuint(pending->baselines->len, ==, 0);
  ks_result_unref(pending);
  g_assert_cmpuint(ks_result_find_buffer(copy, "out")->after->count, ==, 48 * 64);
}

static void
test_fastest_that_verifies(void)
{
  g_autoptr(KsResult) result = gpu();

  scene_add_baseline(result, "PoCL 3.1", 16, 1);
  scene_add_mismatch(scene_add_baseline(result, "Wrong", 16, 0.01)->comparisons);
  scene_add_baseline(result, "Intel", 16, 0.062);

  g_autoptr(KsVerdict) verdict =
      judged(result, KS_OUTCOME_FASTER,
             "31× faster than 16 CPU cores, transfers included; outputs match.");
  g_assert_cmpfloat_with_epsilon(verdict->speedup, 31, 1e-9);
  g_assert_cmpfloat_with_epsilon(verdict->kernel_speedup, 62 / 1.2, 1e-9);
  g_assert_true(says(verdict, "Intel (16 threads)"));
  g_assert_true(says(verdict, "Wrong (16 threads) was left out"));
  g_assert_true(says(verdict, "For a single run"));
  g_assert_false(says(verdict, "vector units were idle"));
  g_assert_false(says(verdict, "Only"));
}

static void
test_pocl_alone(void)
{
  g_autoptr(KsResult) result = gpu();

  scene_add_baseline(result, "PoCL 3.1", 16, 1);
  scene_add_baseline(result, "Intel", 16, 0)->state = KS_TIMING_FAILED;

  g_autoptr(KsVerdict) alone = ks_verdict_new(result);
  g_autofree char *sentence = ks_verdict_dup_sentence(alone);
  g_assert_true(g_str_has_prefix(sentence, "At most "));
  g_assert_true(says(alone, "vector units were idle"));
  g_assert_true(says(alone, "Intel (16 threads) could not serve"));

  scene_add_baseline(result, "Slower", 16, 2);
  g_autoptr(KsVerdict) best_of_two = ks_verdict_new(result);
  g_assert_false(says(best_of_two, "vector units were idle"));
}

static void
test_loses(void)
{
  g_autoptr(KsResult) result = scene_new("loses");
  g_autoptr(KsVerdict) verdict =
      judged(result, KS_OUTCOME_SLOWER,
             "2.5× slower than 16 CPU cores, transfers included; outputs match.");

  g_auto(GStrv) remarks = ks_verdict_dup_remarks(verdict);
  g_assert_cmpstr(remarks[0], ==,
                  "Transfers are 98% of the time on NVIDIA H200; the kernel alone is 26× faster.");
}

static void
test_even(void)
{
  g_autoptr(KsResult) result = gpu();
  KsTiming *baseline = scene_add_baseline(result, "Intel", 16, 3e-3);

  baseline->total.q1 = 2e-3;
  g_free(judged(result, KS_OUTCOME_EVEN, "Too noisy to tell from 16 CPU cores; outputs match."));
  baseline->total.median = 2.2e-3;
  g_free(judged(result, KS_OUTCOME_EVEN,
                "About as fast as 16 CPU cores, transfers included; outputs match."));
  baseline->total.median = 3e-3;
  baseline->total.q1 = 2.9e-3;
  g_free(judged(result, KS_OUTCOME_FASTER,
                "1.5× faster than 16 CPU cores, transfers included; outputs match."));
}

static void
test_stopped(void)
{
  static const char unknown[] = "2.00 ms on NVIDIA H200, transfers included; the baseline was "
                                "stopped, so the speedup is unknown.";
  g_autoptr(KsResult) result = gpu();
  KsTiming *baseline = scene_add_stopped(result, "PoCL 3.1, vectorised", 0);

  g_free(judged(result, KS_OUTCOME_UNVERIFIED, unknown));

  /* This could all have been compiling. */
  baseline->at_least = 0.8;
  g_free(judged(result, KS_OUTCOME_UNVERIFIED, unknown));
  baseline->at_least = 1.001;
  g_free(judged(result, KS_OUTCOME_UNVERIFIED, unknown));

  /* 1,299 times: a bound is never rounded up, and the weakest one is the one that holds. */
  baseline->at_least = 30;
  scene_add_stopped(result, "Intel", 3.598);
  g_autoptr(KsVerdict) verdict =
      judged(result, KS_OUTCOME_UNVERIFIED,
             "At least 1,200× faster than 16 CPU cores, transfers included; unverified.");
  g_assert_cmpfloat(verdict->speedup_at_least, ==, 1200);
}

static void
test_differs(void)
{
  g_autoptr(KsResult) result = scene_new("differs");
  g_autoptr(KsVerdict) verdict = judged(
      result, KS_OUTCOME_DIFFERENT,
      "Outputs differ from those of 16 CPU cores: 12 of 1,024 values in “edges”, by up to 0.5.");

  g_assert_true(says(verdict, "at x 12, y 4."));
  g_assert_nonnull(verdict->baseline);
}

static void
test_differs_from_reference(void)
{
  static const char sentence[] =
      "Outputs differ from your reference: 12 of 1,024 values in “edges”, by up to 0.5.";
  g_autoptr(KsResult) result = gpu();

  scene_add_mismatch(result->comparisons);
  g_free(judged(result, KS_OUTCOME_DIFFERENT, sentence));
  scene_add_baseline(result, "PoCL 3.1", 16, 1);
  g_free(judged(result, KS_OUTCOME_DIFFERENT, sentence));
}

static void
test_cpu(void)
{
  g_autoptr(KsResult) result = scene_new("cpu");
  g_autoptr(KsVerdict) verdict = judged(
      result, KS_OUTCOME_FASTER, "12× faster on 16 CPU cores than on 1 CPU thread; outputs match.");

  g_assert_true(says(verdict, "one thread of itself"));
  g_assert_false(says(verdict, "GPU") || says(verdict, "ransfers"));
}

static void
test_alone(void)
{
  g_autoptr(KsResult) result = gpu();
  g_autoptr(KsResult) on_cpu = scene_on_cpu(0.5);
  g_autoptr(KsVerdict) verdict =
      judged(result, KS_OUTCOME_ALONE,
             "2.00 ms on NVIDIA H200, transfers included; there is no baseline to compare with.");

  g_assert_true(says(verdict, "install an OpenCL runtime"));
  g_free(judged(on_cpu, KS_OUTCOME_ALONE,
                "500 ms on 16 CPU cores; there is no baseline to compare with."));
  on_cpu->pending = TRUE;
  g_free(judged(on_cpu, KS_OUTCOME_PENDING,
                "500 ms on 16 CPU cores; the baseline is still being timed."));
}

static void
test_nothing_compared(void)
{
  static const char sentence[] =
      "2.00 ms on NVIDIA H200, transfers included; unverified, as there was no output to compare.";
  g_autoptr(KsResult) result = gpu();
  g_autoptr(KsResult) idle = gpu();

  g_ptr_array_set_size(scene_add_baseline(result, "PoCL 3.1", 16, 1)->comparisons, 0);
  g_free(judged(result, KS_OUTCOME_UNVERIFIED, sentence));
  scene_add_baseline(idle, "PoCL 3.1", 16, 1);
  ks_result_add_notice(idle, KS_SEVERITY_WARNING, "nothing-changed", "No buffer changed.");
  g_free(judged(
      idle, KS_OUTCOME_UNVERIFIED,
      "2.00 ms on NVIDIA H200, transfers included. No verdict, as the kernel changed nothing."));
}

static void
test_weak_samples(void)
{
  g_autoptr(KsResult) result = gpu();

  g_array_set_size(scene_add_baseline(result, "PoCL 3.1", 16, 1)->total.values, 3);
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  g_assert_true(says(verdict, "Only 3 samples were taken on 16 CPU cores"));
  g_assert_false(says(verdict, "vary widely"));

  result->device->total.q3 = 3e-3;
  g_autoptr(KsVerdict) noisy = ks_verdict_new(result);
  g_assert_true(says(noisy, "The times on NVIDIA H200 vary widely"));
}

/* Whatever is tried, in whatever order, no contender that matches is faster than the baseline. */
static void
test_speedup_is_never_inflated(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (int round = 0; round < 200; round++) {
    g_autoptr(KsResult) result = gpu();
    double best = INFINITY;

    for (int i = 0; i < 3; i++) {
      double seconds = pow(10, g_rand_double_range(random, -4, 1));
      int fate = g_rand_int_range(random, 0, 3);

      if (fate == 0)
        scene_add_stopped(result, "A", seconds);
      else if (fate == 1)
        scene_add_mismatch(scene_add_baseline(result, "B", 16, seconds)->comparisons);
      else
        best = fmin(best, scene_add_baseline(result, "C", 16, seconds)->total.median);
    }

    g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
    g_assert_cmpfloat_with_epsilon(verdict->speedup, isinf(best) ? 0 : best / 2e-3, 1e-6);
  }
}

static void
test_json(void)
{
  g_autoptr(KsResult) result = scene_new("loses");
  g_autoptr(json_t) document = ks_result_document_new(result);
  g_autofree char *text = ks_json_to_string(document, FALSE);
  const json_t *verdict = json_object_get(document, "verdict");
  const json_t *baseline =
      json_array_get(json_object_get(document, "baselines"), ks_json_get_int(verdict, "baseline"));

  g_assert_cmpint(ks_json_get_int(document, "version"), ==, 2);
  g_assert_cmpstr(ks_json_get_text(verdict, "outcome"), ==, "slower");
  g_assert_cmpfloat_with_epsilon(ks_json_get_number(verdict, "speedup"), 6 / 15.23, 1e-9);
  g_assert_cmpstr(ks_json_get_text(baseline, "runtime"), ==, "Intel OpenCL");
  g_assert_cmpuint(json_array_size(json_object_get(json_object_get(baseline, "total"), "samples")),
                   ==, 10);
  g_assert_null(strstr(text, "patient"));
}

static void
test_json_without_a_speedup(void)
{
  g_autoptr(KsResult) result = scene_new("differs");
  g_autoptr(json_t) document = ks_result_document_new(result);

  g_assert_true(json_is_null(json_object_get(json_object_get(document, "verdict"), "speedup")));
  g_assert_cmpstr(ks_json_get_text(document, "printed"), ==, "item 0\nitem \uFFFD\n");
}

static void
test_a_cohorts_time_on_the_cpu(void)
{
  KsCase cases[] = {
      {.state = KS_CASE_DONE, .count = 100, .seconds = {1, 50, 2}, .converting = 0.25},
      {.state = KS_CASE_DONE, .count = 300, .seconds = {3, 50, 4}, .converting = 0.75},
      {.state = KS_CASE_FAILED, .count = 900, .seconds = {9, 9, 9}, .converting = 9},
  };
  g_autoptr(KsResult) check = gpu();
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  KsCohort cohort = {.cases = list, .check = check, .checked_count = 100, .n_lanes = 1};
  const KsTiming *baseline = scene_add_baseline(check, "Intel", 16, 5);

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_ptr_array_add(list, &cases[i]);
  g_assert_cmpfloat_with_epsilon(ks_cohort_estimate_cpu(&cohort),
                                 10 + 1 + 4 * baseline->total.median, 1e-9);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/verdict/quartiles", test_quartiles);
  g_test_add_func("/verdict/copy-leaves-the-original", test_copy_leaves_the_original);
  g_test_add_func("/verdict/fastest-that-verifies", test_fastest_that_verifies);
  g_test_add_func("/verdict/pocl-alone", test_pocl_alone);
  g_test_add_func("/verdict/loses", test_loses);
  g_test_add_func("/verdict/even", test_even);
  g_test_add_func("/verdict/stopped", test_stopped);
  g_test_add_func("/verdict/differs", test_differs);
  g_test_add_func("/verdict/differs-from-reference", test_differs_from_reference);
  g_test_add_func("/verdict/cpu", test_cpu);
  g_test_add_func("/verdict/alone", test_alone);
  g_test_add_func("/verdict/nothing-compared", test_nothing_compared);
  g_test_add_func("/verdict/weak-samples", test_weak_samples);
  g_test_add_func("/verdict/speedup-is-never-inflated", test_speedup_is_never_inflated);
  g_test_add_func("/verdict/overlap-must-beat-the-noise", test_overlap_must_beat_the_noise);
  g_test_add_func("/verdict/json", test_json);
  g_test_add_func("/verdict/json-without-a-speedup", test_json_without_a_speedup);
  g_test_add_func("/verdict/a-cohorts-time-on-the-cpu", test_a_cohorts_time_on_the_cpu);
  return g_test_run();
}
