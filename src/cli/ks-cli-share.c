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

GOptionEntry
ks_sharing_previews_entry(KsSharing *sharing)
{
  return (GOptionEntry){"no-previews", .arg = G_OPTION_ARG_NONE, .arg_data = &sharing->no_previews,
                        .description = N_("Leave the pictures of your data out of those files")};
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

static gboolean
write_file(const KsSharing *sharing, KsResult *result, const char *path)
{
  g_autoptr(GError) error = NULL;

  if (!ks_report_export(result, path, !sharing->no_previews, &error))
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
  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = NULL;
  const GOptionEntry entries[] = {
      {"to", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sharing.reports,
       N_("Write a report, the samples, or a copy"), "FILE.html|.pdf|.csv|.ksresult"},
      ks_sharing_previews_entry(&sharing),
      G_OPTION_ENTRY_NULL,
  };

  if (!ks_cli_parse(argv, _("RESULT"), _("Shows a saved result, or makes a report of it."), entries,
                    1, &error) ||
      !ks_sharing_check(&sharing, &error) || (result = ks_saved_open((*argv)[1], &error)) == NULL)
    return ks_cli_fail(error);

  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document =
        ks_saved_document_new(result, sharing.no_previews ? 0 : KS_KEEP_PREVIEWS);

    ks_cli_print_json(document);
  } else if (sharing.reports == NULL) {
    g_autoptr(KsVerdict) verdict = ks_verdict_new(result);

    ks_foreach (KsNotice, notice, result->notices)
      ks_cli_warn(notice->text);
    ks_cli_print_result(result, verdict);
  }
  return ks_sharing_write(&sharing, result) ? KS_EXIT_DONE : KS_EXIT_FAILED;
}
