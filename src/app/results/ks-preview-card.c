#include "app/results/ks-preview-card.h"

#include "app/ks-theme.h"
#include "app/results/ks-saving.h"
#include "app/viewer/ks-viewer-window.h"
#include "present/slices/ks-preview.h"
#include "workspace/ks-data-names.h"

struct _KsPreviewCard {
  AdwBin parent_instance;

  GtkLabel *name, *role, *facts;
  GtkWidget *view, *saving, *save;
  GtkMenuButton *formats;
  GtkDrawingArea *area;

  KsResult *result;
  KsArray *array;
  KsPreview *thumbnail; /* NULL until it has been made */
};

G_DEFINE_FINAL_TYPE(KsPreviewCard, ks_preview_card, ADW_TYPE_BIN)

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsPreviewCard *self = data;
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->thumbnail != NULL)
    ks_preview_draw(self->thumbnail, &canvas, width, height);
}

static void
make_in_thread(GTask *task, gpointer source, gpointer array, GCancellable *cancellable)
{
  g_task_return_pointer(task, ks_preview_new(array), (GDestroyNotify)ks_preview_free);
}

static void
on_made(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(KsPreviewCard) self = data;

  self->thumbnail = g_task_propagate_pointer(G_TASK(task), NULL);
  if (gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
    return;
  gtk_label_set_text(self->facts, self->thumbnail->facts);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->area), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 self->thumbnail->facts, -1);
  gtk_widget_set_sensitive(self->saving, TRUE);
  gtk_widget_queue_draw(GTK_WIDGET(self->area));
}

static void
on_view_clicked(KsPreviewCard *self)
{
  ks_viewer_show_result(GTK_WIDGET(self), self->result, self->array);
}

static void
on_save_clicked(KsPreviewCard *self)
{
  g_autofree char *name = ks_data_names_propose(self->result, gtk_label_get_text(self->name));

  ks_save_array(GTK_WIDGET(self), self->array, name);
}

static void
save_as(GtkWidget *widget, const char *action, GVariant *extension)
{
  KsPreviewCard *self = KS_PREVIEW_CARD(widget);
  g_autofree char *name = ks_data_names_propose(self->result, gtk_label_get_text(self->name));

  ks_save_array_as(widget, self->array, name, g_variant_get_string(extension, NULL));
}

/* Takes `label`. */
static void
set_label(gpointer widget, char *label)
{
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_free(label);
}

static void
show_saved(KsPreviewCard *self, KsBufferPreview *shown)
{
  self->thumbnail = g_steal_pointer(&shown->preview);
  gtk_label_set_text(self->facts, shown->facts);
  gtk_widget_set_visible(GTK_WIDGET(self->area), self->thumbnail != NULL);
  gtk_widget_set_can_target(GTK_WIDGET(self->area), FALSE);
  gtk_widget_set_visible(gtk_widget_get_parent(self->view), FALSE);
}

GtkWidget *
ks_preview_card_new(KsResult *result, KsBufferPreview *shown)
{
  KsPreviewCard *self = g_object_new(KS_TYPE_PREVIEW_CARD, NULL);
  const char *name = shown->name;
  KsArray *array = shown->array;
  gboolean is_output = shown->is_output;

  gtk_label_set_text(self->name, name);
  gtk_label_set_text(self->role, is_output ? _("Output") : _("Input"));
  set_label(
      self->area,
      g_strdup_printf(is_output ? _("Preview of output %s") : _("Preview of input %s"), name));
  if (array == NULL) {
    show_saved(self, shown);
    return GTK_WIDGET(self);
  }

  g_autoptr(GMenuModel) formats = ks_save_formats_menu_new("preview.save-as", array);
  self->result = ks_result_ref(result);
  self->array = ks_array_ref(array);
  gtk_widget_set_visible(self->saving, is_output);
  /* Viewing or saving would take cores from the baseline that is being timed. */
  gtk_widget_set_sensitive(gtk_widget_get_parent(self->view), !result->pending);
  gtk_widget_set_can_target(GTK_WIDGET(self->area), !result->pending);
  gtk_menu_button_set_menu_model(self->formats, formats);
  set_label(self->save, g_strdup_printf(_("Save %s"), name));
  set_label(self->formats, g_strdup_printf(_("Formats for %s"), name));
  set_label(self->view,
            g_strdup_printf(is_output ? _("View output %s") : _("View input %s"), name));

  /* The callback holds the widget: a task may drop its source in its own thread. */
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_made, g_object_ref(self));
  g_task_set_task_data(task, ks_array_ref(array), (GDestroyNotify)ks_array_unref);
  g_task_run_in_thread(task, make_in_thread);
  return GTK_WIDGET(self);
}

static void
ks_preview_card_finalize(GObject *object)
{
  KsPreviewCard *self = KS_PREVIEW_CARD(object);

  g_clear_pointer(&self->result, ks_result_unref);
  g_clear_pointer(&self->array, ks_array_unref);
  g_clear_pointer(&self->thumbnail, ks_preview_free);
  G_OBJECT_CLASS(ks_preview_card_parent_class)->finalize(object);
}

static void
ks_preview_card_class_init(KsPreviewCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_preview_card_finalize;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-preview-card.ui");
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, name);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, role);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, facts);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, save);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, area);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, view);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, saving);
  gtk_widget_class_bind_template_child(widget_class, KsPreviewCard, formats);
  gtk_widget_class_install_action(widget_class, "preview.save-as", "s", save_as);
  gtk_widget_class_bind_template_callback(widget_class, on_view_clicked);
  gtk_widget_class_bind_template_callback(widget_class, on_save_clicked);
}

static void
ks_preview_card_init(KsPreviewCard *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->area), "pointer");
  ks_theme_draw_with(self->area, draw, self);
}
