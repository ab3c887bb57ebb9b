/* Puts a screen reader's questions straight to the objects that GTK exports on the AT-SPI bus.
 * Over the bus a window takes thousands of messages, and changes while it is being read. */
#include "probe.h"

#include <dlfcn.h>

#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define COMPONENT "org.a11y.atspi.Component"
#define TEXT "org.a11y.atspi.Text"
#define WINDOW_COORDINATES 1

typedef struct {
  char *key; /* the path and the interface */
  const GDBusInterfaceVTable *vtable;
  gpointer object;
} Export;

static GHashTable *exports_by_key, *exports_by_id;
static GDBusMethodInvocation *our_call;
static GVariant *our_reply;

guint
g_dbus_connection_register_object(GDBusConnection *connection, const char *object_path,
                                  GDBusInterfaceInfo *interface_info,
                                  const GDBusInterfaceVTable *vtable, gpointer user_data,
                                  GDestroyNotify user_data_free_func, GError **error)
{
  guint id = NEXT(g_dbus_connection_register_object)(connection, object_path, interface_info,
                                                     vtable, user_data, user_data_free_func, error);

  if (exports_by_id == NULL) {
    exports_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    exports_by_id = g_hash_table_new(NULL, NULL);
    our_call = g_object_new(G_TYPE_DBUS_METHOD_INVOCATION, NULL);
  }

  Export *export = g_new(Export, 1);
  *export = (Export){g_strjoin(" ", object_path, interface_info->name, NULL), vtable, user_data};
  g_hash_table_replace(exports_by_key, export->key, export);
  g_hash_table_insert(exports_by_id, GUINT_TO_POINTER(id), export);
  return id;
}

gboolean
g_dbus_connection_unregister_object(GDBusConnection *connection, guint registration_id)
{
  gpointer export;

  if (g_hash_table_steal_extended(exports_by_id, GUINT_TO_POINTER(registration_id), NULL, &export))
    g_hash_table_remove(exports_by_key, ((Export *)export)->key);
  return NEXT(g_dbus_connection_unregister_object)(connection, registration_id);
}

void
g_dbus_method_invocation_return_value(GDBusMethodInvocation *invocation, GVariant *parameters)
{
  if (invocation == our_call)
    our_reply = g_variant_ref_sink(parameters);
  else
    NEXT(g_dbus_method_invocation_return_value)(invocation, parameters);
}

static const Export *
find(const char *path, const char *interface)
{
  g_autofree char *key = g_strjoin(" ", path, interface, NULL);

  return exports_by_key != NULL ? g_hash_table_lookup(exports_by_key, key) : NULL;
}

/* The first value of the reply. */
static GVariant *
call(const Export *export, const char *method, GVariant *arguments)
{
  export->vtable->method_call(NULL, "", "", "", method, arguments, our_call, export->object);

  g_autoptr(GVariant) reply = g_steal_pointer(&our_reply);
  return g_variant_get_child_value(reply, 0);
}

static json_t *
read_property(const Export *export, const char *name)
{
  g_autoptr(GVariant) value = g_variant_take_ref(
      export->vtable->get_property(NULL, "", "", ACCESSIBLE, name, NULL, export->object));

  return json_string(g_variant_get_string(value, NULL));
}

static json_t *
read_text(const char *path)
{
  const Export *export = find(path, TEXT);

  if (export == NULL)
    return json_string("");

  g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_new("(ii)", 0, G_MAXINT32));
  g_autoptr(GVariant) text = call(export, "GetText", all);
  return json_string(g_variant_get_string(text, NULL));
}

/* GTK 4.8 lists hidden pages as visible, but only a mapped widget contains its own centre. */
static gboolean
is_hidden(const Export *export)
{
  if (gtk_get_minor_version() > 8 || !GTK_IS_AT_CONTEXT(export->object))
    return FALSE;

  gpointer widget = gtk_at_context_get_accessible(export->object);
  return GTK_IS_WIDGET(widget) && !GTK_IS_NATIVE(widget) &&
         !gtk_widget_contains(widget, gtk_widget_get_width(widget) / 2.0,
                              gtk_widget_get_height(widget) / 2.0);
}

static json_t *
read_children(const Export *export)
{
  g_autoptr(GVariant) addresses = call(export, "GetChildren", NULL);
  json_t *children = json_array();

  for (gsize i = 0; i < g_variant_n_children(addresses); i++) {
    g_autoptr(GVariant) address = g_variant_get_child_value(addresses, i);
    g_autoptr(GVariant) path = g_variant_get_child_value(address, 1);
    json_t *child = tree_read(g_variant_get_string(path, NULL));

    if (!json_is_null(child))
      json_array_append_new(children, child);
  }
  return children;
}

json_t *
tree_read(const char *path)
{
  const Export *export = find(path, ACCESSIBLE);

  if (export == NULL || is_hidden(export))
    return json_null();

  g_autoptr(GVariant) role = call(export, "GetRole", NULL);
  g_autoptr(GVariant) states = call(export, "GetState", NULL);
  json_t *children = read_children(export);
  guint32 low_states;

  g_variant_get_child(states, 0, "u", &low_states);
  return json_pack("[si ooo I o]", path, (int)g_variant_get_uint32(role),
                   read_property(export, "Name"), read_property(export, "Description"),
                   read_text(path), (json_int_t)low_states, children);
}

json_t *
tree_read_box(const char *path)
{
  const Export *export = find(path, COMPONENT);
  int x, y, width, height;

  if (export == NULL || is_hidden(export))
    return json_null();

  g_autoptr(GVariant) space = g_variant_ref_sink(g_variant_new("(u)", WINDOW_COORDINATES));
  g_autoptr(GVariant) box = call(export, "GetExtents", space);
  g_variant_get(box, "(iiii)", &x, &y, &width, &height);
  return json_pack("[iiii]", x, y, width, height);
}
