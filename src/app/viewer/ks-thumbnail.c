#include "app/viewer/ks-thumbnail.h"

#include "app/ks-theme.h"
#include "present/slices/ks-preview.h"

struct _KsThumbnail {
  GtkDrawingArea parent_instance;

  GTask *latest; /* only compared */
  KsPreview *preview;
};

G_DEFINE_FINAL_TYPE(KsThumbnail, ks_thumbnail, GTK_TYPE_DRAWING_AREA)

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsThumbnail *self = KS_THUMBNAIL(area);
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->preview != NULL)
    ks_preview_draw(self->preview, &canvas, width, height);
}

static void
make_in_thread(GTask *task, gpointer source, gpointer array, GCancellable *cancellable)
{
  g_task_return_pointer(task, ks_preview_new(array), (GDestroyNotify)ks_preview_free);
}

static void
on_made(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(KsThumbnail) self = data;

  if (G_TASK(task) != self->latest)
    return;
  self->preview = g_task_propagate_pointer(G_TASK(task), NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void
ks_thumbnail_set_array(KsThumbnail *self, KsArray *array)
{
  g_clear_pointer(&self->preview, ks_preview_free);
  self->latest = NULL;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (array == NULL)
    return;

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_made, g_object_ref(self));
  self->latest = task;
  g_task_set_task_data(task, ks_array_ref(array), (GDestroyNotify)ks_array_unref);
  g_task_run_in_thread(task, make_in_thread);
}

static void
ks_thumbnail_finalize(GObject *object)
{
  g_clear_pointer(&KS_THUMBNAIL(object)->preview, ks_preview_free);
  G_OBJECT_CLASS(ks_thumbnail_parent_class)->finalize(object);
}

static void
ks_thumbnail_class_init(KsThumbnailClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_thumbnail_finalize;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ks_thumbnail_init(KsThumbnail *self)
{
  ks_theme_draw_with(GTK_DRAWING_AREA(self), draw, NULL);
}
