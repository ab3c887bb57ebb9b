#include "run/chain/ks-links.h"

#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-experiment-save.h"
#include "run/ks-execute.h"
#include "source/ks-include-expander.h"

/* A link that took less than this share of the watchdog's limit is not tried at small sizes again,
 * as long as its data is no larger. */
#define SAFE_SHARE 0.05

/* In the worker, each link has a place before its own for a conversion. */
#define place_of(index) (2 * (index) + 1)

struct KsLinks {
  GPtrArray *runs;
  KsDevice *device;
  KsDeviceRun *first; /* holds the worker; NULL while there is none */
  GPtrArray *timings; /* KsTiming, of a timed chain's links and conversions in their order */
  KsData *scan;
  gboolean is_unwidened;

  guint peeked;
  KsPeek peek;
  KsArray *earlier; /* NULL without a peek */
};

static void
forget_execution(KsLinkRun *run)
{
  g_clear_pointer(&run->prepared, ks_prepared_free);
  g_clear_pointer(&run->output, ks_data_unref);
  g_clear_pointer(&run->converter, ks_converter_free);
  run->is_loaded = FALSE;
}

static void
run_free(gpointer data)
{
  KsLinkRun *run = data;

  forget_execution(run);
  g_clear_pointer(&run->device_run, ks_device_run_unref);
  g_clear_pointer(&run->inputs, ks_inputs_unref);
  g_free(run->key);
  g_free(run);
}

KsLinks *
ks_links_new(void)
{
  KsLinks self = {g_ptr_array_new_with_free_func(run_free),
                  .timings = g_ptr_array_new_with_free_func((GDestroyNotify)ks_timing_unref)};

  return g_memdup2(&self, sizeof self);
}

void
ks_links_free(KsLinks *self)
{
  ks_links_end_worker(self);
  g_ptr_array_unref(self->runs);
  g_ptr_array_unref(self->timings);
  g_clear_pointer(&self->device, ks_device_unref);
  g_clear_pointer(&self->scan, ks_data_unref);
  g_clear_pointer(&self->earlier, ks_array_unref);
  g_free(self);
}

void
ks_links_end_worker(KsLinks *self)
{
  ks_foreach (KsLinkRun, run, self->runs) {
    g_clear_pointer(&run->device_run, ks_device_run_unref);
    g_clear_pointer(&run->converter, ks_converter_free);
    run->is_loaded = FALSE;
  }
  g_clear_pointer(&self->first, ks_device_run_unref);
}

GPtrArray *
ks_links_get_runs(const KsLinks *self)
{
  return self->runs;
}

KsData *
ks_links_get_scan(const KsLinks *self)
{
  return self->scan;
}

void
ks_links_peek(KsLinks *self, guint index, const KsPeek *peek, KsArray *earlier)
{
  g_clear_pointer(&self->earlier, ks_array_unref);
  self->peeked = index;
  self->peek = *peek;
  self->earlier = peek->total > 0 ? ks_array_ref(earlier) : NULL;
}

gboolean
ks_links_are_unwidened(const KsLinks *self)
{
  return self->is_unwidened;
}

static void
name_steps(GPtrArray *steps, guint first, const KsExperiment *link)
{
  g_autofree char *title = ks_link_dup_title(link);

  for (guint i = first; i < steps->len; i++) {
    KsStepTime *step = steps->pdata[i];
    g_autofree char *kernel = step->kernel;

    step->kernel = g_strdup_printf("%s · %s", title, kernel);
  }
}

KsDeviceRun *
ks_links_dup_whole(const KsLinks *self)
{
  KsDeviceRun *whole = ks_device_run_new_link(self->first, 0);
  KsTiming *timing = ks_device_run_get_timing(whole);

  ks_foreach (KsTiming, part, self->timings) {
    guint first = timing->steps->len;

    ks_timing_add_first_run(timing, part);
    ks_foreach (KsLinkRun, run, self->runs) {
      if (run->prepared->result->device == part)
        name_steps(timing->steps, first, run->prepared->request.experiment);
    }
  }
  return whole;
}

static KsExperiment *
get_link(const KsExperiment *experiment, guint index)
{
  return ks_experiment_get_part(experiment, experiment->links != NULL ? index + 1 : index);
}

/* A place in the worker keeps its language, and its memory until the worker ends. */
static void
arrange(KsLinks *self, const KsRunRequest *request)
{
  guint count = request->experiment->links != NULL ? request->experiment->links->len : 1;

  if (self->device != request->device) {
    ks_links_end_worker(self);
    g_ptr_array_set_size(self->runs, 0);
    g_clear_pointer(&self->device, ks_device_unref);
    self->device = ks_device_ref(request->device);
  }
  if (count < self->runs->len) {
    ks_links_end_worker(self);
    g_ptr_array_set_size(self->runs, (int)count);
  }
  while (self->runs->len < count)
    g_ptr_array_add(self->runs, g_new0(KsLinkRun, 1));
  for (guint i = 0; i < count; i++) {
    KsLinkRun *run = self->runs->pdata[i];
    KsLanguage language = ks_experiment_get_language(get_link(request->experiment, i));

    if (run->device_run != NULL && run->language != language)
      ks_links_end_worker(self);
    run->language = language;
  }
}

static gboolean
read_scan(KsLinks *self, const KsRunRequest *request, GError **error)
{
  const KsBuffer *scan = ks_chain_get_scan(request->experiment);
  GError *cause = NULL;

  if (*scan->path == '\0')
    return ks_fail(error, KS_ERROR_USAGE,
                   request->names_options
                       ? _("The chain has no scan. Give one with --arg scan=FILE.")
                       : _("The chain has no scan. Open one."));
  if ((self->scan = ks_inputs_get(request->inputs, scan->path, scan->options, &cause)) != NULL)
    return TRUE;
  if (cause == NULL)
    return ks_fail(error, KS_ERROR_PLAN, _("A data file has not been read yet. Run again."));
  if (ks_error_needs_choice(cause))
    ks_error_set_buffer(cause, KS_SCAN);
  g_propagate_error(error, cause);
  return FALSE;
}

static gboolean
has_data(KsInputs *inputs, const char *path, GHashTable *options, const KsData *expected)
{
  g_autoptr(KsData) data = expected != NULL ? ks_inputs_get(inputs, path, options, NULL) : NULL;

  return data == expected;
}

static gboolean
has_same_data(const KsLinkRun *run, const KsExperiment *link, KsInputs *inputs)
{
  ks_foreach (KsPlanBuffer, buffer, run->prepared->plan->buffers) {
    const KsBuffer *given = ks_experiment_find_buffer(link, buffer->name);
    /* The link may leave it to the run which of its buffers is fed. */
    gboolean has_file = given != NULL && given->fill == KS_FILL_FILE;

    if (!has_data(inputs, has_file ? given->path : KS_PATH_PREVIOUS,
                  has_file ? given->options : NULL, buffer->data) ||
        !has_data(inputs, given != NULL ? given->reference : "", NULL, buffer->reference))
      return FALSE;
  }
  return TRUE;
}

/* The caller's binding, for a link that must be fed first. */
typedef struct {
  const KsRunRequest *whole;
  KsLinkRun *run;
  KsData *scan;
} Binding;

static gboolean
bind_link(KsExperiment *link, const KsProgram *program, gpointer data, GError **error)
{
  const Binding *binding = data;
  const KsRunRequest *whole = binding->whole;

  if (binding->scan != NULL && ks_link_find_fed(link) == NULL) {
    g_autoptr(KsPlan) plan =
        ks_plan_new(link, (KsProgram *)program, binding->run->inputs, whole->device);

    if (!ks_link_ensure_fed(link, plan) && plan->buffers->len > 0)
      return ks_fail(error, KS_ERROR_PLAN,
                     _("It has no input for the picture. Take it out of the chain."));
  }
  if (whole->bind == NULL)
    return TRUE;
  if (!whole->bind(link, program, whole->bind_data, error) ||
      !ks_inputs_update(whole->inputs, whole->experiment, NULL, NULL, NULL, error))
    return FALSE;

  /* It may have named more files. */
  ks_inputs_refreeze(binding->run->inputs, whole->inputs);
  return TRUE;
}

/* The last that is only an output, or else the last that is one too. */
static void
find_output(KsLinkRun *run)
{
  GPtrArray *buffers = run->prepared->result->buffers;
  const KsResultBuffer *found = NULL;

  for (guint i = 0; i < buffers->len; i++) {
    const KsResultBuffer *buffer = buffers->pdata[i];

    if (buffer->after != NULL &&
        (found == NULL || buffer->role == KS_ROLE_OUTPUT || found->role != KS_ROLE_OUTPUT)) {
      found = buffer;
      run->output_index = i;
    }
  }
  run->output = found != NULL ? ks_data_new_computed(found->after) : NULL;
}

static gboolean
is_no_larger(const KsLinkRun *run, const KsExperiment *link)
{
  ks_foreach (KsPlanBuffer, buffer, run->prepared->plan->buffers) {
    const KsBuffer *given = ks_experiment_find_buffer(link, buffer->name);
    g_autoptr(KsData) data =
        given != NULL ? ks_inputs_get(run->inputs, given->path, given->options, NULL) : NULL;

    if (data != NULL && (buffer->data == NULL || data->array->count > buffer->data->array->count))
      return FALSE;
  }
  return TRUE;
}

static KsDeviceRun *
ensure_device_run(KsLinks *self, guint index, KsPurpose purpose)
{
  KsLinkRun *run = self->runs->pdata[index];
  KsDeviceRunFlags flags = purpose == KS_PURPOSE_TIME     ? KS_DEVICE_RUN_COLD
                           : ks_purpose_is_timed(purpose) ? 0
                                                          : KS_DEVICE_RUN_WARM;

  if (self->first == NULL)
    self->first = ks_device_run_new(self->device, flags, NULL, NULL, NULL);
  if (run->device_run == NULL)
    run->device_run = ks_device_run_new_link(self->first, place_of(index));
  return run->device_run;
}

/* Only a timed run converts on the device. To others, sending the converted data is quicker than
 * building one more kernel. */
static gboolean
connect_link(KsLinks *self, guint index, KsPrepared *taker, GError **error)
{
  KsLinkRun *run = self->runs->pdata[index],
            *giver = index > 0 ? self->runs->pdata[index - 1] : NULL;
  KsHandOver hand_over = {.taker = taker};

  ks_device_run_feed(run->device_run, 0, NULL, 0, FALSE);
  run->goes_by_host = FALSE;
  if (giver == NULL || !giver->is_loaded || ks_link_find_fed(taker->request.experiment) == NULL)
    return TRUE;

  run->goes_by_host = giver->prepared->slabs != NULL || taker->slabs != NULL;
  if (run->goes_by_host)
    return TRUE;

  hand_over.giver = giver->prepared;
  hand_over.giver_run = giver->device_run;
  hand_over.given = giver->output_index;
  if (ks_hand_over_directly(&hand_over) || !ks_purpose_is_timed(taker->request.purpose))
    return TRUE;

  g_autoptr(KsDeviceRun) place = ks_device_run_new_link(self->first, place_of(index) - 1);
  if (!ks_hand_over_converted(&hand_over, place, &run->converter, error))
    return FALSE;
  run->goes_by_host = run->converter == NULL;
  if (!run->goes_by_host)
    g_ptr_array_add(self->timings, ks_timing_ref(ks_device_run_get_timing(place)));
  return TRUE;
}

static void
ask_for_peek(const KsLinks *self, const KsLinkRun *run, const KsPlan *plan)
{
  const KsPlanBuffer *buffer =
      run->output_index < plan->buffers->len ? plan->buffers->pdata[run->output_index] : NULL;

  if (buffer != NULL && !buffer->param->is_struct && buffer->bytes == self->peek.total &&
      buffer->dtype == self->earlier->dtype &&
      ks_shape_equal(&buffer->shape, &self->earlier->shape))
    ks_device_run_peek(run->device_run, run->output_index, &self->peek, self->earlier);
}

static gboolean
execute_link(KsLinks *self, guint index, const KsRunRequest *whole, GCancellable *cancellable,
             GError **error)
{
  KsLinkRun *run = self->runs->pdata[index];
  gboolean is_timed = ks_purpose_is_timed(whole->purpose);
  KsRunRequest request = *whole;
  Binding binding = {whole, run, self->scan};

  request.experiment = get_link(whole->experiment, index);
  request.inputs = run->inputs;
  request.bind = bind_link;
  request.bind_data = &binding;
  request.link = self->scan != NULL ? index + 1 : 0;
  request.ignores_watchdog |=
      run->prepared != NULL && run->suits_watchdog && is_no_larger(run, request.experiment);

  g_autoptr(KsPrepared) prepared =
      ks_prepare_on(&request, ensure_device_run(self, index, whole->purpose), run->prepared,
                    &self->is_unwidened, cancellable, error);
  if (prepared == NULL)
    return FALSE;

  if (self->earlier != NULL && self->peeked == index)
    ask_for_peek(self, run, prepared->plan);
  forget_execution(run);
  if (!connect_link(self, index, prepared, error) || !ks_execute_unsampled(prepared, error)) {
    ks_links_end_worker(self);
    return FALSE;
  }
  if (is_timed)
    g_ptr_array_add(self->timings, ks_timing_ref(prepared->result->device));
  run->suits_watchdog =
      prepared->result->device->first_execution < SAFE_SHARE * self->device->watchdog;
  run->prepared = g_steal_pointer(&prepared);
  run->is_loaded = TRUE;
  find_output(run);
  return run->output != NULL || self->scan == NULL ||
         ks_fail(error, KS_ERROR_PLAN, _("It has no output to hand on. Take it out of the chain."));
}

static gboolean
update_link(KsLinks *self, guint index, const KsRunRequest *request, GCancellable *cancellable,
            GError **error)
{
  KsLinkRun *run = self->runs->pdata[index];
  const KsExperiment *link = get_link(request->experiment, index);
  KsData *previous = index > 0 ? ((KsLinkRun *)self->runs->pdata[index - 1])->output : self->scan;
  g_autofree char *form = ks_experiment_to_text(link, NULL);
  g_autoptr(KsExpandedSource) source = ks_expand_includes(link, NULL);
  g_autofree char *key = source != NULL ? g_strconcat(form, source->text, NULL) : NULL;

  g_clear_pointer(&run->inputs, ks_inputs_unref);
  run->inputs = ks_inputs_freeze(request->inputs, self->scan, previous);
  run->is_new = key == NULL || run->prepared == NULL || g_strcmp0(key, run->key) != 0 ||
                !has_same_data(run, link, run->inputs);
  if (!run->is_new)
    return TRUE;

  g_clear_pointer(&run->key, g_free);
  if (!execute_link(self, index, request, cancellable, error))
    return FALSE;
  run->key = ks_link_run_is_draft(run) ? NULL : g_steal_pointer(&key);
  return TRUE;
}

/* Before an execution, these leave the worker as it was. */
static gboolean
is_users_mistake(const GError *error)
{
  return error->domain == KS_ERROR &&
         (error->code == KS_ERROR_PLAN || error->code == KS_ERROR_USAGE ||
          error->code == KS_ERROR_FILE || error->code == KS_ERROR_BUILD);
}

static gboolean
fail_at(KsLinks *self, guint index, const KsExperiment *experiment, GError *cause, GError **error)
{
  g_autofree char *title = ks_link_dup_title(get_link(experiment, index));

  if (!is_users_mistake(cause))
    ks_links_end_worker(self);
  if (experiment->links != NULL && !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED) &&
      !g_error_matches(cause, KS_ERROR, KS_ERROR_LINK))
    g_prefix_error(&cause, _("Filter %u, %s: "), index + 1, title);
  g_propagate_error(error, cause);
  return FALSE;
}

static void
report_reading(const char *phase, double fraction, gpointer data)
{
  const KsRunRequest *request = data;

  if (request->on_progress != NULL)
    request->on_progress(KS_RUN_PREPARING, phase, 0, request->data);
}

void
ks_links_start(KsLinks *self, const KsRunRequest *request, GCancellable *cancellable)
{
  g_autoptr(KsExperiment) first = ks_experiment_copy(get_link(request->experiment, 0));

  arrange(self, request);
  ks_experiment_aim(first, request->device);

  KsDeviceRun *device_run = ensure_device_run(self, 0, request->purpose);
  ks_device_run_attend(device_run, NULL, NULL, cancellable);

  g_autoptr(KsProgram) program = ks_device_run_build(device_run, first, NULL);
  if (program == NULL)
    ks_links_end_worker(self);
}

gboolean
ks_links_execute(KsLinks *self, const KsRunRequest *request, gboolean rereads, KsLinkFunc on_link,
                 gpointer data, GCancellable *cancellable, GError **error)
{
  self->is_unwidened = FALSE;
  g_clear_pointer(&self->scan, ks_data_unref);
  arrange(self, request);
  if ((rereads && !ks_inputs_update(request->inputs, request->experiment, report_reading,
                                    (gpointer)request, cancellable, error)) ||
      (request->experiment->links != NULL && !read_scan(self, request, error)))
    return FALSE;

  for (guint i = 0; i < self->runs->len; i++) {
    GError *cause = NULL;

    if (!update_link(self, i, request, cancellable, &cause))
      return fail_at(self, i, request->experiment, cause, error);
    if ((on_link != NULL && !on_link(self, i, data)) ||
        ks_link_run_is_draft((KsLinkRun *)self->runs->pdata[i]))
      break;
  }
  return TRUE;
}
