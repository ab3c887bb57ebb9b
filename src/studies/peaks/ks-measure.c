#include "studies/peaks/ks-measure.h"

#include "ipc/ks-worker.h"
#include "run/ks-watchdog.h"

#define FIGURE_TIMEOUT 120.0

void
ks_measurement_free(KsMeasurement *measurement)
{
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++)
    g_free(measurement->problems[peak]);
  g_free(measurement->save_problem);
  g_free(measurement);
}

KsMeasurement *
ks_measurement_copy(const KsMeasurement *measurement)
{
  KsMeasurement *copy = g_memdup2(measurement, sizeof *measurement);

  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++)
    copy->problems[peak] = g_strdup(measurement->problems[peak]);
  copy->save_problem = g_strdup(measurement->save_problem);
  return copy;
}

json_t *
ks_measurement_to_json(const KsMeasurement *measurement, const KsDevice *device)
{
  json_t *document = ks_peaks_make_document(device, &measurement->peaks), *problems = json_object();

  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    if (measurement->problems[peak] != NULL)
      json_object_set_new(problems, ks_peak_key(peak), ks_json_text(measurement->problems[peak]));
  }
  json_object_set_new(document, "problems", problems);
  json_object_set_new(document, "cancelled", json_boolean(measurement->cancelled));
  return document;
}

static gboolean
measure_one(KsWorker **worker, const KsDevice *device, KsPeak peak, KsPeaks *peaks,
            GCancellable *cancellable, GError **error)
{
  if (*worker == NULL &&
      (*worker = ks_worker_new(device->host.name, (const char *const *)device->environment,
                               error)) == NULL)
    return FALSE;

  double start = ks_now();
  json_t *args = json_pack("{so si}", "device", ks_device_address(device), "peak", (int)peak);
  g_autoptr(json_t) reply =
      ks_worker_call(*worker, "measure", args, FIGURE_TIMEOUT, NULL, NULL, cancellable, error);
  if (reply == NULL) {
    ks_watchdog_explain(device, ks_now() - start, error);
    /* A driver may stay broken after one error, so the next figure gets a new process. */
    g_clear_pointer(worker, ks_worker_free);
    return FALSE;
  }
  peaks->best[peak] = ks_json_get_number(reply, "best");
  peaks->plain[peak] = ks_json_get_number(reply, "plain");
  peaks->time = g_get_real_time() / G_USEC_PER_SEC;
  return TRUE;
}

KsMeasurement *
ks_measure(const KsDevice *device, KsMeasureFunc on_progress, gpointer data,
           GCancellable *cancellable)
{
  device = ks_device_get_plain(device);

  KsMeasurement *measurement = g_new0(KsMeasurement, 1);
  g_autoptr(KsWorker) worker = NULL;

  for (KsPeak peak = 0; peak < KS_N_PEAKS && !g_cancellable_is_cancelled(cancellable); peak++) {
    g_autoptr(GError) error = NULL;

    if (!ks_peak_applies(peak, device))
      continue;
    on_progress(measurement, peak, data);

    /* Saved one by one, so that even a process that is killed keeps what it had. */
    if (measure_one(&worker, device, peak, &measurement->peaks, cancellable, &error)) {
      ks_peaks_save(device, &measurement->peaks, &error);
      g_free(measurement->save_problem);
      measurement->save_problem =
          error != NULL ? g_strdup_printf(_("The figures cannot be remembered. %s"), error->message)
                        : NULL;
    } else if (g_error_matches(error, KS_ERROR, KS_ERROR_CRASHED)) {
      measurement->problems[peak] = g_strdup_printf(_("The driver crashed (%s)."), error->message);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
      measurement->problems[peak] = g_strdup(error->message);
    }
    if (ks_error_is_reset(error))
      break;
  }
  measurement->cancelled = g_cancellable_is_cancelled(cancellable);
  return measurement;
}
