/* Keeps a list of the windows and Ks objects that have not been finalised. GLib's own count of
 * instances is left out of distributions' builds. */
#include "probe.h"

static GMutex lock;
static GHashTable *alive;
static void (*base_constructed)(GObject *object);

static void
on_finalised(gpointer object)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

  g_hash_table_remove(alive, object);
}

static void
on_constructed(GObject *object)
{
  base_constructed(object);
  if (G_IS_APPLICATION(object) ||
      !(g_str_has_prefix(G_OBJECT_TYPE_NAME(object), "Ks") || GTK_IS_WINDOW(object)))
    return;

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  g_hash_table_add(alive, object);
  /* Not a weak reference, which ends at dispose. */
  g_object_set_data_full(object, "probe-census", object, on_finalised);
}

/* Before any other class is made, so that all of them inherit it. */
void
census_init(void)
{
  GObjectClass *base = g_type_class_ref(G_TYPE_OBJECT);

  alive = g_hash_table_new(NULL, NULL);
  base_constructed = base->constructed;
  base->constructed = on_constructed;
}

static json_t *
list_except(GList *open_windows, GType type)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  json_t *names = json_array();
  GHashTableIter iter;
  gpointer object;

  g_hash_table_iter_init(&iter, alive);
  while (g_hash_table_iter_next(&iter, &object, NULL)) {
    gpointer root = GTK_IS_WIDGET(object) ? gtk_widget_get_root(object) : NULL;

    if (g_type_is_a(G_OBJECT_TYPE(object), type) && g_list_find(open_windows, root) == NULL)
      json_array_append_new(names, json_string(G_OBJECT_TYPE_NAME(object)));
  }
  return names;
}

json_t *
census_list_all(void)
{
  return list_except(NULL, G_TYPE_OBJECT);
}

json_t *
census_list_closed(void)
{
  g_autoptr(GList) open_windows = gtk_window_list_toplevels();

  return list_except(open_windows, GTK_TYPE_WIDGET);
}
