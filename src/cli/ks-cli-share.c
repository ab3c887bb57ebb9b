/* kernelscope-cli report */
#include "cli/ks-cli-share.h"

#include "cli/ks-cli-report.h"
#include "cli/ks-cli.h"
#include "present/history/ks-saved.h"
#include "present/report/ks-report.h"

void
ks_sharing_clear(KsSharing *sharing)
{
  g_strfreev(sharing->reports);
  g_free(sharing->result);
}

void
ks_sharing_list_targets(const KsSharing *sharing, KsTargets *targets)
{
  ks_targets_add(targets, sharing->result);
  for (char **path = sharing->reports; path != NULL && *path != NULL; path++)
    ks_targets_add(targets, *path);
}

gboolean
ks_sharing_check(const KsSharing *sharing, GError **error)
{
  g_autofree char *lower = sharing->result != NULL ? g_ascii_strdown(sharing->result, -1) : NULL;

  for (char **path = sharing->reports; path != NULL && *path != NULL; path++) {
    if (!ks_report_check_path(*path, error))
      return FALSE;
  }
  if (lower != NULL && !g_str_has_suffix(lower, KS_RESULT_SUFFIX))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("End the name after --save-result in .ksresult: the window knows a saved "
                     "result by that."));
  return sharing->result == NULL || ks_report_check_path(sharing->result, error);
}

static KsKeep
get_previews(const KsSharing *sharing)
{
  return ks_keep_previews(!sharing->no_previews, sharing->burned_in_previews);
}

static gboolean
write_file(const KsSharing *sharing, KsResult *result, const char *path)
{
  g_autoptr(GError) error = NULL;

  if (!ks_report_export(result, path, get_previews(sharing), &error))
    ks_cli_warn(error->message);
  return error == NULL;
}

gboolean
ks_sharing_write(const KsSharing *sharing, KsResult *result)
{
  gboolean all_written = sharing->result == NULL || write_file(sharing, result, sharing->result);

  for (char **path = sharing->reports; path != NULL && *path != NULL; path++)
    all_written = write_file(sharing, result, *path) && all_written;
  return all_written;
}

KsExit
ks_cli_report(GStrv *argv)
{
  g_auto(KsSharing) sharing = {0};
  g_auto(KsTargets) targets = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = NULL;
  const GOptionEntry entries[] = {
      {"to", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sharing.reports,
       N_("Write a report, the samples, or a copy"), "FILE.html|.pdf|.csv|.ksresult"},
      KS_PREVIEW_ENTRIES(&sharing),
      ks_targets_force_entry(&targets),
      G_OPTION_ENTRY_NULL,
  };

  if (!ks_cli_parse(argv, _("RESULT"), _("Shows a saved result, or makes a report of it."), entries,
                    1, &error) ||
      !ks_sharing_check(&sharing, &error) || (result = ks_saved_open((*argv)[1], &error)) == NULL)
    return ks_cli_fail(error);
  ks_sharing_list_targets(&sharing, &targets);
  if (!ks_targets_check(&targets, (char *[]){(*argv)[1], NULL}, &error))
    return ks_cli_fail(error);

  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = ks_saved_document_new(result, get_previews(&sharing));

    ks_cli_print_json(document);
  } else if (sharing.reports == NULL) {
    g_autoptr(KsVerdict) verdict = ks_verdict_new(result);

    ks_foreach (KsNotice, notice, result->notices)
      ks_cli_warn(notice->text);
    ks_cli_print_result(result, verdict);
  }
  return ks_sharing_write(&sharing, result) ? KS_EXIT_DONE : KS_EXIT_FAILED;
}
