#include "model/result/ks-result-json.h"

#include "model/result/ks-script-timing.h"

json_t *
ks_samples_to_json(const KsSamples *samples)
{
  if (samples->values->len == 0)
    return json_null();

  json_t *values = json_array();
  for (guint i = 0; i < samples->values->len; i++)
    json_array_append_new(values, ks_json_number(g_array_index(samples->values, double, i)));
  return json_pack("{so so so so}", "median", ks_json_number(samples->median), "q1",
                   ks_json_number(samples->q1), "q3", ks_json_number(samples->q3), "samples",
                   values);
}

static json_t *
work_size_to_json(const gsize *size, guint n_axes)
{
  if (n_axes == 0 || size[0] == 0)
    return json_null();

  json_t *list = json_array();
  for (guint axis = 0; axis < n_axes; axis++)
    json_array_append_new(list, json_integer((json_int_t)size[axis]));
  return list;
}

static json_t *
steps_to_json(GPtrArray *steps)
{
  json_t *list = json_array();

  ks_foreach (KsStepTime, step, steps) {
    json_array_append_new(list, json_pack("{so so so so}", "kernel", ks_json_text(step->kernel),
                                          "global", work_size_to_json(step->global, step->n_axes),
                                          "local", work_size_to_json(step->local, step->n_axes),
                                          "time", ks_samples_to_json(&step->time)));
    json_object_update_new(json_array_get(list, json_array_size(list) - 1),
                           json_pack("{sI sI}", "local_memory", (json_int_t)step->local_memory,
                                     "private_memory", (json_int_t)step->private_memory));
  }
  return list;
}

static json_t *
first_difference_to_json(const KsComparison *comparison)
{
  if (comparison->matches)
    return json_null();
  return json_pack("{sI so so so}", "index", (json_int_t)comparison->first_index, "place",
                   ks_json_text(comparison->first_place), "value",
                   ks_json_number(comparison->first_value), "expected",
                   ks_json_number(comparison->first_expected));
}

static json_t *
comparisons_to_json(GPtrArray *comparisons)
{
  json_t *list = json_array();

  ks_foreach (KsComparison, comparison, comparisons) {
    json_t *item = json_object();

    json_object_set_new(item, "buffer", ks_json_text(comparison->buffer));
    json_object_set_new(item, "matches", json_boolean(comparison->matches));
    json_object_set_new(item, "count", json_integer((json_int_t)comparison->count));
    json_object_set_new(item, "different", json_integer((json_int_t)comparison->n_different));
    json_object_set_new(item, "sensitive", json_integer((json_int_t)comparison->n_sensitive));
    json_object_set_new(item, "max_difference", ks_json_number(comparison->max_difference));
    json_object_set_new(item, "allowed", ks_json_number(comparison->allowed));
    json_object_set_new(item, "first_difference", first_difference_to_json(comparison));
    json_array_append_new(list, item);
  }
  return list;
}

static json_t *
first_run_to_json(const KsTiming *timing)
{
  if (timing->first_run == 0)
    return json_null();
  return json_pack("{so so so so so}", "total", ks_json_number(timing->first_run), "context",
                   ks_json_number(timing->context), "build", ks_json_number(timing->build),
                   "pinning", ks_json_number(timing->pinning), "execution",
                   ks_json_number(timing->first_execution));
}

json_t *
ks_timing_to_json(const KsTiming *timing)
{
  json_t *object = ks_device_to_json(timing->device);

  json_object_set_new(object, "pocl",
                      json_boolean(g_strcmp0(timing->device->platform, KS_POCL_PLATFORM) == 0));
  json_object_set_new(object, "memory", json_integer((json_int_t)timing->device->memory));
  json_object_set_new(object, "is_reference", json_boolean(timing->is_reference));
  json_object_set_new(object, "cores_are_shared", json_boolean(timing->cores_are_shared));
  json_object_set_new(object, "threads",
                      timing->threads > 0 ? json_integer(timing->threads) : json_null());
  json_object_set_new(object, "state", json_string(ks_timing_state_keys[timing->state]));
  json_object_set_new(object, "problem", ks_json_text(timing->problem));
  json_object_set_new(object, "at_least", ks_json_known(timing->at_least));
  json_object_set_new(object, "total", ks_samples_to_json(&timing->total));
  json_object_set_new(object, "kernel", ks_samples_to_json(&timing->kernel));
  json_object_set_new(object, "upload", ks_samples_to_json(&timing->upload));
  json_object_set_new(object, "launch", ks_samples_to_json(&timing->launch));
  json_object_set_new(object, "download", ks_samples_to_json(&timing->download));
  json_object_set_new(object, "slabs", json_integer(timing->n_slabs));
  json_object_set_new(object, "in_turn", ks_samples_to_json(&timing->in_turn));
  json_object_set_new(object, "unpinned", ks_samples_to_json(&timing->unpinned));
  json_object_set_new(object, "first_run", first_run_to_json(timing));
  /* A stopped baseline's lower bound depends on it. */
  if (timing->first_run == 0)
    json_object_set_new(object, "build", ks_json_known(timing->build));
  json_object_set_new(object, "bytes_up", json_integer((json_int_t)timing->bytes_up));
  json_object_set_new(object, "bytes_down", json_integer((json_int_t)timing->bytes_down));
  json_object_set_new(object, "steps", steps_to_json(timing->steps));
  json_object_set_new(object, "comparisons", comparisons_to_json(timing->comparisons));
  return object;
}

static json_t *
baselines_to_json(const KsResult *result)
{
  json_t *list = json_array();

  ks_foreach (KsTiming, timing, result->baselines)
    json_array_append_new(list, ks_timing_to_json(timing));
  return list;
}

static json_t *
script_to_json(const KsScriptTiming *script)
{
  if (script == NULL)
    return json_null();
  return json_pack("{sb ss so so so so so so}", "typed", script->is_typed, "state",
                   ks_timing_state_keys[script->state], "problem", ks_json_text(script->problem),
                   "software", ks_json_text(script->software), "total",
                   ks_samples_to_json(&script->total), "comparisons",
                   comparisons_to_json(script->comparisons), "left_out",
                   ks_json_text(script->left_out), "printed", ks_json_text(script->printed));
}

static json_t *
array_to_json(KsArray *array, json_t *saved)
{
  if (array == NULL)
    return saved != NULL ? json_copy(saved) : json_null();

  const KsSummary *summary = ks_array_summarize(array);
  return json_pack("{so ss so so so}", "shape", ks_shape_to_json(&array->shape), "dtype",
                   ks_dtype_name(array->dtype), "min", ks_json_number(summary->min), "max",
                   ks_json_number(summary->max), "sum", ks_json_number(summary->sum));
}

static json_t *
buffers_to_json(const KsResult *result)
{
  json_t *list = json_array();

  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    json_array_append_new(list,
                          json_pack("{so ss so so}", "name", ks_json_text(buffer->name), "role",
                                    ks_role_key(buffer->role), "before",
                                    array_to_json(buffer->before, buffer->saved_before), "after",
                                    array_to_json(buffer->after, buffer->saved_after)));
  }
  return list;
}

static json_t *
notices_to_json(const KsResult *result)
{
  json_t *list = json_array();

  ks_foreach (KsNotice, notice, result->notices) {
    json_array_append_new(list,
                          json_pack("{ss ss so so}", "severity", ks_severity_key(notice->severity),
                                    "code", notice->code, "text", ks_json_text(notice->text),
                                    "about", ks_json_text(notice->about)));
  }
  return list;
}

static json_t *
workload_to_json(const KsWorkload *work)
{
  return json_pack("{so so so sb}", "bytes", ks_json_known(work->bytes), "operations",
                   ks_json_known(work->operations), "launches", ks_json_known(work->launches),
                   "double", work->is_double);
}

static void
add_execution(json_t *object, const KsResult *result)
{
  const KsNetwork *network = &result->network;

  json_object_set_new(object, "network",
                      network->seconds > 0 ? json_pack("{sf sf so}", "seconds", network->seconds,
                                                       "bytes", network->bytes, "here_seconds",
                                                       ks_json_known(network->here_seconds))
                                           : json_null());
  json_object_set_new(object, "buffers", buffers_to_json(result));
  json_object_set_new(object, "tolerance", ks_json_number(result->tolerance));
  json_object_set_new(object, "comparisons", comparisons_to_json(result->comparisons));
  json_object_set_new(object, "notices", notices_to_json(result));
  json_object_set_new(object, "printed",
                      ks_json_text(result->printed != NULL ? result->printed : ""));
  json_object_set_new(object, "printed_dropped", json_integer((json_int_t)result->printed_dropped));
  json_object_set_new(object, "setup", ks_json_text(result->setup));
  json_object_set_new(object, "options", ks_json_text(result->options));
}

json_t *
ks_result_to_json(KsResult *result)
{

  g_autofree char *time = g_date_time_format_iso8601(result->time);
  json_t *object = json_pack("{ss si}", "format", KS_RESULT_FORMAT, "version", KS_RESULT_VERSION);

  json_object_set_new(object, "title", ks_json_text(result->title));
  json_object_set_new(object, "time", json_string(time));
  json_object_set_new(object, "software", ks_json_text(result->software));

  json_object_set_new(object, "device", ks_timing_to_json(result->device));
  json_object_set_new(object, "workload", workload_to_json(&result->workload));
  json_object_set_new(object, "peaks", ks_peaks_to_json(&result->peaks));
  json_object_set_new(object, "baselines", baselines_to_json(result));
  json_object_set_new(object, "script", script_to_json(result->script));
  add_execution(object, result);
  json_object_set_new(object, "source_name", ks_json_text(result->source_name));
  json_object_set_new(object, "source", ks_json_text(result->source));
  return object;
}

json_t *
ks_result_to_untimed_json(KsResult *result)
{
  json_t *object =
      json_pack("{ss si so so}", "format", "kernelscope-execution", "version", 1, "title",
                ks_json_text(result->title), "device", ks_device_to_json(result->device->device));

  add_execution(object, result);
  return object;
}
