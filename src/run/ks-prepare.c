#include "run/ks-prepare.h"

#include "base/ks-config.h"
#include "ipc/remote/ks-host.h"
#include "model/experiment/ks-chain.h"
#include "run/checks/ks-watchdog-forecast.h"
#include "run/ks-options-text.h"
#include "run/ks-slabs.h"
#include "source/ks-macros.h"

void
ks_prepared_free(KsPrepared *self)
{
  g_clear_pointer(&self->device_run, ks_device_run_unref);
  g_clear_pointer(&self->plan, ks_plan_free);
  g_clear_pointer(&self->before, g_ptr_array_unref);
  g_clear_pointer(&self->outputs, ks_outputs_free);
  g_clear_pointer(&self->losses, g_ptr_array_unref);
  g_clear_pointer(&self->movements, g_ptr_array_unref);
  json_decref(self->slabs);
  ks_result_unref(self->result);
  g_free(self);
}

void
ks_prepared_enter(KsPrepared *self, KsRunStage stage, double from, double to)
{
  self->stage = stage;
  self->from = from;
  self->to = to;
}

void
ks_prepared_report(const char *phase, double fraction, gpointer self)
{
  const KsPrepared *prepared = self;

  if (prepared->request.on_progress != NULL)
    prepared->request.on_progress(
        prepared->stage, phase, prepared->from + (prepared->to - prepared->from) * MAX(fraction, 0),
        prepared->request.data);
}

gboolean
ks_prepared_check_watchdog(KsPrepared *self, KsDevice *device, GCancellable *cancellable,
                           GError **error)
{
  const KsRunRequest *request = &self->request;

  if (request->ignores_watchdog || device->watchdog <= 0)
    return TRUE;

  g_debug("run: trying smaller sizes on %s", device->name);
  ks_prepared_report(_("Trying smaller sizes first"), 0, self);
  return ks_watchdog_check(request->experiment, self->plan->program, request->inputs, device,
                           device == request->device ? ks_slabs_get_share(self) : 1, cancellable,
                           error);
}

KsPlan *
ks_prepared_plan_variant(const KsPrepared *self, const KsExperiment *variant, KsProgram *program,
                         GError **error)
{
  g_autoptr(KsPlan) plan =
      ks_plan_new(variant, program, self->request.inputs, self->request.device);

  if (self->request.names_options)
    ks_plan_name_options(plan, self->request.link);
  return ks_plan_check(plan, error) ? g_steal_pointer(&plan) : NULL;
}

static gboolean
fill_buffer(KsPrepared *self, guint index, const KsPrepared *last, GError **error)
{
  const KsPlanBuffer *buffer = self->plan->buffers->pdata[index];
  g_autofree char *loss = NULL;
  KsArray *values = NULL;

  if (last != NULL && index < last->before->len &&
      ks_fill_is_same(buffer, last->plan->buffers->pdata[index])) {
    values = ks_array_ref_if_set(last->before->pdata[index]);
    loss = g_strdup(last->losses->pdata[index]);
  } else if (buffer->fill != KS_FILL_ZEROS &&
             (values = ks_fill_make(buffer, &loss, self->cancellable, error)) == NULL) {
    return FALSE;
  }
  g_ptr_array_add(self->before, values);
  g_ptr_array_add(self->losses, g_steal_pointer(&loss));
  return TRUE;
}

static gboolean
make_data(KsPrepared *self, const KsPrepared *last, GError **error)
{
  double start = ks_now();

  g_debug("run: making the data of %u buffers", self->plan->buffers->len);
  ks_prepared_report(_("Preparing the data"), 0.1, self);
  self->before = ks_array_list_new();
  self->losses = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->plan->buffers->len; i++) {
    const KsPlanBuffer *buffer = self->plan->buffers->pdata[i];

    if (!fill_buffer(self, i, last, error))
      return FALSE;

    const char *loss = self->losses->pdata[i];
    for (char **note = buffer->data != NULL ? buffer->data->notes : NULL;
         note != NULL && *note != NULL; note++)
      ks_result_add_notice(self->result, KS_SEVERITY_NOTE, "file", "%s: %s", buffer->name, *note);
    /* As most scaled scans are, which is no cause for alarm under a headline. */
    if (loss != NULL && buffer->dtype == KS_FLOAT32 && buffer->conversion == KS_CONVERT_PLAINLY)
      ks_result_add_notice(self->result, KS_SEVERITY_NOTE, KS_NOTICE_VALUES_LOST, "%s: %s",
                           buffer->name,
                           _("Values were rounded to float32, which keeps about seven digits."));
    else if (loss != NULL)
      ks_result_add_notice(self->result, KS_SEVERITY_WARNING, KS_NOTICE_VALUES_LOST, "%s: %s",
                           buffer->name, loss);
  }
  self->result->converting = ks_now() - start;
  return TRUE;
}

/* make_data() tells of clipping and rounding, and has the counts. */
static gboolean
is_told_with_its_losses(const KsPlan *plan, const KsProblem *problem)
{
  return g_strcmp0(problem->option, "convert") == 0 &&
         ks_plan_find_buffer(plan, problem->name)->conversion != KS_CONVERT_RESCALE;
}

static void
describe_run(KsPrepared *self)
{
  const KsExperiment *experiment = self->request.experiment;
  const KsPlanStep *first = self->plan->steps->pdata[0];
  KsResult *result = self->result;
  g_autofree char *source_name = ks_experiment_dup_source_name(experiment);

  ks_set_string(&result->title,
                *experiment->title != '\0' ? experiment->title : first->kernel->name);
  ks_set_string(&result->source_name, source_name);
  ks_set_string(&result->source, experiment->source);
  g_auto(GStrv) setup = ks_plan_describe(self->plan, experiment);
  g_free(result->setup);
  result->setup = g_strjoinv("\n", setup);
  g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  result->software = g_strjoin(", ", "Kernelscope " KS_VERSION, system, NULL);
  result->options = ks_experiment_describe_options(experiment);
  result->tolerance = self->plan->tolerance;
  result->workload = self->plan->workload;
  if (self->slabs != NULL)
    ks_result_add_notice(result, KS_SEVERITY_NOTE, KS_NOTICE_OVERSIZED,
                         _("The data is too large for %s, so it went through in slabs."),
                         self->request.device->name);
  ks_foreach (KsPlanBuffer, buffer, self->plan->buffers) {
    const KsBuffer *given = ks_experiment_find_buffer(experiment, buffer->name);

    if (given != NULL && given->fill == KS_FILL_FILE && !ks_path_is_fed(given->path))
      g_ptr_array_add(result->data_paths, g_strdup(given->path));
    if (buffer->data != NULL && buffer->data->may_show_text)
      ks_result_add_notice(result, KS_SEVERITY_NOTE, KS_NOTICE_BURNED_IN,
                           _("%s may have text, such as a name, burned into its pixels. Pictures "
                             "of this run are exported only if you ask for them."),
                           buffer->name);
  }
  ks_foreach (KsProblem, problem, self->plan->problems) {
    g_autofree char *text = ks_problem_to_string(problem, self->plan);

    if (ks_problem_withholds_verdict(problem))
      ks_result_add_notice(result, problem->severity, KS_NOTICE_UNKNOWN_VALUE, "%s", text)->about =
          ks_plan_dup_field_name(self->plan, problem->place, problem->step, problem->name);
    else if (!is_told_with_its_losses(self->plan, problem))
      ks_result_add_notice(result, problem->severity, "set-up", "%s", text);
  }
}

/* Whether the macros have changed, now that the data is known. */
static gboolean
learn_spacing(const KsRunRequest *request, KsProgram *program)
{
  g_autoptr(KsPlan) plan =
      ks_macros_use_lengths(request->experiment)
          ? ks_plan_new(request->experiment, program, request->inputs, request->device)
          : NULL;

  return plan != NULL && ks_plan_give_spacing(plan, request->experiment);
}

static gboolean
make_plan(KsPrepared *self, KsRunRequest *request, GError **error)
{
  g_autoptr(KsProgram) program = ks_device_run_build(self->device_run, request->experiment, error);

  if (program == NULL || !ks_program_check(program, error))
    return FALSE;

  request->bind = NULL;
  if (self->request.bind != NULL &&
      !self->request.bind(request->experiment, program, request->bind_data, error))
    return FALSE;

  g_debug("run: reading the files");
  if (!ks_inputs_update(request->inputs, request->experiment, ks_prepared_report, self,
                        self->cancellable, error))
    return FALSE;

  g_debug("run: planning");
  if (learn_spacing(request, program)) {
    ks_program_unref(program);
    program = ks_device_run_build(self->device_run, request->experiment, error);
    if (program == NULL || !ks_program_check(program, error))
      return FALSE;
  }

  g_autoptr(GError) cause = NULL;
  if ((self->plan = ks_prepared_plan_variant(self, request->experiment, program, &cause)) != NULL ||
      ks_slabs_plan_oversized(self, program))
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

static gboolean
check_consent(const KsPrepared *self, GError **error)
{
  const char *name = self->request.device->host.name;
  gboolean has_files = FALSE;

  ks_foreach (KsPlanBuffer, buffer, self->plan->buffers)
    has_files |= buffer->data != NULL;
  if (name == NULL || !has_files)
    return TRUE;

  g_autoptr(KsHost) host = ks_host_find(name, error);
  return host != NULL &&
         (ks_host_get_computer(host)->allows_data ||
          ks_fail(error, KS_ERROR_LINK,
                  _("This would send your data’s values to %s. To agree, now and for later, add "
                    "--allow-data."),
                  name));
}

void
ks_result_note_as_written(KsResult *result, const char *why)
{
  ks_result_add_notice(result, KS_SEVERITY_WARNING, "not-vectorised", _("%s It ran as written."),
                       why);
}

KsPrepared *
ks_prepare_as_written(KsRunRequest *request, const char *why, GCancellable *cancellable,
                      GError **error)
{
  request->device = request->device->as_written;

  KsPrepared *self = ks_prepare(request, cancellable, error);
  if (self != NULL)
    ks_result_note_as_written(self->result, why);
  return self;
}

KsPrepared *
ks_prepare_on(KsRunRequest *request, KsDeviceRun *device_run, const KsPrepared *last,
              gboolean *is_unwidened, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsPrepared) self = g_new(KsPrepared, 1);

  *self =
      (KsPrepared){*request, cancellable, ks_device_run_ref(device_run), .result = ks_result_new()};
  ks_device_run_attend(device_run, ks_prepared_report, self, cancellable);
  ks_prepared_enter(self, KS_RUN_PREPARING, 0, 0.1);
  ks_experiment_aim(request->experiment, request->device);
  if (last != NULL)
    ks_plan_give_spacing(last->plan, request->experiment);
  if (!make_plan(self, request, error) || !check_consent(self, error))
    return NULL;

  describe_run(self);
  if (request->purpose == KS_PURPOSE_PLAN) {
    g_clear_pointer(&self->device_run, ks_device_run_unref);
    return g_steal_pointer(&self);
  }
  if (!ks_device_run_widen(device_run, request->experiment, self->plan, error)) {
    *is_unwidened = request->device->route == KS_ROUTE_WIDENED &&
                    ks_host_check(request->device->host.name, NULL);
    return NULL;
  }

  ks_prepared_enter(self, KS_RUN_PREPARING, 0.1, 0.55);
  return ks_prepared_check_watchdog(self, request->device, cancellable, error) &&
                 make_data(self, last, error)
             ? g_steal_pointer(&self)
             : NULL;
}

KsPrepared *
ks_prepare(KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  /* A study's own build is cold, because a hit in the cache can hide the compiler's warnings. */
  static const KsDeviceRunFlags flags[] = {
      [KS_PURPOSE_TIME] = KS_DEVICE_RUN_COLD,
      [KS_PURPOSE_CAPTURE] = KS_DEVICE_RUN_KEEP_BYTES,
      [KS_PURPOSE_EXECUTE] = KS_DEVICE_RUN_IN_PLACE,
      [KS_PURPOSE_PLAN] = KS_DEVICE_RUN_COLD,
  };

  if (!ks_experiment_check_alone(request->experiment, error))
    return NULL;

  /* The kernel as written needs them next, and another computer cannot work in them. */
  gboolean keeps_inputs =
      request->purpose == KS_PURPOSE_EXECUTE &&
      (request->device->route == KS_ROUTE_WIDENED || request->device->host.name != NULL);
  g_autoptr(KsDeviceRun) device_run = ks_device_run_new(
      request->device, keeps_inputs ? 0 : flags[request->purpose], NULL, NULL, NULL);
  g_autoptr(GError) cause = NULL;
  gboolean is_unwidened = FALSE;
  KsPrepared *self = ks_prepare_on(request, device_run, NULL, &is_unwidened, cancellable, &cause);

  g_clear_pointer(&device_run, ks_device_run_unref);
  if (is_unwidened)
    return ks_prepare_as_written(request, cause->message, cancellable, error);
  if (self == NULL)
    g_propagate_error(error, g_steal_pointer(&cause));
  return self;
}
