/* Whether the inputs go together, and with the sizes in the kernel's source. */
#include "plan/ks-plan-private.h"

#include "base/ks-text.h"

/* A kernel that reads less of its data than this was hardly meant for it. */
#define LEAST_SHARE 0.75

/* How much of the work's size the user has taken over. */
typedef enum {
  TYPED_NOTHING,
  TYPED_ARGS,
  TYPED_GLOBAL,
} Typed;

/* What a kernel's indices make of one buffer. */
typedef struct {
  KsPlanField site; /* the buffer's */
  const KsPlanArg *arg;
  Typed typed;
  gboolean is_accepted; /* the user said to use it as it is */
  gboolean is_fixed;    /* all its sides are numbers in the source */
  double row, needed;
} Fit;

static Typed
find_typed(const KsPlanField *site)
{
  const KsPlanStep *step = ks_plan_field_step(site);

  if (!ks_text_is_blank(ks_plan_field_request(site)->global))
    return TYPED_GLOBAL;
  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->param->kind == KS_PARAM_VALUE && ks_plan_field_is_given(site, arg->param->name) &&
        ks_kernel_is_sized_by(step->kernel, arg->param->name))
      return TYPED_ARGS;
  }
  return TYPED_NOTHING;
}

gboolean
ks_planner_guessed_work(KsPlanner *planner, guint index)
{
  return find_typed(&(KsPlanField){planner, KS_PLACE_GLOBAL, index, ""}) == TYPED_NOTHING;
}

static gboolean
is_fixed(const KsParam *param)
{
  for (guint side = 0; side < param->n_sides; side++) {
    if (ks_text_read_numbers(param->sides[side], &(double){0}, 1) != 1)
      return FALSE;
  }
  return TRUE;
}

/* 0 where nothing tells. */
static double
measure(const KsPlanField *site, const KsParam *param, guint side)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  g_autofree char *text = ks_guess_adapt(site, param->sides[side]);
  int axis = param->ids[side];
  gboolean is_split = side > 0 && axis == param->ids[side - 1];
  double size =
      axis >= 0 && !is_split && !step->kernel->checks_bounds[axis] ? (double)step->global[axis] : 0;

  if (*text != '\0')
    ks_plan_field_evaluate(site, text, &size, 1);
  /* The work may have been cut short of a check that is off by one. */
  if (axis >= 0 && side + 1 == param->n_sides && size == (double)step->global[axis] + 1)
    size--;
  /* The rows of a border are read too. */
  if (*text == '\0' && size > 0 && axis >= 0 && param->ahead[axis] < G_MAXINT)
    size += param->ahead[axis];
  return size;
}

static gboolean
check_rows(const Fit *fit)
{
  const KsPlanBuffer *buffer = fit->arg->buffer;
  const KsParam *param = fit->arg->param;
  gboolean in_packs = ks_shape_holds_packs(&buffer->slice, buffer, param);
  double row = fit->row * param->pack / buffer->channels;

  if (fit->row <= 0 || fit->is_accepted || ks_plan_arg_is_flat(fit->arg) ||
      (param->pack > 1 && param->pack != buffer->channels && !in_packs) ||
      (param->ids[0] < 0 && param->n_sides > buffer->slice.n_axes) ||
      (row > 1 ? ks_shape_has_rows_of(&buffer->slice, row)
               : row == (double)ks_shape_get_side(&buffer->slice, 0)))
    return TRUE;

  g_autofree char *count = ks_format_count((guint64)fit->row),
                  *has = ks_shape_format(&buffer->slice);
  if (fit->typed != TYPED_NOTHING)
    return buffer->fill != KS_FILL_FILE ||
           ks_plan_field_ask(&fit->site, KS_SEVERITY_WARNING, "grid",
                             (const char *[]){"ignore", NULL},
                             _("The kernel takes this as rows of %s, and it is %s. Correct the "
                               "sizes, or use it as it is."),
                             count, has);
  return ks_plan_field_report(
      &fit->site, KS_SEVERITY_ERROR,
      g_ascii_isdigit(*param->sides[0])
          ? _("The kernel takes this as rows of %s, and it is %s. Change the sizes in "
              "the source, or choose other data.")
          : _("The kernel takes this as rows of %s, and it is %s. Choose other data."),
      count, has);
}

static gboolean
check_colours(const Fit *fit)
{
  const KsPlanBuffer *buffer = fit->arg->buffer;
  const KsParam *param = fit->arg->param;

  return buffer->channels == 1 || param->pack > 1 || param->n_sides == 1 ||
         fit->typed != TYPED_NOTHING || !ks_param_follows_ids(param) ||
         ks_param_loops_over_channels(param, buffer->slice.n_axes + 1) ||
         !ks_kernel_mixes_columns(ks_plan_field_step(&fit->site)->kernel, param) ||
         ks_plan_field_report(
             &fit->site, KS_SEVERITY_ERROR,
             _("The kernel takes one value for each pixel, so it would mix packed "
               "colours. Set the pixels to grey, or give it one channel at a time."));
}

static void
check_count(const Fit *fit)
{
  const KsPlanField *site = &fit->site;
  const KsPlanBuffer *buffer = fit->arg->buffer;
  const KsParam *param = fit->arg->param;
  const KsPlanStep *step = ks_plan_field_step(site);
  double count = (double)ks_shape_count(&buffer->slice) * buffer->channels;
  gboolean is_lead = buffer == site->planner->lead,
           is_table = !is_lead && !ks_param_follows_ids(param);
  g_autofree char *reach = ks_format_count((guint64)fit->needed),
                  *held = ks_format_count((guint64)count);

  if (fit->needed > count && param->sides_are_exact && fit->typed == TYPED_NOTHING)
    ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        fit->is_fixed
            ? _("The kernel goes through %s values of this, and it has %s. Change the "
                "sizes in the source, or choose other data.")
            : _("The kernel goes through %s values of this, and it has %s. Choose other data."),
        reach, held);
  if (fit->needed <= 0 || fit->needed >= LEAST_SHARE * count || param->has_offset ||
      param->is_picked || buffer->fill != KS_FILL_FILE || fit->is_accepted ||
      *step->kernel->margins[0] != '\0' ||
      !(param->sides_are_exact || (is_table && fit->is_fixed && buffer->slice.n_axes > 1)) ||
      (fit->typed != TYPED_NOTHING && !is_table))
    return;
  if (is_lead)
    ks_plan_field_ask(&(KsPlanField){site->planner, KS_PLACE_GLOBAL, site->step, ""},
                      KS_SEVERITY_WARNING, "global", (const char *[]){step->global_guess, NULL},
                      _("The kernel goes through only %s of the %s values of %s. If that is meant, "
                        "confirm this size."),
                      reach, held, buffer->name);
  else
    ks_plan_field_ask(
        site, KS_SEVERITY_WARNING, "grid", (const char *[]){"ignore", NULL},
        _("The kernel goes through only %s values of this, and it has %s. Choose other "
          "data, or use it as it is."),
        reach, held);
}

static void
check_sides(const KsPlanField *site, const KsPlanArg *arg, Typed typed)
{
  const KsParam *param = arg->param;
  const KsBuffer *request = ks_experiment_find_buffer(site->planner->experiment, arg->buffer->name);
  Fit fit = {{site->planner, KS_PLACE_BUFFER, site->step, arg->buffer->name},
             arg,
             typed,
             request != NULL && g_str_equal(request->grid, "ignore"),
             is_fixed(param),
             .needed = param->pack};

  /* No work size changes what it takes of a table. */
  if (typed == TYPED_GLOBAL && (!fit.is_fixed || ks_param_follows_ids(param)))
    return;
  for (guint side = 0; side < param->n_sides; side++) {
    double size = measure(site, param, side);

    fit.row = side == 0 ? size : fit.row;
    fit.needed *= size;
  }
  if (check_colours(&fit) && check_rows(&fit))
    check_count(&fit);
}

/* An output whose indices were not followed has the lead's size only for want of a better, which
 * will not do where there is far less work than data. */
static void
check_unfollowed(const KsPlanField *site, const KsPlanBuffer *buffer)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  const KsPlanBuffer *lead = site->planner->lead;
  const KsParam *param = buffer->param;
  KsPlanField own = {site->planner, KS_PLACE_BUFFER, site->step, buffer->name};

  if (!param->is_stored || *buffer->shape_guess == '\0' || *step->global_guess == '\0' ||
      ks_param_follows_ids(param) || !ks_param_follows_ids(lead->param) ||
      2 * step->global[0] * step->global[1] * step->global[2] > ks_shape_count(&lead->slice))
    return;

  g_autofree char *indexed = ks_guess_indexed_shape(&own, buffer);
  if (indexed == NULL)
    ks_plan_field_ask(
        &own, KS_SEVERITY_WARNING, "shape", (const char *[]){NULL},
        _("The kernel steps through this at another pace than through %s. Give it a size."),
        lead->name);
}

void
ks_planner_check_fit(KsPlanner *planner, guint index)
{
  KsPlanField site = {planner, KS_PLACE_GLOBAL, index, ""};
  const KsPlanStep *step = ks_plan_field_step(&site);

  ks_foreach (KsProblem, problem, planner->plan->problems) {
    if (problem->severity == KS_SEVERITY_ERROR ||
        (problem->option != NULL &&
         (problem->place == KS_PLACE_GLOBAL ||
          (problem->place == KS_PLACE_ARG && ks_kernel_is_sized_by(step->kernel, problem->name)))))
      return;
  }
  if (planner->plan->waiting)
    return;

  guint n_problems = planner->plan->problems->len;
  ks_foreach (KsPlanArg, arg, step->args) {
    if (planner->plan->problems->len == n_problems && arg->param->kind == KS_PARAM_BUFFER &&
        arg->param->n_sides > 0 && arg->param->sides_are_sure && arg->buffer->sized &&
        ks_plan_field_knows_size(&site, arg->buffer))
      check_sides(&site, arg, find_typed(&site));
  }
  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->param->kind == KS_PARAM_BUFFER && !ks_plan_field_knows_size(&site, arg->buffer))
      check_unfollowed(&site, arg->buffer);
  }
}

void
ks_planner_check_requirement(KsPlanner *planner)
{
  KsPlanField site = {planner, KS_PLACE_EXPERIMENT, 0, ""};
  const char *text = planner->experiment->requirement;
  g_autoptr(GString) sizes = g_string_new(NULL);
  double holds = 1;

  if (ks_text_is_blank(text) || !ks_plan_field_evaluate(&site, text, &holds, 1) || holds != 0)
    return;
  ks_foreach (KsPlanBuffer, buffer, planner->plan->buffers) {
    if (ks_text_mentions(text, buffer->name))
      g_string_append_printf(sizes, "%s%s: %s", sizes->len > 0 ? "; " : "", buffer->name,
                             buffer->summary);
  }
  if (sizes->len == 0)
    ks_plan_field_report(&site, KS_SEVERITY_ERROR,
                         _("This experiment needs %s. Correct those values."), text);
  else
    ks_plan_field_report(&site, KS_SEVERITY_ERROR,
                         _("The inputs do not go together (%s). This experiment needs %s."),
                         sizes->str, text);
}
