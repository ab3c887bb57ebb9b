#include "present/ks-bottleneck.h"

#include "base/ks-text.h"

#include <math.h>

/* From this share on, a resource is what sets the pace. */
#define DECISIVE 0.5

/* Beyond the noise of measuring. */
#define PAST_PEAK 1.1

/* Copies this far below their peak are mostly the wait for each to start. */
#define SMALL_COPIES 0.1

static const char *const keys[] = {
    [KS_LIMIT_TRANSFERS] = "transfers",   [KS_LIMIT_MEMORY] = "memory",
    [KS_LIMIT_ARITHMETIC] = "arithmetic", [KS_LIMIT_LAUNCH] = "launch",
    [KS_LIMIT_UNCLEAR] = "unclear",       [KS_LIMIT_UNMEASURED] = "unmeasured",
};

static char *
dup_percent(double share)
{
  return share < 0.01 ? g_strdup(_("under 1%")) : g_strdup_printf(_("%.0f%%"), 100 * share);
}

static KsShare
rate_share(const char *label, KsPeak unit, double amount, double seconds, double peak)
{
  if (!(amount > 0 && seconds > 0 && peak > 0))
    return (KsShare){label};

  double share = amount / seconds / peak;
  g_autofree char *rate = ks_peak_format(unit, amount / seconds), *percent = dup_percent(share);
  g_autofree char *most = ks_peak_format(unit, peak);

  /* Translators: "3.91 TB/s, 89% of 4.38 TB/s" */
  return (KsShare){label, share, g_strdup_printf(_("%s, %s of %s"), rate, percent, most)};
}

static KsShare
transfer_share(const KsTiming *timing, const double *peaks)
{
  double up = (double)timing->bytes_up, down = (double)timing->bytes_down;
  gboolean known = peaks[KS_PEAK_UPLOAD] > 0 && peaks[KS_PEAK_DOWNLOAD] > 0 && up + down > 0;

  return rate_share(
      _("Transfers"), KS_PEAK_UPLOAD, up + down, timing->upload.median + timing->download.median,
      known ? (up + down) / (up / peaks[KS_PEAK_UPLOAD] + down / peaks[KS_PEAK_DOWNLOAD]) : 0);
}

static KsShare
launch_share(double running, double delay)
{
  double share = delay / (delay + running);
  g_autofree char *waiting = ks_format_seconds(delay), *each = ks_format_seconds(running);

  return (KsShare){_("Launch delay"), share,
                   g_strdup_printf(_("%s, for a launch that runs %s"), waiting, each)};
}

static void
find_shares(KsLimit *limit, const KsResult *result)
{
  const KsWorkload *work = &result->workload;
  const double *peaks = limit->peaks.best;
  double seconds = result->device->kernel.median;
  KsShare *shares = limit->shares;

  shares[KS_LIMIT_TRANSFERS] = transfer_share(result->device, peaks);
  shares[KS_LIMIT_MEMORY] =
      rate_share(_("Memory"), KS_PEAK_MEMORY, work->bytes, seconds, peaks[KS_PEAK_MEMORY]);
  shares[KS_LIMIT_ARITHMETIC] =
      rate_share(ks_peak_label(work->is_double ? KS_PEAK_FP64 : KS_PEAK_FP32), KS_PEAK_FP32,
                 work->operations, seconds, peaks[work->is_double ? KS_PEAK_FP64 : KS_PEAK_FP32]);
  if (shares[KS_LIMIT_ARITHMETIC].text == NULL)
    shares[KS_LIMIT_ARITHMETIC].text =
        g_strdup(work->operations > 0 ? _("Not measured") : _("Unknown: no count of operations"));
  shares[KS_LIMIT_LAUNCH] = launch_share(seconds / MAX(work->launches, 1), peaks[KS_PEAK_LAUNCH]);
}

static KsLimitKind
judge_kernel(const KsShare *shares)
{
  KsLimitKind busier = shares[KS_LIMIT_ARITHMETIC].share > shares[KS_LIMIT_MEMORY].share
                           ? KS_LIMIT_ARITHMETIC
                           : KS_LIMIT_MEMORY;

  if (shares[KS_LIMIT_LAUNCH].share >= DECISIVE)
    return KS_LIMIT_LAUNCH;
  return shares[busier].share >= DECISIVE ? busier : KS_LIMIT_UNCLEAR;
}

static double
time_in_transfers(const KsTiming *timing)
{
  double transfers = timing->upload.median + timing->download.median;

  return transfers > 0 ? transfers / (transfers + timing->launch.median) : 0;
}

static char *
describe_kernel(const KsLimit *limit)
{
  KsLimitKind kind = limit->kernel_kind;

  if (kind == KS_LIMIT_UNCLEAR)
    return g_strdup(limit->shares[KS_LIMIT_ARITHMETIC].share > 0
                        ? _("The kernel is far from the peaks of both memory and arithmetic.")
                        : _("What limits the kernel is unknown: one pass over its buffers does "
                            "not explain its time."));
  if (kind == KS_LIMIT_LAUNCH)
    return g_strdup(_("Launch delay limits the kernel: starting it takes longer than running it."));

  g_autofree char *percent = dup_percent(limit->shares[kind].share);
  if (limit->shares[kind].share > PAST_PEAK)
    return g_strdup(kind == KS_LIMIT_MEMORY
                        ? _("The kernel outruns the measured memory: its data stays in a cache, or "
                            "it touches only part of its buffers.")
                        : _("The kernel outruns the measured arithmetic: the count of operations "
                            "is too high, or the device was busy when it was measured."));
  return g_strdup_printf(kind == KS_LIMIT_MEMORY
                             ? _("Memory limits the kernel, at %s of the measured peak.")
                             : _("Arithmetic limits the kernel, at %s of the measured peak."),
                         percent);
}

static const char *
advise(const KsLimit *limit)
{
  const KsShare *shares = limit->shares;

  if (limit->kind == KS_LIMIT_TRANSFERS)
    return shares[KS_LIMIT_TRANSFERS].share < SMALL_COPIES
               ? _("The copies are far below their peak, as small ones are. Send more data at "
                   "once.")
               : _("Do more steps on one upload, mark buffers that need not move as scratch, or "
                   "send a narrower type.");
  if (limit->kind == KS_LIMIT_LAUNCH)
    return _("Give each launch more to do: use larger data, or merge steps.");
  if (limit->kind == KS_LIMIT_UNCLEAR)
    return shares[KS_LIMIT_ARITHMETIC].share > 0
               ? _("Tune the work-group size, and have neighbouring work-items read neighbouring "
                   "values. Repeated reads, branches and functions such as exp() take time that "
                   "is not counted here.")
               : _("If it computes much, give its count of operations to find out. Otherwise tune "
                   "the work-group size, and look for repeated or scattered reads.");
  if (limit->kind == KS_LIMIT_MEMORY)
    return shares[KS_LIMIT_MEMORY].share > PAST_PEAK
               ? _("Try it on larger data, which may be slower for each value.")
               : _("Move fewer bytes: merge steps that pass a buffer along, or use a narrower "
                   "type.");
  return shares[KS_LIMIT_ARITHMETIC].share > PAST_PEAK
             ? _("Check the count, or measure the device again.")
             : _("Look for a method with fewer operations, or for less precision where it will "
                 "do.");
}

static gboolean
is_enough(const KsPeaks *peaks)
{
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    if (peak != KS_PEAK_FP64 && peaks->best[peak] == 0)
      return FALSE;
  }
  return TRUE;
}

KsLimit *
ks_limit_new(const KsResult *result)
{
  const KsDevice *device = result->device->device;
  KsLimit *limit = g_new(KsLimit, 1);

  *limit = (KsLimit){result->peaks, KS_LIMIT_UNMEASURED, KS_LIMIT_UNMEASURED};
  if (limit->peaks.time == 0 && device->id != NULL)
    ks_peaks_load(device, &limit->peaks, NULL);
  if (!is_enough(&limit->peaks)) {
    limit->sentence = g_strdup_printf(
        limit->peaks.time == 0
            ? _("%s has not been measured, so what limits this result is unknown.")
            : _("%s has been measured only in part, so what limits this result is unknown."),
        device->name);
    limit->advice = g_strdup(_("Measuring takes a few seconds."));
    return limit;
  }

  double transfers = time_in_transfers(result->device);
  find_shares(limit, result);
  limit->kernel_kind = judge_kernel(limit->shares);
  limit->kind = transfers >= DECISIVE ? KS_LIMIT_TRANSFERS : limit->kernel_kind;
  limit->advice = g_strdup(advise(limit));

  g_autofree char *kernel = describe_kernel(limit);
  g_autofree char *of_time = dup_percent(MIN(transfers, 0.99));
  g_autofree char *of_peak = dup_percent(limit->shares[KS_LIMIT_TRANSFERS].share);
  limit->sentence =
      limit->kind == KS_LIMIT_TRANSFERS
          ? g_strdup_printf(
                _("Transfers limit this run: they take %s of its time, at %s of their peak. %s"),
                of_time, of_peak, kernel)
          : g_steal_pointer(&kernel);
  return limit;
}

void
ks_limit_free(KsLimit *limit)
{
  for (KsLimitKind kind = 0; kind < KS_N_SHARES; kind++)
    g_free(limit->shares[kind].text);
  g_free(limit->sentence);
  g_free(limit->advice);
  g_free(limit);
}

static json_t *
if_known(double value)
{
  return ks_json_number(value > 0 ? value : NAN);
}

void
ks_limit_write_json(const KsResult *result, json_t *object)
{
  g_autoptr(KsLimit) limit = ks_limit_new(result);
  const KsWorkload *work = &result->workload;
  json_t *shares = json_object();

  for (KsLimitKind kind = 0; kind < KS_N_SHARES; kind++)
    json_object_set_new(shares, keys[kind], if_known(limit->shares[kind].share));
  json_object_set_new(object, "limit",
                      json_pack("{ss ss so so so}", "kind", keys[limit->kind], "kernel_kind",
                                keys[limit->kernel_kind], "shares", shares, "sentence",
                                ks_json_text(limit->sentence), "advice",
                                ks_json_text(limit->advice)));
  json_object_set_new(object, "workload",
                      json_pack("{so so so sb}", "bytes", if_known(work->bytes), "operations",
                                if_known(work->operations), "launches", if_known(work->launches),
                                "double", work->is_double));
  json_object_set_new(object, "peaks", ks_peaks_to_json(&limit->peaks));
}

static double
read_amount(const json_t *work, const char *key)
{
  double value = ks_json_get_number(work, key);

  return value > 0 && isfinite(value) ? value : 0;
}

void
ks_limit_read_json(KsResult *result, const json_t *object)
{
  const json_t *work = json_object_get(object, "workload");

  result->peaks = ks_peaks_from_json(json_object_get(object, "peaks"));
  result->workload = (KsWorkload){read_amount(work, "bytes"), read_amount(work, "operations"),
                                  read_amount(work, "launches"), ks_json_get_bool(work, "double")};
}
