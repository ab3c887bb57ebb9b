#include "run/ks-device-run.h"

#include "run/ks-build.h"
#include "run/ks-execute-request.h"
#include "run/ks-failure.h"
#include "run/ks-native-request.h"
#include "run/ks-spare.h"
#include "run/ks-timing-names.h"
#include "run/ks-watchdog.h"
#include "run/ks-widen-request.h"
#include "source/ks-include-expander.h"

/* For allocating, uploading and compiling, which the user's time limit does not cover. It ends
 * before any kernel runs. */
#define SETUP_TIMEOUT 300.0

/* Redrawing a window takes time from the device under test, so progress is rare. */
#define PROGRESS_INTERVAL 0.5

struct KsDeviceRun {
  KsDeviceRunFlags flags;
  KsProgressFunc progress;
  gpointer progress_data;
  GCancellable *cancellable;
  KsWorker **worker; /* reference counted, as links share it; NULL inside until it has started */
  guint link;
  json_t *feed;
  json_t *slabs; /* for the next request */
  KsOutputWishes wishes;
  KsTiming *timing;
  json_t *widened; /* the widener's reply, while the worker holds its source */

  /* What a warm worker holds. */
  KsProgram *program;
  char *built;     /* all that the program was made from */
  GPtrArray *sent; /* KsArray or NULL, for each buffer */

  double timeout; /* the user's, for one execution */
  double executing_since, reported_at, heard_at;
  KsStage stage;
  guint n_by_wall_clock; /* of the kernel's samples */
  gboolean slabs_differ, was_crowded;
  gboolean guard_touched; /* so the device still answers, however long it took */
};

static void
start_timing(KsDeviceRun *self, KsDevice *device)
{
  g_autoptr(KsTiming) last = self->timing;

  self->timing = ks_timing_new_here(device);
  self->n_by_wall_clock = 0;
  if ((self->flags & KS_DEVICE_RUN_ONE_THREAD) && device->route != KS_ROUTE_NATIVE)
    self->timing->threads = 1;
}

KsDeviceRun *
ks_device_run_new(KsDevice *device, KsDeviceRunFlags flags, KsProgressFunc progress,
                  gpointer progress_data, GCancellable *cancellable)
{
  KsDeviceRun *self = g_rc_box_new(KsDeviceRun);

  *self = (KsDeviceRun){.flags = flags,
                        .wishes.keeps_bytes = (flags & KS_DEVICE_RUN_KEEP_BYTES) != 0,
                        .worker = g_rc_box_new0(KsWorker *)};
  ks_device_run_attend(self, progress, progress_data, cancellable);
  start_timing(self, device);
  return self;
}

KsDeviceRun *
ks_device_run_new_link(KsDeviceRun *first, guint link)
{
  KsDeviceRun *self = g_rc_box_new(KsDeviceRun);

  *self = (KsDeviceRun){.flags = first->flags,
                        .wishes.keeps_bytes = first->wishes.keeps_bytes,
                        .worker = g_rc_box_acquire(first->worker),
                        .link = link};
  start_timing(self, first->timing->device);
  return self;
}

void
ks_device_run_attend(KsDeviceRun *self, KsProgressFunc progress, gpointer progress_data,
                     GCancellable *cancellable)
{
  self->progress = progress;
  self->progress_data = progress_data;
  self->cancellable = cancellable;
}

void
ks_device_run_feed(KsDeviceRun *self, guint buffer, const KsDeviceRun *giver, guint given,
                   gboolean shares)
{
  json_decref(self->feed);
  self->feed = giver != NULL ? json_pack("{si si si sb}", "taker", (int)buffer, "link",
                                         (int)giver->link, "buffer", (int)given, "shares", shares)
                             : NULL;
}

void
ks_device_run_peek(KsDeviceRun *self, guint buffer, const KsPeek *peek, const KsArray *earlier)
{
  self->wishes.peeked = buffer;
  self->wishes.plane = *peek;
  self->wishes.earlier = earlier;
}

void
ks_device_run_cut(KsDeviceRun *self, json_t *slabs)
{
  json_decref(self->slabs);
  self->slabs = slabs;
}

guint
ks_device_run_get_link(const KsDeviceRun *self)
{
  return self->link;
}

KsDeviceRun *
ks_device_run_ref(KsDeviceRun *self)
{
  return g_rc_box_acquire(self);
}

static void
end_worker(gpointer worker)
{
  g_clear_pointer((KsWorker **)worker, ks_worker_free);
}

static void
clear(gpointer data)
{
  KsDeviceRun *self = data;

  g_rc_box_release_full((gpointer)self->worker, end_worker);
  ks_timing_unref(self->timing);
  json_decref(self->widened);
  json_decref(self->feed);
  json_decref(self->slabs);
  g_clear_pointer(&self->program, ks_program_unref);
  g_clear_pointer(&self->sent, g_ptr_array_unref);
  g_free(self->built);
}

void
ks_device_run_unref(KsDeviceRun *self)
{
  g_rc_box_release_full(self, clear);
}

KsTiming *
ks_device_run_get_timing(const KsDeviceRun *self)
{
  return self->timing;
}

gboolean
ks_device_run_used_wall_clock(const KsDeviceRun *self)
{
  return self->n_by_wall_clock > 0 && 2 * self->n_by_wall_clock >= self->timing->kernel.values->len;
}

gboolean
ks_device_run_found_seams(const KsDeviceRun *self)
{
  return self->slabs_differ;
}

gboolean
ks_device_run_was_crowded(const KsDeviceRun *self)
{
  return self->was_crowded;
}

const char *
ks_device_run_get_scratch(const KsDeviceRun *self)
{
  return ks_worker_get_scratch(*self->worker);
}

static void
report(KsDeviceRun *self, const char *format, double fraction)
{
  g_autofree char *label = ks_timing_dup_label(self->timing);
  g_autofree char *phase = g_strdup_printf(format, label);

  self->reported_at = ks_now();
  if (self->progress != NULL)
    self->progress(phase, fraction, self->progress_data);
}

static void
log_phase(const KsDeviceRun *self, const char *phase)
{
  g_debug("run: %s on %s, %s", phase, self->timing->device->name, self->timing->device->runtime);
}

static gboolean
start_worker(KsDeviceRun *self, GError **error)
{
  if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
    return FALSE;
  if (*self->worker == NULL)
    *self->worker = ks_worker_new(self->timing->device->host.name,
                                  (const char *const *)self->timing->device->environment, error);
  return *self->worker != NULL;
}

static KsBuildFlags
get_build_flags(const KsDeviceRun *self)
{
  return (self->flags & KS_DEVICE_RUN_COLD ? KS_BUILD_COLD : 0) |
         (self->flags & KS_DEVICE_RUN_ONE_THREAD ? KS_BUILD_ONE_THREAD : 0);
}

/* NULL if its includes cannot be read, which the build will explain. */
static char *
dup_build_key(const KsExperiment *experiment)
{
  g_autoptr(KsExpandedSource) expanded = ks_expand_includes(experiment, NULL);
  g_autofree char *settings = ks_build_dup_settings(experiment);

  return expanded != NULL ? g_strconcat(settings, expanded->text, NULL) : NULL;
}

KsProgram *
ks_device_run_build(KsDeviceRun *self, const KsExperiment *experiment, GError **error)
{
  g_autofree char *key = self->flags & KS_DEVICE_RUN_WARM ? dup_build_key(experiment) : NULL;
  KsTiming *timing = self->timing;

  if (key != NULL && self->program != NULL && g_strcmp0(key, self->built) == 0)
    return ks_program_ref(self->program);

  g_clear_pointer(&self->program, ks_program_unref);
  g_clear_pointer(&self->widened, json_decref);
  ks_set_string(&self->built, key);
  log_phase(self, "building");
  report(self, _("Building for %s"), 0);
  if (*self->worker == NULL && self->flags == KS_DEVICE_RUN_COLD &&
      ks_experiment_get_language(experiment) == KS_LANGUAGE_OPENCL)
    *self->worker = ks_spare_take(timing->device, self->cancellable);
  if (start_worker(self, error))
    self->program =
        ks_build_in(*self->worker, self->link, experiment, timing->device, get_build_flags(self),
                    &timing->context, &timing->build, self->cancellable, error);
  return self->program != NULL ? ks_program_ref(self->program) : NULL;
}

gboolean
ks_device_run_widen(KsDeviceRun *self, const KsExperiment *experiment, const KsPlan *plan,
                    GError **error)
{
  KsTiming *timing = self->timing;
  double start = ks_now();
  KsWidening how = !ks_timing_is_on(timing, KS_ROUTE_WIDENED) ? KS_WIDEN_ONE_LANE
                   : self->flags & KS_DEVICE_RUN_SHAKEN       ? KS_WIDEN_SHAKEN
                                                              : KS_WIDEN_PLAINLY;

  if (how == KS_WIDEN_ONE_LANE && !ks_device_translates(timing->device, plan->program->language))
    return TRUE;

  log_phase(self, "widening");
  report(self, how == KS_WIDEN_ONE_LANE ? _("Building for %s") : _("Vectorising for %s"), 0);
  g_autoptr(json_t) last = g_steal_pointer(&self->widened),
                    reply = ks_widen_plan(experiment, plan, timing->device->host.name, how, last,
                                          self->cancellable, error);
  double widening = ks_now() - start;
  if (reply == NULL || !start_worker(self, error))
    return FALSE;

  const char *source = ks_json_get_text(reply, "source");
  if (!g_str_equal(source, ks_json_get_text(last, "source")) &&
      !ks_build_made_source(*self->worker, self->link, source, ks_json_get_text(reply, "options"),
                            timing->device, get_build_flags(self), &timing->context, &timing->build,
                            self->cancellable, error))
    return FALSE;

  timing->build += widening;
  ks_set_string(&timing->widened_source, how != KS_WIDEN_ONE_LANE ? source : NULL);
  timing->may_skip_barrier = ks_json_get_bool(reply, "may_skip_barrier");
  self->widened = g_steal_pointer(&reply);
  return TRUE;
}

void
ks_device_run_shake(KsDeviceRun *self, guint shaking)
{
  json_t *step;
  size_t i;

  json_array_foreach (json_object_get(self->widened, "steps"), i, step)
    json_object_set_new(step, "shaking", json_integer(shaking));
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
  KsDeviceRun *self = data;
  KsTiming *timing = self->timing;
  const json_t *sample;
  size_t i;

  self->heard_at = ks_now();
  self->guard_touched = ks_json_get_bool(event, "guard_touched");
  self->executing_since = ks_json_get_bool(event, "executing") ? ks_now() : 0;
  self->stage = ks_json_get_bool(event, "launching") ? KS_STAGE_LAUNCHING
                : ks_json_get_bool(event, "copying") ? KS_STAGE_COPYING
                                                     : KS_STAGE_EXECUTING;
  json_array_foreach (json_object_get(event, "samples"), i, sample) {
    const json_t *steps = json_object_get(sample, "steps");

    add_sample(&timing->total, sample, "total");
    add_sample(&timing->upload, sample, "upload");
    add_sample(&timing->launch, sample, "launch");
    add_sample(&timing->download, sample, "download");
    add_sample(&timing->overlapped, sample, "overlapped");
    add_sample(&timing->unpinned, sample, "unpinned");
    add_sample(&timing->kernel, sample, "kernel");
    add_sample(&timing->longest_launch, sample, "longest");
    self->n_by_wall_clock +=
        timing->kernel.values != NULL && ks_json_get_bool(sample, "by_wall_clock");
    for (guint step = 0; step < MIN(json_array_size(steps), timing->steps->len); step++)
      ks_samples_add(&((KsStepTime *)timing->steps->pdata[step])->time,
                     json_number_value(json_array_get(steps, step)));
  }
  if (json_object_get(event, "done") != NULL && ks_now() - self->reported_at > PROGRESS_INTERVAL)
    report(self, _("Timing on %s"), 0.4 + 0.6 * ks_json_get_number(event, "done"));
}

static json_t *
call(KsDeviceRun *self, const char *op, json_t *args, KsStage stage, GError **error)
{
  self->heard_at = ks_now();
  self->stage = stage;

  g_autoptr(GError) cause = NULL;
  double timeout = stage == KS_STAGE_SETTING_UP ? SETUP_TIMEOUT : self->timeout + KS_ANSWER_SECONDS;
  json_t *reply =
      ks_worker_call(*self->worker, op, args, timeout, on_event, self, self->cancellable, &cause);

  if (reply != NULL)
    return reply;
  if (self->executing_since > 0)
    self->timing->at_least = ks_now() - self->executing_since;

  g_autofree char *label = ks_timing_dup_label(self->timing);
  KsFailure failure = {.worker = *self->worker,
                       .device = self->timing->device,
                       .label = label,
                       .is_cold = (self->flags & KS_DEVICE_RUN_COLD) != 0,
                       .stage = self->stage,
                       .busy = ks_now() - self->heard_at,
                       .timeout = self->timeout};
  GError *fault = ks_failure_explain(&failure, cause);
  if (!self->guard_touched && self->stage != KS_STAGE_SETTING_UP &&
      !g_error_matches(cause, KS_ERROR, KS_ERROR_LINK))
    ks_watchdog_explain(failure.device, failure.busy, &fault);
  g_propagate_error(error, fault);
  return NULL;
}

static void
add_steps(KsTiming *timing, const KsPlan *plan)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    KsStepTime *time = ks_timing_add_step(timing, step->kernel->name);

    time->local_memory = step->kernel->local_memory;
    time->private_memory = step->kernel->private_memory;
    ks_foreach (KsPlanArg, arg, step->args)
      time->local_memory += arg->local_bytes;
    time->n_axes = step->n_axes;
    memcpy(time->global, step->global, sizeof time->global);
    memcpy(time->local, step->local, sizeof time->local);
  }
}

static void
complete_request(KsDeviceRun *self, json_t *args, GPtrArray *before)
{
  json_t *buffers = json_object_get(args, "buffers"), *item;
  size_t i;

  json_object_set_new(args, "link", json_integer(self->link));
  json_array_foreach (json_object_get(self->widened, "steps"), i, item)
    json_object_set(json_array_get(json_object_get(args, "steps"), i), "widened", item);
  if (self->slabs != NULL) {
    json_object_set_new(args, "slabs", g_steal_pointer(&self->slabs));
    json_array_foreach (buffers, i, item)
      json_object_set_new(item, "stays_on_host", json_true());
  }
  if (self->feed != NULL)
    json_object_set(json_array_get(buffers, ks_json_get_int(self->feed, "taker")), "giver",
                    self->feed);
  if (self->wishes.earlier != NULL)
    json_object_set_new(json_array_get(buffers, self->wishes.peeked), "peek",
                        ks_peek_to_json(&self->wishes.plane));
  if (!(self->flags & KS_DEVICE_RUN_WARM))
    return;

  g_autoptr(GPtrArray) sent = g_steal_pointer(&self->sent);
  json_object_set_new(args, "hurries", json_true());
  json_array_foreach (buffers, i, item)
    json_object_set_new(
        item, "same_data",
        json_boolean(sent != NULL && i < sent->len && sent->pdata[i] == before->pdata[i]));
  self->sent = g_ptr_array_ref(before);
}

KsOutputs *
ks_device_run_execute(KsDeviceRun *self, const KsPlan *plan, GPtrArray *before, double timeout,
                      GError **error)
{
  g_autoptr(GPtrArray) lent = ks_array_list_new();
  json_t *args =
      ks_execute_request_new(plan, self->timing->device, before,
                             (self->flags & KS_DEVICE_RUN_IN_PLACE) != 0, timeout, lent, error);

  if (args == NULL)
    return NULL;
  complete_request(self, args, before);
  if (self->timing->steps->len > 0)
    start_timing(self, self->timing->device);

  KsTiming *timing = self->timing;
  self->timeout = timeout;
  add_steps(timing, plan);
  log_phase(self, "executing");
  report(self, _("First run on %s"), 0.2);
  KsTraffic earlier = ks_worker_get_traffic(*self->worker);
  g_autoptr(json_t) reply = call(self, "execute", args, KS_STAGE_SETTING_UP, error);
  if (reply == NULL)
    return NULL;

  timing->pinning = ks_json_get_number(reply, "pinning");
  timing->first_execution = ks_json_get_number(reply, "execution");
  timing->first_run = timing->context + timing->build + timing->pinning + timing->first_execution;
  timing->bytes_up = ks_json_get_int(reply, "bytes_up");
  timing->bytes_down = ks_json_get_int(reply, "bytes_down");

  KsOutputs *outputs =
      ks_outputs_read(&self->wishes, plan, json_object_get(reply, "buffers"), lent, error);
  self->wishes.earlier = NULL;
  if (outputs == NULL)
    return NULL;

  KsTraffic traffic = ks_worker_get_traffic(*self->worker);
  outputs->printed = ks_worker_dup_output(*self->worker, &outputs->printed_dropped);
  outputs->seconds = ks_json_get_number(reply, "kernel");
  outputs->network =
      (KsNetwork){traffic.seconds - earlier.seconds, (double)(traffic.bytes - earlier.bytes)};
  return outputs;
}

KsOutputs *
ks_device_run_execute_native(KsDeviceRun *self, const KsExperiment *experiment, const KsPlan *plan,
                             GPtrArray *before, GError **error)
{
  g_autoptr(KsOutputs) outputs = ks_outputs_new();
  KsTiming *timing = self->timing;

  self->timeout = experiment->timeout;
  timing->is_reference = ks_native_is_reference(experiment);
  log_phase(self, "executing");
  report(self, _("First run on %s"), 0.2);
  if (!start_worker(self, error))
    return NULL;

  g_autoptr(json_t) reply =
      call(self, "execute-native", ks_native_request_new(experiment, plan, before),
           KS_STAGE_SETTING_UP, error);
  g_autoptr(KsArray) output =
      reply != NULL ? ks_array_from_json(json_object_get(reply, "data"), error) : NULL;
  if (output == NULL)
    return NULL;

  outputs->ignored = ks_native_dup_ignored(experiment, plan, json_object_get(reply, "follows"));
  timing->threads = (guint)ks_json_get_int(reply, "threads");
  timing->first_run = timing->first_execution = ks_json_get_number(reply, "execution");
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    gboolean is_output = g_str_equal(buffer->name, ks_json_get_text(reply, "output"));

    if (is_output && output->count != ks_shape_count(&buffer->shape))
      return ks_fail_null(error, KS_ERROR_FAILED, _("The helper process sent a damaged array."));
    g_ptr_array_add(outputs->after, is_output ? ks_array_ref(output) : NULL);
  }
  return g_steal_pointer(&outputs);
}

void
ks_device_run_set_timeout(KsDeviceRun *self, double timeout)
{
  self->timeout = timeout;
}

gboolean
ks_device_run_sample(KsDeviceRun *self, KsSampleFlags flags, GError **error)
{
  json_t *args =
      json_pack("{sb sb so*}", "brief", (flags & KS_SAMPLE_BRIEFLY) != 0, "kernel_only",
                (flags & KS_SAMPLE_KERNEL_ONLY) != 0, "slabs", g_steal_pointer(&self->slabs));

  log_phase(self, "sampling");
  report(self, _("Timing on %s"), 0.4);
  g_autoptr(json_t) reply =
      call(self, ks_timing_is_on(self->timing, KS_ROUTE_NATIVE) ? "sample-native" : "sample", args,
           KS_STAGE_EXECUTING, error);

  if (json_object_get(reply, "bytes_up") != NULL) {
    self->timing->bytes_up = ks_json_get_int(reply, "bytes_up");
    self->timing->bytes_down = ks_json_get_int(reply, "bytes_down");
  }
  self->slabs_differ = ks_json_get_bool(reply, "slabs_differ");
  self->was_crowded = ks_json_get_bool(reply, "crowded");
  ks_timing_settle_overlap(self->timing,
                           (guint)CLAMP(ks_json_get_int(reply, "slabs"), 0, G_MAXINT));
  return reply != NULL;
}

gboolean
ks_device_run_sample_unpinned(KsDeviceRun *self, GError **error)
{
  if (self->timing->device->kind == KS_DEVICE_CPU)
    return TRUE;

  g_autoptr(KsTiming) shown = self->timing;
  self->timing = ks_timing_copy(shown);

  g_autoptr(json_t) reply =
      call(self, "sample", json_pack("{sb}", "unpinned", TRUE), KS_STAGE_EXECUTING, error);
  return reply != NULL;
}

GPtrArray *
ks_device_run_again(KsDeviceRun *self, const KsPlan *plan, json_t *changes, double timeout,
                    GError **error)
{
  g_autoptr(KsOutputs) outputs = ks_outputs_new();
  double start = ks_now();
  g_autoptr(json_t) reply = ks_worker_call(
      *self->worker, "rerun", json_pack("{si so}", "link", (int)self->link, "buffers", changes),
      timeout, NULL, NULL, self->cancellable, error);

  if (reply == NULL) {
    ks_watchdog_explain(self->timing->device, ks_now() - start, error);
    return NULL;
  }
  for (guint i = 0; i < plan->buffers->len; i++) {
    if (!ks_outputs_add(outputs, &self->wishes, plan->buffers->pdata[i],
                        json_array_get(json_object_get(reply, "outputs"), i), NULL, error))
      return NULL;
  }
  return g_ptr_array_ref(outputs->after);
}
