/* The Software branch: the loader, each registered driver, and NVML. */
#include "machine/tree/ks-tree-parts.h"

/* Gives the row the findings on its part of the facts. Returns whether they settle its status. */
static gboolean
judge_part(KsNode *node, const KsDiagnosis *diagnosis, const json_t *part)
{
  KsState state = ks_facts_get_state(part);

  ks_node_add_findings(node, ks_diagnosis_get_findings(diagnosis, part));
  if (node->findings->len == 0)
    return state != KS_STATE_OK;

  const KsFinding *worst = node->findings->pdata[0];
  if (worst->is_fix_applied)
    ks_node_set_status(node, KS_STATUS_READY, _("Fixed"), worst->title);
  else if (worst->severity == KS_SEVERITY_NOTE)
    ks_node_set_status(node, KS_STATUS_NEUTRAL, _("Duplicate"), worst->title);
  else if (state == KS_STATE_OK && ks_json_get_bool(part, "untidy"))
    ks_node_set_status(node, KS_STATUS_WARNING, _("Malformed"), worst->title);
  else
    ks_node_set_status(node, KS_STATUS_UNUSABLE,
                       state == KS_STATE_CRASHED     ? _("Crashed")
                       : state == KS_STATE_TIMED_OUT ? _("Hung")
                       : state == KS_STATE_MISSING   ? _("Does not load")
                       : state == KS_STATE_OK        ? _("No drivers")
                                                     : _("Not usable"),
                       worst->title);
  return TRUE;
}

static void
add_loader(KsNode *software, const KsDiagnosis *diagnosis)
{
  const json_t *loader = json_object_get(diagnosis->facts, "loader");
  KsNode *node = ks_node_new(software, KS_NODE_LIBRARY, "loader", _("OpenCL loader"));

  if (!judge_part(node, diagnosis, loader))
    ks_node_set_status(node, KS_STATUS_READY, _("Working"),
                       _("Programs reach every OpenCL driver through this library."));
  if (ks_facts_get_state(loader) != KS_STATE_OK)
    return;

  gboolean is_ocl_icd = g_str_equal(ks_json_get_text(loader, "kind"), "ocl-icd");
  g_autofree char *name =
      g_strjoin(" ", is_ocl_icd ? "ocl-icd" : "Khronos", ks_json_get_text(loader, "version"), NULL);
  ks_set_string(&node->driver, g_strchomp(name));
  ks_node_add_detail(node, _("Files"), _("Library"), ks_json_get_text(loader, "path"));
  ks_node_add_detail(node, _("Files"), _("Looks for drivers in"),
                     ks_json_get_text(loader, "searched"));
}

static void
judge_driver(KsNode *node, const KsDiagnosis *diagnosis, const json_t *driver)
{
  if (judge_part(node, diagnosis, driver))
    return;
  if (!ks_driver_has_devices(driver))
    ks_node_set_status(node, KS_STATUS_NEUTRAL, _("No devices"),
                       _("This driver loads but offers no device, which is normal on a computer "
                         "with no hardware for it."));
  else
    ks_node_set_status(node, KS_STATUS_READY, _("Working"),
                       _("This OpenCL driver loads and offers the devices listed above."));
}

static void
add_driver(KsNode *software, const KsDiagnosis *diagnosis, const json_t *driver, gsize index)
{
  g_autofree char *label = ks_driver_dup_label(driver);
  g_autofree char *key = g_strdup_printf("%" G_GSIZE_FORMAT, index);
  KsNode *node = ks_node_new(software, KS_NODE_LIBRARY, key, label);
  const json_t *platform =
      json_object_get(json_array_get(json_object_get(driver, "platforms"), 0), "properties");
  g_autofree char *runtime = ks_platform_dup_runtime(platform);

  ks_set_string(&node->driver, runtime);
  judge_driver(node, diagnosis, driver);
  ks_node_add_detail(node, _("Files"), _("Registered by"), ks_json_get_text(driver, "source"));
  ks_node_add_detail(node, _("Files"), _("Library"), ks_json_get_text(driver, "library"));
  ks_node_add_detail(node, _("Files"), _("Loaded from"), ks_json_get_text(driver, "path"));
  ks_node_add_properties(node, ks_platform_properties, platform);
}

/* Most machines have no NVML, and need none: it gets a row only once it has been found. */
static void
add_nvml(KsNode *software, const KsDiagnosis *diagnosis)
{
  const json_t *nvml = json_object_get(diagnosis->facts, "nvml");

  if (nvml == NULL || (ks_facts_get_state(nvml) != KS_STATE_OK &&
                       ks_diagnosis_get_findings(diagnosis, nvml)->len == 0))
    return;

  KsNode *node = ks_node_new(software, KS_NODE_LIBRARY, "nvml", _("NVIDIA management library"));
  if (judge_part(node, diagnosis, nvml))
    return;
  ks_set_string(&node->driver, ks_json_get_text(nvml, "driver_version"));
  ks_node_set_status(node, KS_STATUS_READY, _("Working"),
                     _("NVML reports the name, memory and mode of each NVIDIA card."));
  ks_node_add_detail(node, _("Versions"), _("Driver"), node->driver);
  ks_node_add_detail(node, _("Versions"), _("Highest CUDA version"),
                     ks_json_get_text(nvml, "cuda_version"));
}

static void
judge_software(KsNode *software, const KsDiagnosis *diagnosis)
{
  ks_foreach (KsNode, child, software->children)
    ks_node_add_findings(software, child->findings);
  ks_node_add_findings(software, ks_diagnosis_get_findings(diagnosis, ks_subject_software));

  const KsFinding *worst = software->findings->len > 0 ? software->findings->pdata[0] : NULL;
  if (worst != NULL && worst->severity > KS_SEVERITY_NOTE)
    ks_node_set_status(software, KS_STATUS_WARNING, _("Needs attention"), worst->title);
  else if (!ks_facts_awaits_drivers(diagnosis->facts))
    ks_node_set_status(software, KS_STATUS_READY, _("Working"),
                       _("The OpenCL loader and every registered driver load."));
}

void
ks_tree_add_software(KsNode *root, const KsDiagnosis *diagnosis)
{
  const json_t *facts = diagnosis->facts;
  KsNode *software = ks_node_new(root, KS_NODE_SOFTWARE, "software", _("Software"));
  const json_t *driver;
  size_t i;

  add_loader(software, diagnosis);
  json_array_foreach (json_object_get(facts, "drivers"), i, driver)
    add_driver(software, diagnosis, driver, i);
  add_nvml(software, diagnosis);
  ks_tree_add_tools(software, diagnosis);
  judge_software(software, diagnosis);
}
