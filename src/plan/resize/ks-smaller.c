#include "plan/resize/ks-smaller.h"

#include <math.h>

/* Two groups of the usual size. */
#define ENOUGH_ITEMS 512

/* A size keeps its remainder by this, and so its ragged last group or its lack of one. */
#define GRAIN 64

/* A parameter that saves less than this share of the work is not a size. */
#define LEAST_SAVING 0.25

double
ks_plan_count_items(const KsPlan *plan)
{
  double items = 0;

  ks_foreach (KsPlanStep, step, plan->steps)
    items += (double)step->global[0] * (double)step->global[1] * (double)step->global[2] *
             (step->when == KS_WHEN_EACH_ROUND ? plan->repeat : 1);
  return items;
}

guint64
ks_plan_count_bytes(const KsPlan *plan)
{
  guint64 bytes = 0;

  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    bytes += buffer->bytes;
  return bytes;
}

/* NULL, with the parameter as it was, if halving it is no help. */
static KsPlan *
halve(KsExperiment *experiment, KsSetting *parameter, const KsPlan *plan, KsInputs *inputs,
      const KsDevice *device)
{
  const double *value = g_hash_table_lookup(plan->parameters, parameter->name);

  if (value == NULL || *value < 2 * GRAIN || *value > G_MAXUINT || *value != floor(*value))
    return NULL;

  guint whole = (guint)*value;
  g_autofree char *was = g_steal_pointer(&parameter->value);
  parameter->value = g_strdup_printf("%u", whole / 2 / GRAIN * GRAIN + whole % GRAIN);

  g_autoptr(KsPlan) smaller = ks_plan_new(experiment, plan->program, inputs, device);
  if (ks_plan_check(smaller, NULL) &&
      ks_plan_count_items(smaller) <= (1 - LEAST_SAVING) * ks_plan_count_items(plan))
    return g_steal_pointer(&smaller);
  ks_set_string(&parameter->value, was);
  return NULL;
}

KsPlan *
ks_plan_new_smaller(const KsExperiment *experiment, const KsPlan *plan, KsInputs *inputs,
                    const KsDevice *device, char **changes)
{
  g_autoptr(KsExperiment) copy = ks_experiment_copy(experiment);
  g_autoptr(GString) text = g_string_new(NULL);
  KsPlan *smallest = NULL;

  ks_foreach (KsSetting, parameter, copy->parameters) {
    gboolean changed = FALSE;
    KsPlan *next;

    while (ks_plan_count_items(plan) > ENOUGH_ITEMS &&
           (next = halve(copy, parameter, plan, inputs, device)) != NULL) {
      g_clear_pointer(&smallest, ks_plan_free);
      plan = smallest = next;
      changed = TRUE;
    }
    if (changed)
      g_string_append_printf(text, "%s%s = %s", text->len > 0 ? ", " : "", parameter->name,
                             parameter->value);
  }
  *changes = g_strdup(text->str);
  return smallest;
}
