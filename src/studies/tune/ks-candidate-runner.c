#include "studies/tune/ks-candidate-runner.h"

#include "base/ks-text.h"
#include "model/result/ks-verdict.h"
#include "plan/ks-variant.h"
#include "run/checks/ks-compare-buffer.h"
#include "run/ks-build.h"
#include "run/ks-watchdog.h"

static void
drop_worker(KsBench *bench)
{
  g_clear_pointer(&bench->worker, ks_worker_free);
  g_clear_pointer(&bench->program, ks_program_unref);
  g_clear_pointer(&bench->built_with, g_free);
  g_clear_pointer(&bench->loaded, ks_plan_free);
}

void
ks_bench_clear(KsBench *bench)
{
  drop_worker(bench);
  g_clear_pointer(&bench->matched, g_ptr_array_unref);
  g_clear_pointer(&bench->reset, g_free);
}

static gboolean
build(KsBench *bench, const KsExperiment *variant, GError **error)
{
  g_autofree char *settings = ks_build_dup_settings(variant);
  const char *const *environment = (const char *const *)bench->device->environment;
  double context, seconds;

  if (g_strcmp0(settings, bench->built_with) != 0) {
    if (bench->worker == NULL && (bench->worker = ks_worker_new(environment, error)) == NULL)
      return FALSE;
    g_clear_pointer(&bench->program, ks_program_unref);
    ks_set_string(&bench->built_with, settings);
    bench->program = ks_build_in(bench->worker, variant, bench->device, KS_BUILD_COLD, &context,
                                 &seconds, bench->cancellable, error);
  }
  if (bench->program == NULL) {
    drop_worker(bench);
    return FALSE;
  }
  /* A row has room for the first error only. */
  ks_foreach (KsMessage, message, bench->program->messages) {
    g_autofree char *text = ks_message_to_string(message);

    if (!bench->program->built && message->severity == KS_SEVERITY_ERROR)
      return ks_fail(error, KS_ERROR_BUILD, "%s", text);
  }
  return ks_program_check(bench->program, error);
}

KsPlan *
ks_bench_plan(KsBench *bench, const KsExperiment *variant, GError **error)
{
  if (!build(bench, variant, error))
    return NULL;

  g_autoptr(KsPlan) plan =
      ks_plan_new(variant, bench->program, bench->request->inputs, bench->request->device);
  return ks_plan_check(plan, error) ? g_steal_pointer(&plan) : NULL;
}

static gboolean
fits_loaded(const KsBench *bench, const KsPlan *plan)
{
  for (guint i = 0; bench->loaded != NULL && i < plan->buffers->len; i++) {
    const KsPlanBuffer *wanted = plan->buffers->pdata[i], *held = bench->loaded->buffers->pdata[i];

    if (wanted->bytes != held->bytes || wanted->read_only != held->read_only)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_identical(const KsArray *a, const KsArray *b)
{
  return a != NULL && b != NULL && memcmp(a->data, b->data, ks_array_bytes(a)) == 0;
}

/* In words; NULL if there is none. A buffer that one side left alone still holds its input. */
static char *
find_difference(const KsBench *bench, const KsPlan *plan, GPtrArray *after)
{
  for (guint i = 0; i < after->len; i++) {
    const KsResultBuffer *first = bench->first_run->buffers->pdata[i];
    const KsArray *actual = after->pdata[i] != NULL ? after->pdata[i] : first->before;
    const KsArray *expected = first->reference != NULL ? first->reference
                              : first->after != NULL   ? first->after
                                                       : first->before;

    /* Most settings give the very same bytes, which are much quicker to compare. */
    if (actual == expected || actual == NULL || expected == NULL ||
        (bench->matched != NULL && is_identical(after->pdata[i], bench->matched->pdata[i])))
      continue;

    KsComparison *comparison =
        ks_compare_buffer(plan->buffers->pdata[i], actual, expected, bench->first_plan->tolerance);
    char *difference = comparison->matches ? NULL : ks_comparison_describe(comparison);
    ks_comparison_free(comparison);
    if (difference != NULL)
      return difference;
  }
  return NULL;
}

static void
ignore_progress(const char *phase, double fraction, gpointer data)
{
}

static gboolean
execute(KsBench *bench, KsTrial *trial, const KsPlan *plan, GPtrArray *before, GError **error)
{
  trial->timing = ks_timing_new(
      bench->device, bench->device->kind == KS_DEVICE_CPU ? bench->device->compute_units : 0);
  trial->worker = g_steal_pointer(&bench->worker);
  if (!ks_trial_execute(trial, plan, before, error) || !ks_trial_sample(trial, error)) {
    drop_worker(bench);
    return FALSE;
  }
  bench->worker = g_steal_pointer(&trial->worker);
  return TRUE;
}

static gboolean
measure(KsBench *bench, KsCandidate *candidate, KsSamples *time, GError **error)
{
  g_autoptr(KsExperiment) variant = ks_variant_new(bench->request->experiment, candidate->setting);
  g_auto(KsTrial) trial = {variant,
                           bench->device,
                           .cancellable = bench->cancellable,
                           .brief = TRUE,
                           .keep_worker = TRUE,
                           .progress = ignore_progress,
                           .kernel_only = TRUE};
  g_autoptr(KsPlan) plan = ks_bench_plan(bench, variant, error);
  g_autoptr(GPtrArray) data = g_ptr_array_new();

  ks_foreach (KsResultBuffer, buffer, bench->first_run->buffers)
    g_ptr_array_add(data, buffer->before);
  g_autoptr(GPtrArray) before =
      plan != NULL ? ks_variant_share_data(plan, bench->first_plan, data, error) : NULL;
  if (before == NULL)
    return FALSE;
  if (!fits_loaded(bench, plan))
    drop_worker(bench);
  variant->timeout = bench->timeout;
  if (!build(bench, variant, error) || !execute(bench, &trial, plan, before, error))
    return FALSE;

  for (guint i = 0; i < trial.timing->kernel.values->len; i++)
    ks_samples_add(time, g_array_index(trial.timing->kernel.values, double, i));
  if ((candidate->problem = find_difference(bench, plan, trial.after)) != NULL) {
    candidate->state = KS_CANDIDATE_DIFFERS;
    /* On a CPU, what made it wrong may have been a stray write into the worker. */
    if (bench->device->kind == KS_DEVICE_CPU)
      drop_worker(bench);
  } else if (bench->matched == NULL) {
    bench->matched = g_ptr_array_ref(trial.after);
  }
  if (bench->worker != NULL && bench->loaded == NULL)
    bench->loaded = g_steal_pointer(&plan);
  return TRUE;
}

gboolean
ks_bench_try(KsBench *bench, KsCandidate *candidate, KsSamples *time)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *limit = ks_format_seconds(bench->timeout);

  if (bench->reset != NULL)
    return FALSE;
  if (measure(bench, candidate, time, &error))
    return TRUE;
  if (g_cancellable_is_cancelled(bench->cancellable))
    return FALSE;
  candidate->state = KS_CANDIDATE_FAILED;
  candidate->problem = g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT)
                           ? g_strdup_printf(_("It was stopped at the time limit of %s."), limit)
                           : g_strdup(error->message);
  if (ks_error_is_reset(error))
    bench->reset = g_strdup_printf(_("At %s: %s"), candidate->label, error->message);
  return bench->reset == NULL;
}
