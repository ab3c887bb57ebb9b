/* kernelscope-cli run */
#include "base/ks-file.h"
#include "cli/ks-cli-report.h"
#include "cli/ks-cli-request.h"
#include "cli/ks-cli-script.h"
#include "cli/ks-cli-share.h"
#include "formats/ks-data-save.h"
#include "model/experiment/ks-experiment-save.h"
#include "model/result/ks-result-json.h"
#include "present/charts/ks-chart.h"
#include "present/ks-result-document.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "run/chain/ks-chain-result.h"

typedef struct {
  KsCliRequest request;
  KsSharing sharing;
  KsCliScript script;
  gboolean once;
  char *chart, *widened_path;
  char *experiment_path; /* to save to */
} Command;

static void
command_clear(Command *command)
{
  ks_cli_request_clear(&command->request);
  ks_sharing_clear(&command->sharing);
  ks_cli_script_clear(&command->script);
  g_free(command->chart);
  g_free(command->widened_path);
  g_free(command->experiment_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

static gboolean
check_once(const Command *command, GError **error)
{
  return !command->once ||
         (command->chart == NULL && command->sharing.reports == NULL &&
          command->sharing.result == NULL) ||
         ks_fail(error, KS_ERROR_USAGE,
                 _("--chart, --report and --save-result need times, and --once takes none. Leave "
                   "out one or the other."));
}

static gboolean
parse(Command *command, GStrv *argv, GError **error)
{
  const GOptionEntry own[] = {
      {"once", 0, 0, G_OPTION_ARG_NONE, &command->once,
       N_("Execute once, with no timing and no comparison with the CPU")},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &command->chart, N_("Save the chart"),
       "FILE.svg|.png|.pdf"},
      {"save-experiment", 0, 0, G_OPTION_ARG_FILENAME, &command->experiment_path,
       N_("Save this set-up, to run again or to open in the window"), "FILE.ksexp"},
      {"report", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->sharing.reports,
       N_("Write a report, or the samples"), "FILE.html|.pdf|.csv"},
      {"save-result", 0, 0, G_OPTION_ARG_FILENAME, &command->sharing.result,
       N_("Save the result, to open in the window on any computer"), "FILE.ksresult"},
      {"save-vectorised", 0, 0, G_OPTION_ARG_FILENAME, &command->widened_path,
       N_("Save the kernel as it was rewritten for the CPU"), "FILE.cl"},
      KS_SCRIPT_ENTRIES(&command->script),
      KS_PREVIEW_ENTRIES(&command->sharing),
      ks_targets_force_entry(&command->request.targets),
      G_OPTION_ENTRY_NULL,
  };

  return ks_cli_request_parse(
             &command->request, argv,
             _("Runs a kernel on a device, checks it against the CPU, and times both."), own,
             error) &&
         check_once(command, error) &&
         ks_cli_script_check(&command->script, command->once, error) &&
         (command->experiment_path == NULL ||
          ks_experiment_check_path(command->experiment_path, error)) &&
         ks_sharing_check(&command->sharing, error) &&
         (command->chart == NULL || ks_chart_check_path(command->chart, error));
}

static void
list_targets(Command *command)
{
  KsTargets *targets = &command->request.targets;

  ks_targets_add(targets, command->chart);
  ks_targets_add(targets, command->widened_path);
  ks_targets_add(targets, command->experiment_path);
  ks_sharing_list_targets(&command->sharing, targets);
  ks_each_binding (save, command->request.bindings.saves)
    ks_targets_add(targets, ks_binding_get_value(*save));
}

static gboolean
save_buffer(const Command *command, const KsResult *result, const char *binding, GError **error)
{
  g_autofree char *name = ks_binding_dup_name(binding);
  const char *path = ks_binding_get_value(binding);
  const KsResultBuffer *buffer =
      ks_chain_result_find_output(result, command->request.experiment, name, error);

  if (buffer == NULL)
    return FALSE;

  KsArray *array = buffer->after != NULL ? buffer->after : buffer->before;
  if (array == NULL)
    return ks_fail(error, KS_ERROR_FAILED,
                   _("%s is an input of zeros, so there is nothing to save."), name);

  g_autofree char *loss = ks_writable_predict_loss(ks_writable_find(path, NULL), array);
  if (loss != NULL) {
    g_autofree char *file = g_filename_display_name(path),
                    *text = g_strconcat(file, ": ", loss, NULL);

    ks_cli_warn(text);
  }
  return ks_data_save(array, path, NULL, error);
}

static gboolean
save_widened(const Command *command, const KsResult *result, GError **error)
{
  const KsTiming *widened = ks_result_find_widened(result);

  if (widened == NULL || widened->widened_source == NULL)
    return ks_fail(error, KS_ERROR_FAILED,
                   _("This run vectorised no kernel, so there is none to save."));
  return ks_file_write(command->widened_path, widened->widened_source, -1, error);
}

/* One file that cannot be written costs neither the others nor the figures. */
static gboolean
save_files(const Command *command, const KsResult *result)
{
  g_autoptr(GError) error = NULL;
  gboolean all_saved = command->chart == NULL || ks_chart_export(result, command->chart, &error);

  if (error != NULL)
    ks_cli_warn(error->message);
  for (char **save = command->request.bindings.saves; save != NULL && *save != NULL; save++) {
    g_clear_error(&error);
    if (!save_buffer(command, result, *save, &error)) {
      ks_cli_warn(error->message);
      all_saved = FALSE;
    }
  }
  g_clear_error(&error);
  if (command->widened_path != NULL && !save_widened(command, result, &error)) {
    ks_cli_warn(error->message);
    all_saved = FALSE;
  }

  g_clear_error(&error);
  if (command->experiment_path != NULL &&
      !ks_experiment_save(command->request.experiment, command->experiment_path, &error)) {
    ks_cli_warn(error->message);
    all_saved = FALSE;
  }
  return all_saved;
}

/* These two return a sentence if outputs differ. */
static char *
show_timed(KsResult *result)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);

  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = ks_result_document_new(result);

    ks_cli_print_json(document);
  } else {
    ks_cli_print_result(result, verdict);
  }
  return verdict->outcome == KS_OUTCOME_DIFFERENT ? ks_verdict_dup_sentence(verdict) : NULL;
}

static char *
show_untimed(KsResult *result)
{
  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = ks_result_to_untimed_json(result);

    ks_cli_print_json(document);
  } else {
    ks_cli_print_untimed(result);
  }
  return ks_comparisons_find_mismatch(result->comparisons) != NULL
             ? ks_result_describe_missed_reference(result)
             : NULL;
}

/* The widened kernel is checked against the kernel as written, so for one execution that alone is
 * the faster route. */
static void
choose_route(Command *command)
{
  KsRunRequest *run = &command->request.run;
  const char *asked = command->request.device;

  if (command->once && (asked == NULL || g_ascii_strcasecmp(asked, "cpu") == 0))
    run->device = ks_device_get_plain(run->device);
}

/* `difference` is the sentence on the kernel's own outputs, if they differ. */
static KsExit
conclude(const KsResult *result, const char *difference)
{
  KsOutcome script = result->script != NULL ? ks_script_get_outcome(result) : KS_OUTCOME_EVEN;
  g_autofree char *second = ks_script_dup_sentence(result);

  if (difference != NULL)
    ks_cli_warn(difference);
  if (script == KS_OUTCOME_DIFFERENT || script == KS_OUTCOME_ALONE)
    ks_cli_warn(second);
  if (difference != NULL || script == KS_OUTCOME_DIFFERENT)
    return KS_EXIT_DIFFERENT;
  return script == KS_OUTCOME_ALONE ? KS_EXIT_FAILED : KS_EXIT_DONE;
}

KsExit
ks_cli_run(GStrv *argv)
{
  g_auto(Command) command = {0};
  g_autoptr(GError) error = NULL;

  if (!parse(&command, argv, &error) || !ks_cli_request_open(&command.request, (*argv)[1], &error))
    return ks_cli_request_fail(error);

  list_targets(&command);
  choose_route(&command);
  if (!ks_cli_script_prepare(&command.script, &command.request, &error))
    return ks_cli_request_fail(error);
  command.request.run.purpose = command.once ? KS_PURPOSE_EXECUTE : KS_PURPOSE_TIME;
  g_autoptr(KsResult) result = ks_run(&command.request.run, NULL, &error);
  if (result == NULL)
    return ks_cli_request_fail(error);

  ks_foreach (KsNotice, notice, result->notices)
    ks_cli_warn(notice->text);

  g_autofree char *difference = command.once ? show_untimed(result) : show_timed(result);
  gboolean shared = ks_sharing_write(&command.sharing, result);
  if (!save_files(&command, result) || !shared)
    return KS_EXIT_FAILED;
  return conclude(result, difference);
}
