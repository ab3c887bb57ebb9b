#include "app/devices/ks-readings-view.h"

#include "app/devices/ks-readings-tile.h"
#include "app/ks-window.h"
#include "app/results/ks-table-grid.h"
#include "machine/scan/ks-monitor.h"

#define INTERVAL_MS 1000
#define N_COLUMNS 2

struct _KsReadingsView {
  AdwBin parent_instance;
  GtkGrid *grid;
  GtkLabel *link, *note;
  KsReadingsTile *tiles[KS_N_READINGS];

  char *host, *address;
  json_t *history;
  GCancellable *polling; /* NULL while stopped */
  gboolean is_paused;
};

/* What a polling thread starts with, and each sample that it sends back. The view lives for as
 * long as `polling` is uncancelled. */
typedef struct {
  KsReadingsView *view;
  GCancellable *polling;
  KsMonitor *monitor;
  json_t *sample;
} Poll;

G_DEFINE_FINAL_TYPE(KsReadingsView, ks_readings_view, ADW_TYPE_BIN)

static void
show_history(KsReadingsView *self)
{
  const json_t *newest = json_array_get(self->history, json_array_size(self->history) - 1);
  g_autofree char *link = ks_readings_format_link(newest);
  g_autofree char *line = link != NULL ? g_strdup_printf(_("PCIe link: %s"), link) : NULL;
  gboolean has_values = FALSE;

  for (gsize i = 0; i < KS_N_READINGS; i++) {
    ks_readings_tile_show(self->tiles[i], self->history);
    has_values |= json_object_get(newest, ks_readings[i].key) != NULL;
  }

  gboolean is_silent = newest != NULL && !has_values;
  gtk_widget_set_visible(GTK_WIDGET(self->grid), !self->is_paused && !is_silent);
  gtk_label_set_text(self->link, line);
  gtk_widget_set_visible(GTK_WIDGET(self->link), line != NULL);
  gtk_label_set_text(self->note, self->is_paused
                                     ? _("Paused, so that the run’s timing is not disturbed.")
                                     : _("No driver reports this card’s load or sensors."));
  gtk_widget_set_visible(GTK_WIDGET(self->note), self->is_paused || is_silent);
}

static void
show_table(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const json_t *history = KS_READINGS_VIEW(widget)->history;
  g_autoptr(KsTable) table = ks_table_new();
  guint length = json_array_size(history);

  for (gsize i = 0; i < KS_N_READINGS; i++)
    g_ptr_array_add(table->columns, g_strdup(_(ks_readings[i].label)));
  for (guint age = 0; age < length; age++) {
    g_autofree char *title = age == 0
                                 ? g_strdup(_("Latest"))
                                 : g_strdup_printf(_("%u s earlier"), age * INTERVAL_MS / 1000);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    for (gsize i = 0; i < KS_N_READINGS; i++)
      g_ptr_array_add(
          cells, ks_reading_format(&ks_readings[i], json_array_get(history, length - 1 - age)));
    ks_table_add(table, title, FALSE, (const char *const *)cells->pdata);
  }
  ks_table_present(table, _("Readings of the Last Minute"), widget);
}

static void
poll_free(gpointer data)
{
  Poll *poll = data;

  g_object_unref(poll->polling);
  g_clear_pointer(&poll->monitor, ks_monitor_free);
  json_decref(poll->sample);
  g_free(poll);
}

static gboolean
on_sample(gpointer data)
{
  const Poll *poll = data;

  if (g_cancellable_is_cancelled(poll->polling))
    return G_SOURCE_REMOVE;
  if (json_array_size(poll->view->history) == KS_READINGS_HISTORY)
    json_array_remove(poll->view->history, 0);
  json_array_append(poll->view->history, poll->sample);
  show_history(poll->view);
  return G_SOURCE_REMOVE;
}

static gpointer
poll_in_thread(gpointer data)
{
  Poll *origin = data;
  GPollFD stop;

  if (g_cancellable_make_pollfd(origin->polling, &stop)) {
    while (!g_cancellable_is_cancelled(origin->polling)) {
      Poll poll = {origin->view, g_object_ref(origin->polling), NULL,
                   ks_monitor_sample(origin->monitor, origin->polling)};

      g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, on_sample, g_memdup2(&poll, sizeof poll), poll_free);
      g_poll(&stop, 1, INTERVAL_MS);
    }
    g_cancellable_release_fd(origin->polling);
  }
  poll_free(origin);
  return NULL;
}

/* The history starts afresh too: a chart has no way to show the time that was not watched. */
static void
restart(KsReadingsView *self)
{
  g_cancellable_cancel(self->polling);
  g_clear_object(&self->polling);
  json_array_clear(self->history);
  if (self->address == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;

  show_history(self);
  if (self->is_paused)
    return;
  self->polling = g_cancellable_new();

  Poll poll = {self, g_object_ref(self->polling), ks_monitor_new(self->host, self->address)};
  g_thread_unref(g_thread_new("readings", poll_in_thread, g_memdup2(&poll, sizeof poll)));
}

void
ks_readings_view_set_card(KsReadingsView *self, const char *host, const char *address)
{
  if (g_strcmp0(address, "") == 0)
    address = NULL;
  if (g_strcmp0(address, self->address) == 0 && g_strcmp0(host, self->host) == 0)
    return;
  ks_set_string(&self->host, host);
  ks_set_string(&self->address, address);
  restart(self);
  gtk_widget_set_visible(GTK_WIDGET(self), address != NULL);
}

static KsJobQueue *
get_queue(GtkWidget *widget)
{
  return ks_window_get_workspace(KS_WINDOW(gtk_widget_get_root(widget)))->queue;
}

static void
on_queue_changed(KsReadingsView *self, KsJobQueue *queue)
{
  if (self->is_paused == ks_job_queue_is_timing(queue))
    return;
  self->is_paused = !self->is_paused;
  restart(self);
}

static void
ks_readings_view_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(ks_readings_view_parent_class)->map(widget);
  g_signal_connect_swapped(get_queue(widget), "changed", G_CALLBACK(on_queue_changed), widget);
  KS_READINGS_VIEW(widget)->is_paused = ks_job_queue_is_timing(get_queue(widget));
  restart(KS_READINGS_VIEW(widget));
}

static void
ks_readings_view_unmap(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(ks_readings_view_parent_class)->unmap(widget);
  g_signal_handlers_disconnect_by_data(get_queue(widget), widget);
  restart(KS_READINGS_VIEW(widget));
}

static void
ks_readings_view_finalize(GObject *object)
{
  KsReadingsView *self = KS_READINGS_VIEW(object);

  g_free(self->host);
  g_free(self->address);
  json_decref(self->history);
  G_OBJECT_CLASS(ks_readings_view_parent_class)->finalize(object);
}

static void
ks_readings_view_class_init(KsReadingsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_readings_view_finalize;
  widget_class->map = ks_readings_view_map;
  widget_class->unmap = ks_readings_view_unmap;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-readings-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsReadingsView, grid);
  gtk_widget_class_bind_template_child(widget_class, KsReadingsView, link);
  gtk_widget_class_bind_template_child(widget_class, KsReadingsView, note);
  gtk_widget_class_install_action(widget_class, "readings.table", NULL, show_table);
}

static void
ks_readings_view_init(KsReadingsView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->history = json_array();
  for (int i = 0; i < KS_N_READINGS; i++) {
    self->tiles[i] = ks_readings_tile_new(&ks_readings[i]);
    gtk_grid_attach(self->grid, GTK_WIDGET(self->tiles[i]), i % N_COLUMNS, i / N_COLUMNS, 1, 1);
  }
}
