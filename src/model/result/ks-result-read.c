/* The way back from ks_result_to_json(). The document may come from anywhere, and what draws a
 * result trusts it, so every value is checked here. */
#include "model/result/ks-result-json.h"
#include "model/result/ks-script-timing.h"

#include <math.h>

#define MAX_BASELINES 16
#define MAX_ITEMS 512
#define MAX_SAMPLES 10000

/* Characters. Longer text is cut short: it is only ever shown. */
#define MAX_NAME 300
#define MAX_TEXT 4000
#define MAX_PAGES 200000

#define MIN_SECONDS 1e-15
#define MAX_SECONDS 1e9

typedef struct {
  const char *bad_key; /* the first whose value cannot be used */
} Reader;

static gboolean
expect(Reader *reader, gboolean sound, const char *key)
{
  if (!sound && reader->bad_key == NULL)
    reader->bad_key = key;
  return sound;
}

/* A key that is missing counts as null, so that files from before it existed still open. */
static json_t *
find(const json_t *object, const char *key)
{
  json_t *value = json_object_get(object, key);

  return json_is_null(value) ? NULL : value;
}

static char *
read_text(Reader *reader, const json_t *object, const char *key, gsize most)
{
  const json_t *value = find(object, key);

  return value != NULL && expect(reader, json_is_string(value), key)
             ? ks_json_dup_shown(object, key, most)
             : NULL;
}

static char *
read_required(Reader *reader, const json_t *object, const char *key, gsize most)
{
  expect(reader, json_is_string(find(object, key)), key);
  return ks_json_dup_shown(object, key, most);
}

static guint64
as_count(Reader *reader, const json_t *value, const char *key, gint64 most)
{
  json_int_t count = json_integer_value(value);

  return expect(reader, (value == NULL || json_is_integer(value)) && count >= 0 && count <= most,
                key)
             ? count
             : 0;
}

static guint64
read_count(Reader *reader, const json_t *object, const char *key)
{
  return as_count(reader, find(object, key), key, G_MAXINT64);
}

static double
as_seconds(Reader *reader, const json_t *value, const char *key)
{
  double seconds = json_number_value(value);
  gboolean in_range = seconds == 0 || (seconds >= MIN_SECONDS && seconds <= MAX_SECONDS);

  return expect(reader, (value == NULL || json_is_number(value)) && in_range, key) ? seconds : 0;
}

static double
read_seconds(Reader *reader, const json_t *object, const char *key)
{
  return as_seconds(reader, find(object, key), key);
}

static const json_t *
read_list(Reader *reader, const json_t *object, const char *key, gsize most)
{
  const json_t *list = find(object, key);

  return expect(reader, (list == NULL || json_is_array(list)) && json_array_size(list) <= most, key)
             ? list
             : NULL;
}

/* The place of the text among `choices`, which end with NULL. */
static int
read_choice(Reader *reader, const json_t *object, const char *key, const char *const *choices)
{
  for (int i = 0; choices[i] != NULL; i++) {
    if (g_str_equal(ks_json_get_text(object, key), choices[i]))
      return i;
  }
  return expect(reader, FALSE, key);
}

/* The median and the quartiles are worked out again, so they cannot disagree with the samples. */
static void
read_samples(Reader *reader, const json_t *object, const char *key, KsSamples *samples)
{
  const json_t *list = read_list(reader, find(object, key), "samples", MAX_SAMPLES);

  expect(reader, find(object, key) == NULL || json_array_size(list) > 0, key);
  for (gsize i = 0; i < json_array_size(list); i++) {
    double seconds = as_seconds(reader, json_array_get(list, i), "samples");

    if (i + 1 < json_array_size(list))
      g_array_append_val(samples->values, seconds);
    else
      ks_samples_add(samples, seconds);
  }
}

static guint
read_work_size(Reader *reader, const json_t *object, const char *key, gsize *size)
{
  const json_t *list = read_list(reader, object, key, 3);

  for (gsize axis = 0; axis < json_array_size(list); axis++)
    size[axis] = as_count(reader, json_array_get(list, axis), key, G_MAXSSIZE);
  return json_array_size(list);
}

static void
read_step(Reader *reader, const json_t *object, KsTiming *timing)
{
  g_autofree char *kernel = read_required(reader, object, "kernel", MAX_NAME);
  KsStepTime *step = ks_timing_add_step(timing, kernel);

  step->n_axes = read_work_size(reader, object, "global", step->global);
  read_work_size(reader, object, "local", step->local);
  read_samples(reader, object, "time", &step->time);
  step->local_memory = read_count(reader, object, "local_memory");
  step->private_memory = read_count(reader, object, "private_memory");
}

static void
read_comparisons(Reader *reader, const json_t *object, GPtrArray *comparisons)
{
  const json_t *list = read_list(reader, object, "comparisons", MAX_ITEMS), *item;
  size_t i;

  json_array_foreach (list, i, item) {
    g_autofree char *buffer = read_required(reader, item, "buffer", MAX_NAME);
    KsComparison *comparison = ks_comparison_new(buffer);
    const json_t *first = find(item, "first_difference");

    expect(reader, json_is_boolean(find(item, "matches")), "matches");
    comparison->matches = ks_json_get_bool(item, "matches");
    comparison->count = read_count(reader, item, "count");
    comparison->n_different = read_count(reader, item, "different");
    comparison->n_sensitive = read_count(reader, item, "sensitive");
    comparison->max_difference = ks_json_get_number(item, "max_difference");
    comparison->allowed = ks_json_get_number(item, "allowed");
    comparison->first_index = read_count(reader, first, "index");
    comparison->first_place = read_text(reader, first, "place", MAX_NAME);
    comparison->first_value = ks_json_get_number(first, "value");
    comparison->first_expected = ks_json_get_number(first, "expected");
    g_ptr_array_add(comparisons, comparison);
  }
}

static KsDevice *
read_device(Reader *reader, const json_t *object)
{
  const char *kinds[] = {ks_device_kind_key(KS_DEVICE_GPU), ks_device_kind_key(KS_DEVICE_CPU),
                         ks_device_kind_key(KS_DEVICE_OTHER), NULL};
  KsDevice *device = ks_device_new();

  device->name = read_required(reader, object, "name", MAX_NAME);
  device->kind = read_choice(reader, object, "kind", kinds);
  device->runtime = read_required(reader, object, "runtime", MAX_NAME);
  device->driver_version = read_text(reader, object, "driver_version", MAX_NAME);
  device->compute_units =
      as_count(reader, find(object, "compute_units"), "compute_units", G_MAXINT);
  device->memory = read_count(reader, object, "memory");
  device->platform = ks_json_get_bool(object, "pocl") ? g_strdup(KS_POCL_PLATFORM) : NULL;
  device->host.name = read_text(reader, object, "host", MAX_NAME);
  device->vector_unit = read_text(reader, object, "vector_unit", MAX_NAME);
  device->route = ks_json_get_bool(object, "native")                          ? KS_ROUTE_NATIVE
                  : ks_json_get_bool(object, "vectorised")                    ? KS_ROUTE_WIDENED
                  : device->platform != NULL && device->kind == KS_DEVICE_CPU ? KS_ROUTE_SCALAR
                                                                              : KS_ROUTE_DRIVER;
  return device;
}

static void
read_first_run(Reader *reader, const json_t *object, KsTiming *timing)
{
  timing->first_run = read_seconds(reader, object, "total");
  timing->context = read_seconds(reader, object, "context");
  timing->pinning = read_seconds(reader, object, "pinning");
  timing->first_execution = read_seconds(reader, object, "execution");
  timing->build = read_seconds(reader, object, "build");
}

static KsTiming *
read_timing(Reader *reader, const json_t *object)
{
  g_autoptr(KsDevice) device = read_device(reader, object);
  KsTiming *timing =
      ks_timing_new(device, as_count(reader, find(object, "threads"), "threads", G_MAXINT));
  const json_t *steps = read_list(reader, object, "steps", MAX_ITEMS);

  timing->cores_are_shared = ks_json_get_bool(object, "cores_are_shared");
  timing->is_reference = ks_json_get_bool(object, "is_reference");
  timing->state = read_choice(reader, object, "state", ks_timing_state_keys);
  timing->problem = read_text(reader, object, "problem", MAX_TEXT);
  timing->at_least = read_seconds(reader, object, "at_least");
  read_samples(reader, object, "total", &timing->total);
  read_samples(reader, object, "kernel", &timing->kernel);
  read_samples(reader, object, "upload", &timing->upload);
  read_samples(reader, object, "launch", &timing->launch);
  read_samples(reader, object, "download", &timing->download);
  read_samples(reader, object, "in_turn", &timing->in_turn);
  timing->n_slabs = as_count(reader, find(object, "slabs"), "slabs", G_MAXINT);
  read_samples(reader, object, "unpinned", &timing->unpinned);
  expect(reader, timing->state != KS_TIMING_DONE || timing->total.median > 0, "total");
  read_first_run(reader, find(object, "first_run"), timing);
  if (timing->first_run == 0)
    timing->build = read_seconds(reader, object, "build");
  timing->bytes_up = read_count(reader, object, "bytes_up");
  timing->bytes_down = read_count(reader, object, "bytes_down");
  for (gsize i = 0; i < json_array_size(steps); i++)
    read_step(reader, json_array_get(steps, i), timing);
  read_comparisons(reader, object, timing->comparisons);
  return timing;
}

static KsScriptTiming *
read_script(Reader *reader, const json_t *object)
{
  KsScriptTiming *script = ks_script_timing_new();

  script->is_typed = ks_json_get_bool(object, "typed");
  script->state = read_choice(reader, object, "state", ks_timing_state_keys);
  script->problem = read_text(reader, object, "problem", MAX_TEXT);
  script->software = read_text(reader, object, "software", MAX_NAME);
  script->left_out = read_text(reader, object, "left_out", MAX_TEXT);
  script->printed = read_text(reader, object, "printed", MAX_PAGES);
  read_samples(reader, object, "total", &script->total);
  expect(reader, script->state != KS_TIMING_DONE || script->total.median > 0, "total");
  read_comparisons(reader, object, script->comparisons);
  return script;
}

static json_t *
read_array(Reader *reader, const json_t *object, const char *key)
{
  json_t *array = find(object, key);

  return array != NULL && expect(reader, json_is_object(array), key) ? json_incref(array) : NULL;
}

static void
read_buffer(Reader *reader, const json_t *object, KsResult *result)
{
  g_autofree char *name = read_required(reader, object, "name", MAX_NAME);
  KsResultBuffer *buffer = ks_result_add_buffer(result, name, KS_ROLE_AUTO);

  ks_role_parse(ks_json_get_text(object, "role"), &buffer->role);
  expect(reader, buffer->role != KS_ROLE_AUTO, "role");
  buffer->saved_before = read_array(reader, object, "before");
  buffer->saved_after = read_array(reader, object, "after");
}

static void
read_notice(Reader *reader, const json_t *object, KsResult *result)
{
  const char *severities[] = {ks_severity_key(KS_SEVERITY_NOTE),
                              ks_severity_key(KS_SEVERITY_WARNING),
                              ks_severity_key(KS_SEVERITY_ERROR), NULL};
  g_autofree char *code = read_required(reader, object, "code", MAX_NAME);
  g_autofree char *text = read_required(reader, object, "text", MAX_TEXT);

  KsNotice *notice = ks_result_add_notice(
      result, read_choice(reader, object, "severity", severities), code, "%s", text);
  notice->about = read_text(reader, object, "about", MAX_NAME);
}

static void
read_time(Reader *reader, const json_t *document, KsResult *result)
{
  g_autoptr(GDateTime) time =
      g_date_time_new_from_iso8601(ks_json_get_text(document, "time"), NULL);

  /* The ends of the calendar have no local time. */
  if (expect(reader,
             time != NULL && g_date_time_get_year(time) > 1 && g_date_time_get_year(time) < 9999,
             "time")) {
    g_date_time_unref(result->time);
    result->time = g_steal_pointer(&time);
  }
}

static double
read_amount(const json_t *work, const char *key)
{
  double value = ks_json_get_number(work, key);

  return value > 0 && isfinite(value) ? value : 0;
}

static void
read_workload(KsResult *result, const json_t *object)
{
  const json_t *work = json_object_get(object, "workload");

  result->workload = (KsWorkload){read_amount(work, "bytes"), read_amount(work, "operations"),
                                  read_amount(work, "launches"), ks_json_get_bool(work, "double")};
}

static void
read_result(Reader *reader, const json_t *document, KsResult *result)
{
  const json_t *baselines = read_list(reader, document, "baselines", MAX_BASELINES);
  const json_t *buffers = read_list(reader, document, "buffers", MAX_ITEMS);
  const json_t *notices = read_list(reader, document, "notices", MAX_ITEMS);

  expect(reader, ks_json_get_int(document, "version") >= 1, "version");
  expect(reader, json_is_object(find(document, "device")), "device");
  result->is_saved = TRUE;
  result->title = read_required(reader, document, "title", MAX_NAME);
  read_time(reader, document, result);
  result->software = read_text(reader, document, "software", MAX_NAME);
  result->device = read_timing(reader, find(document, "device"));
  expect(reader, result->device->state == KS_TIMING_DONE, "state");
  for (gsize i = 0; i < json_array_size(baselines); i++)
    g_ptr_array_add(result->baselines, read_timing(reader, json_array_get(baselines, i)));
  if (find(document, "script") != NULL)
    result->script = read_script(reader, find(document, "script"));
  for (gsize i = 0; i < json_array_size(buffers); i++)
    read_buffer(reader, json_array_get(buffers, i), result);
  for (gsize i = 0; i < json_array_size(notices); i++)
    read_notice(reader, json_array_get(notices, i), result);
  result->tolerance = ks_json_get_number(document, "tolerance");
  read_comparisons(reader, document, result->comparisons);
  result->printed = read_required(reader, document, "printed", MAX_PAGES);
  result->printed_dropped = read_count(reader, document, "printed_dropped");
  result->setup = read_text(reader, document, "setup", MAX_PAGES);
  result->options = read_text(reader, document, "options", MAX_TEXT);
  result->source_name = read_required(reader, document, "source_name", MAX_NAME);
  result->source = read_required(reader, document, "source", G_MAXSIZE);

  const json_t *network = json_object_get(document, "network");
  result->network = (KsNetwork){read_seconds(reader, network, "seconds"),
                                fmax(ks_json_get_number(network, "bytes"), 0),
                                read_seconds(reader, network, "here_seconds")};
  result->peaks = ks_peaks_from_json(json_object_get(document, "peaks"));
  read_workload(result, document);
}

KsResult *
ks_result_from_json(const json_t *document, const char *name, GError **error)
{
  g_autoptr(KsResult) result = ks_result_new();
  Reader reader = {0};

  if (!g_str_equal(ks_json_get_text(document, "format"), KS_RESULT_FORMAT))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is not a saved result. Choose a .ksresult file."), name);
  if (ks_json_get_int(document, "version") > KS_RESULT_VERSION)
    return ks_fail_null(error, KS_ERROR_VERSION,
                        _("%s comes from a later version of Kernelscope. Update to open it."),
                        name);
  read_result(&reader, document, result);
  if (reader.bad_key != NULL)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is damaged: “%s” is missing, impossible or too long. Copy the file "
                          "again, or save the result again."),
                        name, reader.bad_key);
  return g_steal_pointer(&result);
}
