/* What one execution of a plan asks of the device. */
#include "plan/ks-plan-private.h"

#include <math.h>

static double
count_bytes(const KsPlanStep *step)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  double bytes = 0;

  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->buffer != NULL && g_hash_table_add(seen, arg->buffer))
      bytes += (double)arg->buffer->bytes;
  }
  return bytes;
}

static double
count_operations(KsPlanner *planner)
{
  KsPlanField site = {planner, KS_PLACE_OPERATIONS, 0, ""};
  double count = 0;

  if (ks_text_is_blank(planner->experiment->operations) ||
      !ks_plan_field_evaluate(&site, planner->experiment->operations, &count, 1))
    return 0;
  if (count >= 0 && isfinite(count))
    return count;
  ks_plan_field_report(&site, KS_SEVERITY_ERROR,
                       _("This comes to %g. Give a count of 0 or more, or leave it empty."), count);
  return 0;
}

void
ks_planner_resolve_workload(KsPlanner *planner)
{
  KsPlan *plan = planner->plan;
  KsWorkload *work = &plan->workload;

  work->operations = count_operations(planner) * plan->repeat * (double)plan->slices;
  ks_foreach (KsPlanStep, step, plan->steps) {
    double launches = step->when == KS_WHEN_EACH_ROUND ? plan->repeat : 1;

    work->launches += launches * (double)plan->slices;
    work->bytes += launches * count_bytes(step);
  }
  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    work->is_double = work->is_double || buffer->dtype == KS_FLOAT64;
}
