#include "app/results/ks-history-view.h"
#include "app/ks-theme.h"

#include "app/ks-compat.h"
#include "app/results/ks-result-diff-view.h"
#include "base/ks-text.h"
#include "model/result/ks-verdict.h"
#include "present/history/ks-history.h"
#include "present/ks-result-tables.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "workspace/ks-data-names.h"

struct _KsHistoryView {
  AdwBin parent_instance;

  GtkStack *stack;
  GtkListBox *list;
  GtkLabel *hint, *problem;
  GtkWidget *none;
  KsResultDiffView *diff;

  KsRunLog *log;
  GPtrArray *runs;   /* KsPastRun, as the rows */
  GPtrArray *ticked; /* GtkCheckButton, in the order ticked; two at most */
};

G_DEFINE_FINAL_TYPE(KsHistoryView, ks_history_view, ADW_TYPE_BIN)

static void
update_actions(KsHistoryView *self)
{
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "history.compare", self->ticked->len == 2);
}

static void
on_ticked(KsHistoryView *self, GtkCheckButton *button)
{
  if (!gtk_check_button_get_active(button))
    g_ptr_array_remove(self->ticked, button);
  else
    g_ptr_array_add(self->ticked, button);
  if (self->ticked->len > 2)
    gtk_check_button_set_active(self->ticked->pdata[0], FALSE);
  update_actions(self);
}

static void
on_opened(KsHistoryView *self, GtkWidget *button)
{
  g_signal_emit_by_name(self, "run-chosen", g_object_get_data(G_OBJECT(button), "run"));
}

G_GNUC_PRINTF(3, 4)
static void
bind_control(GObject *control, KsResult *run, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *label = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_object_set_data(control, "run", run);
}

static void
draw_thumbnail(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer thumbnail)
{
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  ks_preview_draw(thumbnail, &canvas, width, height);
}

static void
set_optional_label(GtkBuilder *builder, const char *id, const char *text)
{
  g_object_set(gtk_builder_get_object(builder, id), "label", text, "visible", text != NULL, NULL);
}

/* What not every run has. */
static void
add_extras(GtkBuilder *builder, const KsPastRun *past, const char *time)
{
  GObject *thumbnail = gtk_builder_get_object(builder, "thumbnail");
  GObject *restore = gtk_builder_get_object(builder, "restore");
  g_autofree char *data = ks_data_names_describe(past->result);

  set_optional_label(builder, "data", data);
  set_optional_label(builder, "changes", past->changes);
  if (past->thumbnail != NULL) {
    ks_theme_draw_with(GTK_DRAWING_AREA(thumbnail), draw_thumbnail, past->thumbnail);
    bind_control(thumbnail, past->result, _("Output of %s at %s"), past->result->title, time);
  }
  g_object_set(thumbnail, "visible", past->thumbnail != NULL, NULL);
  g_object_set(restore, "visible", past->work != NULL, NULL);
  if (past->work == NULL)
    return;
  bind_control(restore, past->result, _("Restore the Settings of %s at %s"), past->result->title,
               time);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(restore), "s", past->work);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(restore), "win.restore-run");
}

static void
add_row(KsHistoryView *self, const KsPastRun *past)
{
  KsResult *run = past->result;
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/results/history-row.ui");
  g_autoptr(KsVerdict) verdict = ks_verdict_new(run);
  g_autofree char *headline = ks_verdict_dup_sentence(verdict),
                  *script = ks_script_dup_sentence(run);
  g_autofree char *sentence = g_strjoin("\n", headline, script, NULL);
  g_autofree char *heading = ks_result_dup_heading(run), *time = ks_result_dup_time(run);
  g_autofree char *took = ks_format_seconds(run->device->total.median);
  GObject *tick = gtk_builder_get_object(builder, "tick");
  GObject *open = gtk_builder_get_object(builder, "open");

  g_object_set(gtk_builder_get_object(builder, "heading"), "label", heading, NULL);
  g_object_set(gtk_builder_get_object(builder, "sentence"), "label", sentence, NULL);
  g_object_set(gtk_builder_get_object(builder, "took"), "label", took, NULL);
  g_object_set(gtk_builder_get_object(builder, "time"), "label", time, NULL);
  add_extras(builder, past, time);
  bind_control(tick, run, _("Compare %s at %s"), run->title, time);
  bind_control(open, run, _("Open %s at %s"), run->title, time);
  g_signal_connect_swapped(tick, "toggled", G_CALLBACK(on_ticked), self);
  g_signal_connect_swapped(open, "clicked", G_CALLBACK(on_opened), self);
  g_object_set_data(gtk_builder_get_object(builder, "row"), "tick", tick);
  gtk_list_box_append(self->list, GTK_WIDGET(gtk_builder_get_object(builder, "row")));

  /* The last two are the pair most often wanted. */
  gtk_check_button_set_active(GTK_CHECK_BUTTON(tick), self->runs->len > 1 && self->ticked->len < 2);
}

static void
on_row_activated(KsHistoryView *self, GtkListBoxRow *row)
{
  GtkCheckButton *tick = g_object_get_data(G_OBJECT(row), "tick");

  gtk_check_button_set_active(tick, !gtk_check_button_get_active(tick));
}

static void
show_runs(KsHistoryView *self, GPtrArray *runs, guint n_unreadable)
{
  g_autoptr(GString) hint = g_string_new(NULL);
  GtkListBoxRow *row;

  g_ptr_array_set_size(self->ticked, 0);
  while ((row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  g_clear_pointer(&self->runs, g_ptr_array_unref);
  self->runs = g_ptr_array_ref(runs);
  ks_foreach (KsPastRun, run, runs)
    add_row(self, run);

  g_string_printf(hint,
                  _("The last %d runs are kept on this computer, with pictures of their data "
                    "unless the Export menu turns those off. Tick two to compare them."),
                  KS_HISTORY_LENGTH);
  if (n_unreadable > 0)
    g_string_append_printf(g_string_append_c(hint, ' '),
                           ngettext("%u run is damaged or from a later version.",
                                    "%u runs are damaged or from a later version.", n_unreadable),
                           n_unreadable);
  gtk_label_set_text(self->hint, hint->str);
  gtk_widget_set_visible(GTK_WIDGET(self->list), runs->len > 0);
  gtk_widget_set_visible(self->none, runs->len == 0);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "history.clear", runs->len + n_unreadable > 0);
  update_actions(self);
}

static void
on_loaded(KsHistoryView *self)
{
  guint n_unreadable;
  GPtrArray *runs = ks_run_log_get_runs(self->log, &n_unreadable);
  const GError *error = ks_run_log_get_error(self->log);
  g_autofree char *problem = g_strdup_printf(_("The history could not be changed. %s"),
                                             error != NULL ? error->message : "");

  show_runs(self, runs, n_unreadable);
  gtk_label_set_text(self->problem, problem);
  gtk_widget_set_visible(GTK_WIDGET(self->problem), error != NULL);
}

static void
on_map(KsHistoryView *self)
{
  gtk_stack_set_visible_child_name(self->stack, "list");
  ks_run_log_load(self->log);
}

static void
show_list(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_stack_set_visible_child_name(KS_HISTORY_VIEW(widget)->stack, "list");
}

static void
compare(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsHistoryView *self = KS_HISTORY_VIEW(widget);
  const KsResult *a = g_object_get_data(self->ticked->pdata[0], "run");
  const KsResult *b = g_object_get_data(self->ticked->pdata[1], "run");
  gboolean in_order = g_date_time_compare(a->time, b->time) <= 0;

  ks_result_diff_view_set_runs(self->diff, in_order ? a : b, in_order ? b : a);
  gtk_stack_set_visible_child_name(self->stack, "diff");
}

static void
on_clear_answered(GObject *source, GAsyncResult *answer, gpointer data)
{
  if (g_str_equal(ks_alert_finish(answer), "clear"))
    ks_run_log_clear(KS_HISTORY_VIEW(source)->log);
}

static void
clear(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const KsResponse responses[] = {
      {"cancel", _("_Cancel")},
      {"clear", _("_Delete All"), ADW_RESPONSE_DESTRUCTIVE},
  };

  ks_alert(widget, _("Clear the History?"),
           _("Every run in the history will be deleted. Files that you exported are kept."),
           responses, G_N_ELEMENTS(responses), on_clear_answered, NULL);
}

static void
ks_history_view_finalize(GObject *object)
{
  KsHistoryView *self = KS_HISTORY_VIEW(object);

  g_clear_pointer(&self->runs, g_ptr_array_unref);
  g_ptr_array_unref(self->ticked);
  g_object_unref(self->log);
  G_OBJECT_CLASS(ks_history_view_parent_class)->finalize(object);
}

static void
ks_history_view_class_init(KsHistoryViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_history_view_finalize;
  g_signal_new("run-chosen", KS_TYPE_HISTORY_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_type_ensure(KS_TYPE_RESULT_DIFF_VIEW);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-history-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, stack);
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, list);
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, hint);
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, problem);
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, none);
  gtk_widget_class_bind_template_child(widget_class, KsHistoryView, diff);
  gtk_widget_class_bind_template_callback(widget_class, on_map);
  gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
  gtk_widget_class_install_action(widget_class, "history.list", NULL, show_list);
  gtk_widget_class_install_action(widget_class, "history.compare", NULL, compare);
  gtk_widget_class_install_action(widget_class, "history.clear", NULL, clear);
}

static void
ks_history_view_init(KsHistoryView *self)
{
  self->ticked = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  update_actions(self);
}

KsHistoryView *
ks_history_view_new(KsRunLog *log)
{
  KsHistoryView *self = g_object_new(KS_TYPE_HISTORY_VIEW, NULL);

  self->log = g_object_ref(log);
  g_signal_connect_object(log, "loaded", G_CALLBACK(on_loaded), self, G_CONNECT_SWAPPED);
  return self;
}
