#include "model/result/ks-verdict.h"

#include <math.h>

/* Below this a ratio would be written as 1.0. */
#define EVEN_RATIO 1.05

const char *
ks_outcome_key(KsOutcome outcome)
{
  static const char *const keys[] = {
      [KS_OUTCOME_FASTER] = "faster",
      [KS_OUTCOME_SLOWER] = "slower",
      [KS_OUTCOME_EVEN] = "even",
      [KS_OUTCOME_DIFFERENT] = "different",
      [KS_OUTCOME_UNVERIFIED] = "unverified",
      [KS_OUTCOME_ALONE] = "alone",
      [KS_OUTCOME_PENDING] = "pending",
  };

  return keys[outcome];
}

KsOutcome
ks_samples_rank(const KsSamples *device, const KsSamples *baseline)
{
  if (device->q3 < baseline->q1 && device->median * EVEN_RATIO < baseline->median)
    return KS_OUTCOME_FASTER;
  if (baseline->q3 < device->q1 && baseline->median * EVEN_RATIO < device->median)
    return KS_OUTCOME_SLOWER;
  return KS_OUTCOME_EVEN;
}

/* What a contender is worth as the baseline, best first. */
typedef enum {
  STANDING_MATCHES,
  STANDING_DIFFERS,
  STANDING_UNCOMPARED,
  STANDING_BOUNDED,
  STANDING_UNSTARTED,
  STANDING_FAILED,
} Standing;

static Standing
standing_of(const KsTiming *timing)
{
  if (timing->state == KS_TIMING_FAILED)
    return STANDING_FAILED;
  if (ks_timing_was_stopped(timing))
    return ks_timing_get_bound(timing) > 0 ? STANDING_BOUNDED : STANDING_UNSTARTED;
  if (timing->comparisons->len == 0)
    return STANDING_UNCOMPARED;
  return ks_comparisons_find_mismatch(timing->comparisons) != NULL ? STANDING_DIFFERS
                                                                   : STANDING_MATCHES;
}

static gboolean
is_better(const KsTiming *a, const KsTiming *b)
{
  if (standing_of(a) != standing_of(b))
    return standing_of(a) < standing_of(b);
  return ks_timing_was_stopped(a) ? ks_timing_get_bound(a) < ks_timing_get_bound(b)
                                  : a->total.median < b->total.median;
}

static const KsTiming *
choose_baseline(const KsResult *result)
{
  const KsTiming *best = NULL;

  ks_foreach (KsTiming, timing, result->baselines) {
    if (timing->is_reference && standing_of(timing) == STANDING_DIFFERS)
      return timing;
    /* A CPU is compared with itself: as written, or on one thread. */
    if (ks_timing_is_on(timing, KS_ROUTE_NATIVE) && ks_timing_is_cpu(result->device))
      continue;
    if (timing->state != KS_TIMING_FAILED && (best == NULL || is_better(timing, best)))
      best = timing;
  }
  return best;
}

gboolean
ks_notice_is_objection(const KsNotice *notice)
{
  return notice->about != NULL || g_str_equal(notice->code, KS_NOTICE_NOTHING_CHANGED) ||
         g_str_equal(notice->code, KS_NOTICE_READS_OUTSIDE);
}

const KsNotice *
ks_result_find_objection(const KsResult *result)
{
  ks_foreach (KsNotice, notice, result->notices) {
    if (ks_notice_is_objection(notice))
      return notice;
  }
  return NULL;
}

/* No later baseline overrules an example's native version, and one is seldom faster. */
static gboolean
is_undecided(const KsResult *result)
{
  ks_foreach (KsTiming, timing, result->baselines) {
    if (timing->is_reference && ks_timing_is_verified(timing))
      return FALSE;
  }
  return ks_result_awaits_baselines(result);
}

static KsOutcome
judge(const KsResult *result, const KsTiming *baseline)
{
  if (ks_comparisons_find_mismatch(result->comparisons) != NULL)
    return KS_OUTCOME_DIFFERENT;
  if (is_undecided(result))
    return KS_OUTCOME_PENDING;
  /* What a stand-in leads to is no fault of the kernel's, and what lies outside a buffer differs
   * from device to device. */
  if (ks_result_has_notice(result, KS_NOTICE_UNKNOWN_VALUE) ||
      ks_result_has_notice(result, KS_NOTICE_READS_OUTSIDE))
    return KS_OUTCOME_UNVERIFIED;
  if (baseline == NULL)
    return KS_OUTCOME_ALONE;
  if (standing_of(baseline) == STANDING_DIFFERS)
    return KS_OUTCOME_DIFFERENT;
  if (standing_of(baseline) != STANDING_MATCHES || ks_result_find_objection(result) != NULL)
    return KS_OUTCOME_UNVERIFIED;

  /* A CPU has no transfers, so only the noise of launching can set the two times at odds. */
  KsOutcome whole = ks_samples_rank(&result->device->total, &baseline->total);
  KsOutcome kernel = ks_samples_rank(&result->device->kernel, &baseline->kernel);
  return ks_timing_is_cpu(result->device) && kernel != KS_OUTCOME_EVEN && kernel != whole
             ? KS_OUTCOME_EVEN
             : whole;
}

static double
ratio_of(double baseline, double device)
{
  return device > 0 ? baseline / device : 0;
}

/* Rounded down to the two digits that are shown, so that "at least" stays true. */
static double
lower_bound(const KsTiming *device, const KsTiming *baseline)
{
  double ratio = ratio_of(ks_timing_get_bound(baseline), device->total.median);

  if (ratio < 1.1)
    return 0;
  if (ratio < 10)
    return floor(ratio * 10) / 10;

  double step = pow(10, floor(log10(ratio)) - 1);
  return floor(ratio / step) * step;
}

/* The least n for which one round trip and n - 1 more kernels beat n runs of the baseline. */
static guint64
count_launches_to_win(const KsTiming *device, const KsTiming *baseline)
{
  double gain = baseline->kernel.median - device->kernel.median;

  if (ks_timing_is_cpu(device) ||
      ks_samples_rank(&device->total, &baseline->total) == KS_OUTCOME_FASTER ||
      ks_samples_rank(&device->kernel, &baseline->kernel) != KS_OUTCOME_FASTER)
    return 0;
  return (guint64)MAX(floor((device->total.median - baseline->total.median) / gain) + 2, 2);
}

/* No runtime can vectorise CUDA as written, since one work-item does a whole tile of it. */
static gboolean
is_scalar(const KsResult *result, const KsTiming *timing)
{
  return ks_timing_is_on(timing, KS_ROUTE_SCALAR) ||
         (ks_timing_is_on(timing, KS_ROUTE_DRIVER) &&
          ks_device_translates(timing->device, ks_result_get_language(result)));
}

gboolean
ks_result_left_vectors_idle(const KsResult *result)
{
  ks_foreach (KsTiming, timing, result->baselines) {
    if (!is_scalar(result, timing) && ks_timing_is_verified(timing))
      return FALSE;
  }
  return !ks_timing_is_cpu(result->device);
}

KsVerdict *
ks_verdict_new(const KsResult *result)
{
  KsVerdict *verdict = g_new(KsVerdict, 1);
  const KsTiming *device = result->device;
  const KsTiming *baseline = is_undecided(result) ? NULL : choose_baseline(result);

  *verdict = (KsVerdict){result, judge(result, baseline), baseline};
  if (baseline == NULL || verdict->outcome == KS_OUTCOME_DIFFERENT)
    return verdict;

  if (verdict->outcome != KS_OUTCOME_UNVERIFIED) {
    verdict->speedup = ratio_of(baseline->total.median, device->total.median);
    verdict->kernel_speedup = ratio_of(baseline->kernel.median, device->kernel.median);
    verdict->launches_to_win = count_launches_to_win(device, baseline);
    verdict->is_upper_bound = ks_result_left_vectors_idle(result);
  } else if (ks_timing_was_stopped(baseline) && ks_result_find_objection(result) == NULL &&
             (ks_timing_is_cpu(device) || !is_scalar(result, baseline))) {
    /* A lower bound over an idle vector unit would be no bound at all. */
    verdict->speedup_at_least = lower_bound(device, baseline);
  }
  return verdict;
}
