#include "model/device/ks-peaks.h"

#include "base/ks-file.h"

#include <math.h>

static const struct {
  const char *key, *unit, *plain_key;
} figures[] = {
    [KS_PEAK_MEMORY] = {"memory", "B/s", NULL},
    [KS_PEAK_FP32] = {"fp32", "FLOP/s", "dependent"},
    [KS_PEAK_FP64] = {"fp64", "FLOP/s", "dependent"},
    [KS_PEAK_UPLOAD] = {"upload", "B/s", "unpinned"},
    [KS_PEAK_DOWNLOAD] = {"download", "B/s", "unpinned"},
    [KS_PEAK_LAUNCH] = {"launch", "s", NULL},
};

const char *
ks_peak_key(KsPeak peak)
{
  return figures[peak].key;
}

const char *
ks_peak_unit(KsPeak peak)
{
  return figures[peak].unit;
}

gboolean
ks_peak_applies(KsPeak peak, const KsDevice *device)
{
  return peak != KS_PEAK_FP64 || device->has_fp64;
}

json_t *
ks_peaks_to_json(const KsPeaks *peaks)
{
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(peaks->time);

  if (peaks->time == 0 || time == NULL)
    return json_null();

  g_autofree char *when = g_date_time_format_iso8601(time);
  json_t *object = json_pack("{ss}", "time", when);
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    json_t *figure = peaks->best[peak] > 0 ? json_pack("{sf ss}", "value", peaks->best[peak],
                                                       "unit", figures[peak].unit)
                                           : json_null();

    if (peaks->best[peak] > 0 && peaks->plain[peak] > 0)
      json_object_set_new(figure, figures[peak].plain_key, json_real(peaks->plain[peak]));
    json_object_set_new(object, figures[peak].key, figure);
  }
  return object;
}

static double
read_figure(const json_t *figure, const char *key)
{
  double value = key != NULL ? ks_json_get_number(figure, key) : 0;

  return value > 0 && isfinite(value) ? value : 0;
}

KsPeaks
ks_peaks_from_json(const json_t *object)
{
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(ks_json_get_text(object, "time"), NULL);
  KsPeaks peaks = {.time = time != NULL ? g_date_time_to_unix(time) : 0};

  for (KsPeak peak = 0; peak < KS_N_PEAKS && peaks.time != 0; peak++) {
    const json_t *figure = json_object_get(object, figures[peak].key);

    peaks.best[peak] = read_figure(figure, "value");
    peaks.plain[peak] = read_figure(figure, figures[peak].plain_key);
  }
  return peaks;
}

json_t *
ks_peaks_make_document(const KsDevice *device, const KsPeaks *peaks)
{
  return json_pack("{ss si so so}", "format", "kernelscope-peaks", "version", KS_PEAKS_VERSION,
                   "device", ks_device_to_json(device), "peaks", ks_peaks_to_json(peaks));
}

/* A file for each, so that cluster nodes with one home folder never rewrite one another's. */
static char *
dup_path(const KsDevice *route)
{
  const KsDevice *device = ks_device_get_plain(route);
  g_autoptr(json_t) identity =
      json_pack("[o o o o i]", ks_json_text(device->id), ks_json_text(device->name),
                ks_json_text(device->runtime), ks_json_text(device->driver_version),
                (int)device->compute_units);
  g_autofree char *text = ks_json_to_string(identity, FALSE);
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  g_autofree char *name = g_strdup_printf("%.16s.json", hash);

  return g_build_filename(g_get_user_state_dir(), "kernelscope", "peaks", name, NULL);
}

/* A damaged file counts as none: measuring again replaces it. */
gboolean
ks_peaks_load(const KsDevice *device, KsPeaks *peaks, GError **error)
{
  g_autofree char *path = dup_path(device), *text = NULL;
  g_autoptr(json_t) document =
      g_file_get_contents(path, &text, NULL, NULL) ? json_loads(text, 0, NULL) : NULL;
  g_autofree char *shown = g_filename_display_name(path);

  *peaks = (KsPeaks){0};
  if (ks_json_get_int(document, "version") > KS_PEAKS_VERSION)
    return ks_fail(error, KS_ERROR_VERSION,
                   _("%s was written by a later release of Kernelscope. Update this one, or delete "
                     "the file."),
                   shown);
  *peaks = ks_peaks_from_json(json_object_get(document, "peaks"));
  return TRUE;
}

gboolean
ks_peaks_save(const KsDevice *device, const KsPeaks *peaks, GError **error)
{
  g_autofree char *path = dup_path(device), *folder = g_path_get_dirname(path);
  KsPeaks merged;

  if (!ks_peaks_load(device, &merged, error))
    return FALSE;
  merged.time = peaks->time;
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    if (peaks->best[peak] > 0) {
      merged.best[peak] = peaks->best[peak];
      merged.plain[peak] = peaks->plain[peak];
    }
  }

  g_autoptr(json_t) document = ks_peaks_make_document(device, &merged);
  g_autofree char *text = ks_json_to_string(document, TRUE);
  g_mkdir_with_parents(folder, 0700);
  return ks_file_write(path, text, -1, error);
}
