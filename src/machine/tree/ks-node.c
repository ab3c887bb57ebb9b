#include "machine/tree/ks-node.h"

#include "machine/fixes/ks-switch.h"

static void
detail_free(gpointer data)
{
  g_free(((KsDetail *)data)->value);
  g_free(data);
}

KsNode *
ks_node_new(KsNode *parent, KsNodeKind kind, const char *key, const char *name)
{
  KsNode *node = g_atomic_rc_box_new0(KsNode);

  node->key = parent != NULL ? g_strconcat(parent->key, "/", key, NULL) : g_strdup(key);
  node->kind = kind;
  node->name = g_strdup(name);
  node->address = parent != NULL ? g_strdup(parent->address) : NULL;
  node->host = parent != NULL ? g_strdup(parent->host) : NULL;
  node->driver = g_strdup("");
  node->mode = g_strdup("");
  node->switches = g_ptr_array_new_with_free_func((GDestroyNotify)ks_switch_unref);
  node->details = g_ptr_array_new_with_free_func(detail_free);
  node->checks = g_ptr_array_new_with_free_func((GDestroyNotify)ks_check_free);
  node->findings = g_ptr_array_new_with_free_func((GDestroyNotify)ks_finding_unref);
  node->children = g_ptr_array_new_with_free_func((GDestroyNotify)ks_node_unref);
  ks_node_set_status(node, KS_STATUS_CHECKING, _("Checking…"),
                     _("Waiting for a driver to answer."));
  if (parent != NULL)
    g_ptr_array_add(parent->children, node);
  return node;
}

KsNode *
ks_node_ref(KsNode *node)
{
  return g_atomic_rc_box_acquire(node);
}

static void
node_clear(gpointer data)
{
  KsNode *node = data;

  g_free(node->key);
  g_free(node->name);
  g_free(node->host);
  g_free(node->address);
  g_free(node->driver);
  g_free(node->mode);
  g_free(node->summary);
  g_free(node->mode_summary);
  g_clear_pointer(&node->device, ks_device_unref);
  g_ptr_array_unref(node->switches);
  g_ptr_array_unref(node->details);
  g_ptr_array_unref(node->checks);
  g_ptr_array_unref(node->findings);
  g_ptr_array_unref(node->children);
}

void
ks_node_unref(KsNode *node)
{
  g_atomic_rc_box_release_full(node, node_clear);
}

void
ks_node_set_status(KsNode *node, KsStatus status, const char *text, const char *summary)
{
  node->status = status;
  node->status_text = text;
  ks_set_string(&node->summary, summary);
}

void
ks_node_add_detail(KsNode *node, const char *group, const char *label, const char *value)
{
  if (value == NULL || *value == '\0')
    return;

  KsDetail *detail = g_new(KsDetail, 1);
  *detail = (KsDetail){group, label, g_strdup(value)};
  g_ptr_array_add(node->details, detail);
}

void
ks_node_add_properties(KsNode *node, const KsProperty *table, const json_t *properties)
{
  KsPropertyIter iter = {table};

  for (const KsProperty *property; (property = ks_property_next(&iter)) != NULL;) {
    char *value = ks_property_format(property, properties);
    KsDetail detail = {_(iter.group), _(property->label), value, property};

    if (value != NULL)
      g_ptr_array_add(node->details, g_memdup2(&detail, sizeof detail));
  }
}

static int
compare_findings(gconstpointer a, gconstpointer b)
{
  return (int)(*(KsFinding *const *)b)->severity - (int)(*(KsFinding *const *)a)->severity;
}

void
ks_node_add_findings(KsNode *node, GPtrArray *findings)
{
  ks_foreach (KsFinding, finding, findings) {
    if (!g_ptr_array_find(node->findings, finding, NULL))
      g_ptr_array_add(node->findings, ks_finding_ref(finding));
  }
  g_ptr_array_sort(node->findings, compare_findings);
}

json_t *
ks_node_to_json(const KsNode *node)
{
  static const char *const kinds[] = {"gpu",      "accelerator", "cpu",  "device",
                                      "software", "library",     "tool", "computer"};
  static const char *const statuses[] = {"ready", "neutral", "checking", "warning", "unusable"};
  json_t *children = json_array(), *checks = json_array(), *codes = json_array();
  json_t *switches = json_array();

  ks_foreach (KsSwitch, offered, node->switches)
    json_array_append_new(switches, json_string(offered->mode));
  ks_foreach (KsCheck, check, node->checks)
    json_array_append_new(checks, ks_check_to_json(check));
  ks_foreach (KsFinding, finding, node->findings)
    json_array_append_new(codes, json_string(finding->code));
  ks_foreach (KsNode, child, node->children)
    json_array_append_new(children, ks_node_to_json(child));
  return json_pack("{so ss ss so so so so so so so so so}", "name", ks_json_text(node->name),
                   "kind", kinds[node->kind], "status", statuses[node->status], "summary",
                   ks_json_text(node->summary), "driver", ks_json_text(node->driver), "mode",
                   ks_json_text(node->mode), "mode_summary", ks_json_text(node->mode_summary),
                   "device", ks_json_text(node->device != NULL ? node->device->id : NULL), "checks",
                   checks, "codes", codes, "switches", switches, "children", children);
}
