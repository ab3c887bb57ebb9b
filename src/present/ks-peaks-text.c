#include "present/ks-peaks-text.h"

#include "base/ks-text.h"

static const char *const labels[] = {
    [KS_PEAK_MEMORY] = N_("Memory bandwidth"), [KS_PEAK_FP32] = N_("FP32 arithmetic"),
    [KS_PEAK_FP64] = N_("FP64 arithmetic"),    [KS_PEAK_UPLOAD] = N_("Upload"),
    [KS_PEAK_DOWNLOAD] = N_("Download"),       [KS_PEAK_LAUNCH] = N_("Launch delay"),
};

const char *
ks_peak_label(KsPeak peak)
{
  return _(labels[peak]);
}

char *
ks_peak_format(KsPeak peak, double value)
{
  static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
  gsize prefix = 0;

  if (peak == KS_PEAK_LAUNCH)
    return ks_format_seconds(value);
  for (; value >= 999.5 && prefix + 1 < G_N_ELEMENTS(prefixes); prefix++)
    value /= 1000;
  return g_strdup_printf("%.*f %s%s", (value < 9.995) + (value < 99.95), value, prefixes[prefix],
                         ks_peak_unit(peak));
}

char *
ks_peaks_dup_plain_text(const KsPeaks *peaks, KsPeak peak)
{
  g_autofree char *rate = ks_peak_format(peak, peaks->plain[peak]);

  if (peaks->plain[peak] == 0 || peaks->plain[peak] > 0.9 * peaks->best[peak])
    return NULL;
  return g_strdup_printf(peak == KS_PEAK_FP32 || peak == KS_PEAK_FP64
                             ? _("%s when each step waits for the last")
                             : _("%s with ordinary memory"),
                         rate);
}

char *
ks_peaks_dup_value(const KsDevice *device, const KsPeaks *peaks, KsPeak peak)
{
  if (peaks->best[peak] > 0)
    return ks_peak_format(peak, peaks->best[peak]);
  return g_strdup(ks_peak_applies(peak, device) ? _("Not measured") : _("Not supported"));
}
