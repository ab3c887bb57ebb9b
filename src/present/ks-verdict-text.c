#include "present/ks-verdict-text.h"

#include "base/ks-text.h"
#include "run/ks-timing-names.h"

/* Past this, “about as fast” would contradict the bars. */
#define NOISY_RATIO 1.25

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
ks_samples_describe_rank(const KsSamples *device, const KsSamples *baseline,
                         gboolean is_upper_bound)
{
  KsOutcome rank = ks_samples_rank(device, baseline);
  g_autofree char *gap = format_gap(device, baseline);

  if (rank == KS_OUTCOME_EVEN)
    return g_strdup(are_far_apart(device, baseline) ? _("too noisy to tell") : _("about as fast"));
  if (rank == KS_OUTCOME_FASTER && is_upper_bound)
    return g_strdup_printf(_("at most %s× faster"), gap);
  return g_strdup_printf(rank == KS_OUTCOME_FASTER ? _("%s× faster") : _("%s× slower"), gap);
}

char *
ks_timing_describe_lead(const KsTiming *device, const KsSamples *samples, const char *other)
{
  KsOutcome rank = ks_samples_rank(&device->total, samples);
  g_autofree char *gap = format_gap(&device->total, samples), *own = ks_timing_dup_label(device);
  gboolean faster = rank == KS_OUTCOME_FASTER;

  if (rank == KS_OUTCOME_EVEN && are_far_apart(&device->total, samples))
    return g_strdup_printf(_("Too noisy to tell from %s"), other);
  if (rank == KS_OUTCOME_EVEN && ks_timing_is_cpu(device))
    return g_strdup_printf(_("About as fast on %s as %s"), own, other);
  if (rank == KS_OUTCOME_EVEN)
    return g_strdup_printf(_("About as fast as %s, transfers included"), other);
  if (ks_timing_is_cpu(device))
    return g_strdup_printf(faster ? _("%s× faster on %s than %s") : _("%s× slower on %s than %s"),
                           gap, own, other);
  return g_strdup_printf(faster ? _("%s× faster than %s, transfers included")
                                : _("%s× slower than %s, transfers included"),
                         gap, other);
}

static char *
compare_speed(const KsTiming *device, const KsVerdict *verdict)
{
  g_autofree char *gap = format_gap(&device->total, &verdict->baseline->total);
  g_autofree char *own = ks_timing_dup_label(device);
  g_autofree char *other = ks_timing_dup_label(verdict->baseline);
  gboolean faster = verdict->outcome == KS_OUTCOME_FASTER;

  if (verdict->outcome == KS_OUTCOME_EVEN &&
      are_far_apart(&device->total, &verdict->baseline->total))
    return ks_timing_is_on(device, KS_ROUTE_WIDENED)
               ? g_strdup_printf(_("Too noisy to tell vectorised from as written, on %s"), own)
               : g_strdup_printf(_("Too noisy to tell from %s"), other);
  if (ks_timing_is_on(device, KS_ROUTE_WIDENED) && verdict->outcome == KS_OUTCOME_EVEN)
    return g_strdup_printf(_("Vectorised, about as fast as the kernel as written, on %s"), own);
  if (ks_timing_is_on(device, KS_ROUTE_WIDENED))
    return g_strdup_printf(faster ? _("%s× faster vectorised than as written, on %s")
                                  : _("%s× slower vectorised than as written, on %s"),
                           gap, own);
  if (faster && verdict->is_upper_bound)
    return g_strdup_printf(_("At most %s× faster than %s, transfers included"), gap, other);
  if (verdict->outcome == KS_OUTCOME_EVEN && ks_timing_is_cpu(device))
    return g_strdup_printf(_("About as fast on %s as on %s"), own, other);
  if (ks_timing_is_cpu(device))
    return g_strdup_printf(faster ? _("%s× faster on %s than on %s")
                                  : _("%s× slower on %s than on %s"),
                           gap, own, other);
  return ks_timing_describe_lead(device, &verdict->baseline->total, other);
}

static char *
say_speed(const KsTiming *device, const KsVerdict *verdict)
{
  guint64 n_sensitive = ks_comparisons_count_sensitive(verdict->baseline->comparisons);
  g_autofree char *speed = compare_speed(device, verdict), *count = ks_format_count(n_sensitive);

  /* Translators: here and in the next, the first %s is such as "31× faster than 16 CPU cores". */
  if (n_sensitive == 0)
    return g_strdup_printf(_("%s; outputs match."), speed);
  return g_strdup_printf(
      ngettext("%s; outputs match, except %s value that is sensitive to rounding.",
               "%s; outputs match, except %s values that are sensitive to rounding.", n_sensitive),
      speed, count);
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

  if (ks_timing_is_on(baseline, KS_ROUTE_NATIVE))
    return g_strdup_printf(
        _("Outputs differ from the native C version’s: %s of %s values in “%s”, by up to %.3g."),
        n_different, count, mismatch->buffer, mismatch->max_difference);

  g_autofree char *other = ks_timing_dup_label(baseline);
  return g_strdup_printf(
      _("Outputs differ from those of %s: %s of %s values in “%s”, by up to %.3g."), other,
      n_different, count, mismatch->buffer, mismatch->max_difference);
}

char *
ks_result_describe_objection(const KsResult *result)
{
  const KsNotice *first = ks_result_find_objection(result);
  g_autoptr(GString) names = g_string_new(NULL);

  ks_foreach (KsNotice, notice, result->notices) {
    if (g_str_equal(notice->code, first->code) && notice->about != NULL)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", notice->about);
  }
  if (g_str_equal(first->code, KS_NOTICE_UNKNOWN_VALUE))
    return g_strdup_printf(_("No verdict until you fill in: %s."), names->str);
  if (g_str_equal(first->code, KS_NOTICE_NEW_NANS))
    return g_strdup_printf(_("No verdict, as %s is all NaN."), names->str);
  if (g_str_equal(first->code, KS_NOTICE_UNWRITTEN))
    return g_strdup_printf(_("No verdict, as nearly all of %s was never written."), names->str);
  return g_strdup(g_str_equal(first->code, KS_NOTICE_READS_OUTSIDE)
                      ? _("No verdict, as the kernel reads outside a buffer.")
                      : _("No verdict, as the kernel changed nothing."));
}

static char *
say_own_time(const KsTiming *device, const KsVerdict *verdict)
{
  g_autofree char *time = ks_format_seconds(device->total.median);
  g_autofree char *own = ks_timing_dup_label(device);
  g_autofree char *took = g_strdup_printf(
      ks_timing_is_cpu(device) ? _("%s on %s") : _("%s on %s, transfers included"), time, own);

  /* Translators: in these, the first %s is a time on a device, such as "2.10 ms on 16 CPU cores".
   */
  if (verdict->outcome == KS_OUTCOME_PENDING)
    return g_strdup_printf(_("%s; the baseline is still being timed."), took);
  if (ks_result_find_objection(verdict->result) != NULL) {
    g_autofree char *objection = ks_result_describe_objection(verdict->result);

    return g_strdup_printf(_("%s. %s"), took, objection);
  }
  if (verdict->baseline == NULL)
    return g_strdup_printf(_("%s; there is no baseline to compare with."), took);
  if (ks_timing_was_stopped(verdict->baseline))
    return g_strdup_printf(_("%s; the baseline was stopped, so the speedup is unknown."), took);
  return g_strdup_printf(_("%s; unverified, as there was no output to compare."), took);
}

char *
ks_result_describe_missed_reference(const KsResult *result)
{
  return say_difference(result->comparisons, NULL);
}

char *
ks_verdict_dup_sentence(const KsVerdict *verdict)
{
  const KsResult *result = verdict->result;

  if (ks_comparisons_find_mismatch(result->comparisons) != NULL)
    return ks_result_describe_missed_reference(result);
  if (verdict->outcome == KS_OUTCOME_DIFFERENT)
    return say_difference(verdict->baseline->comparisons, verdict->baseline);
  if (verdict->speedup_at_least > 0)
    return say_lower_bound(result->device, verdict);
  if (verdict->baseline == NULL || verdict->outcome == KS_OUTCOME_UNVERIFIED)
    return say_own_time(result->device, verdict);
  return say_speed(result->device, verdict);
}

char *
ks_result_explain_upper_bound(const KsResult *result)
{
  const KsTiming *widened = ks_result_find_widened(result);
  const KsComparison *mismatch =
      widened != NULL ? ks_comparisons_find_mismatch(widened->comparisons) : NULL;
  g_autofree char *how = mismatch != NULL ? ks_comparison_describe(mismatch) : NULL;
  g_autofree char *cause =
      widened == NULL ? g_strdup(_("The kernel ran only as written."))
      : how != NULL ? g_strdup_printf(_("Vectorised, the kernel gives other outputs, as it may if "
                                        "its threads race or it is sensitive to rounding. %s"),
                                      how)
      : ks_timing_was_stopped(widened) || widened->problem == NULL
          ? g_strdup(_("The vectorised kernel did not finish."))
          : g_strdup(widened->problem);

  return g_strdup_printf(_("The CPU’s vector units were idle, so it may be several times as fast "
                           "as it seems here. %s"),
                         cause);
}
