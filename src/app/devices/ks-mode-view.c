#include "app/devices/ks-mode-view.h"

#include "app/devices/ks-feedback.h"
#include "app/ks-compat.h"

struct _KsModeView {
  GtkBox parent_instance;
  GtkLabel *summary;
  GtkBox *buttons;
  KsSwitch *advised;
  gboolean is_busy; /* from the question until the outcome */
};

G_DEFINE_FINAL_TYPE(KsModeView, ks_mode_view, GTK_TYPE_BOX)

static void
set_busy(KsModeView *self, gboolean is_busy)
{
  self->is_busy = is_busy;
  gtk_widget_set_sensitive(GTK_WIDGET(self), !is_busy);
}

static void
switch_in_thread(GTask *task, gpointer source, gpointer chosen, GCancellable *cancellable)
{
  GError *error = NULL;
  char *outcome = ks_switch_perform(chosen, &error);

  if (outcome != NULL)
    g_task_return_pointer(task, outcome, g_free);
  else
    g_task_return_error(task, error);
}

static void
on_switched(GObject *source, GAsyncResult *result, gpointer data)
{
  GtkWidget *widget = GTK_WIDGET(source);
  const KsSwitch *chosen = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  g_autofree char *outcome = g_task_propagate_pointer(G_TASK(result), &error);

  if (gtk_widget_get_root(widget) == NULL)
    return;
  set_busy(KS_MODE_VIEW(source), FALSE);
  gtk_widget_activate_action(widget, "devices.refresh", NULL);
  if (outcome == NULL)
    ks_feedback_error(widget, _("Could Not Switch the Mode"), error);
  else
    ks_alert(widget, chosen->cancels ? _("Switch Taken Back") : _("Restart to Finish"), outcome,
             &(KsResponse){"close", _("_Close")}, 1, NULL, NULL);
}

static void
on_answer(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(KsSwitch) chosen = data;

  if (g_strcmp0(ks_alert_finish(result), "switch") != 0) {
    set_busy(KS_MODE_VIEW(source), FALSE);
    return;
  }

  g_autoptr(GTask) task = g_task_new(source, NULL, on_switched, NULL);
  g_task_set_task_data(task, g_steal_pointer(&chosen), (GDestroyNotify)ks_switch_unref);
  g_task_run_in_thread(task, switch_in_thread);
}

static void
ask(KsModeView *self, KsSwitch *chosen)
{
  const KsResponse responses[] = {
      {"cancel", _("_Cancel")},
      {"switch", chosen->cancels ? _("_Keep Mode") : _("_Switch Mode"), ADW_RESPONSE_SUGGESTED},
  };

  if (self->is_busy)
    return;
  set_busy(self, TRUE);
  ks_alert(GTK_WIDGET(self), chosen->question, chosen->consequences, responses,
           G_N_ELEMENTS(responses), on_answer, ks_switch_ref(chosen));
}

static void
on_clicked(KsModeView *self, GObject *button)
{
  ask(self, g_object_get_data(button, "switch"));
}

static gboolean
is_advised(const KsNode *node, const KsSwitch *offered)
{
  ks_foreach (KsFinding, finding, node->findings) {
    if (g_str_equal(finding->code, "needs-tcc"))
      return g_str_equal(offered->mode, "TCC");
  }
  return FALSE;
}

void
ks_mode_view_show(KsModeView *self, const KsNode *node)
{
  g_clear_pointer(&self->advised, ks_switch_unref);
  for (GtkWidget *old; (old = gtk_widget_get_first_child(GTK_WIDGET(self->buttons))) != NULL;)
    gtk_box_remove(self->buttons, old);

  ks_foreach (KsSwitch, offered, node->switches) {
    g_autofree char *label = g_strconcat(offered->label, "…", NULL);
    GtkWidget *button = gtk_button_new_with_label(label);

    g_object_set_data_full(G_OBJECT(button), "switch", ks_switch_ref(offered),
                           (GDestroyNotify)ks_switch_unref);
    g_signal_connect_object(button, "clicked", G_CALLBACK(on_clicked), self, G_CONNECT_SWAPPED);
    gtk_box_append(self->buttons, button);
    if (is_advised(node, offered))
      self->advised = ks_switch_ref(offered);
  }
  gtk_label_set_text(self->summary, node->mode_summary);
  gtk_widget_set_visible(GTK_WIDGET(self->buttons), node->switches->len > 0);
  gtk_widget_set_visible(GTK_WIDGET(self), node->mode_summary != NULL);
}

gboolean
ks_mode_view_has_advice(KsModeView *self)
{
  return self->advised != NULL;
}

void
ks_mode_view_follow_advice(KsModeView *self)
{
  g_return_if_fail(self->advised != NULL);

  ask(self, self->advised);
}

static void
ks_mode_view_dispose(GObject *object)
{
  g_clear_pointer(&KS_MODE_VIEW(object)->advised, ks_switch_unref);
  G_OBJECT_CLASS(ks_mode_view_parent_class)->dispose(object);
}

static void
ks_mode_view_class_init(KsModeViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_mode_view_dispose;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-mode-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsModeView, summary);
  gtk_widget_class_bind_template_child(widget_class, KsModeView, buttons);
}

static void
ks_mode_view_init(KsModeView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
