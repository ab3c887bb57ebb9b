/* How often the steps run, and what the fields that follow `round` come to each time. */
#include "plan/ks-plan-private.h"

#include "base/ks-text.h"

#define MAX_LAUNCHES 200000

/* Every round is worked out after each edit of the form. */
#define MAX_DIFFERING_ROUNDS 20000

static gboolean
resolve_repeat(const KsPlanField *site)
{
  KsPlan *plan = site->planner->plan;
  const char *text = site->planner->experiment->repeat;
  g_autofree char *limit = ks_format_count(MAX_LAUNCHES);
  gsize rounds = 1;
  guint looped = 0;

  if (!ks_text_is_blank(text) && !ks_plan_field_evaluate_sizes(site, text, &rounds, 1))
    return FALSE;
  ks_foreach (KsPlanStep, step, plan->steps)
    looped += step->when == KS_WHEN_EACH_ROUND;
  if ((double)rounds * MAX(looped, 1) * (double)plan->slices > MAX_LAUNCHES)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("One execution can launch at most %s kernels. Use fewer rounds."),
                                limit);
  if (looped == 0 && rounds > 1)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("No step runs in every round, so there is nothing to repeat."));
  plan->repeat = rounds;
  return TRUE;
}

gboolean
ks_planner_resolve_repeat(KsPlanner *planner)
{
  return ks_plan_field_resolve(&(KsPlanField){planner, KS_PLACE_REPEAT, 0, ""}, resolve_repeat);
}

static gboolean
follows_round(const KsPlanField *site)
{
  KsPlanner *planner = site->planner;

  planner->saw_round = FALSE;
  if (site->place == KS_PLACE_ARG)
    ks_planner_resolve_arg(planner, site->step, site->name);
  else if (site->place == KS_PLACE_GLOBAL)
    ks_planner_resolve_global(planner, site->step);
  else
    ks_planner_resolve_local(planner, site->step);
  if (planner->saw_round && ks_plan_field_step(site)->when != KS_WHEN_EACH_ROUND)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("This follows “round”, but the step runs only once. Use a number, or "
          "“rounds” for their count."));
  return planner->saw_round;
}

/* Gives each field that follows `round` a place for its values. FALSE if there is none. */
static gboolean
find_followers(KsPlanner *planner)
{
  gboolean any = FALSE;

  for (guint i = 0; i < planner->plan->steps->len; i++) {
    KsPlanStep *step = planner->plan->steps->pdata[i];

    ks_foreach (KsPlanArg, arg, step->args) {
      if (follows_round(&(KsPlanField){planner, KS_PLACE_ARG, i, arg->param->name})) {
        arg->by_round = g_byte_array_new();
        any = TRUE;
      }
    }
    if (follows_round(&(KsPlanField){planner, KS_PLACE_GLOBAL, i, ""}) ||
        follows_round(&(KsPlanField){planner, KS_PLACE_LOCAL, i, ""})) {
      step->by_round = g_byte_array_new();
      any = TRUE;
    }
  }
  return any;
}

static void
enter_round(KsPlanner *planner, guint round)
{
  ks_planner_forget_round(planner);
  planner->round = round;
  for (guint i = 0; i < planner->plan->steps->len; i++) {
    const KsPlanStep *step = planner->plan->steps->pdata[i];
    gboolean changes_work = step->by_round != NULL;

    ks_foreach (KsPlanArg, arg, step->args) {
      if (arg->by_round == NULL)
        continue;
      ks_planner_resolve_arg(planner, i, arg->param->name);
      changes_work = changes_work || arg->param->kind == KS_PARAM_LOCAL;
    }
    if (changes_work)
      ks_planner_check_work(planner, i);
  }
}

static void
record_round(const KsPlan *plan)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    ks_foreach (KsPlanArg, arg, step->args) {
      guint64 local_bytes = arg->local_bytes;

      if (arg->by_round != NULL && arg->value != NULL)
        g_byte_array_append(arg->by_round, g_bytes_get_data(arg->value, NULL),
                            g_bytes_get_size(arg->value));
      else if (arg->by_round != NULL)
        g_byte_array_append(arg->by_round, (guint8 *)&local_bytes, sizeof local_bytes);
    }
    if (step->by_round != NULL) {
      g_byte_array_append(step->by_round, (guint8 *)step->global, sizeof step->global);
      g_byte_array_append(step->by_round, (guint8 *)step->local, sizeof step->local);
    }
  }
}

/* Of the problems from `first` on, keeps the errors and says which round they are from. Warnings
 * would only repeat the first round's, or fuss about the small last rounds of a reduction. */
static gboolean
keep_errors(GPtrArray *problems, guint first, guint round)
{
  for (guint i = problems->len; i > first; i--) {
    KsProblem *problem = problems->pdata[i - 1];
    g_autofree char *text = g_strdup_printf(_("When round is %u: %s"), round, problem->text);

    if (problem->severity == KS_SEVERITY_ERROR)
      ks_set_string(&problem->text, text);
    else
      g_ptr_array_remove_index(problems, i - 1);
  }
  return problems->len > first;
}

/* The text of each field that follows `round`, as pointers to where it is kept. */
static GPtrArray *
list_shown(const KsPlan *plan)
{
  GPtrArray *slots = g_ptr_array_new();

  ks_foreach (KsPlanStep, step, plan->steps) {
    ks_foreach (KsPlanArg, arg, step->args) {
      if (arg->by_round != NULL)
        g_ptr_array_add(slots, &arg->shown);
    }
    if (step->by_round != NULL) {
      g_ptr_array_add(slots, &step->global_shown);
      g_ptr_array_add(slots, &step->local_shown);
    }
  }
  return slots;
}

/* Leaves the plan with the first round's values, shown beside the last round's. */
static void
return_to_first_round(KsPlanner *planner)
{
  GPtrArray *problems = planner->plan->problems;
  g_autoptr(GPtrArray) slots = list_shown(planner->plan);
  g_autoptr(GPtrArray) last = g_ptr_array_new_with_free_func(g_free);
  guint known = problems->len;

  for (guint i = 0; i < slots->len; i++)
    g_ptr_array_add(last, g_strdup(*(char **)slots->pdata[i]));
  enter_round(planner, 0);
  g_ptr_array_set_size(problems, (int)known);

  for (guint i = 0; i < slots->len; i++) {
    char **slot = slots->pdata[i];
    g_autofree char *both = g_strdup_printf("%s … %s", *slot, (char *)last->pdata[i]);

    if (*(char *)last->pdata[i] != '\0' && !g_str_equal(*slot, last->pdata[i]))
      ks_set_string(slot, both);
  }
}

void
ks_planner_resolve_rounds(KsPlanner *planner)
{
  KsPlan *plan = planner->plan;
  g_autofree char *limit = ks_format_count(MAX_DIFFERING_ROUNDS);

  if (!ks_planner_resolve_repeat(planner) || !find_followers(planner) || !ks_plan_check(plan, NULL))
    return;
  if (plan->repeat > MAX_DIFFERING_ROUNDS) {
    ks_plan_field_report(&(KsPlanField){planner, KS_PLACE_REPEAT, 0, ""}, KS_SEVERITY_ERROR,
                         _("Where a field follows “round”, there can be at most %s rounds."),
                         limit);
    return;
  }

  record_round(plan);
  for (guint round = 1; round < plan->repeat; round++) {
    guint known = plan->problems->len;

    enter_round(planner, round);
    if (keep_errors(plan->problems, known, round))
      break;
    record_round(plan);
  }
  return_to_first_round(planner);
}
