#include "app/results/ks-preview-card.h"

#include "app/ks-theme.h"
#include "app/results/ks-saving.h"
#include "app/viewer/ks-viewer.h"
#include "present/slices/ks-preview.h"

struct _KsPreview {
  AdwBin parent_instance;

  GtkLabel *name, *role, *facts;
  GtkWidget *view, *saving, *save;
  GtkMenuButton *formats;
  GtkDrawingArea *area;

  KsResult *result;
  KsArray *array;
  KsSketch *thumbnail; /* NULL until it has been made */
};

G_DEFINE_FINAL_TYPE(KsPreview, ks_preview, ADW_TYPE_BIN)

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsPreview *self = data;
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->thumbnail != NULL)
    ks_sketch_draw(self->thumbnail, &canvas, width, height);
}

static void
make_in_thread(GTask *task, gpointer source, gpointer array, GCancellable *cancellable)
{
  g_task_return_pointer(task, ks_sketch_new(array), (GDestroyNotify)ks_sketch_free);
}

static void
on_made(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(KsPreview) self = data;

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
on_view_clicked(KsPreview *self)
{
  ks_viewer_show_result(GTK_WIDGET(self), self->result, self->array);
}

static void
on_save_clicked(KsPreview *self)
{
  ks_save_array(GTK_WIDGET(self), self->array, gtk_label_get_text(self->name));
}

static void
save_as(GtkWidget *widget, const char *action, GVariant *extension)
{
  KsPreview *self = KS_PREVIEW(widget);

  ks_save_array_as(widget, self->array, gtk_label_get_text(self->name),
                   g_variant_get_string(extension, NULL));
}

/* Takes `label`. */
static void
set_label(gpointer widget, char *label)
{
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_free(label);
}

static void
show_saved(KsPreview *self, KsExhibit *exhibit)
{
  self->thumbnail = g_steal_pointer(&exhibit->sketch);
  gtk_label_set_text(self->facts, exhibit->facts);
  gtk_widget_set_visible(GTK_WIDGET(self->area), self->thumbnail != NULL);
  gtk_widget_set_can_target(GTK_WIDGET(self->area), FALSE);
  gtk_widget_set_visible(gtk_widget_get_parent(self->view), FALSE);
}

GtkWidget *
ks_preview_new(KsResult *result, KsExhibit *exhibit)
{
  KsPreview *self = g_object_new(KS_TYPE_PREVIEW, NULL);
  const char *name = exhibit->name;
  KsArray *array = exhibit->array;
  gboolean is_output = exhibit->is_output;

  gtk_label_set_text(self->name, name);
  gtk_label_set_text(self->role, is_output ? _("Output") : _("Input"));
  set_label(
      self->area,
      g_strdup_printf(is_output ? _("Preview of output %s") : _("Preview of input %s"), name));
  if (array == NULL) {
    show_saved(self, exhibit);
    return GTK_WIDGET(self);
  }

  g_autoptr(GMenuModel) formats = ks_save_formats_menu_new("preview.save-as", array);
  self->result = ks_result_ref(result);
  self->array = ks_array_ref(array);
  gtk_widget_set_visible(self->saving, is_output);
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
ks_preview_finalize(GObject *object)
{
  KsPreview *self = KS_PREVIEW(object);

  g_clear_pointer(&self->result, ks_result_unref);
  g_clear_pointer(&self->array, ks_array_unref);
  g_clear_pointer(&self->thumbnail, ks_sketch_free);
  G_OBJECT_CLASS(ks_preview_parent_class)->finalize(object);
}

static void
ks_preview_class_init(KsPreviewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_preview_finalize;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-preview-card.ui");
  gtk_widget_class_bind_template_child(widget_class, KsPreview, name);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, role);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, facts);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, save);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, area);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, view);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, saving);
  gtk_widget_class_bind_template_child(widget_class, KsPreview, formats);
  gtk_widget_class_install_action(widget_class, "preview.save-as", "s", save_as);
  gtk_widget_class_bind_template_callback(widget_class, on_view_clicked);
  gtk_widget_class_bind_template_callback(widget_class, on_save_clicked);
}

static void
ks_preview_init(KsPreview *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->area), "pointer");
  ks_theme_draw_with(self->area, draw, self);
}
