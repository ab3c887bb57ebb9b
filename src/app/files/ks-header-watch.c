#include "app/files/ks-header-watch.h"

struct _KsHeaderWatch {
  GObject parent_instance;

  KsDocument *document;
  GHashTable *monitors; /* by path */
};

G_DEFINE_FINAL_TYPE(KsHeaderWatch, ks_header_watch, G_TYPE_OBJECT)

static gboolean
is_not_included(gpointer path, gpointer monitor, gpointer headers)
{
  return headers == NULL || !g_strv_contains(headers, path);
}

static void
on_built(KsHeaderWatch *self)
{
  const KsProgram *program = ks_document_get_program(self->document);
  GStrv headers = program != NULL ? program->headers : NULL;

  g_hash_table_foreach_remove(self->monitors, is_not_included, headers);
  for (char **path = headers; path != NULL && *path != NULL; path++) {
    if (g_hash_table_contains(self->monitors, *path))
      continue;

    g_autoptr(GFile) file = g_file_new_for_path(*path);
    GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (monitor == NULL)
      continue;
    g_signal_connect_object(monitor, "changed", G_CALLBACK(ks_document_rebuild), self->document,
                            G_CONNECT_SWAPPED);
    g_hash_table_insert(self->monitors, g_strdup(*path), monitor);
  }
}

/* No monitor hears of a file that was missing, or that another computer changed. */
static void
on_activated(KsHeaderWatch *self, GParamSpec *property, GtkWindow *window)
{
  const KsProgram *program = ks_document_get_program(self->document);

  if (gtk_window_is_active(window) && program != NULL && !program->built &&
      (program->missing_header != NULL || g_hash_table_size(self->monitors) > 0))
    ks_document_rebuild(self->document);
}

static void
ks_header_watch_finalize(GObject *object)
{
  g_hash_table_unref(KS_HEADER_WATCH(object)->monitors);
  g_object_unref(KS_HEADER_WATCH(object)->document);
  G_OBJECT_CLASS(ks_header_watch_parent_class)->finalize(object);
}

static void
ks_header_watch_class_init(KsHeaderWatchClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_header_watch_finalize;
}

static void
ks_header_watch_init(KsHeaderWatch *self)
{
  self->monitors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
}

KsHeaderWatch *
ks_header_watch_new(GtkWindow *window, KsDocument *document)
{
  KsHeaderWatch *self = g_object_new(KS_TYPE_HEADER_WATCH, NULL);

  self->document = g_object_ref(document);
  g_signal_connect_object(document, "built", G_CALLBACK(on_built), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(window, "notify::is-active", G_CALLBACK(on_activated), self,
                          G_CONNECT_SWAPPED);
  return self;
}
