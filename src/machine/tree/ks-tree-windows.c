/* The details that only Windows has. */
#include "base/ks-text.h"
#include "machine/facts/ks-mode.h"
#include "machine/tree/ks-tree-parts.h"

static void
add_number(KsNode *node, const char *label, const json_t *object, const char *key,
           const char *otherwise)
{
  g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, ks_json_get_int(object, key));

  ks_node_add_detail(node, _("Windows"), label,
                     json_object_get(object, key) != NULL ? text : otherwise);
}

static void
describe_watchdog(KsNode *node, const KsCard *card, const json_t *facts)
{
  static const char *const settings[][2] = {{"TdrLevel", "level"},
                                            {"TdrDelay", "delay"},
                                            {"TdrDdiDelay", "ddi_delay"},
                                            {"TdrLimitCount", "limit_count"},
                                            {"TdrLimitTime", "limit_time"}};
  const json_t *watchdog = json_object_get(json_object_get(facts, "system"), "watchdog");
  double seconds = g_str_equal(ks_card_get_mode(card), "TCC") ? 0 : ks_facts_get_watchdog(facts);
  g_autofree char *limit = seconds > 0 ? ks_format_seconds(seconds) : g_strdup(_("None"));

  ks_node_add_detail(node, _("Windows"), _("Watchdog’s time limit"), limit);
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
    add_number(node, settings[i][0], watchdog, settings[i][1], NULL);
}

void
ks_tree_describe_adapter(KsNode *node, const KsCard *card, const json_t *facts)
{
  gint64 problem = ks_json_get_int(card->pci, "problem");
  g_autofree char *state = problem != 0 ? ks_problem_code_describe(problem) : NULL;

  ks_node_add_detail(node, _("Windows"), _("Driver version"),
                     ks_json_get_text(card->pci, "driver_version"));
  ks_node_add_detail(node, _("Windows"), _("Driver date"),
                     ks_json_get_text(card->pci, "driver_date"));
  if (json_object_get(card->pci, "problem") != NULL)
    ks_node_add_detail(node, _("Windows"), _("Device Manager"),
                       state != NULL ? state : _("No problem"));
  ks_node_add_detail(node, _("Windows"), _("Registry key"),
                     ks_json_get_text(card->pci, "registry_key"));
  if (card->vendor_id == KS_VENDOR_NVIDIA && ks_card_get_registry_key(card) != NULL)
    add_number(node, "AdapterType", card->pci, "adapter_type", _("Not set"));
  describe_watchdog(node, card, facts);
}
