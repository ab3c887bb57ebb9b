#include "cli/ks-cli-host.h"
#include "cli/ks-cli-targets.h"
#include "cli/ks-cli.h"
#include "machine/doctor/ks-remedy.h"
#include "machine/facts/ks-snapshot.h"
#include "machine/fixes/ks-fixes.h"
#include "machine/system/ks-tools.h"
#include "machine/tree/ks-tree.h"

typedef struct {
  gboolean markdown;
  char *snapshot, *save_snapshot, *fix, *undo;
} Options;

static void
options_clear(Options *options)
{
  g_free(options->snapshot);
  g_free(options->save_snapshot);
  g_free(options->fix);
  g_free(options->undo);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

/* Drivers and snapshots supply some of the text, which must not steer the terminal. */
static void
print_lines(int indent, const char *text)
{
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

  for (GStrv line = lines; *line != NULL; line++) {
    for (char *at = *line; *at != '\0'; at++)
      *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    ks_cli_print("%*s%s\n", indent, "", *line);
  }
}

static void
print_part(const char *heading, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  print_lines(2, heading);
  print_lines(4, text);
}

static void
print_finding(const KsFinding *finding)
{
  ks_cli_print("\n%s (%s, %s)\n", ks_severity_label(finding->severity), finding->code,
               finding->is_proven ? _("proven") : _("likely"));
  print_lines(2, finding->title);
  print_part(_("Evidence:"), finding->evidence);
  print_part(_("What to do:"), finding->advice);
  if (finding->fix_id != NULL) {
    g_autofree char *id = ks_remedy_quote(finding->fix_id);
    g_autofree char *command = g_strjoin(" ", "kernelscope-cli doctor",
                                         finding->is_fix_applied ? "--undo" : "--fix", id, NULL);

    print_part(finding->is_fix_applied ? _("Fixed for Kernelscope. To undo:")
                                       : _("Fix for Kernelscope alone (tried, and it works):"),
               command);
  }
  print_part(finding->needs_root ? _("Fix for the whole system:") : _("In a terminal:"),
             finding->command);
  print_part(_("Risk:"), finding->risk);
  print_part(_("The way back:"), finding->way_back);
}

static void
print_text(const KsNode *root)
{
  g_autofree char *tools = ks_tree_describe_tools(root);

  ks_foreach (KsNode, node, root->children) {
    if (node->kind == KS_NODE_SOFTWARE)
      continue;
    print_lines(0, node->name);
    print_lines(2, node->summary);
    ks_foreach (KsCheck, check, node->checks) {
      g_autofree char *line = g_strdup_printf("%-12s %s%s%s", ks_check_state_label(check->state),
                                              ks_link_label(check->link),
                                              *check->note != '\0' ? ": " : "", check->note);

      print_lines(4, line);
    }
    ks_cli_print("\n");
  }
  print_lines(0, tools);
  print_lines(0, root->summary);
  ks_foreach (KsFinding, finding, root->findings)
    print_finding(finding);
}

static void
print_json(const KsNode *root)
{
  g_autoptr(json_t) tree = ks_node_to_json(root);
  json_t *findings = json_array();

  ks_foreach (KsFinding, finding, root->findings)
    json_array_append_new(findings, ks_finding_to_json(finding));

  g_autoptr(json_t) document =
      json_pack("{si so so sO}", "version", 1, "summary", ks_json_text(root->summary), "findings",
                findings, "tree", json_object_get(tree, "children"));
  ks_cli_print_json(document);
}

/* A report is made to be passed on, so it names no user. */
static void
print_markdown(const json_t *facts)
{
  g_autoptr(json_t) anonymous = ks_snapshot_anonymize(facts);
  g_autoptr(KsNode) root = ks_tree_build(anonymous);
  g_autofree char *text = ks_tree_to_markdown(root);

  print_lines(0, g_strchomp(text));
}

static json_t *
gather(const Options *options, GError **error)
{
  if (options->markdown && ks_cli_wants_json())
    return ks_fail_null(error, KS_ERROR_USAGE, _("Choose either --json or --markdown."));
  if (options->snapshot != NULL && (options->fix != NULL || options->undo != NULL))
    return ks_fail_null(
        error, KS_ERROR_USAGE,
        _("A snapshot cannot be fixed. Run the command on that computer, without --snapshot."));
  if (ks_cli_get_host() != NULL &&
      (options->fix != NULL || options->undo != NULL || options->save_snapshot != NULL))
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("Run that command on the other computer, without --host."));
  if (options->snapshot != NULL)
    return ks_snapshot_open(options->snapshot, error);
  if (options->undo != NULL && !ks_fixes_undo(options->undo, error))
    return NULL;
  if (options->fix != NULL) {
    g_autoptr(json_t) before = ks_cli_scan(TRUE, NULL);

    if (!ks_fixes_apply(before, options->fix, error))
      return NULL;
  }
  return ks_cli_scan(TRUE, error);
}

KsExit
ks_cli_doctor(GStrv *argv)
{
  g_autoptr(GError) error = NULL;
  g_auto(Options) options = {0};
  g_auto(KsTargets) targets = {0};
  const GOptionEntry entries[] = {
      {"markdown", 0, 0, G_OPTION_ARG_NONE, &options.markdown, N_("Print a report to pass on")},
      {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &options.snapshot,
       N_("Examine a saved snapshot instead of this computer"), N_("FILE")},
      {"save-snapshot", 0, 0, G_OPTION_ARG_FILENAME, &options.save_snapshot,
       N_("Save the facts, without personal details"), N_("FILE")},
      ks_targets_force_entry(&targets),
      {"fix", 0, 0, G_OPTION_ARG_STRING, &options.fix, N_("Apply a fix, for Kernelscope only"),
       N_("ID")},
      {"undo", 0, 0, G_OPTION_ARG_STRING, &options.undo, N_("Undo a fix"), N_("ID")},
      KS_HOST_ENTRIES,
      {NULL},
  };

  if (!ks_cli_parse(argv, "", _("Says whether each GPU is ready and, if not, how to fix it."),
                    entries, 0, &error))
    return ks_cli_fail(error);
  ks_targets_add(&targets, options.save_snapshot);
  if (!ks_targets_check(&targets, (char *[]){options.snapshot, NULL}, &error))
    return ks_cli_fail(error);

  g_autoptr(json_t) facts = gather(&options, &error);
  if (facts == NULL ||
      (options.save_snapshot != NULL && !ks_snapshot_save(facts, options.save_snapshot, &error)))
    return ks_cli_fail(error);

  g_autoptr(KsNode) root = ks_tree_build(facts);
  if (ks_cli_wants_json())
    print_json(root);
  else if (options.markdown)
    print_markdown(facts);
  else
    print_text(root);

  ks_foreach (KsFinding, finding, root->findings) {
    if (finding->severity == KS_SEVERITY_ERROR) {
      ks_cli_warn(_("The set-up has an error. The report gives its cause and the next step."));
      return KS_EXIT_FAILED;
    }
  }
  return KS_EXIT_DONE;
}
