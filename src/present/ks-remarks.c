#include "present/ks-verdict-text.h"

#include "base/ks-text.h"
#include "run/ks-timing-names.h"

#include <math.h>

/* The distance between the quartiles, as a share of the median. */
#define WIDE_SPREAD 0.25

#define add(remarks, ...) g_ptr_array_add((remarks), g_strdup_printf(__VA_ARGS__))

/* "AMD EPYC, PoCL 3.1 (16 threads)" */
static char *
dup_full_name(const KsTiming *timing)
{
  g_autofree char *detail = ks_timing_dup_detail(timing);

  return g_strdup_printf(ngettext("%s (%u thread)", "%s (%u threads)", timing->threads), detail,
                         timing->threads);
}

static void
add_mismatches(GPtrArray *remarks, GPtrArray *comparisons)
{
  ks_foreach (KsComparison, comparison, comparisons) {
    if (!comparison->matches)
      g_ptr_array_add(remarks, ks_comparison_describe(comparison));
  }
}

static void
explain_difference(GPtrArray *remarks, const KsResult *result, const KsVerdict *verdict)
{
  if (ks_comparisons_find_mismatch(result->comparisons) != NULL) {
    add_mismatches(remarks, result->comparisons);
  } else {
    add_mismatches(remarks, verdict->baseline->comparisons);
    if (result->comparisons->len > 0)
      add(remarks,
          _("The chosen device matches your reference; it is the baseline that disagrees."));
  }
  if (ks_result_has_notice(result, KS_NOTICE_NATIVE_IGNORES))
    add(remarks, _("No speedup is claimed while the outputs differ."));
  else
    add(remarks,
        _("No speedup is claimed while the outputs differ. Look for a race between threads "
          "or a read outside a buffer; if it is only rounding, raise the tolerance."));
}

static void
explain_transfers(GPtrArray *remarks, const KsTiming *device, const KsVerdict *verdict)
{
  double transfers = device->upload.median + device->download.median;
  double share = transfers > 0 ? transfers / (transfers + device->launch.median) : 0;
  const KsSamples *theirs = &verdict->baseline->kernel;
  g_autofree char *alone =
      ks_samples_describe_rank(&device->kernel, theirs, verdict->is_upper_bound);
  gboolean wins = verdict->outcome == KS_OUTCOME_FASTER;

  if (verdict->kernel_speedup == 0 || (wins && share < 0.5))
    return;
  /* Translators: the last %s is "31× faster", "1.4× slower" or "about as fast". */
  add(remarks,
      device->n_slabs > 0 ? _("Without overlap, transfers would be %.0f%% of the time on %s; the "
                              "kernel alone is %s.")
                          : _("Transfers are %.0f%% of the time on %s; the kernel alone is %s."),
      MIN(round(share * 100), 99), device->device->name, alone);
  /* Data that the device cannot hold can neither stay there nor usefully grow. */
  if (wins || ks_result_has_notice(verdict->result, KS_NOTICE_OVERSIZED))
    return;

  g_autofree char *launches = ks_format_count(verdict->launches_to_win);
  if (verdict->launches_to_win > 0)
    add(remarks,
        ngettext("About %s launch on one upload would win, if the data stays on the device.",
                 "About %s launches on one upload would win, if the data stays on the device.",
                 verdict->launches_to_win),
        launches);
  if (ks_samples_rank(&device->kernel, theirs) != KS_OUTCOME_FASTER)
    add(remarks,
        _("Larger data or another size of work-group or block may keep more of the device busy."));
  else if (share >= 0.5)
    add(remarks, _("The device pays off when it does more work on each byte that is moved to it."));
  else
    add(remarks, _("Launching the kernel takes up what the device gains; larger data would spread "
                   "that cost."));
}

static void
explain_first_run(GPtrArray *remarks, const KsTiming *device, const KsTiming *baseline)
{
  g_autofree char *own = ks_format_seconds(device->first_run);
  g_autofree char *other = ks_format_seconds(baseline->first_run);

  if (baseline->first_run > 0 && device->first_run > 1.1 * baseline->first_run)
    add(remarks, _("For a single run with its set-up, the CPU finishes sooner: %s against %s."),
        other, own);
}

static void
name_baseline(GPtrArray *remarks, const KsResult *result, const KsVerdict *verdict)
{
  g_autofree char *name = dup_full_name(verdict->baseline);

  if (ks_timing_is_on(result->device, KS_ROUTE_WIDENED) &&
      ks_timing_is_on(verdict->baseline, KS_ROUTE_SCALAR))
    add(remarks,
        _("The chosen device is the CPU with the kernel vectorised, so it is compared with the "
          "kernel as written: %s."),
        name);
  else if (ks_timing_is_cpu(result->device) && verdict->baseline->threads == 1 &&
           !ks_timing_is_on(verdict->baseline, KS_ROUTE_NATIVE))
    add(remarks,
        _("The chosen device is the CPU, so it is compared with one thread of itself: %s."), name);
  else if (verdict->speedup > 0 && result->baselines->len > 1)
    add(remarks, _("The baseline is the fastest CPU result whose outputs match: %s."), name);
  else if (verdict->baseline->state == KS_TIMING_DONE)
    add(remarks, _("The baseline is %s."), name);
}

/* Says why a contender has no time, or why its time does not count. */
static void
explain_contender(GPtrArray *remarks, const KsTiming *timing, const KsVerdict *verdict)
{
  g_autofree char *name = dup_full_name(timing);
  g_autofree char *at_least = ks_format_seconds(timing->at_least);
  const KsComparison *mismatch = ks_comparisons_find_mismatch(timing->comparisons);

  /* An upper bound has said why, and one that had lost needs no word. */
  if ((verdict->is_upper_bound && ks_timing_is_on(timing, KS_ROUTE_WIDENED)) ||
      (verdict->speedup > 0 && verdict->baseline != NULL && timing->state == KS_TIMING_TIMED_OUT &&
       timing->at_least > verdict->baseline->total.median))
    return;

  if (timing->state == KS_TIMING_FAILED) {
    add(remarks, _("%s could not serve as a baseline. %s"), name,
        timing->problem != NULL ? timing->problem : "");
  } else if (ks_timing_was_stopped(timing) && timing->at_least == 0) {
    add(remarks, _("%s was stopped before it ran the kernel; its speed is unknown."), name);
  } else if (ks_timing_was_stopped(timing)) {
    add(remarks,
        timing->state == KS_TIMING_SKIPPED
            ? _("%s was skipped %s into one execution, so its outputs were not compared.")
            : _("%s ran out of time %s into one execution, so its outputs were not compared."),
        name, at_least);
  } else if (mismatch != NULL && timing != verdict->baseline) {
    g_autofree char *how = ks_comparison_describe(mismatch);

    add(remarks, _("%s was left out because its outputs differ. %s"), name, how);
  }
}

static void
mention_native(GPtrArray *remarks, const KsTiming *device, const KsTiming *native)
{
  g_autofree char *label = ks_timing_dup_label(native);
  g_autofree char *time = ks_format_seconds(native->total.median);
  g_autofree char *rank = ks_samples_describe_rank(&native->total, &device->total, FALSE);

  if (native->state == KS_TIMING_DONE && ks_comparisons_find_mismatch(native->comparisons) == NULL)
    /* Translators: the last %s is "31× faster", "1.4× slower" or "about as fast". */
    add(remarks, _("The example’s native C version gives the same outputs in %s on %s: %s."), time,
        label, rank);
}

static void
flag_weak_samples(GPtrArray *remarks, const KsTiming *timing)
{
  guint count = timing->total.values->len;
  g_autofree char *label = ks_timing_dup_label(timing);

  if (timing->state == KS_TIMING_DONE && count < KS_WANTED_SAMPLES)
    add(remarks,
        ngettext("Only %u sample was taken on %s, so its spread is unknown.",
                 "Only %u samples were taken on %s, so its spread is uncertain.", count),
        count, label);
  else if (timing->total.q3 - timing->total.q1 > WIDE_SPREAD * timing->total.median)
    add(remarks,
        _("The times on %s vary widely. If other programs are busy, close them and run again."),
        label);
}

static void
explain_no_baseline(GPtrArray *remarks, const KsResult *result)
{
  if (!ks_timing_is_cpu(result->device))
    add(remarks, _("To get a baseline, install an OpenCL runtime for the CPU, such as PoCL, then "
                   "refresh the devices and run again."));
  else if (result->device->threads == 1)
    add(remarks,
        _("The chosen device is a CPU with one thread, so there is nothing to compare it with."));
  else
    add(remarks, _("The chosen device is the CPU, and it could not be timed on one thread. Choose "
                   "another device or CPU runtime to get a comparison."));
}

static void
explain_network(GPtrArray *remarks, const KsResult *result)
{
  const KsNetwork *network = &result->network;
  g_autofree char *seconds = ks_format_seconds(network->seconds),
                  *bytes = ks_format_bytes((guint64)fmin(network->bytes, 0x1p62)),
                  *there = ks_format_seconds(network->seconds + result->device->total.median),
                  *here = ks_format_seconds(network->here_seconds);

  if (network->here_seconds > 0)
    add(remarks,
        _("The network is not in these times. It added %s, with %s of new data, which makes %s in "
          "all; your own computer takes %s."),
        seconds, bytes, there, here);
  else
    add(remarks, _("The network is not in these times. It added %s, with %s of new data."), seconds,
        bytes);
}

static GStrv
list_remarks(const KsVerdict *verdict, gboolean only_caveats)
{
  const KsResult *result = verdict->result;
  GPtrArray *remarks = g_ptr_array_new();
  const KsTiming *device = result->device, *baseline = verdict->baseline;
  gboolean offloaded = !ks_timing_is_cpu(device), all = !only_caveats;

  if (verdict->is_upper_bound)
    g_ptr_array_add(remarks, ks_result_explain_upper_bound(result));
  if (verdict->outcome == KS_OUTCOME_DIFFERENT)
    explain_difference(remarks, result, verdict);
  else if (all && result->comparisons->len > 0)
    add(remarks, _("The outputs that have a reference file match it."));
  if (verdict->outcome == KS_OUTCOME_EVEN)
    add(remarks, _("The difference from the baseline is within the spread of the samples, or under "
                   "five percent."));
  if (ks_result_awaits_baselines(result) && baseline != NULL)
    add(remarks,
        _("Other CPU versions are still being timed. A faster one would become the baseline."));
  if (result->network.seconds > 0)
    explain_network(remarks, result);
  if (all && verdict->speedup > 0 && offloaded)
    explain_transfers(remarks, device, verdict);
  if (all && baseline != NULL)
    name_baseline(remarks, result, verdict);
  ks_foreach (KsTiming, timing, result->baselines) {
    explain_contender(remarks, timing, verdict);
    if (all && ks_timing_is_on(timing, KS_ROUTE_NATIVE) && !offloaded)
      mention_native(remarks, device, timing);
  }
  if (result->baselines->len == 0 && !ks_result_awaits_baselines(result))
    explain_no_baseline(remarks, result);
  if (all && baseline != NULL && verdict->outcome == KS_OUTCOME_FASTER && offloaded)
    explain_first_run(remarks, device, baseline);
  flag_weak_samples(remarks, device);
  if (baseline != NULL)
    flag_weak_samples(remarks, baseline);

  g_ptr_array_add(remarks, NULL);
  return (GStrv)g_ptr_array_free(remarks, FALSE);
}

GStrv
ks_verdict_dup_remarks(const KsVerdict *verdict)
{
  return list_remarks(verdict, FALSE);
}

GStrv
ks_verdict_dup_caveats(const KsVerdict *verdict)
{
  return list_remarks(verdict, TRUE);
}
