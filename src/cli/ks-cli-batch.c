/* kernelscope-cli batch */
#include "cli/ks-cli-jobs.h"
#include "cli/ks-interrupt.h"
#include "present/studies/ks-cohort-text.h"
#include "studies/cohort/ks-find-cases.h"
#include "studies/cohort/ks-run-cohort.h"

static gboolean
check_usage(const KsBindings *bindings, GStrv each, gboolean keeps_table, GError **error)
{
  if (each == NULL)
    return ks_fail(error, KS_ERROR_USAGE, _("Give the cases, as in --each image=FOLDER."));
  ks_each_binding (binding, each) {
    if (!g_regex_match_simple("^[^=]+=.", *binding, G_REGEX_RAW, 0))
      return ks_fail(error, KS_ERROR_USAGE, _("Give the cases, as in --each image=FOLDER."));
  }
  ks_each_binding (option, bindings->options) {
    if (strstr(*option, ".series=") != NULL)
      return ks_fail(error, KS_ERROR_USAGE, _("Pick each case’s series with --series."));
  }
  if (bindings->expected != NULL)
    return ks_fail(error, KS_ERROR_USAGE, _("--expect needs a single run. Use “run” for it."));
  return bindings->saves != NULL || keeps_table ||
         ks_fail(error, KS_ERROR_USAGE, _("Nothing would be kept. Add --save or --csv."));
}

static void
on_case(const KsCohort *cohort, const KsCase *ended, gpointer data)
{
  if (ended == NULL)
    return;

  g_autofree char *progress = ks_cohort_describe_progress(cohort), *state = ks_case_describe(ended);
  g_autofree char *line = g_strdup_printf("%s · %s: %s", progress, ended->name, state);
  ks_cli_warn(line);
}

void
ks_cli_print_cohort(const KsCohort *cohort)
{
  g_autoptr(KsSheet) sheet = ks_cohort_presenter.describe(cohort);
  g_autoptr(json_t) document = ks_cli_wants_json() ? ks_cohort_presenter.to_json(cohort) : NULL;

  if (document != NULL) {
    ks_cli_print_json(document);
    return;
  }
  ks_foreach (KsTableRow, row, sheet->table->rows) {
    g_autofree char *cells = g_strjoinv(" · ", row->cells);

    ks_cli_print("%s: %s\n", row->title, cells);
  }
  ks_cli_print("\n%s\n", sheet->sentence);
  ks_foreach (char, remark, sheet->remarks)
    ks_cli_print("%s\n", remark);
}

static GStrv
list_saves(GStrv named, const char *last)
{
  g_autoptr(GStrvBuilder) saves = g_strv_builder_new();
  g_autofree char *nameless = g_strconcat("=", last, NULL);

  if (last != NULL)
    g_strv_builder_add(saves, nameless);
  ks_each_binding (save, named)
    g_strv_builder_add(saves, *save);
  return g_strv_builder_end(saves);
}

static gboolean
keep_part(KsCohort *cohort, const char *part, GError **error)
{
  g_auto(GStrv) numbers = g_strsplit(part, "/", 2);
  guint64 index = 0, count = 0;

  if (g_strv_length(numbers) < 2 ||
      !g_ascii_string_to_unsigned(numbers[1], 10, 1, G_MAXINT, &count, NULL) ||
      !g_ascii_string_to_unsigned(numbers[0], 10, 1, count, &index, NULL))
    return ks_fail(error, KS_ERROR_USAGE, _("Give a part as in --part 2/8."));
  for (guint i = cohort->cases->len; i-- > 0;) {
    if (i % count != index - 1)
      g_ptr_array_remove_index(cohort->cases, i);
  }
  return TRUE;
}

static GPtrArray *
find_helpers(const KsRunRequest *run, GStrv also, GError **error)
{
  KsLanguage language = ks_experiment_get_language(run->experiment);
  g_autoptr(GPtrArray) helpers = g_ptr_array_new();
  g_autoptr(GPtrArray) others = ks_devices_list_other_gpus(run->devices, run->device, language);

  ks_each_binding (text, also) {
    gboolean wants_all = g_ascii_strcasecmp(*text, "all") == 0;
    KsDevice *named = !wants_all ? ks_devices_find(others, *text, language, NULL) : NULL;

    if (!wants_all && named == NULL)
      return ks_fail_null(error, KS_ERROR_NO_DEVICE,
                          _("No other GPU that can run this matches “%s”."), *text);
    ks_foreach (KsDevice, device, others) {
      if ((wants_all || device == named) && !g_ptr_array_find(helpers, device, NULL))
        g_ptr_array_add(helpers, device);
    }
  }
  return g_steal_pointer(&helpers);
}

static KsExit
run(KsCliRequest *job, KsCohort *cohort, const char *series, GPtrArray *helpers, const char *csv)
{
  KsCohortRequest request = {job->run, series, helpers, ks_case_measure_mask, on_case};
  GCancellable *interrupt = ks_interrupt_catch();
  g_autoptr(GError) error = NULL, csv_error = NULL;

  if (!ks_run_cohort(&request, cohort, interrupt, &error) && cohort->check == NULL)
    return ks_cli_request_fail(error);
  ks_cli_print_cohort(cohort);
  if (csv != NULL && !ks_study_presenter_save_csv(&ks_cohort_presenter, cohort, csv, &csv_error))
    ks_cli_warn(csv_error->message);
  if (error != NULL)
    ks_cli_warn(g_cancellable_is_cancelled(interrupt)
                    ? _("Interrupted. The same command goes on from here.")
                    : error->message);
  if (ks_cohort_differs(cohort))
    return KS_EXIT_DIFFERENT;
  return error != NULL || csv_error != NULL || ks_cohort_count(cohort, KS_CASE_FAILED) > 0
             ? KS_EXIT_FAILED
             : KS_EXIT_DONE;
}

KsExit
ks_cli_batch(GStrv *argv)
{
  g_auto(KsCliRequest) job = {0};
  g_auto(GStrv) each = NULL, also = NULL;
  g_autofree char *csv = NULL, *series = NULL, *part = NULL, *output = NULL;
  gboolean lists = FALSE, submits = FALSE;
  const GOptionEntry entries[] = {
      {"each", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &each,
       N_("An input that varies: a folder of cases, or a file that is one"), N_("NAME=FOLDER")},
      {"series", 0, 0, G_OPTION_ARG_STRING, &series,
       N_("Take the series with this description, modality or number from each case"), N_("TEXT")},
      {"also", 0, 0, G_OPTION_ARG_STRING_ARRAY, &also,
       N_("Share the cases with another GPU, or with all"), N_("TEXT|all")},
      {"output", 0, 0, G_OPTION_ARG_FILENAME, &output,
       N_("Save the last output, whatever its name"), N_("FILE")},
      {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv, N_("Save the table"), N_("FILE")},
      {"list", 0, 0, G_OPTION_ARG_NONE, &lists,
       N_("Show the cases and their outputs, and run nothing")},
      {"submit", 0, 0, G_OPTION_ARG_NONE, &submits,
       N_("Submit it to the cluster of --host, on which the paths are")},
      {"part", 0, 0, G_OPTION_ARG_STRING, &part, N_("Take only this share of the cases, from 1"),
       "I/N"},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GError) error = NULL;

  if (!ks_cli_request_parse(
          &job, argv,
          _("Takes many cases through a kernel or a chain, and saves each one’s output."), entries,
          &error) ||
      !check_usage(&job.bindings, each,
                   csv != NULL || output != NULL || lists || submits || ks_cli_wants_json(),
                   &error))
    return ks_cli_request_fail(error);
  if (submits && csv != NULL)
    ks_cli_warn(_("A job’s table is saved later, with “kernelscope-cli jobs”."));
  if (submits)
    return ks_cli_submit(
        &job, (*argv)[1], each,
        (GOptionEntry[]){entries[0], entries[1], entries[2], entries[3], G_OPTION_ENTRY_NULL},
        lists);
  if (!(lists ? ks_cli_request_open_file : ks_cli_request_open)(&job, (*argv)[1], &error))
    return ks_cli_request_fail(error);

  g_auto(GStrv) saves = list_saves(job.bindings.saves, output);
  g_autoptr(KsCohort) cohort =
      ks_find_cases((const char *const *)each, (const char *const *)saves, csv, NULL, &error);
  if (cohort == NULL || (part != NULL && !keep_part(cohort, part, &error)))
    return ks_cli_request_fail(error);
  if (lists) {
    ks_cli_print_cohort(cohort);
    return KS_EXIT_DONE;
  }

  g_autoptr(GPtrArray) helpers = find_helpers(&job.run, also, &error);
  if (helpers == NULL)
    return ks_cli_request_fail(error);
  ks_targets_add(&job.targets, csv);
  return run(&job, cohort, series, helpers, csv);
}
