#include "app/studies/ks-measure-study.h"

#include "app/devices/ks-peaks-view.h"
#include "app/results/ks-peaks-news.h"
#include "app/studies/ks-study-window.h"
#include "base/ks-file.h"
#include "present/ks-peaks-text.h"

typedef struct {
  KsDevice *device;
  KsMeasurement *measurement;
} Update;

typedef struct {
  KsStudyWindow *window;
  KsDevice *device;
} Progress;

static void
update_free(gpointer data)
{
  Update *update = data;

  ks_device_unref(update->device);
  ks_measurement_free(update->measurement);
  g_free(update);
}

static void
post(const Progress *progress, const KsMeasurement *measurement)
{
  Update update = {ks_device_ref(progress->device), ks_measurement_copy(measurement)};

  ks_study_window_post_update(progress->window, g_memdup2(&update, sizeof update));
}

static void
on_progress(const KsMeasurement *so_far, KsPeak next, gpointer data)
{
  const Progress *progress = data;
  g_autofree char *phase = g_strdup_printf(_("Measuring: %s"), ks_peak_label(next));

  post(progress, so_far);
  ks_study_window_post_progress(progress->window, phase, (double)next / KS_N_PEAKS);
}

static gboolean
run(KsStudyWindow *window, gpointer device, GCancellable *cancellable, GError **error)
{
  Progress progress = {window, device};
  g_autoptr(KsMeasurement) measurement = ks_measure(device, on_progress, &progress, cancellable);

  post(&progress, measurement);
  return TRUE;
}

/* Runs on the main loop however the study ends, even with its window closed. */
static void
finish(gpointer device)
{
  ks_device_unref(device);
  ks_peaks_news_announce();
}

static void
show(GtkWidget *content, gpointer data)
{
  const Update *update = data;

  ks_peaks_view_show(KS_PEAKS_VIEW(adw_clamp_get_child(ADW_CLAMP(content))), update->device,
                     update->measurement);
}

static gboolean
save(gpointer data, const char *path, GError **error)
{
  const Update *update = data;
  g_autoptr(json_t) document = ks_measurement_to_json(update->measurement, update->device);
  g_autofree char *text = ks_json_to_string(document, TRUE);

  return ks_file_write(path, text, -1, error);
}

void
ks_measure_study_open(GtkWidget *parent, KsDevice *device)
{
  static const KsStudy study = {.run = run,
                                .free_job = finish,
                                .show = show,
                                .free_update = update_free,
                                .save = save,
                                .formats = {"json"}};
  g_autofree char *subject = g_strdup_printf("%s (%s)", device->name, device->runtime);
  GtkWidget *content =
      g_object_new(ADW_TYPE_CLAMP, "child", g_object_new(KS_TYPE_PEAKS_VIEW, NULL), NULL);
  KsStudyWindow *window = ks_study_window_open(parent, _("Measurement"), subject, content, &study,
                                               ks_device_ref(device), NULL);

  gtk_window_set_default_size(GTK_WINDOW(window), 640, 540);
}
