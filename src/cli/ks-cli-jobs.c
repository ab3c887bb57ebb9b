/* kernelscope-cli jobs, and batch --submit */
#include "cli/ks-cli-jobs.h"

#include "cli/ks-cli-host.h"
#include "model/experiment/ks-experiment-file.h"
#include "present/studies/ks-cohort-text.h"

static void
add_words(GStrvBuilder *words, const GOptionEntry *entries)
{
  for (; entries->long_name != NULL; entries++) {
    gboolean is_list =
        entries->arg == G_OPTION_ARG_FILENAME_ARRAY || entries->arg == G_OPTION_ARG_STRING_ARRAY;
    char *lone[] = {is_list ? NULL : *(char **)entries->arg_data, NULL};

    ks_each_binding (value, is_list ? *(GStrv *)entries->arg_data : lone) {
      g_autofree char *word = g_strconcat("--", entries->long_name, "=", *value, NULL);

      g_strv_builder_add(words, word);
    }
  }
}

static KsClusterJob *
submit(KsCliRequest *request, GStrv each, const GOptionEntry *own, gboolean only_lists,
       GError **error)
{
  g_autoptr(KsComputer) computer = ks_cli_get_host() != NULL ? ks_cli_dup_computer(error) : NULL;

  if (computer == NULL && ks_cli_get_host() != NULL)
    return NULL;
  if (computer == NULL || !computer->is_cluster)
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("--submit needs a cluster for --host. Add one as in “kernelscope-cli "
                          "computers --add NAME --gpus 1”."));

  /* The options are applied there, but for those that name sources here. */
  KsBindings rest = request->bindings,
             sources = {.folders = rest.folders, .preludes = rest.preludes};
  rest.folders = rest.preludes = NULL;

  g_autoptr(KsExperiment) experiment = ks_experiment_open(request->path, error);
  g_autofree GOptionEntry *shared = ks_bindings_make_entries(&rest);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new(), names = g_strv_builder_new();

  add_words(words, shared);
  add_words(words, own);
  if (request->device != NULL)
    g_strv_builder_add_many(words, "--device", request->device, NULL);
  ks_each_binding (binding, each) {
    g_autofree char *name = ks_binding_dup_name(*binding);

    g_strv_builder_add(names, name);
  }

  g_auto(GStrv) options = g_strv_builder_end(words), varied = g_strv_builder_end(names);
  return experiment != NULL && ks_bindings_prepare(&sources, experiment, error)
             ? ks_cluster_job_submit(computer, experiment, varied, options, only_lists, NULL, error)
             : NULL;
}

KsExit
ks_cli_submit(KsCliRequest *request, const char *name, GStrv each, const GOptionEntry *own,
              gboolean only_lists)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(KsClusterJob) job = ks_cli_request_open_file(request, name, &error)
                                    ? submit(request, each, own, only_lists, &error)
                                    : NULL;

  if (job == NULL)
    return ks_cli_fail(error);

  g_autoptr(KsCohort) cohort = ks_cohort_from_job(job);
  ks_cli_print_cohort(cohort);
  if (!only_lists)
    ks_cli_warn(_("“kernelscope-cli jobs” lists it, and fetches its table."));
  return KS_EXIT_DONE;
}

static void
print_jobs(GPtrArray *jobs)
{
  json_t *list = json_array();
  g_autoptr(json_t) document = json_pack("{si so}", "version", 1, "jobs", list);

  ks_foreach (KsClusterJob, job, jobs) {
    g_autofree char *time = g_date_time_format(job->time, "%F %R");

    json_array_append_new(list,
                          json_pack("{sI so so ss sb}", "number", (json_int_t)job->number, "host",
                                    ks_json_text(job->host), "title", ks_json_text(job->title),
                                    "time", time, "has_ended", job->n_tasks == 0));
    if (!ks_cli_wants_json())
      ks_cli_print("%" G_GINT64_FORMAT "  %s  %s  %s  %s\n", job->number, job->host, time,
                   job->title, job->n_tasks == 0 ? _("ended") : _("not yet fetched whole"));
  }
  if (ks_cli_wants_json())
    ks_cli_print_json(document);
  else if (jobs->len == 0)
    ks_cli_print("%s\n", _("No job has been submitted."));
}

static KsExit
fetch(KsClusterJob *job, gboolean stops, const char *csv)
{
  g_autoptr(GError) error = NULL;

  if (!ks_cluster_job_fetch(job, stops, NULL, &error))
    return ks_cli_fail(error);

  g_autoptr(KsCohort) cohort = ks_cohort_from_job(job);
  if (csv != NULL && !ks_study_presenter_save_csv(&ks_cohort_presenter, cohort, csv, &error))
    return ks_cli_fail(error);
  ks_cli_print_cohort(cohort);
  return ks_cohort_count(cohort, KS_CASE_FAILED) > 0 ? KS_EXIT_FAILED : KS_EXIT_DONE;
}

KsExit
ks_cli_jobs(GStrv *argv)
{
  gint64 fetched = 0, stopped = 0;
  g_autofree char *csv = NULL;
  const GOptionEntry entries[] = {
      {"fetch", 0, 0, G_OPTION_ARG_INT64, &fetched,
       N_("Show the table of the job with this number"), N_("NUMBER")},
      {"stop", 0, 0, G_OPTION_ARG_INT64, &stopped, N_("Cancel what is left of that job"),
       N_("NUMBER")},
      {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv, N_("Save the table"), N_("FILE")},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GError) error = NULL;

  if (!ks_cli_parse(argv, "", _("Lists the cohorts that were submitted to clusters."), entries, 0,
                    &error))
    return ks_cli_fail(error);

  g_autoptr(GPtrArray) jobs = ks_cluster_jobs_list();
  if (fetched == 0 && stopped == 0) {
    print_jobs(jobs);
    return KS_EXIT_DONE;
  }
  ks_foreach (KsClusterJob, job, jobs) {
    if (job->number == (stopped != 0 ? stopped : fetched))
      return fetch(job, stopped != 0, csv);
  }
  g_set_error_literal(&error, KS_ERROR, KS_ERROR_USAGE, _("No job has that number."));
  return ks_cli_fail(error);
}
