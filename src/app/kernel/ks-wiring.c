#include "app/kernel/ks-wiring.h"

static gboolean
takes_buffer(const KsParam *param)
{
  return param->kind == KS_PARAM_BUFFER || param->kind == KS_PARAM_IMAGE;
}

/* What the first `n_steps` do with the buffer of that name. */
static gboolean
is_used(const KsPlan *plan, guint n_steps, const char *name, gboolean only_written)
{
  for (guint i = 0; i < n_steps; i++) {
    ks_foreach (KsPlanArg, arg, ((KsPlanStep *)plan->steps->pdata[i])->args) {
      if (arg->buffer != NULL && g_str_equal(arg->buffer->name, name) &&
          !(only_written && arg->param->read_only))
        return TRUE;
    }
  }
  return FALSE;
}

static char *
dup_free_name(const KsPlan *plan, guint n_steps, const char *stem)
{
  char *name = g_strdup(stem);

  for (guint number = 2; is_used(plan, n_steps, name, FALSE); number++) {
    g_free(name);
    name = g_strdup_printf("%s%u", stem, number);
  }
  return name;
}

char *
ks_wiring_dup_free_name(const KsPlan *plan, const char *stem)
{
  return dup_free_name(plan, plan->steps->len, stem);
}

static const KsPlanBuffer *
find_result(const KsPlanStep *step)
{
  const KsPlanBuffer *result = NULL;

  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->buffer != NULL && !arg->param->read_only)
      result = arg->buffer;
  }
  return result;
}

static void
chain(KsStep *step, const KsKernel *kernel, const KsPlan *plan, guint index)
{
  const KsPlanBuffer *result = find_result(plan->steps->pdata[index - 1]);
  const KsParam *input = NULL;

  ks_foreach (KsParam, param, kernel->params) {
    if (!takes_buffer(param) || !param->read_only)
      continue;
    if (is_used(plan, index, param->name, TRUE))
      return;
    if (input == NULL && result != NULL && param->kind == result->param->kind &&
        g_str_equal(param->type_name, result->param->type_name))
      input = param;
  }
  if (input == NULL)
    return;

  ks_step_set_arg(step, input->name, result->name);
  ks_foreach (KsParam, param, kernel->params) {
    g_autofree char *name = dup_free_name(plan, index, param->name);

    if (takes_buffer(param) && !param->read_only && !g_str_equal(name, param->name))
      ks_step_set_arg(step, param->name, name);
  }
}

void
ks_wiring_set_kernel(KsExperiment *experiment, const KsPlan *plan, guint index, const char *name)
{
  const KsKernel *kernel = ks_program_find_kernel(plan->program, name);
  KsStep *step = experiment->steps->pdata[index];

  /* The next kernel may have a number where this one had a buffer of the same name. */
  if (index < plan->steps->len) {
    ks_foreach (KsPlanArg, arg, ((KsPlanStep *)plan->steps->pdata[index])->args) {
      if (arg->buffer != NULL)
        ks_step_set_arg(step, arg->param->name, "");
    }
  }
  ks_set_string(&step->kernel, name);
  if (kernel != NULL && index > 0)
    chain(step, kernel, plan, index);
}

void
ks_wiring_add_step(KsExperiment *experiment, const KsPlan *plan)
{
  GPtrArray *kernels = plan->program->kernels;
  const KsPlanStep *last = plan->steps->pdata[plan->steps->len - 1];
  guint at = 0;

  ks_experiment_add_step(experiment);
  if (g_ptr_array_find(kernels, last->kernel, &at))
    ks_wiring_set_kernel(experiment, plan, plan->steps->len,
                         ((KsKernel *)kernels->pdata[MIN(at + 1, kernels->len - 1)])->name);
}
