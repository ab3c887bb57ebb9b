#include "app/studies/ks-cohort-study.h"

#include "app/devices/ks-feedback.h"
#include "app/studies/ks-case-list.h"
#include "app/studies/ks-study-window.h"
#include "app/viewer/ks-viewer-window.h"
#include "present/studies/ks-cohort-text.h"
#include "studies/cohort/ks-run-cohort.h"
#include "workspace/ks-workspace.h"

/* Each update holds the whole table. */
#define UPDATE_SECONDS 0.25

typedef struct {
  KsRunRequest *request;
  KsCohort *cohort;
  char *series;
  GPtrArray *helpers;
  KsStudyWindow *window;
  double updated;
} Job;

static void
job_free(gpointer data)
{
  Job *job = data;

  ks_run_request_free(job->request);
  ks_cohort_free(job->cohort);
  g_free(job->series);
  g_ptr_array_unref(job->helpers);
  g_free(job);
}

static void
on_progress(KsRunStage stage, const char *phase, double fraction, gpointer job)
{
  g_autofree char *text = g_strdup_printf(_("Checking the first case: %s"), phase);

  ks_study_window_post_progress(((Job *)job)->window, text, fraction);
}

static void
on_case(const KsCohort *cohort, const KsCase *ended, gpointer data)
{
  Job *job = data;
  g_autofree char *progress = ks_cohort_describe_progress(cohort);

  ks_study_window_post_progress(job->window, progress,
                                1 - (double)ks_cohort_count(cohort, KS_CASE_WAITING) /
                                        cohort->cases->len);
  if (ks_now() - job->updated > UPDATE_SECONDS) {
    job->updated = ks_now();
    ks_study_window_post_update(job->window, ks_cohort_copy(cohort));
  }
}

static gboolean
run(KsStudyWindow *window, gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;
  /* The document's inputs would lose their data to the cases. */
  g_autoptr(KsInputs) inputs = ks_inputs_new();
  KsCohortRequest request = {*job->request, job->series, job->helpers, ks_case_measure_mask,
                             on_case};

  job->window = window;
  request.run.inputs = inputs;
  request.run.on_progress = on_progress;
  request.run.data = job;

  gboolean has_ended = ks_run_cohort(&request, job->cohort, cancellable, error);
  if (has_ended || job->cohort->check != NULL)
    ks_study_window_post_update(window, ks_cohort_copy(job->cohort));
  return has_ended;
}

static void
show(GtkWidget *content, gpointer update)
{
  g_autoptr(KsSheet) sheet = ks_cohort_presenter.describe(update);
  g_autoptr(GString) remarks = g_string_new(NULL);
  GObject *own = G_OBJECT(content);

  ks_foreach (char, remark, sheet->remarks)
    g_string_append_printf(remarks, "%s%s", remarks->len > 0 ? "\n" : "", remark);
  g_object_set_data(own, "cohort", update);
  gtk_label_set_text(g_object_get_data(own, "sentence"), sheet->sentence);
  gtk_label_set_text(g_object_get_data(own, "remarks"), remarks->str);
  ks_case_list_show(g_object_get_data(own, "list"), sheet->table);
}

static gboolean
save(gpointer update, const char *path, GError **error)
{
  return ks_study_presenter_save(&ks_cohort_presenter, update, path, error);
}

/* The scan is only what a mask lies on, so the output shows even without it. */
static void
load_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const KsCase *own = data;
  g_autoptr(GHashTable) options = g_hash_table_new(g_str_hash, g_str_equal);
  GError *error = NULL;

  if (own->series != NULL)
    g_hash_table_insert(options, "series", own->series);

  g_autoptr(KsData) output = ks_data_load(own->outputs[0], NULL, NULL, NULL, NULL, &error);
  g_autoptr(KsData) scan =
      output != NULL ? ks_data_load(own->inputs[0], options, NULL, NULL, NULL, NULL) : NULL;
  if (output == NULL) {
    g_task_return_error(task, error);
    return;
  }

  KsResult *result = ks_result_new();
  ks_set_string(&result->title, own->name);
  g_clear_pointer(&result->time, g_date_time_unref); /* no run makes it an earlier one */
  g_ptr_array_add(result->data_paths, g_strdup(own->inputs[0]));
  if (scan != NULL)
    ks_result_add_buffer(result, own->name, KS_ROLE_INPUT)->before = ks_array_ref(scan->array);
  ks_result_add_buffer(result, own->mask != NULL ? "mask" : own->name, KS_ROLE_OUTPUT)->after =
      ks_array_ref(output->array);
  g_task_return_pointer(task, result, (GDestroyNotify)ks_result_unref);
}

static void
on_loaded(GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr(GtkWindow) window = data;
  GtkWindow *main_window = gtk_window_get_transient_for(window);
  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = g_task_propagate_pointer(G_TASK(outcome), &error);

  if (!gtk_widget_get_realized(GTK_WIDGET(window)) || main_window == NULL)
    return;
  if (result == NULL)
    ks_feedback_error(GTK_WIDGET(window), _("Could Not Open the File"), error);
  else
    ks_viewer_show_result(
        GTK_WIDGET(main_window), result,
        ((KsResultBuffer *)result->buffers->pdata[result->buffers->len - 1])->after);
}

static void
open_case(GtkWidget *content, guint index)
{
  const KsCohort *cohort = g_object_get_data(G_OBJECT(content), "cohort");
  const KsCase *own = cohort->cases->pdata[index];

  if (own->state != KS_CASE_DONE && own->state != KS_CASE_SKIPPED)
    return;

  g_autoptr(GTask) task =
      g_task_new(NULL, NULL, on_loaded, g_object_ref(gtk_widget_get_root(content)));
  g_task_set_task_data(task, ks_case_copy(own), (GDestroyNotify)ks_case_free);
  g_task_run_in_thread(task, load_in_thread);
}

/* Without a request, the cases' files are on another computer. */
static void
open_window(GtkWidget *parent, const char *subject, const KsStudy *study, gpointer job,
            KsRunRequest *request)
{
  g_type_ensure(KS_TYPE_CASE_LIST);

  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/studies/cohort.ui");
  GObject *content = gtk_builder_get_object(builder, "content");

  for (const char *const *id = (const char *[]){"sentence", "remarks", "list", NULL}; *id != NULL;
       id++)
    g_object_set_data(content, *id, gtk_builder_get_object(builder, *id));
  g_object_set(gtk_builder_get_object(builder, "hint"), "visible", request != NULL, NULL);
  if (request != NULL)
    g_signal_connect_swapped(gtk_builder_get_object(builder, "list"), "activated",
                             G_CALLBACK(open_case), content);
  ks_study_window_open(parent, _("Apply to Many"), subject, GTK_WIDGET(content), study, job,
                       request);
}

void
ks_cohort_study_open(GtkWidget *parent, KsRunRequest *request, KsCohort *cohort, const char *series,
                     GPtrArray *helpers)
{
  static const KsStudy study = {
      run,
      job_free,
      show,
      (GDestroyNotify)ks_cohort_free,
      save,
      {"csv", "json"},
      N_("No Case Was Run"),
      N_("Cancelled. Choose Apply to Many again to go on from here."),
      N_("Finished cases are kept, and Apply to Many can go on from here.")};

  g_autofree char *subject = ks_experiment_dup_source_name(request->experiment);
  Job job = {request, cohort, g_strdup(series), g_ptr_array_ref(helpers)};

  open_window(parent, subject, &study, g_memdup2(&job, sizeof job), request);
}

typedef struct {
  KsClusterJob *job;
  gboolean stops;
} Fetch;

static void
fetch_free(gpointer data)
{
  ks_cluster_job_free(((Fetch *)data)->job);
  g_free(data);
}

static gboolean
fetch(KsStudyWindow *window, gpointer data, GCancellable *cancellable, GError **error)
{
  const Fetch *wanted = data;

  ks_study_window_post_progress(window, _("Asking the cluster"), 0);
  if (!ks_cluster_job_fetch(wanted->job, wanted->stops, cancellable, error))
    return FALSE;
  ks_study_window_post_update(window, ks_cohort_from_job(wanted->job));
  return TRUE;
}

void
ks_cohort_study_open_job(GtkWidget *parent, KsClusterJob *job, gboolean stops)
{
  static const KsStudy study = {fetch,
                                fetch_free,
                                show,
                                (GDestroyNotify)ks_cohort_free,
                                save,
                                {"csv", "json"},
                                N_("Could Not Fetch the Table")};

  open_window(parent, job->title, &study, g_memdup2(&(Fetch){job, stops}, sizeof(Fetch)), NULL);
}
