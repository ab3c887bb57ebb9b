#include "run/ks-run.h"

#include "base/ks-config.h"
#include "plan/ks-plan.h"
#include "run/checks/ks-compare-buffer.h"
#include "run/checks/ks-rerun-checks.h"
#include "run/ks-device-run.h"
#include "run/ks-native-request.h"
#include "run/ks-options-text.h"
#include "run/ks-watchdog.h"

/* A baseline this many times slower than one that matches cannot win, and gets little time. Its
 * first execution may include compiling, for which it gets some seconds more. */
#define HOPELESS 3
#define COMPILING_SECONDS 3

typedef struct {
  const KsRunRequest *request;
  GCancellable *cancellable;
  KsRunStage stage;
  double from, to; /* the part of the progress bar that the present job fills */
  KsPlan *plan;
  GPtrArray *before; /* KsArray, or NULL for zeros, for each of the plan's buffers */
  KsResult *result;
  gboolean was_reset; /* a card, after which no other gets work */
} Run;

static void
run_clear(Run *run)
{
  g_clear_pointer(&run->plan, ks_plan_free);
  g_clear_pointer(&run->before, g_ptr_array_unref);
  g_clear_pointer(&run->result, ks_result_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void
report(const char *phase, double fraction, gpointer data)
{
  const Run *run = data;

  if (run->request->on_progress != NULL)
    run->request->on_progress(run->stage, phase,
                              run->from + (run->to - run->from) * MAX(fraction, 0),
                              run->request->data);
}

static void
enter(Run *run, KsRunStage stage, double from, double to)
{
  run->stage = stage;
  run->from = from;
  run->to = to;
}

/* As most scaled scans do, which is no cause for alarm under a headline. */
static gboolean
only_loses_precision(const KsPlanBuffer *buffer)
{
  if (buffer->data == NULL || buffer->data->array->dtype != KS_FLOAT64 ||
      buffer->dtype != KS_FLOAT32)
    return FALSE;

  const KsSummary *summary = ks_array_summarize(buffer->data->array);
  double largest = MAX(-summary->finite_min, summary->finite_max);
  return largest >= FLT_MIN && largest <= FLT_MAX;
}

static gboolean
make_data(Run *run, GError **error)
{
  report(_("Preparing the data"), 0.1, run);
  run->before = ks_array_list_new();
  ks_foreach (KsPlanBuffer, buffer, run->plan->buffers) {
    g_autofree char *loss = NULL;
    KsArray *values = NULL;

    if (buffer->fill != KS_FILL_ZEROS &&
        (values = ks_fill_make(buffer, &loss, run->cancellable, error)) == NULL)
      return FALSE;
    g_ptr_array_add(run->before, values);
    for (char **note = buffer->data != NULL ? buffer->data->notes : NULL;
         note != NULL && *note != NULL; note++)
      ks_result_add_notice(run->result, KS_SEVERITY_NOTE, "file", "%s: %s", buffer->name, *note);
    if (loss != NULL && only_loses_precision(buffer))
      ks_result_add_notice(run->result, KS_SEVERITY_NOTE, "values-lost", "%s: %s", buffer->name,
                           _("Values were rounded to float32, which keeps about seven digits."));
    else if (loss != NULL)
      ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "values-lost", "%s: %s", buffer->name,
                           loss);
  }
  return TRUE;
}

static void
describe_run(Run *run)
{
  const KsExperiment *experiment = run->request->experiment;
  const KsPlanStep *first = run->plan->steps->pdata[0];
  KsResult *result = run->result;
  g_autofree char *source_name = ks_experiment_dup_source_name(experiment);

  ks_set_string(&result->title,
                *experiment->title != '\0' ? experiment->title : first->kernel->name);
  ks_set_string(&result->source_name, source_name);
  ks_set_string(&result->source, experiment->source);
  g_auto(GStrv) setup = ks_plan_describe(run->plan, experiment);
  g_free(result->setup);
  result->setup = g_strjoinv("\n", setup);
  g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  result->software = g_strjoin(", ", "Kernelscope " KS_VERSION, system, NULL);
  result->options = ks_experiment_describe_options(experiment);
  result->tolerance = run->plan->tolerance;
  result->workload = run->plan->workload;
  ks_foreach (KsProblem, problem, run->plan->problems) {
    g_autofree char *text = ks_problem_to_string(problem, run->plan);

    if (!problem->is_forecast)
      ks_result_add_notice(result, problem->severity, "set-up", "%s", text);
  }
}

static KsArray *
ref_if_set(KsArray *array)
{
  return array != NULL ? ks_array_ref(array) : NULL;
}

static void
compare_with_reference(Run *run, const KsPlanBuffer *planned, KsResultBuffer *buffer)
{
  KsArray *file = planned->reference->array,
          *actual = buffer->after != NULL ? buffer->after : buffer->before;

  if (actual == NULL)
    return;
  buffer->reference =
      file->untyped && planned->param->is_struct
          ? ks_fill_from_device(planned, file, NULL)
          : ks_array_view(file, file->untyped ? planned->dtype : file->dtype, &planned->shape);
  if (buffer->reference == NULL) {
    ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "not-compared",
                         _("There was not enough memory to check %s against its file."),
                         buffer->name);
    return;
  }
  g_ptr_array_add(run->result->comparisons,
                  ks_compare_buffer(planned, actual, buffer->reference, run->plan->tolerance));
}

static void
record_buffers(Run *run, const KsDeviceRun *trial)
{
  gboolean any_changed = FALSE;

  for (guint i = 0; i < trial->changed->len; i++)
    any_changed = any_changed || g_array_index(trial->changed, gboolean, i);
  if (!any_changed)
    ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "nothing-changed",
                         _("The kernel changed no buffer, so these times may be of no work at all. "
                           "Check its inputs, its sizes and the global size."));

  for (guint i = 0; i < run->plan->buffers->len; i++) {
    const KsPlanBuffer *planned = run->plan->buffers->pdata[i];
    KsResultBuffer *buffer =
        ks_result_add_buffer(run->result, planned->name, g_array_index(trial->roles, KsRole, i));
    gboolean changed = g_array_index(trial->changed, gboolean, i);

    buffer->before = ref_if_set(run->before->pdata[i]);
    buffer->after = ref_if_set(trial->after->pdata[i]);
    if (buffer->after != NULL)
      ks_fill_inherit_layout(run->plan, run->before, planned, buffer->after);
    if (planned->reference != NULL)
      compare_with_reference(run, planned, buffer);

    if (changed && buffer->role == KS_ROLE_INPUT)
      ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "input-changed",
                           _("The kernel changes %s, which is marked as an input, so it is neither "
                             "downloaded nor compared."),
                           buffer->name);
  }
}

/* A wrong guess is the commonest reason for going out of bounds, so the sizes go with the error. */
static gboolean
fail_with_setup(const Run *run, const GError *cause, GError **error)
{
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_OVERRUN) ||
      g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    return ks_fail(error, cause->code, "%s\n\n%s\n%s", cause->message, _("It ran with:"),
                   run->result->setup);
  g_propagate_error(error, g_error_copy(cause));
  return FALSE;
}

static gboolean
check_watchdog(Run *run, KsProgram *program, GError **error)
{
  const KsRunRequest *request = run->request;

  if (request->ignores_watchdog || request->device->watchdog <= 0)
    return TRUE;
  report(_("Trying smaller sizes first"), 0, run);
  return ks_watchdog_check(request->experiment, program, request->inputs, request->device,
                           run->cancellable, error);
}

static gboolean
run_device(Run *run, GError **error)
{
  const KsRunRequest *request = run->request;
  g_auto(KsDeviceRun) trial = {
      request->experiment, request->device, FALSE, run->cancellable, report, run, request->brief};

  enter(run, KS_RUN_PREPARING, 0, 0.1);
  g_autoptr(KsProgram) program = ks_device_run_build(&trial, error);
  if (program == NULL ||
      (request->on_built != NULL && !request->on_built(program, request->data, error)) ||
      !ks_inputs_update(request->inputs, request->experiment, report, run, run->cancellable, error))
    return FALSE;

  enter(run, KS_RUN_PREPARING, 0.1, 0.55);
  run->plan = ks_plan_new(request->experiment, program, request->inputs, request->device);
  if (!ks_plan_check(run->plan, error) || !check_watchdog(run, program, error))
    return FALSE;
  describe_run(run);
  if (!make_data(run, error))
    return FALSE;

  run->stage = KS_RUN_DEVICE;
  trial.keep_worker = TRUE;
  g_autoptr(GError) cause = NULL;
  if (!ks_device_run_execute(&trial, run->plan, run->before, &cause) ||
      !ks_device_run_sample(&trial, &cause))
    return fail_with_setup(run, cause, error);

  run->result->device = ks_timing_ref(trial.timing);
  ks_set_string(&run->result->printed, trial.printed);
  run->result->printed_dropped = trial.printed_dropped;
  if (*trial.printed != '\0')
    ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "prints",
                         _("The kernel prints, and printing is part of its time. Remove printf "
                           "before you trust the figures."));
  record_buffers(run, &trial);
  run->was_reset = !ks_rerun_checks(&trial, run->plan, run->before, run->result);
  return TRUE;
}

/* A buffer that only one side changed is compared too: the other side still holds the input. */
static void
compare_outputs(Run *run, const KsDeviceRun *trial)
{
  for (guint i = 0; i < run->result->buffers->len; i++) {
    const KsResultBuffer *buffer = run->result->buffers->pdata[i];
    const KsArray *theirs = trial->after->pdata[i];
    const KsArray *actual = buffer->after != NULL ? buffer->after : buffer->before;
    const KsArray *expected = theirs != NULL ? theirs : buffer->before;

    if (theirs == NULL && trial->device->is_native)
      continue;
    if (actual != expected && actual != NULL && expected != NULL)
      g_ptr_array_add(
          trial->timing->comparisons,
          ks_compare_buffer(run->plan->buffers->pdata[i], actual, expected, run->plan->tolerance));
  }
}

static void
keep_as_reference(Run *run, const KsDeviceRun *trial)
{
  for (guint i = 0; i < run->result->buffers->len; i++) {
    KsResultBuffer *buffer = run->result->buffers->pdata[i];

    if (buffer->reference == NULL && buffer->after != NULL)
      buffer->reference = ref_if_set(trial->after->pdata[i]);
  }
}

/* The time of the fastest baseline so far that matches, or 0. */
static double
find_time_to_beat(const KsResult *result)
{
  double best = 0;

  ks_foreach (KsTiming, timing, result->baselines) {
    if (timing->state == KS_TIMING_DONE && timing->comparisons->len > 0 &&
        ks_comparisons_find_mismatch(timing->comparisons) == NULL &&
        (best == 0 || timing->total.median < best))
      best = timing->total.median;
  }
  return ks_timing_is_cpu(result->device) ? 0 : best;
}

/* The plan is for the chosen device even so: sizes may depend on the device. */
static gboolean
execute_variant(Run *run, KsDeviceRun *trial, KsProgram *program, GError **error)
{
  const KsRunRequest *request = run->request;
  g_autoptr(KsPlan) plan =
      ks_plan_new(trial->experiment, program, request->inputs, request->device);
  g_autoptr(GPtrArray) before = ks_plan_check(plan, error)
                                    ? ks_variant_share_data(plan, run->plan, run->before, error)
                                    : NULL;

  return before != NULL && ks_device_run_execute(trial, plan, before, error);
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

static gboolean
execute_baseline(Run *run, KsDeviceRun *trial, gboolean is_variant, GError **error)
{
  if (trial->device->is_native)
    return ks_device_run_execute_native(trial, run->plan, run->before, error);

  g_autoptr(KsProgram) program = ks_device_run_build(trial, error);
  if (program == NULL)
    return FALSE;
  if (is_variant)
    return execute_variant(run, trial, program, error);

  gboolean executed = ks_device_run_execute(trial, run->plan, run->before, error);
  use_own_memory_figures(run->plan, program, trial->timing);
  return executed;
}

/* Says which setting the CPU has. FALSE if its own no longer suits the experiment. */
static gboolean
accept_cpu_setting(Run *run, const KsTiming *timing, const GError *error)
{
  const KsExperiment *experiment = run->request->experiment;
  g_autofree char *setting = ks_variant_describe(experiment, experiment->cpu_setting);
  gboolean suits = error != NULL ? g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
                                       g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT)
                                 : ks_comparisons_find_mismatch(timing->comparisons) == NULL;

  if (suits)
    ks_result_add_notice(run->result, KS_SEVERITY_NOTE, "cpu-setting",
                         _("On the CPU, %s ran with its own setting, kept from tuning: %s."),
                         timing->device->runtime, setting);
  else
    ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "cpu-setting-unused",
                         _("The CPU’s own setting (%s) failed or gave other outputs on %s, so it "
                           "ran with the device’s, which may be slower there. Tune again."),
                         setting, timing->device->runtime);
  return suits;
}

/* FALSE, with nothing recorded, if the CPU's own setting was asked for and cannot be used. */
static gboolean
run_baseline(Run *run, KsDevice *device, gboolean one_thread, gboolean own_setting,
             GCancellable *stop)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_copy(run->request->experiment);
  g_auto(KsDeviceRun) trial = {experiment, device, one_thread,         stop,
                               report,     run,    run->request->brief};
  g_autoptr(GError) error = NULL;
  double hopeless = run->request->rivals == NULL ? HOPELESS * find_time_to_beat(run->result) : 0;

  if (hopeless > 0)
    experiment->timeout = MIN(experiment->timeout, hopeless + COMPILING_SECONDS);
  if (own_setting)
    ks_variant_apply(experiment, experiment->cpu_setting);
  if (execute_baseline(run, &trial, own_setting, &error)) {
    trial.brief = trial.brief || (hopeless > 0 && trial.timing->first_execution > hopeless);
    ks_device_run_sample(&trial, &error);
  }

  KsTiming *timing = trial.timing;
  gboolean skipped = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  if (error == NULL || (skipped && timing->total.median > 0 && timing->kernel.median > 0)) {
    timing->state = KS_TIMING_DONE;
    if (!g_cancellable_is_cancelled(run->cancellable))
      compare_outputs(run, &trial);
  } else {
    timing->state = skipped                                                ? KS_TIMING_SKIPPED
                    : g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT) ? KS_TIMING_TIMED_OUT
                                                                           : KS_TIMING_FAILED;
    ks_set_string(&timing->problem, error->message);
    run->was_reset |= ks_error_is_reset(error);
  }
  if (trial.ignored != NULL && ks_comparisons_find_mismatch(timing->comparisons) != NULL)
    ks_result_add_notice(run->result, KS_SEVERITY_WARNING, "native-ignores",
                         _("The example’s native C version does not follow your change to %s, so "
                           "it computes something else. Undo that change, and use the example’s "
                           "parameters or your own data instead."),
                         trial.ignored);
  if (own_setting && !accept_cpu_setting(run, timing, error))
    return FALSE;
  if (timing->state == KS_TIMING_DONE && (!device->is_native || timing->is_reference))
    keep_as_reference(run, &trial);
  g_ptr_array_add(run->result->baselines, ks_timing_ref(timing));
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

static void
hand_out_pending(const Run *run)
{
  g_autoptr(KsResult) pending = ks_result_copy(run->result);

  pending->pending = TRUE;
  if (run->request->on_device_done != NULL)
    run->request->on_device_done(pending, run->request->data);
}

static void
run_baselines(Run *run, GPtrArray *devices, gboolean one_thread)
{
  g_autoptr(GCancellable) stop = g_cancellable_new();
  gulong on_cancel = link_cancellable(run->cancellable, stop);
  gulong on_skip = link_cancellable(run->request->skip, stop);

  for (guint i = 0; i < devices->len; i++) {
    KsDevice *device = devices->pdata[i];
    gboolean own_setting = !one_thread && device->kind == KS_DEVICE_CPU && !device->is_native &&
                           run->request->experiment->cpu_setting->len > 0;

    if (run->was_reset && device->watchdog > 0)
      continue;
    enter(run, KS_RUN_BASELINE, 0.55 + 0.45 * i / devices->len,
          0.55 + 0.45 * (i + 1) / devices->len);
    if (!run_baseline(run, device, one_thread, own_setting, stop))
      run_baseline(run, device, one_thread, FALSE, stop);
    if (run->request->rivals != NULL && !g_cancellable_is_cancelled(stop))
      hand_out_pending(run);
  }
  g_cancellable_disconnect(run->cancellable, on_cancel);
  g_cancellable_disconnect(run->request->skip, on_skip);
}

KsResult *
ks_run(const KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  g_auto(Run) run = {request, cancellable, .result = ks_result_new()};
  g_autoptr(GPtrArray) opponents = g_ptr_array_new();
  gboolean on_cpu = request->device->kind == KS_DEVICE_CPU;

  if (!run_device(&run, error))
    return NULL;

  g_autoptr(KsDevice) native = ks_native_device_new(request->devices);
  if (*request->experiment->native != '\0')
    g_ptr_array_add(opponents, native);
  ks_foreach (KsDevice, device, request->devices) {
    if (!on_cpu && device->kind == KS_DEVICE_CPU)
      g_ptr_array_add(opponents, device);
  }
  if (on_cpu)
    g_ptr_array_add(opponents, request->device);

  if (opponents->len > 0 || request->rivals != NULL)
    hand_out_pending(&run);
  run_baselines(&run, request->rivals != NULL ? request->rivals : opponents,
                on_cpu && request->rivals == NULL);
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL
                                                                  : g_steal_pointer(&run.result);
}
