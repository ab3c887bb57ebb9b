#include "app/devices/ks-peaks-view.h"

#include "app/results/ks-peaks-news.h"
#include "present/ks-peaks-text.h"

struct _KsPeaksView {
  AdwBin parent_instance;
  GtkListBox *list;
  GtkLabel *note;
  AdwActionRow *rows[KS_N_PEAKS];
  GtkLabel *values[KS_N_PEAKS];
  KsDevice *followed;
};

G_DEFINE_FINAL_TYPE(KsPeaksView, ks_peaks_view, ADW_TYPE_BIN)

static const char *const meanings[] = {
    [KS_PEAK_MEMORY] = N_("Reading the device’s own memory"),
    [KS_PEAK_FP32] = N_("Multiplying and adding floats"),
    [KS_PEAK_FP64] = N_("Multiplying and adding doubles"),
    [KS_PEAK_UPLOAD] = N_("To the device, from pinned memory"),
    [KS_PEAK_DOWNLOAD] = N_("From the device, to pinned memory"),
    [KS_PEAK_LAUNCH] = N_("From asking for a kernel to its start"),
};

static char *
dup_note(const KsMeasurement *measurement)
{
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(measurement->peaks.time);

  if (measurement->save_problem != NULL)
    return g_strdup(measurement->save_problem);
  if (measurement->peaks.time == 0 || time == NULL)
    return g_strdup(_("Once the device is measured, each result on it says what limits it."));

  g_autofree char *day = g_date_time_format(time, "%x");
  return g_strdup_printf(_("Measured on %s. Other programs that were busy then lower the peaks."),
                         day);
}

void
ks_peaks_view_show(KsPeaksView *self, const KsDevice *device, const KsMeasurement *measurement)
{
  g_autofree char *note = dup_note(measurement);

  gtk_label_set_text(self->note, note);
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    const char *problem = measurement->problems[peak];
    g_autofree char *value = ks_peaks_dup_value(device, &measurement->peaks, peak);
    g_autofree char *plain = ks_peaks_dup_plain_text(&measurement->peaks, peak);
    g_autofree char *detail = problem != NULL ? g_markup_escape_text(problem, -1)
                              : plain != NULL
                                  ? g_markup_printf_escaped("%s\n%s", _(meanings[peak]), plain)
                                  : g_markup_escape_text(_(meanings[peak]), -1);
    const char *style = problem != NULL                     ? "error"
                        : measurement->peaks.best[peak] > 0 ? "title-4"
                                                            : "dim-label";

    adw_action_row_set_subtitle(self->rows[peak], detail);
    gtk_label_set_text(self->values[peak], problem != NULL ? _("Failed") : value);
    gtk_widget_set_css_classes(GTK_WIDGET(self->values[peak]), (const char *[]){style, NULL});
  }
}

static void
refresh(KsPeaksView *self)
{
  KsMeasurement remembered = {0};
  g_autoptr(GError) error = NULL;

  if (self->followed == NULL)
    return;
  if (!ks_peaks_load(self->followed, &remembered.peaks, &error))
    remembered.save_problem = error->message;
  ks_peaks_view_show(self, self->followed, &remembered);
}

void
ks_peaks_view_follow(KsPeaksView *self, KsDevice *device)
{
  g_clear_pointer(&self->followed, ks_device_unref);
  self->followed = device != NULL ? ks_device_ref(device) : NULL;
  refresh(self);
}

static void
ks_peaks_view_dispose(GObject *object)
{
  g_clear_pointer(&KS_PEAKS_VIEW(object)->followed, ks_device_unref);
  G_OBJECT_CLASS(ks_peaks_view_parent_class)->dispose(object);
}

static void
ks_peaks_view_class_init(KsPeaksViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_peaks_view_dispose;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-peaks-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsPeaksView, list);
  gtk_widget_class_bind_template_child(widget_class, KsPeaksView, note);
}

static void
ks_peaks_view_init(KsPeaksView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    self->rows[peak] =
        g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", TRUE, "title", ks_peak_label(peak), NULL);
    self->values[peak] = GTK_LABEL(gtk_label_new(NULL));
    adw_action_row_add_suffix(self->rows[peak], GTK_WIDGET(self->values[peak]));
    gtk_list_box_append(self->list, GTK_WIDGET(self->rows[peak]));
  }
  ks_peaks_news_subscribe(G_CALLBACK(refresh), self);
}
