#include "run/ks-device-run.h"

#include "base/ks-text.h"
#include "plan/ks-plan.h"
#include "run/ks-build.h"
#include "run/ks-native-request.h"
#include "run/ks-timing-names.h"
#include "run/ks-watchdog.h"

/* For allocating and copying, which the user's time limit does not cover. */
#define SETUP_TIMEOUT 300.0

/* Redrawing a window takes time from the device under test, so progress is rare. */
#define PROGRESS_INTERVAL 0.5

void
ks_device_run_clear(KsDeviceRun *trial)
{
  g_clear_pointer(&trial->worker, ks_worker_free);
  g_clear_pointer(&trial->timing, ks_timing_unref);
  g_clear_pointer(&trial->roles, g_array_unref);
  g_clear_pointer(&trial->changed, g_array_unref);
  g_clear_pointer(&trial->after, g_ptr_array_unref);
  g_clear_pointer(&trial->after_bytes, g_ptr_array_unref);
  g_clear_pointer(&trial->printed, g_free);
  g_clear_pointer(&trial->ignored, g_free);
}

static void
report(KsDeviceRun *trial, const char *format, double fraction)
{
  g_autofree char *label = ks_timing_dup_label(trial->timing);
  g_autofree char *phase = g_strdup_printf(format, label);

  trial->reported_at = ks_now();
  trial->progress(phase, fraction, trial->progress_data);
}

KsProgram *
ks_device_run_build(KsDeviceRun *trial, GError **error)
{
  KsDevice *device = trial->device;
  guint threads = device->kind != KS_DEVICE_CPU ? 0 : trial->one_thread ? 1 : device->compute_units;

  trial->timing = ks_timing_new(device, threads);
  trial->timing->cores_are_shared = threads > 0 && ks_platform_cores_are_shared();
  report(trial, _("Building for %s"), 0);
  if (g_cancellable_set_error_if_cancelled(trial->cancellable, error) ||
      (trial->worker = ks_worker_new((const char *const *)device->environment, error)) == NULL)
    return NULL;

  g_autoptr(KsProgram) program = ks_build_in(
      trial->worker, trial->experiment, device,
      (trial->brief ? 0 : KS_BUILD_COLD) | (trial->one_thread ? KS_BUILD_ONE_THREAD : 0),
      &trial->timing->context, &trial->timing->build, trial->cancellable, error);
  return program != NULL && ks_program_check(program, error) ? g_steal_pointer(&program) : NULL;
}

static json_t *
describe_arg(const KsPlan *plan, const KsPlanArg *arg)
{
  guint index = 0;

  if (arg->buffer != NULL && g_ptr_array_find(plan->buffers, arg->buffer, &index))
    return json_pack("{si}", "buffer", (int)index);
  if (arg->param->kind == KS_PARAM_SAMPLER)
    return json_pack("{ss}", "sampler", arg->shown);
  if (arg->value == NULL)
    return json_pack("{sI}", "local", (json_int_t)arg->local_bytes);

  g_autofree char *value =
      g_base64_encode(g_bytes_get_data(arg->value, NULL), g_bytes_get_size(arg->value));
  return json_pack("{ss}", "value", value);
}

/* Adds a field's values in each round, if they differ. */
static json_t *
with_rounds(json_t *description, const GByteArray *by_round)
{
  g_autofree char *text = by_round != NULL ? g_base64_encode(by_round->data, by_round->len) : NULL;

  if (text != NULL)
    json_object_set_new(description, "by_round", json_string(text));
  return description;
}

static json_t *
describe_steps(KsDeviceRun *trial, const KsPlan *plan)
{
  json_t *steps = json_array();

  ks_foreach (KsPlanStep, step, plan->steps) {
    KsStepTime *time = ks_timing_add_step(trial->timing, step->kernel->name);
    json_t *args = json_array(), *global = json_array(), *local = json_array();

    time->local_memory = step->kernel->local_memory;
    time->private_memory = step->kernel->private_memory;
    ks_foreach (KsPlanArg, arg, step->args)
      time->local_memory += arg->local_bytes;
    time->n_axes = step->n_axes;
    memcpy(time->global, step->global, sizeof time->global);
    memcpy(time->local, step->local, sizeof time->local);
    for (guint axis = 0; axis < step->n_axes; axis++) {
      json_array_append_new(global, json_integer((json_int_t)step->global[axis]));
      json_array_append_new(local, json_integer((json_int_t)step->local[axis]));
    }
    ks_foreach (KsPlanArg, arg, step->args)
      json_array_append_new(args, with_rounds(describe_arg(plan, arg), arg->by_round));
    json_array_append_new(
        steps, with_rounds(json_pack("{so ss so so so}", "kernel", ks_json_text(step->kernel->name),
                                     "when", ks_when_key(step->when), "args", args, "global",
                                     global, "local", local),
                           step->by_round));
  }
  return steps;
}

/* `lent` keeps the arrays that the description names. */
static json_t *
describe_buffers(const KsPlan *plan, GPtrArray *before, GPtrArray *lent, GError **error)
{
  g_autoptr(json_t) buffers = json_array();

  for (guint i = 0; i < plan->buffers->len; i++) {
    const KsPlanBuffer *buffer = plan->buffers->pdata[i];
    KsArray *data = NULL;

    if (before->pdata[i] != NULL &&
        (data = ks_fill_to_device(buffer, before->pdata[i], error)) == NULL)
      return NULL;
    g_ptr_array_add(lent, data);
    json_array_append_new(
        buffers, json_pack("{so sI sI ss sb sb so*}", "name", ks_json_text(buffer->name), "bytes",
                           (json_int_t)buffer->bytes, "element", (json_int_t)buffer->element,
                           "role", ks_role_key(buffer->role), "read_only", buffer->read_only,
                           "constant", buffer->param->is_constant && buffer->takes == NULL, "data",
                           data != NULL ? ks_array_to_json(data) : NULL));
    if (buffer->param->kind == KS_PARAM_IMAGE)
      json_object_set_new(json_array_get(buffers, i), "image", ks_fill_describe_image(buffer));
  }
  return g_steal_pointer(&buffers);
}

/* For each buffer, the index of the one whose memory it gets between rounds; its own for none. */
static json_t *
describe_swaps(const KsPlan *plan)
{
  json_t *swaps = json_array();

  for (guint i = 0; i < plan->buffers->len; i++) {
    guint giver = i;

    g_ptr_array_find(plan->buffers, ((KsPlanBuffer *)plan->buffers->pdata[i])->takes, &giver);
    json_array_append_new(swaps, json_integer(giver));
  }
  return swaps;
}

static void
add_sample(KsSamples *samples, const json_t *sample, const char *key)
{
  if (json_object_get(sample, key) != NULL)
    ks_samples_add(samples, ks_json_get_number(sample, key));
}

static void
on_event(const json_t *event, gpointer data)
{
  KsDeviceRun *trial = data;
  KsTiming *timing = trial->timing;
  const json_t *sample;
  size_t i;

  trial->heard_at = ks_now();
  trial->guard_touched = ks_json_get_bool(event, "guard_touched");
  trial->executing_since = ks_json_get_bool(event, "executing") ? ks_now() : 0;
  json_array_foreach (json_object_get(event, "samples"), i, sample) {
    const json_t *steps = json_object_get(sample, "steps");

    add_sample(&timing->total, sample, "total");
    add_sample(&timing->upload, sample, "upload");
    add_sample(&timing->launch, sample, "launch");
    add_sample(&timing->download, sample, "download");
    add_sample(&timing->unpinned, sample, "unpinned");
    add_sample(&timing->kernel, sample, "kernel");
    for (guint step = 0; step < MIN(json_array_size(steps), timing->steps->len); step++)
      ks_samples_add(&((KsStepTime *)timing->steps->pdata[step])->time,
                     json_number_value(json_array_get(steps, step)));
  }
  if (json_object_get(event, "done") != NULL && ks_now() - trial->reported_at > PROGRESS_INTERVAL)
    report(trial, _("Timing on %s"), 0.4 + 0.6 * ks_json_get_number(event, "done"));
}

static json_t *
call(KsDeviceRun *trial, const char *op, json_t *args, GError **error)
{
  trial->heard_at = ks_now();

  g_autoptr(GError) cause = NULL, fault = NULL;
  json_t *reply = ks_worker_call(trial->worker, op, args, SETUP_TIMEOUT, on_event, trial,
                                 trial->cancellable, &cause);
  g_autofree char *label = ks_timing_dup_label(trial->timing);
  g_autofree char *limit = ks_format_seconds(trial->experiment->timeout);

  if (reply != NULL)
    return reply;
  if (trial->executing_since > 0)
    trial->timing->at_least = ks_now() - trial->executing_since;

  if (g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT))
    g_set_error(&fault, KS_ERROR, KS_ERROR_TIMED_OUT,
                _("The kernel timed out: it was still running on %s after the time limit of %s, "
                  "and was stopped. Look for an endless loop, or raise the time limit."),
                label, limit);
  else if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    g_set_error(&fault, KS_ERROR, KS_ERROR_CRASHED,
                _("The kernel crashed on %s (%s). The usual cause is reading or writing out of "
                  "bounds: check its indices, the buffers’ sizes and the global size."),
                label, cause->message);
  else
    fault = g_steal_pointer(&cause);
  if (!trial->guard_touched)
    ks_watchdog_explain(trial->device, ks_now() - trial->heard_at, &fault);
  g_propagate_error(error, g_steal_pointer(&fault));
  return NULL;
}

static gboolean
read_outputs(KsDeviceRun *trial, const KsPlan *plan, const json_t *buffers, GError **error)
{
  trial->roles = g_array_new(FALSE, FALSE, sizeof(KsRole));
  trial->changed = g_array_new(FALSE, FALSE, sizeof(gboolean));
  trial->after = ks_array_list_new();

  for (guint i = 0; i < plan->buffers->len; i++) {
    const json_t *buffer = json_array_get(buffers, i), *data = json_object_get(buffer, "data");
    g_autoptr(KsArray) bytes = data != NULL ? ks_array_from_json(data, error) : NULL;
    KsArray *values =
        bytes != NULL ? ks_fill_from_device(plan->buffers->pdata[i], bytes, error) : NULL;
    gboolean changed = ks_json_get_bool(buffer, "changed");
    KsRole role = KS_ROLE_INPUT;

    if (data != NULL && values == NULL)
      return FALSE;
    ks_role_parse(ks_json_get_text(buffer, "role"), &role);
    g_array_append_val(trial->roles, role);
    g_array_append_val(trial->changed, changed);
    g_ptr_array_add(trial->after, values);
    if (trial->after_bytes != NULL)
      g_ptr_array_add(trial->after_bytes, g_steal_pointer(&bytes));
  }
  return TRUE;
}

gboolean
ks_device_run_execute(KsDeviceRun *trial, const KsPlan *plan, GPtrArray *before, GError **error)
{
  g_autoptr(GPtrArray) lent = ks_array_list_new();
  json_t *buffers = describe_buffers(plan, before, lent, error);
  KsTiming *timing = trial->timing;

  if (buffers == NULL)
    return FALSE;
  report(trial, _("First run on %s"), 0.2);

  json_t *args = json_pack("{so so so si sf}", "buffers", buffers, "swaps", describe_swaps(plan),
                           "steps", describe_steps(trial, plan), "repeat", (int)plan->repeat,
                           "timeout", trial->experiment->timeout);
  g_autoptr(json_t) reply = call(trial, "execute", args, error);
  if (reply == NULL)
    return FALSE;

  trial->printed = ks_worker_dup_output(trial->worker, &trial->printed_dropped);
  timing->pinning = ks_json_get_number(reply, "pinning");
  timing->first_execution = ks_json_get_number(reply, "execution");
  timing->first_run = timing->context + timing->build + timing->pinning + timing->first_execution;
  timing->bytes_up = ks_json_get_int(reply, "bytes_up");
  timing->bytes_down = ks_json_get_int(reply, "bytes_down");
  return read_outputs(trial, plan, json_object_get(reply, "buffers"), error);
}

gboolean
ks_device_run_execute_native(KsDeviceRun *trial, const KsPlan *plan, GPtrArray *before,
                             GError **error)
{
  KsTiming *timing = trial->timing = ks_timing_new(trial->device, trial->device->compute_units);

  timing->cores_are_shared = ks_platform_cores_are_shared();
  timing->is_reference = ks_native_is_reference(trial->experiment);
  report(trial, _("First run on %s"), 0.2);
  if ((trial->worker = ks_worker_new(NULL, error)) == NULL)
    return FALSE;

  g_autoptr(json_t) reply =
      call(trial, "execute-native", ks_native_request_new(trial->experiment, plan, before), error);
  g_autoptr(KsArray) output =
      reply != NULL ? ks_array_from_json(json_object_get(reply, "data"), error) : NULL;
  if (output == NULL)
    return FALSE;

  trial->ignored =
      ks_native_dup_ignored(trial->experiment, plan, json_object_get(reply, "follows"));
  timing->threads = (guint)ks_json_get_int(reply, "threads");
  timing->first_run = timing->first_execution = ks_json_get_number(reply, "execution");
  trial->after = ks_array_list_new();
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    gboolean is_output = g_str_equal(buffer->name, ks_json_get_text(reply, "output"));

    if (is_output && output->count != ks_shape_count(&buffer->shape))
      return ks_fail(error, KS_ERROR_FAILED, _("The helper process sent a damaged array."));
    g_ptr_array_add(trial->after, is_output ? ks_array_ref(output) : NULL);
  }
  return TRUE;
}

gboolean
ks_device_run_sample(KsDeviceRun *trial, GError **error)
{
  report(trial, _("Timing on %s"), 0.4);

  g_autoptr(json_t) reply =
      call(trial, trial->device->is_native ? "sample-native" : "sample",
           json_pack("{sb sb}", "brief", trial->brief, "kernel_only", trial->kernel_only), error);
  if (!trial->keep_worker)
    g_clear_pointer(&trial->worker, ks_worker_free);
  return reply != NULL;
}
