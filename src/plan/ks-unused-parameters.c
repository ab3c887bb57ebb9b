#include "plan/ks-unused-parameters.h"

#include "plan/ks-plan-private.h"

typedef struct {
  gboolean by_replaced; /* a field that a file overrides */
  gboolean by_live;
} Uses;

/* In "in.size" it is a buffer's word, not the parameter. "640xsize" is a product. */
static gboolean
mentions(const char *text, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string(name, -1);
  g_autofree char *pattern = g_strdup_printf("(?:(?<![\\w.])|(?<=[0-9]x))%s(?![\\w.])", escaped);

  return g_regex_match_simple(pattern, text, 0, 0);
}

static void
count(Uses *uses, gboolean mentioned, gboolean replaced)
{
  uses->by_replaced |= mentioned && replaced;
  uses->by_live |= mentioned && !replaced;
}

static gboolean
step_mentions(const KsStep *step, const KsPlanStep *planned, const char *name)
{
  ks_foreach (KsPlanArg, arg, planned->args) {
    const char *text = ks_step_get_arg(step, arg->param->name);

    /* An argument that is left empty takes the parameter of its name. */
    if (arg->buffer == NULL && mentions(ks_text_is_blank(text) ? arg->param->name : text, name))
      return TRUE;
  }
  return mentions(step->global, name) || mentions(step->local, name);
}

/* `depth` ends the search where parameters name each other in a circle. */
static gboolean
is_replaced(const KsExperiment *experiment, const KsPlan *plan, const char *name, guint depth)
{
  Uses uses = {.by_live =
                   depth > experiment->parameters->len || mentions(experiment->operations, name) ||
                   mentions(experiment->repeat, name) || mentions(experiment->tolerance, name)};

  ks_foreach (KsBuffer, buffer, experiment->buffers) {
    gboolean mentioned = mentions(buffer->shape, name) || mentions(buffer->low, name) ||
                         mentions(buffer->high, name);

    count(&uses, mentioned, buffer->fill == KS_FILL_FILE);
  }
  for (guint i = 0; i < MIN(experiment->steps->len, plan->steps->len); i++)
    count(&uses, step_mentions(experiment->steps->pdata[i], plan->steps->pdata[i], name), FALSE);
  ks_foreach (KsSetting, define, experiment->defines)
    count(&uses, mentions(define->value, name), FALSE);
  ks_foreach (KsSetting, other, experiment->parameters) {
    if (!uses.by_live && mentions(other->value, name))
      count(&uses, TRUE, is_replaced(experiment, plan, other->name, depth + 1));
  }
  return uses.by_replaced && !uses.by_live;
}

gboolean
ks_parameter_is_unused(const KsExperiment *experiment, const KsPlan *plan, const char *name)
{
  /* One that stops the run has to stay in view. */
  return g_hash_table_contains(plan->parameters, name) && is_replaced(experiment, plan, name, 0);
}
