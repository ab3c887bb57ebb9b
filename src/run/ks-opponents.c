#include "run/ks-opponents.h"

#include "ipc/remote/ks-host.h"
#include "run/checks/ks-rounding.h"
#include "run/ks-providers.h"
#include "run/ks-watchdog.h"

/* A baseline this many times slower than one that matches cannot win, and is stopped. The time
 * limit begins once the first kernel has been compiled, so only later ones need seconds for that.
 */
#define HOPELESS 2
#define GRACE_SECONDS 1
#define COMPILING_SECONDS 3

/* Chance seldom makes one execution this much sooner. Where it does, a series is wasted. */
#define CLEARLY_SOONER 1.2

/* The time of the fastest baseline so far that matches, or 0. */
static double
find_time_to_beat(const KsResult *result)
{
  double best = 0;

  ks_foreach (KsTiming, timing, result->baselines) {
    if (ks_timing_is_verified(timing) && (best == 0 || timing->total.median < best))
      best = timing->total.median;
  }
  return ks_timing_is_cpu(result->device) ? 0 : best;
}

static double
allow_for_compiling(const KsPlan *plan)
{
  double seconds = GRACE_SECONDS + COMPILING_SECONDS * (plan->steps->len - 1);

  ks_foreach (KsPlanStep, step, plan->steps)
    seconds += step->by_round != NULL ? COMPILING_SECONDS : 0;
  return seconds;
}

/* A buffer that only one side changed is compared too: the other side still holds the input. */
static void
compare_outputs(KsPrepared *self, KsTiming *timing, const KsOutputs *outputs, GCancellable *stop)
{
  for (guint i = 0; i < self->result->buffers->len; i++) {
    const KsResultBuffer *buffer = self->result->buffers->pdata[i];
    const KsArray *theirs = outputs->after->pdata[i];
    const KsArray *actual = buffer->after != NULL ? buffer->after : buffer->before;
    const KsArray *expected = theirs != NULL ? theirs : buffer->before;

    if (theirs == NULL && ks_timing_is_on(timing, KS_ROUTE_NATIVE))
      continue;
    if (actual != expected && actual != NULL && expected != NULL)
      g_ptr_array_add(timing->comparisons, ks_compare_output(self, i, actual, expected, stop));
  }
}

static void
keep_as_reference(KsPrepared *self, const KsOutputs *outputs)
{
  for (guint i = 0; i < self->result->buffers->len; i++) {
    KsResultBuffer *buffer = self->result->buffers->pdata[i];

    if (buffer->reference == NULL && buffer->after != NULL)
      buffer->reference = ks_array_ref_if_set(outputs->after->pdata[i]);
  }
}

/* The plan's figures are from the chosen device's compiler. */
static void
use_own_memory_figures(const KsPlan *plan, const KsProgram *program, KsTiming *timing)
{
  for (guint i = 0; i < timing->steps->len; i++) {
    KsStepTime *time = timing->steps->pdata[i];
    const KsKernel *planned = ((KsPlanStep *)plan->steps->pdata[i])->kernel;
    const KsKernel *own = ks_program_find_kernel(program, planned->name);

    if (own != NULL) {
      time->local_memory = time->local_memory - planned->local_memory + own->local_memory;
      time->private_memory = own->private_memory;
    }
  }
}

static KsOutputs *
execute_variant(KsPrepared *self, KsDeviceRun *device_run, const KsExperiment *variant,
                KsProgram *program, GError **error)
{
  g_autoptr(KsPlan) plan = ks_prepared_plan_variant(self, variant, program, error);
  g_autoptr(GPtrArray) before =
      plan != NULL ? ks_variant_share_data(plan, self->plan, self->before, error) : NULL;

  return before != NULL && ks_device_run_widen(device_run, variant, plan, error)
             ? ks_device_run_execute(device_run, plan, before, variant->timeout, error)
             : NULL;
}

static KsOutputs *
execute(KsPrepared *self, KsDeviceRun *device_run, const KsExperiment *experiment,
        gboolean is_variant, GCancellable *stop, GError **error)
{
  KsTiming *timing = ks_device_run_get_timing(device_run);

  if (ks_timing_is_on(timing, KS_ROUTE_NATIVE))
    return ks_device_run_execute_native(device_run, experiment, self->plan, self->before, error);
  if (!is_variant && (ks_timing_is_on(timing, KS_ROUTE_WIDENED) ||
                      ks_device_translates(timing->device, self->plan->program->language)))
    return ks_device_run_widen(device_run, experiment, self->plan, error)
               ? ks_device_run_execute(device_run, self->plan, self->before, experiment->timeout,
                                       error)
               : NULL;

  g_autoptr(KsProgram) program = ks_device_run_build(device_run, experiment, error);
  if (program == NULL || !ks_program_check(program, error) ||
      !ks_prepared_check_watchdog(self, timing->device, stop, error))
    return NULL;
  /* Clang and NVRTC have different names for what is static or takes a texture. */
  if (is_variant || program->language == KS_LANGUAGE_CUDA)
    return execute_variant(self, device_run, experiment, program, error);

  KsOutputs *outputs =
      ks_device_run_execute(device_run, self->plan, self->before, experiment->timeout, error);
  use_own_memory_figures(self->plan, program, timing);
  return outputs;
}

/* Says which setting the CPU has. FALSE if its own no longer suits the experiment. */
static gboolean
accept_cpu_setting(KsPrepared *self, const KsTiming *timing, const GError *error)
{
  const KsExperiment *experiment = self->request.experiment;
  g_autofree char *setting = ks_variant_describe(experiment, experiment->cpu_setting);
  gboolean suits = error != NULL ? g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
                                       g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT)
                                 : ks_comparisons_find_mismatch(timing->comparisons) == NULL;

  if (suits)
    ks_result_add_notice(self->result, KS_SEVERITY_NOTE, "cpu-setting",
                         _("On the CPU, %s ran with its own setting, kept from tuning: %s."),
                         timing->device->runtime, setting);
  else
    ks_result_add_notice(self->result, KS_SEVERITY_WARNING, "cpu-setting-unused",
                         _("The CPU’s own setting (%s) failed or gave other outputs on %s, so it "
                           "ran with the device’s, which may be slower there. Tune again."),
                         setting, timing->device->runtime);
  return suits;
}

/* The CPU keeps a warp in step only where the source asks for that. */
static void
name_lockstep(KsPrepared *self)
{
  ks_foreach (KsPlanStep, step, self->plan->steps) {
    if (step->kernel->language == KS_LANGUAGE_CUDA && ks_plan_step_count_local_bytes(step) > 0 &&
        !ks_result_has_notice(self->result, "lockstep"))
      ks_result_add_notice(self->result, KS_SEVERITY_WARNING, "lockstep",
                           _("%s uses shared memory. If one thread writes there what another "
                             "reads, with no __syncthreads() or __syncwarp() between, a GPU is "
                             "often right by luck, since a warp runs in step. The CPU is not."),
                           step->kernel->name);
  }
}

/* `outputs` is NULL if it did not get that far. */
static void
conclude(KsPrepared *self, KsTiming *timing, const KsOutputs *outputs, GCancellable *stop,
         const GError *error)
{
  gboolean skipped = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  if (outputs == NULL ||
      (error != NULL && !(skipped && timing->total.median > 0 && timing->kernel.median > 0))) {
    timing->state = skipped                                                ? KS_TIMING_SKIPPED
                    : g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT) ? KS_TIMING_TIMED_OUT
                                                                           : KS_TIMING_FAILED;
    ks_set_string(&timing->problem, error->message);
    self->was_reset |= ks_error_is_reset(error);
    return;
  }

  timing->state = KS_TIMING_DONE;
  if (!g_cancellable_is_cancelled(self->cancellable))
    compare_outputs(self, timing, outputs, stop);
  if (ks_timing_is_cpu(timing) && ks_comparisons_find_mismatch(timing->comparisons) != NULL)
    name_lockstep(self);
  if (outputs->ignored != NULL && ks_comparisons_find_mismatch(timing->comparisons) != NULL)
    ks_result_add_notice(self->result, KS_SEVERITY_WARNING, KS_NOTICE_NATIVE_IGNORES,
                         _("The example’s native C version does not follow your change to %s, so "
                           "it computes something else. Undo that change, and use the example’s "
                           "parameters or your own data instead."),
                         outputs->ignored);
}

/* GPUs and the widened kernel forgive a return before a barrier. CPU runtimes crash or go wrong. */
static void
excuse_skipped_barrier(const KsResult *result, KsTiming *timing)
{
  const KsTiming *widened = ks_result_find_widened(result);

  if (widened == NULL || !widened->may_skip_barrier || !ks_timing_is_cpu(timing) ||
      ks_timing_is_on(timing, KS_ROUTE_NATIVE) ||
      (widened != result->device && !ks_timing_is_verified(widened)) ||
      (timing->state != KS_TIMING_FAILED &&
       ks_comparisons_find_mismatch(timing->comparisons) == NULL))
    return;
  timing->state = KS_TIMING_FAILED;
  g_ptr_array_set_size(timing->comparisons, 0);
  ks_set_string(&timing->problem, _("It went wrong as written, as it does on a CPU runtime if a "
                                    "work-item returns before a barrier."));
}

static gboolean
is_failed_cpu(const KsTiming *timing)
{
  return ks_timing_is_cpu(timing) && timing->state == KS_TIMING_FAILED;
}

/* If CUDA fails even with one lane, that it was not vectorised is no news, nor is the same reason
 * from a second runtime. */
static void
keep_one_refusal(KsResult *result)
{
  const KsTiming *kept = NULL;

  ks_foreach (KsTiming, timing, result->baselines) {
    if (kept == NULL && is_failed_cpu(timing) && timing->device->route <= KS_ROUTE_SCALAR)
      kept = timing;
  }
  for (guint i = result->baselines->len; kept != NULL && i-- > 0;) {
    const KsTiming *timing = result->baselines->pdata[i];

    if (timing != kept && is_failed_cpu(timing) &&
        (ks_timing_is_on(timing, KS_ROUTE_WIDENED) || g_str_equal(timing->problem, kept->problem)))
      g_ptr_array_remove_index(result->baselines, i);
  }
}

/* OpenMP's threads spin while they wait, which is quickest on idle cores. Where two share a core,
 * each wait lasts a whole time slice, and the speedup could be a hundred times too high. Replaces
 * `timing` if threads that sleep do better. */
static void
retime_native_asleep(KsPrepared *self, const KsExperiment *experiment, KsSampleFlags flags,
                     GCancellable *stop, KsTiming **timing)
{
  g_autoptr(KsDevice) device = ks_device_copy((*timing)->device);

  g_debug("run: the cores are crowded");
  device->environment = g_strdupv((char *[]){"OMP_WAIT_POLICY=passive", NULL});

  g_autoptr(KsDeviceRun) device_run = ks_device_run_new(device, 0, ks_prepared_report, self, stop);
  g_autoptr(KsOutputs) outputs = execute(self, device_run, experiment, FALSE, stop, NULL);
  KsTiming *asleep = ks_device_run_get_timing(device_run);
  /* A first execution also maps its memory, so it is set against the other first one too. */
  double to_beat = MAX((*timing)->total.median, (*timing)->first_execution / CLEARLY_SOONER);
  if (outputs != NULL && asleep->first_execution < to_beat &&
      ks_device_run_sample(device_run, flags, NULL) &&
      asleep->total.median < (*timing)->total.median) {
    ks_timing_unref(*timing);
    *timing = ks_timing_ref(asleep);
  }
}

/* FALSE, with nothing recorded, if the CPU's own setting was asked for and cannot be used. */
static gboolean
time_opponent(KsPrepared *self, const KsOpponent *opponent, gboolean own_setting,
              GCancellable *stop)
{
  KsDevice *device = opponent->device;
  gboolean brief = self->request.purpose != KS_PURPOSE_TIME || (opponent->roles & KS_OPPONENT_HOME);
  KsDeviceRunFlags flags =
      (brief ? 0 : KS_DEVICE_RUN_COLD) |
      (opponent->roles & KS_OPPONENT_ONE_THREAD ? KS_DEVICE_RUN_ONE_THREAD : 0);
  g_autoptr(KsDeviceRun) device_run =
      ks_device_run_new(device, flags, ks_prepared_report, self, stop);
  g_autoptr(KsTiming) timing = ks_timing_ref(ks_device_run_get_timing(device_run));
  g_autoptr(KsExperiment) experiment = ks_experiment_copy(self->request.experiment);
  g_autoptr(GError) error = NULL;
  double hopeless =
      opponent->roles & KS_OPPONENT_BASELINE ? HOPELESS * find_time_to_beat(self->result) : 0;

  if (hopeless > 0)
    experiment->timeout = MIN(experiment->timeout, hopeless + allow_for_compiling(self->plan));
  if (own_setting)
    ks_variant_apply(experiment, experiment->cpu_setting);

  g_autoptr(KsOutputs) outputs = execute(self, device_run, experiment, own_setting, stop, &error);
  brief = brief || (hopeless > 0 && timing->first_execution > hopeless);

  KsSampleFlags how = brief ? KS_SAMPLE_BRIEFLY : 0;
  gboolean was_crowded = outputs != NULL && ks_purpose_is_timed(self->request.purpose) &&
                         ks_device_run_sample(device_run, how, &error) &&
                         ks_device_run_was_crowded(device_run);
  g_clear_pointer(&device_run, ks_device_run_unref);
  if (was_crowded)
    retime_native_asleep(self, experiment, how, stop, &timing);

  if (opponent->roles & KS_OPPONENT_HOME) {
    self->result->network.here_seconds = timing->total.median;
    return TRUE;
  }
  conclude(self, timing, outputs, stop, error);
  if (own_setting && !accept_cpu_setting(self, timing, error))
    return FALSE;
  excuse_skipped_barrier(self->result, timing);
  if (outputs != NULL && timing->state == KS_TIMING_DONE &&
      ((opponent->roles & KS_OPPONENT_REFERENCE) || timing->is_reference ||
       ks_timing_is_verified(timing)))
    keep_as_reference(self, outputs);
  g_ptr_array_add(self->result->baselines, g_steal_pointer(&timing));
  if (self->plan->program->language == KS_LANGUAGE_CUDA)
    keep_one_refusal(self->result);
  return TRUE;
}

static void
pass_on(GCancellable *from, gpointer to)
{
  g_cancellable_cancel(to);
}

static gulong
link_cancellable(GCancellable *from, GCancellable *to)
{
  return from != NULL ? g_cancellable_connect(from, G_CALLBACK(pass_on), to, NULL) : 0;
}

void
ks_hand_out_pending(const KsRunRequest *request, const KsResult *result)
{
  if (request->on_device_done == NULL)
    return;

  /* Its pictures need these, and would otherwise take cores from a baseline to make them. */
  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    if (buffer->before != NULL)
      ks_array_summarize(buffer->before);
    if (buffer->after != NULL)
      ks_array_summarize(buffer->after);
  }

  g_autoptr(KsResult) pending = ks_result_copy(result);
  pending->pending = TRUE;
  request->on_device_done(pending, request->data);
}

static gboolean
time_opponents(KsPrepared *self, GPtrArray *opponents, gboolean shows_each, GError **error)
{
  g_autoptr(GCancellable) stop = g_cancellable_new();
  gulong on_cancel = link_cancellable(self->cancellable, stop);
  gulong on_skip = link_cancellable(self->request.skip, stop);

  if (opponents->len > 0 || shows_each)
    ks_hand_out_pending(&self->request, self->result);
  for (guint i = 0; i < opponents->len; i++) {
    const KsOpponent *opponent = opponents->pdata[i];
    gboolean own_setting =
        (opponent->roles & KS_OPPONENT_TUNED) && self->request.experiment->cpu_setting->len > 0;

    if (self->was_reset && opponent->device->watchdog > 0)
      continue;
    ks_prepared_enter(self, KS_RUN_BASELINE, 0.55 + 0.45 * i / opponents->len,
                      0.55 + 0.45 * (i + 1) / opponents->len);
    if (!time_opponent(self, opponent, own_setting, stop))
      time_opponent(self, opponent, FALSE, stop);
    if ((shows_each || (opponent->device->route == KS_ROUTE_NATIVE && i + 1 < opponents->len)) &&
        !g_cancellable_is_cancelled(stop))
      ks_hand_out_pending(&self->request, self->result);
  }
  g_cancellable_disconnect(self->cancellable, on_cancel);
  g_cancellable_disconnect(self->request.skip, on_skip);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error) &&
         ks_host_check(self->request.device->host.name, error);
}

gboolean
ks_time_baselines(KsPrepared *self, GError **error)
{
  g_autoptr(GPtrArray) opponents = ks_providers_list_opponents(&self->request);

  return time_opponents(self, opponents, FALSE, error);
}

gboolean
ks_time_rivals(KsPrepared *self, GPtrArray *rivals, GError **error)
{
  g_autoptr(GPtrArray) opponents = ks_providers_cast_rivals(&self->request, rivals);

  return time_opponents(self, opponents, TRUE, error);
}

gboolean
ks_check_widened(KsPrepared *self, GError **error)
{
  KsOpponent as_written = {self->request.device->as_written, KS_OPPONENT_REFERENCE};

  if (as_written.device == NULL)
    return TRUE;
  time_opponent(self, &as_written, FALSE, self->cancellable);

  const KsTiming *timing = self->result->baselines->pdata[0];
  if (timing->state != KS_TIMING_DONE)
    ks_result_add_notice(
        self->result, KS_SEVERITY_WARNING, "not-compared",
        _("The vectorised kernel could not be checked against the kernel as written. %s"),
        timing->problem);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error) &&
         ks_host_check(self->request.device->host.name, error);
}
