#include "model/result/ks-verdict.h"

#include "base/ks-text.h"
#include "present/ks-remarks.h"

#include <math.h>

/* Below this a ratio would be written as 1.0. */
#define EVEN_RATIO 1.05

/* Past this, “about as fast” would contradict the bars. */
#define NOISY_RATIO 1.25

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

static char *
format_gap(const KsSamples *a, const KsSamples *b)
{
  return ks_format_ratio(MAX(a->median, b->median) / MIN(a->median, b->median));
}

/* Of two that rank as even. */
static gboolean
are_far_apart(const KsSamples *a, const KsSamples *b)
{
  return MAX(a->median, b->median) > NOISY_RATIO * MIN(a->median, b->median);
}

char *
ks_samples_describe_rank(const KsSamples *device, const KsSamples *baseline)
{
  KsOutcome rank = ks_samples_rank(device, baseline);
  g_autofree char *gap = format_gap(device, baseline);

  if (rank == KS_OUTCOME_EVEN)
    return g_strdup(are_far_apart(device, baseline) ? _("too noisy to tell") : _("about as fast"));
  return g_strdup_printf(rank == KS_OUTCOME_FASTER ? _("%s× faster") : _("%s× slower"), gap);
}

char *
ks_comparison_describe(const KsComparison *comparison)
{
  g_autofree char *count = ks_format_count(comparison->count);
  g_autofree char *n_different = ks_format_count(comparison->n_different);

  if (comparison->matches && comparison->max_difference == 0)
    return g_strdup_printf(ngettext("%s: its %s value matches exactly.",
                                    "%s: all %s values match exactly.", comparison->count),
                           comparison->buffer, count);
  if (comparison->matches)
    return g_strdup_printf(
        ngettext("%s: its %s value matches to within %.3g (%.3g is allowed).",
                 "%s: all %s values match to within %.3g (%.3g is allowed).", comparison->count),
        comparison->buffer, count, comparison->max_difference, comparison->allowed);

  g_autofree char *index = g_strdup_printf("%" G_GUINT64_FORMAT, comparison->first_index);
  return g_strdup_printf(
      ngettext(
          "%s: %s of %s values differs, by %.3g; it is at %s, and is %.9g where %.9g was expected.",
          "%s: %s of %s values differ, by up to %.3g; the first, at %s, is %.9g where %.9g was "
          "expected.",
          comparison->n_different),
      comparison->buffer, n_different, count, comparison->max_difference,
      comparison->first_place != NULL ? comparison->first_place : index, comparison->first_value,
      comparison->first_expected);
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
    /* A CPU is compared with one thread of itself. */
    if (timing->device->is_native && ks_timing_is_cpu(result->device))
      continue;
    if (timing->state != KS_TIMING_FAILED && (best == NULL || is_better(timing, best)))
      best = timing;
  }
  return best;
}

/* Untouched buffers match on any device, which proves nothing. */
static gboolean
changed_nothing(const KsResult *result)
{
  ks_foreach (KsNotice, notice, result->notices) {
    if (g_str_equal(notice->code, "nothing-changed"))
      return TRUE;
  }
  return FALSE;
}

static KsOutcome
judge(const KsResult *result, const KsTiming *baseline)
{
  if (ks_comparisons_find_mismatch(result->comparisons) != NULL)
    return KS_OUTCOME_DIFFERENT;
  if (result->pending)
    return KS_OUTCOME_PENDING;
  if (baseline == NULL)
    return KS_OUTCOME_ALONE;
  if (standing_of(baseline) == STANDING_DIFFERS)
    return KS_OUTCOME_DIFFERENT;
  if (standing_of(baseline) != STANDING_MATCHES || changed_nothing(result))
    return KS_OUTCOME_UNVERIFIED;
  return ks_samples_rank(&result->device->total, &baseline->total);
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

static char *
say_speed(const KsTiming *device, const KsVerdict *verdict)
{
  g_autofree char *gap = format_gap(&device->total, &verdict->baseline->total);
  g_autofree char *own = ks_timing_dup_label(device);
  g_autofree char *other = ks_timing_dup_label(verdict->baseline);
  gboolean faster = verdict->outcome == KS_OUTCOME_FASTER;

  if (verdict->outcome == KS_OUTCOME_EVEN &&
      are_far_apart(&device->total, &verdict->baseline->total))
    return g_strdup_printf(_("Too noisy to tell from %s; outputs match."), other);
  if (verdict->outcome == KS_OUTCOME_EVEN && ks_timing_is_cpu(device))
    return g_strdup_printf(_("About as fast on %s as on %s; outputs match."), own, other);
  if (verdict->outcome == KS_OUTCOME_EVEN)
    return g_strdup_printf(_("About as fast as %s, transfers included; outputs match."), other);
  if (ks_timing_is_cpu(device))
    return g_strdup_printf(faster ? _("%s× faster on %s than on %s; outputs match.")
                                  : _("%s× slower on %s than on %s; outputs match."),
                           gap, own, other);
  return g_strdup_printf(faster ? _("%s× faster than %s, transfers included; outputs match.")
                                : _("%s× slower than %s, transfers included; outputs match."),
                         gap, other);
}

static char *
say_lower_bound(const KsTiming *device, const KsVerdict *verdict)
{
  g_autofree char *gap = ks_format_ratio(verdict->speedup_at_least);
  g_autofree char *own = ks_timing_dup_label(device);
  g_autofree char *other = ks_timing_dup_label(verdict->baseline);

  if (ks_timing_is_cpu(device))
    return g_strdup_printf(_("At least %s× faster on %s than on %s; unverified."), gap, own, other);
  return g_strdup_printf(_("At least %s× faster than %s, transfers included; unverified."), gap,
                         other);
}

/* `baseline` is NULL for a difference from the user's reference. */
static char *
say_difference(GPtrArray *comparisons, const KsTiming *baseline)
{
  const KsComparison *mismatch = ks_comparisons_find_mismatch(comparisons);
  g_autofree char *count = ks_format_count(mismatch->count);
  g_autofree char *n_different = ks_format_count(mismatch->n_different);

  if (baseline == NULL)
    return g_strdup_printf(
        _("Outputs differ from your reference: %s of %s values in “%s”, by up to %.3g."),
        n_different, count, mismatch->buffer, mismatch->max_difference);

  if (baseline->device->is_native)
    return g_strdup_printf(
        _("Outputs differ from the native C version’s: %s of %s values in “%s”, by up to %.3g."),
        n_different, count, mismatch->buffer, mismatch->max_difference);

  g_autofree char *other = ks_timing_dup_label(baseline);
  return g_strdup_printf(
      _("Outputs differ from those of %s: %s of %s values in “%s”, by up to %.3g."), other,
      n_different, count, mismatch->buffer, mismatch->max_difference);
}

static char *
say_own_time(const KsTiming *device, const KsVerdict *verdict)
{
  g_autofree char *time = ks_format_seconds(device->total.median);
  g_autofree char *own = ks_timing_dup_label(device);
  g_autofree char *took = g_strdup_printf(
      ks_timing_is_cpu(device) ? _("%s on %s") : _("%s on %s, transfers included"), time, own);

  /* Translators: in these four, %s is a time on a device, such as "2.10 ms on 16 CPU cores". */
  if (verdict->outcome == KS_OUTCOME_PENDING)
    return g_strdup_printf(_("%s; the baseline is still being timed."), took);
  if (verdict->baseline == NULL)
    return g_strdup_printf(_("%s; there is no baseline to compare with."), took);
  if (ks_timing_was_stopped(verdict->baseline))
    return g_strdup_printf(_("%s; the baseline was stopped, so the speedup is unknown."), took);
  return g_strdup_printf(_("%s; unverified, as there was no output to compare."), took);
}

KsVerdict *
ks_verdict_new(const KsResult *result)
{
  KsVerdict *verdict = g_new0(KsVerdict, 1);
  const KsTiming *device = result->device;
  const KsTiming *baseline = result->pending ? NULL : choose_baseline(result);

  verdict->baseline = baseline;
  verdict->outcome = judge(result, baseline);
  if (verdict->outcome == KS_OUTCOME_UNVERIFIED && baseline != NULL &&
      ks_timing_was_stopped(baseline) && !changed_nothing(result))
    verdict->speedup_at_least = lower_bound(device, baseline);

  if (ks_comparisons_find_mismatch(result->comparisons) != NULL) {
    verdict->sentence = say_difference(result->comparisons, NULL);
  } else if (baseline != NULL && verdict->outcome == KS_OUTCOME_DIFFERENT) {
    verdict->sentence = say_difference(baseline->comparisons, baseline);
  } else if (verdict->speedup_at_least > 0) {
    verdict->sentence = say_lower_bound(device, verdict);
  } else if (baseline == NULL || verdict->outcome == KS_OUTCOME_UNVERIFIED) {
    verdict->sentence = say_own_time(device, verdict);
  } else {
    verdict->speedup = ratio_of(baseline->total.median, device->total.median);
    verdict->kernel_speedup = ratio_of(baseline->kernel.median, device->kernel.median);
    verdict->launches_to_win = count_launches_to_win(device, baseline);
    verdict->sentence = say_speed(device, verdict);
  }
  verdict->remarks = ks_remarks_new(result, verdict);
  return verdict;
}

void
ks_verdict_free(KsVerdict *verdict)
{
  g_free(verdict->sentence);
  g_strfreev(verdict->remarks);
  g_free(verdict);
}
