#include "run/ks-execute.h"

#include "model/experiment/ks-examples.h"
#include "run/checks/ks-rerun-checks.h"
#include "run/checks/ks-rounding.h"
#include "run/ks-opponents.h"
#include "run/ks-slabs.h"

/* A reference that cannot be checked is an error, or it would seem to have passed. */
static gboolean
compare_with_reference(KsPrepared *self, guint index, GError **error)
{
  const KsPlanBuffer *planned = self->plan->buffers->pdata[index];
  KsResultBuffer *buffer = self->result->buffers->pdata[index];

  if (buffer->after == NULL)
    return ks_fail(error, KS_ERROR_FAILED, _("The helper process sent a damaged array."));
  buffer->reference = ks_fill_make_reference(planned, error);
  if (buffer->reference != NULL)
    g_ptr_array_add(
        self->result->comparisons,
        ks_compare_output(self, index, buffer->after, buffer->reference, self->cancellable));
  return buffer->reference != NULL;
}

static gboolean
record_buffers(KsPrepared *self, const KsOutputs *outputs, GError **error)
{
  /* From a built-in filter, an empty mask is an answer. */
  if (!outputs->any_changed)
    ks_result_add_notice(
        self->result,
        ks_experiment_is_built_in(self->request.experiment) ? KS_SEVERITY_NOTE
                                                            : KS_SEVERITY_WARNING,
        KS_NOTICE_NOTHING_CHANGED,
        ks_purpose_is_timed(self->request.purpose)
            ? _("The kernel changed no buffer, so these times may be of no work at all. "
                "Check its inputs, its sizes and the number of threads.")
            : _("The kernel changed no buffer. Check its inputs, its sizes and the number of "
                "threads."));

  for (guint i = 0; i < self->plan->buffers->len; i++) {
    const KsPlanBuffer *planned = self->plan->buffers->pdata[i];
    KsResultBuffer *buffer =
        ks_result_add_buffer(self->result, planned->name, g_array_index(outputs->roles, KsRole, i));
    gboolean changed = g_array_index(outputs->changed, gboolean, i);

    buffer->before = ks_array_ref_if_set(self->before->pdata[i]);
    buffer->after = ks_array_ref_if_set(outputs->after->pdata[i]);
    if (buffer->after != NULL)
      ks_fill_inherit_layout(self->plan, self->before, planned, buffer->after);
    if (planned->reference != NULL && !compare_with_reference(self, i, error))
      return FALSE;

    if (changed && buffer->role == KS_ROLE_INPUT)
      ks_result_add_notice(self->result, KS_SEVERITY_WARNING, "input-changed",
                           _("The kernel changes %s, which is marked as an input, so it is neither "
                             "downloaded nor compared."),
                           buffer->name);
  }
  return TRUE;
}

static void
record_printed(KsPrepared *self, const KsOutputs *outputs)
{
  ks_set_string(&self->result->printed, outputs->printed);
  self->result->printed_dropped = outputs->printed_dropped;
  if (*outputs->printed != '\0' && ks_purpose_is_timed(self->request.purpose))
    ks_result_add_notice(self->result, KS_SEVERITY_WARNING, "prints",
                         _("The kernel prints, and printing is part of its time. Remove printf "
                           "before you trust the figures."));
}

/* An input that is no output stands for itself in the result, so one whose memory the kernel
 * worked in is made again. The spoilt one goes first, to keep the peak down. */
static gboolean
remake_inputs(KsPrepared *self, const KsOutputs *outputs, GError **error)
{
  for (guint i = 0; i < self->before->len; i++) {
    const KsPlanBuffer *buffer = self->plan->buffers->pdata[i];
    g_autofree char *loss = NULL;

    if (self->before->pdata[i] == NULL || outputs->after->pdata[i] != NULL ||
        (buffer->takes == NULL && !g_array_index(outputs->changed, gboolean, i)))
      continue;
    g_clear_pointer(&self->before->pdata[i], ks_array_unref);
    if ((self->before->pdata[i] = ks_fill_make(buffer, &loss, self->cancellable, error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

/* What stands in for an unknown value, or else what was guessed without proof; may be empty. */
static char *
name_suspects(const KsPrepared *self)
{
  g_autoptr(GString) text = g_string_new(NULL);

  ks_foreach (KsNotice, notice, self->result->notices) {
    if (g_str_equal(notice->code, KS_NOTICE_UNKNOWN_VALUE))
      g_string_append_printf(text, "%s\n", notice->text);
  }
  if (text->len > 0)
    return g_strdup_printf(
        "%s\n%s\n", _("Something stood in for a value that is unknown, which may be the cause."),
        text->str);

  ks_foreach (KsPlanBuffer, buffer, self->plan->buffers) {
    if (*buffer->shape_guess != '\0' &&
        (!buffer->param->sides_are_sure || buffer->param->has_offset))
      g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", buffer->name);
  }
  if (text->len > 0)
    return g_strdup_printf(_("The size of %s was only guessed, which may be the cause.\n\n"),
                           text->str);

  for (guint i = 0; i < self->plan->steps->len; i++) {
    const KsPlanStep *step = self->plan->steps->pdata[i];
    const KsStep *typed = self->request.experiment->steps->pdata[i];

    if (*typed->global == '\0' && !step->kernel->checks_bounds[0])
      return g_strconcat(_("The number of threads was only guessed, which may be the cause."), " ",
                         NULL);
  }
  return g_strdup("");
}

/* A wrong guess is the commonest reason for going out of bounds, so the sizes go with the error. */
static gboolean
fail_with_setup(const KsPrepared *self, const GError *cause, GError **error)
{
  g_autofree char *suspects = name_suspects(self);

  if (g_error_matches(cause, KS_ERROR, KS_ERROR_OVERRUN) ||
      g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    return ks_fail(error, cause->code, "%s%s\n\n%s\n%s", suspects, cause->message,
                   _("It ran with:"), self->result->setup);
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT) &&
      ks_result_has_notice(self->result, KS_NOTICE_UNKNOWN_VALUE))
    return ks_fail(error, cause->code, "%s%s", suspects, cause->message);
  g_propagate_error(error, g_error_copy(cause));
  return FALSE;
}

static gboolean
launch(KsPrepared *self, KsDeviceRun *device_run, GError **error)
{
  g_autoptr(GError) cause = NULL;

  ks_prepared_enter(self, KS_RUN_DEVICE, 0.1, 0.55);
  ks_device_run_cut(device_run, json_incref(self->slabs));
  self->outputs = ks_device_run_execute(device_run, self->plan, self->before,
                                        self->request.experiment->timeout, &cause);
  if (self->outputs == NULL)
    return fail_with_setup(self, cause, error);
  self->result->network = self->outputs->network;
  self->result->device = ks_timing_ref(ks_device_run_get_timing(device_run));
  return TRUE;
}

static gboolean
record(KsPrepared *self, GError **error)
{
  record_printed(self, self->outputs);
  return record_buffers(self, self->outputs, error);
}

gboolean
ks_execute_unsampled(KsPrepared *self, GError **error)
{
  g_autoptr(KsDeviceRun) device_run = g_steal_pointer(&self->device_run);

  return launch(self, device_run, error) && record(self, error);
}

void
ks_result_note_sampling(KsResult *result, const KsDeviceRun *sampled, gboolean has_reach)
{
  if (ks_device_run_used_wall_clock(sampled))
    ks_result_add_notice(result, KS_SEVERITY_NOTE, "wall-clock",
                         _("The driver’s timestamps disagree with the computer’s clock, so the "
                           "kernel’s time is wall time, and includes launching it."));
  if (has_reach && ks_device_run_found_seams(sampled))
    ks_result_add_notice(result, KS_SEVERITY_WARNING, "seams",
                         _("In slabs the outputs are not the same, so the transfers were not "
                           "overlapped. The kernel may read further than its reach says."));
}

/* The picture does not wait for a figure that only the details have. */
static gboolean
show_and_finish_sampling(KsPrepared *self, KsDeviceRun *device_run, GError **error)
{
  ks_hand_out_pending(&self->request, self->result);
  if (!ks_device_run_sample_unpinned(device_run, error))
    return FALSE;
  ks_timing_unref(self->result->device);
  self->result->device = ks_timing_ref(ks_device_run_get_timing(device_run));
  return TRUE;
}

gboolean
ks_execute(KsPrepared *self, GError **error)
{
  KsPurpose purpose = self->request.purpose;
  g_autoptr(KsDeviceRun) device_run = g_steal_pointer(&self->device_run);
  g_autoptr(GError) cause = NULL;

  if (!launch(self, device_run, error))
    return FALSE;
  if (ks_purpose_is_timed(purpose)) {
    ks_device_run_cut(device_run, ks_slabs_offer(&self, &device_run, 1));
    if (!ks_device_run_sample(device_run, purpose == KS_PURPOSE_TIME ? 0 : KS_SAMPLE_BRIEFLY,
                              &cause))
      return fail_with_setup(self, cause, error);
  }

  ks_result_note_sampling(self->result, device_run, ks_slabs_are_declared(&self, 1));
  if (purpose != KS_PURPOSE_TIME)
    g_clear_pointer(&device_run, ks_device_run_unref);
  if ((purpose == KS_PURPOSE_EXECUTE && !remake_inputs(self, self->outputs, error)) ||
      !record(self, error))
    return FALSE;
  if (purpose == KS_PURPOSE_TIME && !show_and_finish_sampling(self, device_run, &cause))
    return fail_with_setup(self, cause, error);
  ks_rerun_checks(self, g_steal_pointer(&device_run));
  return TRUE;
}
