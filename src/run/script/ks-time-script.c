#include "run/script/ks-time-script.h"

#include "model/result/ks-script-timing.h"
#include "model/result/ks-series.h"
#include "run/checks/ks-rounding.h"
#include "run/ks-opponents.h"
#include "run/script/ks-python.h"
#include "run/script/ks-script-values.h"

#define PROGRESS_SECONDS 0.25
#define MOST_PRINTED 8000 /* characters, from importing and the first call */

typedef struct {
  const KsRunRequest *request;
  KsPrepared *prepared; /* whose outputs the script should give */
  KsPython *python;
  KsScriptTiming *timing;
} Job;

/* Not as a baseline, which could be skipped. */
static void
report(const Job *job, double fraction)
{
  if (job->request->on_progress != NULL)
    job->request->on_progress(KS_RUN_DEVICE, _("Timing your script"), fraction, job->request->data);
}

/* Integers are compared with what the script gave: converting that could hide a difference. */
static gboolean
compare_output(const Job *job, guint index, const char *returned_type, GError **error)
{
  const KsResultBuffer *buffer = job->prepared->result->buffers->pdata[index];
  KsDtype dtype = buffer->after->dtype;

  if (!ks_dtype_is_float(dtype))
    ks_dtype_parse(returned_type, &dtype);

  g_autoptr(KsArray) theirs = ks_array_new(dtype, &buffer->after->shape, error);
  g_autoptr(json_t) reply =
      theirs != NULL
          ? ks_python_call(
                job->python, "copy",
                json_pack("{ss so}", "name", buffer->name, "to", ks_array_to_json(theirs)), error)
          : NULL;
  if (reply == NULL)
    return FALSE;
  g_ptr_array_add(job->timing->comparisons, ks_compare_output(job->prepared, index, buffer->after,
                                                              theirs, job->python->cancellable));
  return TRUE;
}

static gboolean
check_outputs(const Job *job, GError **error)
{
  GPtrArray *buffers = job->prepared->result->buffers;
  g_autoptr(json_t) left_out = json_copy(job->python->outputs);
  g_autoptr(json_t) reply =
      ks_python_call(job->python, "check", json_pack("{sO}", "outputs", left_out), error);

  if (reply == NULL)
    return FALSE;
  job->timing->software = ks_json_dup_shown(reply, "software", 200);
  for (guint i = 0; i < buffers->len; i++) {
    const char *name = ((KsResultBuffer *)buffers->pdata[i])->name;
    const char *type = ks_json_get_text(json_object_get(reply, "dtypes"), name);

    if (*type != '\0' && json_object_del(left_out, name) == 0 &&
        !compare_output(job, i, type, error))
      return FALSE;
  }
  if (json_object_size(left_out) > 0)
    job->timing->left_out = ks_script_values_list(left_out, FALSE);
  return TRUE;
}

static gboolean
take_samples(const Job *job, GError **error)
{
  const KsSampling series = KS_SAMPLING_ON_CPU(NULL);
  double start = ks_now(), reported = start, done = 0;

  for (guint count = 1; done < 1; count++) {
    g_autoptr(json_t) reply = ks_python_call(job->python, "sample", NULL, error);

    if (reply == NULL)
      return FALSE;
    ks_samples_add(&job->timing->total, MAX(ks_json_get_number(reply, "seconds"), 1e-9));
    done = ks_sampling_get_share_done(&series, count, ks_now() - start);
    if (ks_now() - reported > PROGRESS_SECONDS) {
      report(job, done);
      reported = ks_now();
    }
  }
  return TRUE;
}

static gboolean
measure(const Job *job, GError **error)
{
  if (json_object_size(job->python->outputs) == 0)
    return ks_fail(error, KS_ERROR_FAILED, _("The kernel has no output to compare it with."));

  g_autoptr(GString) printed = g_string_new(NULL);
  report(job, 0);
  job->python->printed = printed;

  gboolean checked = ks_python_start(job->python, error) && check_outputs(job, error);
  g_autoptr(json_t) said = json_pack("{so}", "printed", ks_json_text(printed->str));
  job->python->printed = NULL;
  job->timing->printed = ks_json_dup_shown(said, "printed", MOST_PRINTED);
  return checked && take_samples(job, error);
}

static double
count_bytes(const KsPlan *plan)
{
  double bytes = 0;

  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    bytes += (double)buffer->bytes;
  return bytes;
}

/* Consumes `values` and `outputs`. */
static gboolean
add_timing(const KsRunRequest *request, KsPrepared *prepared, json_t *values, json_t *outputs,
           KsResult *result, GError **error)
{
  g_auto(KsPython) python = {request->script,
                             values,
                             outputs,
                             prepared->request.experiment->timeout,
                             KS_ANSWER_SECONDS + ks_allow_for_copying(count_bytes(prepared->plan)),
                             prepared->cancellable};
  g_autoptr(GError) cause = NULL;

  result->only_script_is_left = TRUE;
  ks_hand_out_pending(request, result);

  KsScriptTiming *timing = result->script = ks_script_timing_new();
  timing->is_typed = request->script->path == NULL;
  if (timing->is_typed)
    ks_samples_add(&timing->total, request->script->seconds);
  if (timing->is_typed || measure(&(Job){request, prepared, &python, timing}, &cause)) {
    timing->state = KS_TIMING_DONE;
  } else {
    timing->state = g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT) ? KS_TIMING_TIMED_OUT
                                                                         : KS_TIMING_FAILED;
    timing->problem = g_strdup(cause->message);
    g_array_set_size(timing->total.values, 0);
    timing->total = (KsSamples){timing->total.values};
  }
  return !g_cancellable_set_error_if_cancelled(prepared->cancellable, error);
}

static void
add_output(json_t *outputs, const KsResultBuffer *buffer)
{
  if (buffer->after != NULL)
    json_object_set_new(outputs, buffer->name, ks_shape_to_json(&buffer->after->shape));
}

gboolean
ks_time_script(KsPrepared *prepared, GError **error)
{
  if (prepared->request.script == NULL)
    return TRUE;

  json_t *outputs = json_object();
  ks_foreach (KsResultBuffer, buffer, prepared->result->buffers) {
    if (buffer->role == KS_ROLE_OUTPUT || buffer->role == KS_ROLE_BOTH)
      add_output(outputs, buffer);
  }
  return add_timing(&prepared->request, prepared,
                    ks_script_values_new(prepared->plan, prepared->before), outputs,
                    prepared->result, error);
}

gboolean
ks_time_script_for_chain(const KsRunRequest *request, const KsLinks *links, KsResult *result,
                         GError **error)
{
  if (request->script == NULL)
    return TRUE;

  const KsLinkRun *last = ks_links_get_runs(links)->pdata[request->experiment->links->len - 1];
  json_t *outputs = json_object();
  if (last->output != NULL)
    add_output(outputs, last->prepared->result->buffers->pdata[last->output_index]);
  return add_timing(request, last->prepared, ks_script_values_new_for_chain(links), outputs, result,
                    error);
}
