#include "studies/cohort/ks-run-cohort.h"

#include "base/ks-platform.h"
#include "formats/ks-data-save.h"
#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-experiment-save.h"
#include "model/result/ks-verdict.h"
#include "source/ks-include-expander.h"
#include "studies/cohort/ks-case-data.h"
#include "studies/cohort/ks-case-record.h"
#include "studies/cohort/ks-check-cohort.h"
#include "studies/cohort/ks-stations.h"

/* Of the spare memory. The rest is for the worker, and for cases larger than the checked one. */
#define MEMORY_SHARE 0.4

typedef struct {
  const KsCohortRequest *request;
  KsCohort *cohort;
  GCancellable *cancellable;
  char *recipe;
  json_t *record; /* with the files that all cases share */
  double start;
  KsStations *stations;

  GMutex lock; /* of the cohort and these */
  guint next;
  GError *error;
} Run;

/* One case's way through the stages. */
typedef struct {
  Run *run;
  KsCase *own;
  KsExperiment *experiment;
  KsInputs *inputs;
  KsResult *result;
  json_t *record;
} Lane;

gboolean
ks_cohort_differs(const KsCohort *cohort)
{
  g_autoptr(KsVerdict) verdict = cohort->check != NULL ? ks_verdict_new(cohort->check) : NULL;

  return verdict != NULL && verdict->outcome == KS_OUTCOME_DIFFERENT;
}

static gboolean
read_case(Lane *lane, GError **error)
{
  const Run *run = lane->run;

  ks_case_record_add_files(lane->record, lane->own->inputs);
  ks_inputs_refreeze(lane->inputs, run->request->run.inputs);
  ks_case_put(lane->own, run->cohort, lane->experiment);
  return ks_case_read(lane->own, run->cohort, lane->experiment, lane->inputs, run->request->series,
                      run->cancellable, error);
}

static gboolean
execute(Lane *lane, GError **error)
{
  lane->result =
      ks_stations_execute(lane->run->stations, lane->own, lane->experiment, lane->inputs, error);
  if (lane->result == NULL)
    return FALSE;
  lane->own->converting = lane->result->converting;
  return TRUE;
}

static void
warn(KsCase *own, const char *text)
{
  g_autofree char *earlier = own->warnings;

  own->warnings = earlier != NULL ? g_strjoin(" ", earlier, text, NULL) : g_strdup(text);
}

/* The checked case has shown that the kernel can work, so an empty output is an answer. */
static gboolean
take_notices(Lane *lane, GError **error)
{
  ks_foreach (KsNotice, notice, lane->result->notices) {
    if (ks_notice_is_objection(notice) && !g_str_equal(notice->code, KS_NOTICE_NOTHING_CHANGED))
      return ks_fail(error, KS_ERROR_PLAN, "%s", notice->text);
    if (notice->severity > KS_SEVERITY_NOTE)
      warn(lane->own, notice->text);
  }
  return TRUE;
}

static gboolean
save_output(Lane *lane, guint index, GStrv originals, GError **error)
{
  const char *name = lane->run->cohort->saved[index], *path = lane->own->outputs[index];
  const KsResultBuffer *buffer = ks_case_find_output(lane->result, lane->experiment, name, error);
  g_autofree char *folder = g_path_get_dirname(path), *shown = g_filename_display_name(path);

  if (buffer == NULL)
    return FALSE;
  if (buffer->after == NULL)
    return ks_fail(error, KS_ERROR_FAILED, _("The kernel wrote nothing to %s."), name);
  if (ks_originals_contain(originals, path))
    return ks_fail(
        error, KS_ERROR_FILE,
        _("“%s” would lie among the inputs, and could replace one. Save to another folder."),
        shown);

  g_autofree char *loss = ks_writable_predict_loss(ks_writable_find(path, NULL), buffer->after);
  if (loss != NULL)
    warn(lane->own, loss);
  g_mkdir_with_parents(folder, 0777);
  return ks_data_save(buffer->after, path, lane->run->cancellable, error);
}

/* Of the last output, over the first input that varies. */
static void
measure(Lane *lane)
{
  const KsBuffer *first = ks_experiment_find_varied(lane->experiment, lane->run->cohort->varied[0]);
  g_autoptr(KsData) input = ks_inputs_get(lane->inputs, first->path, first->options, NULL);
  const KsResultBuffer *last = ks_case_find_output(lane->result, lane->experiment, "", NULL);

  if (last != NULL && input != NULL)
    lane->own->mask = lane->run->request->measure(input->array, last->after, last->name);
}

static gboolean
write_case(Lane *lane, GError **error)
{
  g_auto(GStrv) originals = ks_originals_list(lane->experiment, lane->inputs);
  g_auto(GStrv) data = ks_originals_list_data(lane->experiment, lane->inputs);

  if (!take_notices(lane, error))
    return FALSE;
  /* It may have read files that a header points to. */
  ks_case_record_add_files(lane->record, data);
  for (guint i = 0; lane->own->outputs[i] != NULL; i++) {
    if (!save_output(lane, i, originals, error))
      return FALSE;
  }
  measure(lane);
  ks_case_record_save(lane->record, lane->own);
  return TRUE;
}

static gboolean
do_case(Run *run, KsCase *own, GError **error)
{
  static gboolean (*const stages[])(Lane *, GError **) = {read_case, execute, write_case};
  g_autoptr(KsExperiment) experiment = ks_experiment_copy(run->request->run.experiment);
  g_autoptr(KsInputs) inputs = ks_inputs_new();
  g_autoptr(json_t) record = NULL;

  g_mutex_lock(&run->lock); /* Jansson marks what it is copying */
  record = json_deep_copy(run->record);
  g_mutex_unlock(&run->lock);

  Lane lane = {run, own, experiment, inputs, NULL, record};
  gboolean is_done = TRUE;
  for (KsCaseStage stage = 0; is_done && stage < KS_N_CASE_STAGES; stage++) {
    double start = ks_now();

    is_done = stages[stage](&lane, error);
    if (stage != KS_CASE_RUNNING) /* which leaves out the wait for a worker */
      own->seconds[stage] = ks_now() - start;
  }
  g_clear_pointer(&lane.result, ks_result_unref);
  return is_done;
}

/* A copy of the next that waits, or NULL. */
static KsCase *
take_case(Run *run, guint *index)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
  GPtrArray *cases = run->cohort->cases;

  while (run->error == NULL && run->next < cases->len &&
         !g_cancellable_set_error_if_cancelled(run->cancellable, &run->error)) {
    if (((KsCase *)cases->pdata[ *index = run->next++])->state == KS_CASE_WAITING)
      return ks_case_copy(cases->pdata[*index]);
  }
  return NULL;
}

/* Takes the case and the error. One that was only stopped waits on. */
static void
hand_in(Run *run, guint index, KsCase *given, GError *cause)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
  g_autoptr(KsCase) own = given;
  g_autoptr(GError) error = cause;
  KsCohort *cohort = run->cohort;

  if (error != NULL && ks_error_ends_cohort(error)) {
    if (run->error == NULL || g_error_matches(run->error, KS_ERROR, KS_ERROR_NO_DEVICE)) {
      g_clear_error(&run->error);
      run->error = g_steal_pointer(&error);
    }
    return;
  }
  cohort->seconds = ks_now() - run->start;
  if (error != NULL) {
    own->state = KS_CASE_FAILED;
    own->cause = g_strdup(error->message);
  }
  ks_case_free(cohort->cases->pdata[index]);
  cohort->cases->pdata[index] = g_steal_pointer(&own);
  if (run->request->on_case != NULL)
    run->request->on_case(cohort, cohort->cases->pdata[index], run->request->run.data);
}

static gpointer
run_lane(gpointer data)
{
  Run *run = data;
  guint index = 0;

  for (KsCase *own; (own = take_case(run, &index)) != NULL;) {
    GError *error = NULL;

    own->state = ks_case_recall(own, run->recipe) ? KS_CASE_SKIPPED : KS_CASE_DONE;
    if (own->state == KS_CASE_DONE)
      (void)do_case(run, own, &error);
    hand_in(run, index, own, error);
  }
  return NULL;
}

/* A source counts by its text, since a job's lies in a new folder each time. */
static char *
write_recipe(const KsCohortRequest *request, const KsCohort *cohort)
{
  g_autoptr(KsExperiment) placeless = ks_experiment_copy(request->run.experiment);
  g_autofree char *varied = g_strjoinv(" ", cohort->varied),
                  *saved = g_strjoinv(" ", cohort->saved);
  GString *recipe = g_string_new(request->series);

  ks_each_part (part, placeless) {
    g_autoptr(KsExpandedSource) source = ks_expand_includes(part, NULL);

    g_string_append_printf(recipe, "\f%d%s", ks_experiment_get_language(part),
                           source != NULL ? source->text : "");
    g_clear_pointer(&part->source_path, g_free);
  }

  g_autofree char *form = ks_experiment_to_text(placeless, NULL);
  g_string_append_printf(recipe, "\f%s\f%s\f%s", form, varied, saved);
  return g_string_free(recipe, FALSE);
}

/* One for each core, and one for each worker, in which it mostly waits. */
static guint
count_lanes(const KsCohort *cohort)
{
  double bytes = 1;

  ks_foreach (KsResultBuffer, buffer, cohort->check->buffers)
    bytes += (buffer->before != NULL ? (double)ks_array_bytes(buffer->before) : 0) +
             (buffer->after != NULL ? (double)ks_array_bytes(buffer->after) : 0);

  /* The file's values, and the same in the kernel's type. A worker keeps as much. */
  double fitting = MEMORY_SHARE * (double)ks_platform_count_spare_memory() / (2 * bytes) -
                   (cohort->n_workers - 1);
  return (guint)CLAMP(
      fitting, 1, MIN(ks_platform_count_usable_threads() + cohort->n_workers, cohort->cases->len));
}

static void
forget_arrays(KsResult *result)
{
  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    g_clear_pointer(&buffer->before, ks_array_unref);
    g_clear_pointer(&buffer->after, ks_array_unref);
    g_clear_pointer(&buffer->reference, ks_array_unref);
  }
}

static void
run_lanes(Run *run)
{
  g_autoptr(GPtrArray) threads = g_ptr_array_new();

  run->stations = ks_stations_new(run->request, run->cohort->check, run->cancellable);
  while (threads->len < run->cohort->n_lanes)
    g_ptr_array_add(threads, g_thread_new("case", run_lane, run));
  ks_foreach (GThread, thread, threads)
    g_thread_join(thread);
  ks_stations_free(run->stations);
}

gboolean
ks_run_cohort(const KsCohortRequest *request, KsCohort *cohort, GCancellable *cancellable,
              GError **error)
{
  const KsRunRequest *whole = &request->run;
  double start = ks_now();

  if (!ks_check_cohort(request, cohort, cancellable, error))
    return FALSE;
  cohort->check_seconds = ks_now() - start;
  if (cohort->check == NULL || ks_cohort_differs(cohort))
    return TRUE;

  /* What stays is the data that all cases share. */
  cohort->n_workers = ks_cohort_request_count_devices(request);
  cohort->n_lanes = count_lanes(cohort);
  forget_arrays(cohort->check);
  ks_case_put(NULL, cohort, whole->experiment);
  if (!ks_inputs_update(whole->inputs, whole->experiment, NULL, NULL, cancellable, error))
    return FALSE;

  g_autofree char *recipe = write_recipe(request, cohort);
  g_autoptr(json_t) record = ks_case_record_new(recipe);
  g_auto(GStrv) shared = ks_originals_list_data(whole->experiment, whole->inputs);
  Run run = {request, cohort, cancellable, recipe, record, ks_now()};

  ks_case_record_add_files(record, shared);
  if (request->on_case != NULL)
    request->on_case(cohort, NULL, whole->data);
  g_mutex_init(&run.lock);
  run_lanes(&run);
  g_mutex_clear(&run.lock);
  if (run.error != NULL)
    g_propagate_error(error, run.error);
  return run.error == NULL;
}
