#include "cli/ks-cli-host.h"
#include "cli/ks-cli.h"
#include "machine/facts/ks-facts.h"
#include "machine/system/ks-tools.h"
#include "machine/tree/ks-tree.h"

#define N_COLUMNS 4

static void
add_row(GPtrArray *cells, int depth, const char *name, const char *status, const char *driver,
        const char *mode)
{
  g_ptr_array_add(cells, g_strdup_printf("%*s%s", 2 * depth, "", name));
  g_ptr_array_add(cells, g_strdup(status));
  g_ptr_array_add(cells, g_strdup(driver));
  g_ptr_array_add(cells, g_strdup(mode));
}

static void
add_rows(GPtrArray *cells, GString *notes, const KsNode *parent, int depth)
{
  ks_foreach (KsNode, node, parent->children) {
    add_row(cells, depth, node->name, node->status_text, node->driver, node->mode);
    /* The Software row only repeats the problems below it. */
    if (node->status >= KS_STATUS_WARNING && node->kind != KS_NODE_SOFTWARE)
      g_string_append_printf(notes, "\n%s: %s\n", node->name, node->summary);
    add_rows(cells, notes, node, depth + 1);
  }
}

static void
print_table(GPtrArray *cells)
{
  g_autoptr(GString) line = g_string_new(NULL);
  glong widths[N_COLUMNS] = {0};

  for (guint i = 0; i < cells->len; i++)
    widths[i % N_COLUMNS] = MAX(widths[i % N_COLUMNS], g_utf8_strlen(cells->pdata[i], -1));
  for (guint i = 0; i < cells->len; i++) {
    const char *cell = cells->pdata[i];
    int padding = (int)(widths[i % N_COLUMNS] - g_utf8_strlen(cell, -1));

    g_string_append_printf(line, "%s%*s  ", cell, padding, "");
    if (i % N_COLUMNS == N_COLUMNS - 1) {
      ks_cli_print("%s\n", g_strchomp(line->str));
      g_string_truncate(line, 0);
    }
  }
}

static void
print_tree(const KsNode *root)
{
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) notes = g_string_new(NULL);
  g_autofree char *tools = ks_tree_describe_tools(root);

  add_row(cells, 0, _("Name"), _("Status"), _("Driver"), _("Mode"));
  add_rows(cells, notes, root, 0);
  print_table(cells);
  ks_cli_print("\n%s\n%s\n%s", tools, root->summary, notes->str);
  if (notes->len > 0)
    ks_cli_print("\n%s\n", _("Run “kernelscope-cli doctor” for the evidence and the fixes."));
}

static json_t *
describe_devices(const json_t *facts)
{
  g_autoptr(GPtrArray) offers = ks_facts_list_driver_devices(facts);
  json_t *devices = json_array();

  ks_foreach (KsDriverDevice, offer, offers) {
    json_t *device = ks_device_to_json(offer->device);

    json_object_update_new(device, json_pack("{so sb so so}", "id", ks_json_text(offer->device->id),
                                             "usable", offer->is_usable, "platform",
                                             json_deep_copy(offer->platform), "properties",
                                             json_deep_copy(offer->properties)));
    json_array_append_new(devices, device);
  }
  return devices;
}

static void
print_json(const json_t *facts, const KsNode *root, const GError *problem)
{
  g_autoptr(json_t) tree = ks_node_to_json(root);
  g_autoptr(json_t) document =
      json_pack("{si so so so sO}", "version", 1, "summary", ks_json_text(root->summary), "problem",
                ks_json_text(problem != NULL ? problem->message : NULL), "devices",
                describe_devices(facts), "tree", json_object_get(tree, "children"));

  ks_cli_print_json(document);
}

KsExit
ks_cli_devices(GStrv *argv)
{
  g_autoptr(GError) error = NULL;

  if (!ks_cli_parse(argv, "", _("Lists the GPUs, the CPU and their drivers."),
                    (GOptionEntry[]){KS_HOST_ENTRIES, G_OPTION_ENTRY_NULL}, 0, &error))
    return ks_cli_fail(error);

  g_autoptr(json_t) facts = ks_cli_scan(FALSE, &error);
  if (facts == NULL)
    return ks_cli_fail(error);

  g_autoptr(KsNode) root = ks_tree_build(facts);
  g_autoptr(GPtrArray) usable = ks_facts_list_devices(facts, &error);

  if (ks_cli_wants_json())
    print_json(facts, root, error);
  else
    print_tree(root);

  /* A list with nothing usable in it is still the answer that was asked for. */
  if (usable == NULL)
    ks_cli_warn(error->message);
  return KS_EXIT_DONE;
}
