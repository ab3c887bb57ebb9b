/* Whether the data can go through the steps in slabs, and the plan for one of them. */
#include "plan/ks-plan-private.h"

#include <math.h>

/* Each is only read or only written, and none of those that cross the bus is a mere table. A
 * CUDA variable exists only once, and cannot be one slab's. */
static gboolean
can_be_cut(const KsPlan *plan)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    if (step->when != KS_WHEN_EACH_ROUND)
      return FALSE;
  }
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (!buffer->sized || buffer->param->kind != KS_PARAM_BUFFER || buffer->takes != NULL ||
        *buffer->param->slot.symbol != '\0' || buffer->param->slot.is_texture ||
        (!buffer->read_only && buffer->fill != KS_FILL_ZEROS) ||
        buffer->bytes % plan->lead->extent.size[0] != 0)
      return FALSE;
  }
  return plan->repeat == 1 && plan->slices == 1;
}

/* A size that was typed might not shrink with a slab, and would lead the kernel beyond it. */
static gboolean
is_pointwise(KsPlanner *planner)
{
  for (guint i = 0; i < planner->plan->steps->len; i++) {
    const KsKernel *kernel = ((KsPlanStep *)planner->plan->steps->pdata[i])->kernel;

    if (kernel == NULL || !kernel->is_pointwise || !ks_planner_guessed_work(planner, i))
      return FALSE;
  }
  return TRUE;
}

void
ks_planner_resolve_reach(KsPlanner *planner)
{
  KsPlanField site = {planner, KS_PLACE_EXPERIMENT, 0, ""};
  KsPlan *plan = planner->plan;
  const char *declared = planner->experiment->reach;
  double reach[3] = {0};

  if (plan->lead == NULL || !plan->lead->sized)
    return;

  guint count = ks_text_is_blank(declared) ? (guint)is_pointwise(planner)
                                           : ks_plan_field_evaluate(&site, declared, reach, 3);
  double slowest = count > 0 ? ceil(reach[MIN(count, plan->lead->extent.n_axes) - 1]) : -1;
  if (count > 0 && !(slowest >= 0))
    ks_plan_field_report(&site, KS_SEVERITY_WARNING,
                         _("The reach cannot be negative, so nothing is overlapped."));
  if (slowest >= 0 && slowest < (double)plan->lead->extent.size[0] && can_be_cut(plan)) {
    plan->planes = plan->lead->extent.size[0];
    plan->reach = (gsize)slowest;
  }
}

/* The others take their sizes from these. */
void
ks_planner_cut_to_slab(const KsPlanner *planner, KsPlanBuffer *buffer)
{
  if (planner->whole != NULL && buffer->read_only &&
      buffer->extent.size[0] == planner->whole->planes &&
      buffer->shape.size[0] == planner->whole->planes)
    buffer->extent.size[0] = buffer->shape.size[0] = planner->thickness;
}

KsPlan *
ks_plan_new_slab(const KsPlan *whole, gsize thickness, const KsExperiment *experiment,
                 KsInputs *inputs, const KsDevice *device)
{
  g_autoptr(KsPlan) plan = ks_planner_run(
      (KsPlanner){experiment, inputs, device, .whole = whole, .thickness = thickness},
      whole->program);

  if (!ks_plan_check(plan, NULL))
    return NULL;
  for (guint i = 0; i < plan->buffers->len; i++) {
    const KsPlanBuffer *own = plan->buffers->pdata[i], *all = whole->buffers->pdata[i];

    if (own->bytes != all->bytes / whole->planes * thickness)
      return NULL;
  }
  return g_steal_pointer(&plan);
}
