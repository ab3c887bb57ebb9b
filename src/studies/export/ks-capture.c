#include "studies/export/ks-capture.h"

#include "plan/ks-plan.h"
#include "run/checks/ks-compare-buffer.h"
#include "run/ks-build.h"
#include "run/ks-device-run.h"
#include "studies/export/ks-c-text.h"

static void
report(const char *phase, double fraction, gpointer data)
{
  const KsRunRequest *request = data;

  if (request->on_progress != NULL)
    request->on_progress(KS_RUN_PREPARING, phase, fraction, request->data);
}

static void
buffer_free(gpointer data)
{
  KsCapturedBuffer *buffer = data;

  g_free(buffer->word);
  g_clear_pointer(&buffer->input, ks_array_unref);
  g_clear_pointer(&buffer->expected, ks_array_unref);
  g_free(buffer);
}

/* An #include that only the compiler could follow is still in the text, and finds its file only
 * beside the original. */
static gboolean
check_self_contained(const KsCapture *capture, GCancellable *cancellable, GError **error)
{
  if (!g_regex_match_simple("^\\s*#\\s*include", capture->source->text,
                            G_REGEX_MULTILINE | G_REGEX_RAW, 0))
    return TRUE;

  g_autoptr(KsExperiment) alone = ks_experiment_new();
  ks_set_string(&alone->source, capture->source->text);
  ks_set_string(&alone->build_options, capture->source->options);

  g_autoptr(KsProgram) program = ks_build(alone, capture->device, 0, cancellable, error);
  return program != NULL &&
         (program->built ||
          ks_fail(error, KS_ERROR_BUILD,
                  _("The source does not build away from its folder, because an #include takes its "
                    "file’s name from a macro. Write the name in the #include itself.")));
}

static gboolean
make_plan(KsCapture *capture, KsDeviceRun *trial, const KsRunRequest *request, GError **error)
{
  g_autoptr(KsProgram) program = ks_device_run_build(trial, error);

  if (program == NULL ||
      (capture->source = ks_expand_includes(request->experiment, error)) == NULL ||
      (request->on_built != NULL && !request->on_built(program, request->data, error)) ||
      !ks_inputs_update(request->inputs, request->experiment, report, (gpointer)request,
                        trial->cancellable, error))
    return FALSE;

  capture->plan = ks_plan_new(request->experiment, program, request->inputs, request->device);
  ks_foreach (KsProblem, problem, capture->plan->problems) {
    if (problem->severity == KS_SEVERITY_WARNING)
      g_ptr_array_add(capture->warnings, ks_problem_to_string(problem, capture->plan));
  }
  return ks_plan_check(capture->plan, error);
}

/* Some file systems ignore letter case. */
static char *
dup_unique_word(const KsCapture *capture, const char *name)
{
  g_autofree char *word = ks_c_word(name);

  ks_foreach (KsCapturedBuffer, other, capture->buffers) {
    if (g_ascii_strcasecmp(other->word, word) == 0)
      return g_strdup_printf("%s__%u", word, capture->buffers->len + 1);
  }
  return g_steal_pointer(&word);
}

static gboolean
make_inputs(KsCapture *capture, GPtrArray *before, GCancellable *cancellable, GError **error)
{
  ks_foreach (KsPlanBuffer, planned, capture->plan->buffers) {
    KsCapturedBuffer *buffer = g_new0(KsCapturedBuffer, 1);
    g_autofree char *loss = NULL;
    KsArray *values = NULL;

    buffer->planned = planned;
    buffer->word = dup_unique_word(capture, planned->name);
    g_ptr_array_add(capture->buffers, buffer);
    if (planned->fill != KS_FILL_ZEROS &&
        (values = ks_fill_make(planned, &loss, cancellable, error)) == NULL)
      return FALSE;
    g_ptr_array_add(before, values);
    if (values != NULL && (buffer->input = ks_fill_to_device(planned, values, error)) == NULL)
      return FALSE;
    if (loss != NULL)
      g_ptr_array_add(capture->warnings, g_strdup_printf("%s: %s", planned->name, loss));
  }
  return TRUE;
}

static void
compare_with_reference(KsCapture *capture, const KsPlanBuffer *planned, const KsArray *actual)
{
  KsArray *file = planned->reference->array;
  g_autoptr(KsArray) reference =
      ks_array_view(file, file->untyped ? planned->dtype : file->dtype, &planned->shape);
  KsComparison *comparison =
      ks_compare_buffer(planned, actual, reference, capture->plan->tolerance);

  if (!comparison->matches) {
    capture->differs = TRUE;
    g_ptr_array_add(capture->warnings, ks_comparison_describe(comparison));
  }
  ks_comparison_free(comparison);
}

static gboolean
take_outputs(KsCapture *capture, const KsDeviceRun *trial, GError **error)
{
  gboolean any_output = FALSE, any_changed = FALSE;

  for (guint i = 0; i < capture->buffers->len; i++) {
    KsCapturedBuffer *buffer = capture->buffers->pdata[i];

    if (trial->after->pdata[i] == NULL)
      continue;
    buffer->expected = ks_array_ref(trial->after_bytes->pdata[i]);
    any_output = TRUE;
    any_changed = any_changed || g_array_index(trial->changed, gboolean, i);
    if (buffer->planned->reference != NULL)
      compare_with_reference(capture, buffer->planned, trial->after->pdata[i]);
  }
  if (!any_changed)
    g_ptr_array_add(capture->warnings,
                    g_strdup(_("The kernel changed no output, so a match will prove little. Check "
                               "its inputs, its sizes and the global size.")));
  return any_output ||
         ks_fail(error, KS_ERROR_PLAN,
                 _("No buffer is an output, so the program would have nothing to check. Set the "
                   "role of one to output."));
}

KsCapture *
ks_capture_new(const KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsCapture) capture = g_new0(KsCapture, 1);
  g_autoptr(GPtrArray) before = ks_array_list_new();
  g_auto(KsDeviceRun) trial = {.experiment = request->experiment,
                               .device = request->device,
                               .cancellable = cancellable,
                               .progress = report,
                               .progress_data = (gpointer)request,
                               .after_bytes = ks_array_list_new()};

  capture->device = request->device;
  capture->buffers = g_ptr_array_new_with_free_func(buffer_free);
  capture->warnings = g_ptr_array_new_with_free_func(g_free);
  if (!make_plan(capture, &trial, request, error) ||
      !check_self_contained(capture, cancellable, error) ||
      !make_inputs(capture, before, cancellable, error) ||
      !ks_device_run_execute(&trial, capture->plan, before, error) ||
      !take_outputs(capture, &trial, error))
    return NULL;
  return g_steal_pointer(&capture);
}

void
ks_capture_free(KsCapture *capture)
{
  g_ptr_array_unref(capture->buffers);
  g_ptr_array_unref(capture->warnings);
  g_clear_pointer(&capture->plan, ks_plan_free);
  g_clear_pointer(&capture->source, ks_expanded_source_free);
  g_free(capture);
}

const char *
ks_capture_get_word(const KsCapture *capture, const KsPlanBuffer *planned)
{
  guint index = 0;

  g_ptr_array_find(capture->plan->buffers, planned, &index);
  return ((KsCapturedBuffer *)capture->buffers->pdata[index])->word;
}
