/* Which buffers change places between rounds. "a swaps with b" means that a starts the next round
 * with what b holds. The end of a chain takes what its start lets go, which closes the ring. */
#include "plan/ks-plan-private.h"

#include "base/ks-text.h"

static KsPlanBuffer *
find_taker(const KsPlan *plan, const KsPlanBuffer *giver)
{
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (buffer->takes == giver)
      return buffer;
  }
  return NULL;
}

static gboolean
link_buffer(const KsPlanField *site, KsPlanBuffer *buffer, const char *name)
{
  KsPlanBuffer *giver = ks_plan_find_buffer(site->planner->plan, name);

  if (giver == NULL || giver == buffer)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("%s cannot swap with “%s”. Choose another buffer that a step uses."), buffer->name, name);

  const KsPlanBuffer *rival = find_taker(site->planner->plan, giver);
  if (rival != NULL)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("%s and %s cannot both take the place of %s. Change one of them."), rival->name,
        buffer->name, name);
  if (buffer->sized && giver->sized &&
      (buffer->bytes != giver->bytes || buffer->dtype != giver->dtype ||
       buffer->param->kind != giver->param->kind))
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("Buffers that swap need the same type and size, but %s is %s and %s is "
          "%s."),
        buffer->name, buffer->summary, name, giver->summary);
  buffer->takes = giver;
  return TRUE;
}

void
ks_planner_resolve_swaps(KsPlanner *planner)
{
  KsPlan *plan = planner->plan;

  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    const KsBuffer *request = ks_experiment_find_buffer(planner->experiment, buffer->name);

    if (request != NULL && !ks_text_is_blank(request->swap)) {
      g_autofree char *name = g_strstrip(g_strdup(request->swap));

      link_buffer(&(KsPlanField){planner, KS_PLACE_SWAP, 0, buffer->name}, buffer, name);
    }
  }
  ks_foreach (KsPlanBuffer, start, plan->buffers) {
    KsPlanBuffer *end = start;

    if (start->takes == NULL || find_taker(plan, start) != NULL)
      continue;
    while (end->takes != NULL)
      end = end->takes;
    end->takes = start;
  }
}
