#include "app/devices/ks-device-row.h"

struct _KsDeviceRow {
  GObject parent_instance;
  KsNode *node;
  gboolean is_chosen, was_unfolded;
  GListStore *children;
};

enum {
  PROP_NAME = 1,
  PROP_ICON,
  PROP_STATUS,
  PROP_STATUS_ICON,
  PROP_DRIVER,
  PROP_MODE,
  PROP_SUMMARY,
  PROP_STATUS_STYLE,
  PROP_MARKED,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

static const char *const kind_icons[] = {
    [KS_NODE_GPU] = "ks-gpu-symbolic",
    [KS_NODE_ACCELERATOR] = "ks-cpu-symbolic",
    [KS_NODE_CPU] = "ks-cpu-symbolic",
    [KS_NODE_DEVICE] = "system-run-symbolic",
    [KS_NODE_SOFTWARE] = "folder-symbolic",
    [KS_NODE_LIBRARY] = "application-x-addon-symbolic",
    [KS_NODE_TOOL] = "applications-engineering-symbolic",
    [KS_NODE_COMPUTER] = "network-server-symbolic",
};

static const struct {
  const char *icon;
  const char *style[2];
} looks[] = {
    [KS_STATUS_READY] = {"object-select-symbolic", {"success"}},
    [KS_STATUS_NEUTRAL] = {"list-remove-symbolic", {"dim-label"}},
    [KS_STATUS_CHECKING] = {"content-loading-symbolic", {"dim-label"}},
    [KS_STATUS_WARNING] = {"dialog-warning-symbolic", {"warning"}},
    [KS_STATUS_UNUSABLE] = {"dialog-error-symbolic", {"error"}},
};

G_DEFINE_FINAL_TYPE(KsDeviceRow, ks_device_row, G_TYPE_OBJECT)

static void
ks_device_row_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  KsDeviceRow *self = KS_DEVICE_ROW(object);
  const KsNode *node = self->node;
  const char *texts[] = {
      [PROP_NAME] = node->name,          [PROP_ICON] = kind_icons[node->kind],
      [PROP_STATUS] = node->status_text, [PROP_STATUS_ICON] = looks[node->status].icon,
      [PROP_DRIVER] = node->driver,      [PROP_MODE] = node->mode,
      [PROP_SUMMARY] = node->summary,
  };

  if (id == PROP_STATUS_STYLE)
    g_value_set_boxed(value, looks[node->status].style);
  else if (id == PROP_MARKED)
    g_value_set_boolean(value, self->is_chosen && node->kind == KS_NODE_DEVICE);
  else
    g_value_set_string(value, texts[id]);
}

static void
ks_device_row_finalize(GObject *object)
{
  KsDeviceRow *self = KS_DEVICE_ROW(object);

  ks_node_unref(self->node);
  g_object_unref(self->children);
  G_OBJECT_CLASS(ks_device_row_parent_class)->finalize(object);
}

static void
ks_device_row_class_init(KsDeviceRowClass *klass)
{
  static const char *const texts[] = {"name",   "icon", "status", "status-icon",
                                      "driver", "mode", "summary"};
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS(klass);

  object_class->get_property = ks_device_row_get_property;
  object_class->finalize = ks_device_row_finalize;

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    properties[PROP_NAME + i] = g_param_spec_string(texts[i], NULL, NULL, NULL, flags);
  properties[PROP_STATUS_STYLE] =
      g_param_spec_boxed("status-style", NULL, NULL, G_TYPE_STRV, flags);
  properties[PROP_MARKED] = g_param_spec_boolean("marked", NULL, NULL, FALSE, flags);
  g_object_class_install_properties(object_class, N_PROPS, properties);
}

static void
ks_device_row_init(KsDeviceRow *self)
{
  self->children = g_list_store_new(KS_TYPE_DEVICE_ROW);
}

KsNode *
ks_device_row_get_node(KsDeviceRow *self)
{
  return self->node;
}

gboolean
ks_device_row_is_chosen(KsDeviceRow *self)
{
  return self->is_chosen;
}

gboolean
ks_device_row_claim_unfolding(KsDeviceRow *self)
{
  gboolean is_first = !self->was_unfolded;

  self->was_unfolded = TRUE;
  return is_first;
}

GListModel *
ks_device_row_dup_children(gpointer row, gpointer unused)
{
  KsDeviceRow *self = row;

  return self->node->children->len > 0 ? G_LIST_MODEL(g_object_ref(self->children)) : NULL;
}

static void
set_node(KsDeviceRow *self, KsNode *node, const char *chosen_id)
{
  g_autoptr(KsNode) old = g_steal_pointer(&self->node);

  self->node = ks_node_ref(node);
  self->is_chosen = node->device != NULL && g_strcmp0(node->device->id, chosen_id) == 0;
  ks_device_rows_update(self->children, node, chosen_id);
  for (int i = PROP_NAME; i < N_PROPS; i++)
    g_object_notify_by_pspec(G_OBJECT(self), properties[i]);
}

/* GTK asks only once whether a row can be expanded, so one that gains children is a new row. */
gboolean
ks_device_row_can_show(KsDeviceRow *self, const KsNode *node)
{
  return g_str_equal(self->node->key, node->key) &&
         (self->node->children->len > 0) == (node->children->len > 0);
}

static void
remove_rows(GListStore *rows, guint start, guint end)
{
  if (end > start)
    g_list_store_splice(rows, start, end - start, NULL, 0);
}

static void
place_node(GListStore *rows, guint at, KsNode *node, const char *chosen_id)
{
  for (guint i = at; i < g_list_model_get_n_items(G_LIST_MODEL(rows)); i++) {
    g_autoptr(KsDeviceRow) row = g_list_model_get_item(G_LIST_MODEL(rows), i);

    if (ks_device_row_can_show(row, node)) {
      remove_rows(rows, at, i);
      set_node(row, node, chosen_id);
      return;
    }
  }

  g_autoptr(KsDeviceRow) row = g_object_new(KS_TYPE_DEVICE_ROW, NULL);
  set_node(row, node, chosen_id);
  g_list_store_insert(rows, at, row);
}

void
ks_device_rows_update(GListStore *rows, const KsNode *parent, const char *chosen_id)
{
  for (guint i = 0; i < parent->children->len; i++)
    place_node(rows, i, parent->children->pdata[i], chosen_id);
  remove_rows(rows, parent->children->len, g_list_model_get_n_items(G_LIST_MODEL(rows)));
}
