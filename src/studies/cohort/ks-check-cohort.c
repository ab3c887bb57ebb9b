#include "studies/cohort/ks-check-cohort.h"

#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-examples.h"
#include "model/result/ks-verdict.h"
#include "run/ks-watchdog.h"
#include "studies/cohort/ks-case-data.h"

/* How many cases may give an empty or meaningless output before the kernel is blamed. */
#define MOST_DOUBTS 3

typedef struct {
  const KsCohortRequest *request;
  KsCohort *cohort;
  KsCase *own;
  GCancellable *cancellable;
  gboolean is_misused; /* the error is the request's, and not the case's */
} Check;

gboolean
ks_error_ends_cohort(const GError *error)
{
  return error->domain == KS_WATCHDOG_ERROR ||
         g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
         g_error_matches(error, KS_ERROR, KS_ERROR_NO_DEVICE) ||
         g_error_matches(error, KS_ERROR, KS_ERROR_LINK);
}

/* The names of the buffers that its steps read. */
static GStrv
list_inputs(const KsExperiment *part, const KsProgram *program)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

  ks_foreach (KsStep, step, part->steps) {
    const KsKernel *kernel = ks_program_find_kernel(program, step->kernel);

    for (guint i = 0; kernel != NULL && i < kernel->params->len; i++) {
      const KsParam *param = kernel->params->pdata[i];
      const char *bound = ks_step_get_arg(step, param->name);
      const char *name = *bound != '\0' ? bound : param->name;
      const KsBuffer *buffer = ks_experiment_find_buffer(part, name);

      if ((param->kind == KS_PARAM_BUFFER || param->kind == KS_PARAM_IMAGE) &&
          (!kernel->has_facts || param->is_loaded) &&
          (buffer == NULL || buffer->role != KS_ROLE_OUTPUT) &&
          !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
    }
  }
  g_ptr_array_add(names, NULL);
  return (GStrv)g_ptr_array_free(g_steal_pointer(&names), FALSE);
}

/* Cases that go to a buffer which nothing reads would all get one and the same output. */
static gboolean
check_inputs(const Check *check, const KsExperiment *part, const KsProgram *program, GError **error)
{
  const KsExperiment *whole = check->request->run.experiment;
  g_auto(GStrv) inputs = list_inputs(part, program);
  g_autofree char *all = g_strjoinv(", ", inputs);

  for (GStrv name = check->cohort->varied; *name != NULL; name++) {
    const KsBuffer *buffer = ks_experiment_find_varied(whole, *name);
    gboolean is_own = part == whole || buffer == ks_experiment_find_buffer(part, buffer->name);

    if (is_own &&
        !g_strv_contains((const char *const *)inputs, part == whole ? *name : buffer->name))
      return ks_fail(error, KS_ERROR_USAGE, _("There is no input “%s”. Choose one of: %s."), *name,
                     all);
  }
  return TRUE;
}

static gboolean
check_chain_inputs(const Check *check, GError **error)
{
  for (GStrv name = check->cohort->varied; *name != NULL; name++) {
    if (ks_experiment_find_varied(check->request->run.experiment, *name) == NULL)
      return ks_fail(error, KS_ERROR_USAGE, _("There is no input “%s”. A chain’s is “scan”."),
                     *name);
  }
  return TRUE;
}

static gboolean
read_case(const Check *check, GError **error)
{
  const KsRunRequest *run = &check->request->run;

  ks_case_put(check->own, check->cohort, run->experiment);
  return ks_case_read(check->own, check->cohort, run->experiment, run->inputs,
                      check->request->series, check->cancellable, error);
}

/* A kernel's case is read only now, since the caller's binding may say how. */
static gboolean
bind(KsExperiment *experiment, const KsProgram *program, gpointer data, GError **error)
{
  Check *check = data;
  const KsRunRequest *run = &check->request->run;
  gboolean is_alone = experiment == run->experiment;

  check->is_misused =
      (run->bind != NULL && !run->bind(experiment, program, run->bind_data, error)) ||
      !check_inputs(check, experiment, program, error);
  return !check->is_misused && (!is_alone || read_case(check, error));
}

static KsResult *
run_case(Check *check, KsDevice *device, GError **error)
{
  KsRunRequest run = check->request->run;

  run.device = device;
  run.bind = bind;
  run.bind_data = check;
  /* Only a full run looks for mistakes. */
  run.purpose =
      ks_experiment_is_all_built_in(run.experiment) ? KS_PURPOSE_TIME_BRIEFLY : KS_PURPOSE_TIME;
  return run.experiment->links == NULL || read_case(check, error)
             ? ks_run(&run, check->cancellable, error)
             : NULL;
}

static gboolean
accept(const Check *check, const KsResult *result, GError **error)
{
  for (GStrv name = check->cohort->saved; *name != NULL; name++) {
    if (ks_case_find_output(result, check->request->run.experiment, *name, error) == NULL)
      return FALSE;
  }
  ks_foreach (KsNotice, notice, result->notices) {
    if (g_str_equal(notice->code, KS_NOTICE_UNKNOWN_VALUE) ||
        g_str_equal(notice->code, KS_NOTICE_READS_OUTSIDE))
      return ks_fail(error, KS_ERROR_PLAN, "%s", notice->text);
  }
  return TRUE;
}

/* Another kind of card has another compiler. Its result counts only if it differs. */
static gboolean
check_helpers(Check *check, GError **error)
{
  const KsCohortRequest *request = check->request;

  for (guint i = 1; i < ks_cohort_request_count_devices(request); i++) {
    KsDevice *device = ks_cohort_request_get_device(request, i);
    gboolean is_known = ks_cohort_differs(check->cohort);

    for (guint other = 0; other < i; other++) {
      const KsDevice *earlier = ks_cohort_request_get_device(request, other);

      is_known |= g_str_equal(earlier->name, device->name) &&
                  g_str_equal(earlier->runtime, device->runtime);
    }
    if (is_known)
      continue;

    g_autoptr(KsResult) own = run_case(check, device, error);
    if (own == NULL) {
      g_prefix_error(error, "%s: ", device->name);
      g_clear_pointer(&check->cohort->check, ks_result_unref);
      return FALSE;
    }
    if (ks_cohort_differs(&(KsCohort){.check = own})) {
      ks_result_unref(check->cohort->check);
      check->cohort->check = g_steal_pointer(&own);
    }
  }
  return TRUE;
}

/* From a built-in filter an empty mask is an answer, though it makes a poor check. */
static gboolean
accept_doubtful(const KsResult *result, GError **error)
{
  ks_foreach (KsNotice, notice, result->notices) {
    if (ks_notice_is_objection(notice) &&
        (notice->severity > KS_SEVERITY_NOTE || notice->about != NULL))
      return ks_fail(error, KS_ERROR_PLAN, "%s", notice->text);
  }
  return TRUE;
}

gboolean
ks_check_cohort(const KsCohortRequest *request, KsCohort *cohort, GCancellable *cancellable,
                GError **error)
{
  Check check = {request, cohort, NULL, cancellable};
  g_autoptr(KsResult) last = NULL;
  g_autoptr(KsCase) checked = NULL;
  guint n_doubts = 0;

  if (request->run.experiment->links != NULL && !check_chain_inputs(&check, error))
    return FALSE;
  ks_foreach (KsCase, each, cohort->cases) {
    g_autoptr(KsCase) own = each->state == KS_CASE_WAITING ? ks_case_copy(each) : NULL;
    g_autoptr(GError) cause = NULL;

    if ((check.own = own) == NULL)
      continue;

    KsResult *result = run_case(&check, request->run.device, &cause);
    if (result != NULL) {
      g_clear_pointer(&last, ks_result_unref);
      g_clear_pointer(&checked, ks_case_free);
      last = result;
      checked = g_steal_pointer(&own);
      if (!accept(&check, last, error))
        return FALSE;
      if (ks_result_find_objection(last) == NULL || ks_cohort_differs(&(KsCohort){.check = last}) ||
          ++n_doubts == MOST_DOUBTS)
        break;
    } else if (check.is_misused || ks_error_ends_cohort(cause) ||
               g_error_matches(cause, KS_ERROR, KS_ERROR_BUILD)) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    } else {
      each->state = KS_CASE_FAILED;
      each->cause = g_strdup(cause->message);
    }
  }
  if (last == NULL)
    return TRUE;
  if (!accept_doubtful(last, error))
    return FALSE;
  cohort->check = g_steal_pointer(&last);
  cohort->checked_count = checked->count;
  check.own = checked;
  return check_helpers(&check, error);
}
