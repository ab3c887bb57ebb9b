/* Whether the inputs go together, and with the sizes in the kernel's source. */
#include "plan/ks-plan-private.h"

#include "array/ks-reorient.h"
#include "base/ks-text.h"

/* A kernel that reads less of its data than this was hardly meant for it. */
#define LEAST_SHARE 0.75

/* Sizes that the user typed are the user's to judge. */
static gboolean
has_typed_sizes(const KsPlanField *site)
{
  const KsPlanStep *step = ks_plan_field_step(site);

  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->param->kind == KS_PARAM_VALUE && ks_plan_field_is_given(site, arg->param->name) &&
        ks_kernel_is_sized_by(step->kernel, arg->param->name))
      return TRUE;
  }
  return !ks_text_is_blank(ks_plan_field_request(site)->global);
}

/* Each side, or 0 where nothing tells. */
static void
measure(const KsPlanField *site, const KsParam *param, double *sides)
{
  const KsPlanStep *step = ks_plan_field_step(site);

  for (guint side = 0; side < param->n_sides; side++) {
    g_autofree char *text = ks_guess_adapt(site, param->sides[side]);
    int axis = param->ids[side];
    gboolean is_split = side > 0 && axis == param->ids[side - 1];

    sides[side] = axis >= 0 && !is_split && !step->kernel->checks_bounds[axis]
                      ? (double)step->global[axis]
                      : 0;
    if (*text != '\0')
      ks_plan_field_evaluate(site, text, &sides[side], 1);
  }
}

static void
check_sides(const KsPlanField *site, const KsPlanArg *arg)
{
  const KsPlanBuffer *buffer = arg->buffer;
  const KsParam *param = arg->param;
  KsPlanField own = {site->planner, KS_PLACE_BUFFER, site->step, buffer->name};
  double sides[3] = {1, 1, 1}, count = (double)ks_shape_count(&buffer->slice) * buffer->channels;

  measure(site, param, sides);
  double needed = param->pack * sides[0] * sides[1] * sides[2];
  g_autofree char *row = ks_format_count((guint64)sides[0]), *has = ks_shape_format(&buffer->slice);
  g_autofree char *reach = ks_format_count((guint64)needed),
                  *held = ks_format_count((guint64)count);

  if (!ks_plan_arg_is_flat(arg) && buffer->slice.n_axes <= param->n_sides &&
      param->pack == buffer->channels && sides[0] > 0 &&
      sides[0] != (double)ks_shape_get_side(&buffer->slice, 0))
    ks_plan_field_report(&own, KS_SEVERITY_ERROR,
                         _("The kernel takes this as rows of %s, and it is %s. Change the sizes in "
                           "the source, or choose other data."),
                         row, has);
  else if (needed > count && param->sides_are_exact)
    ks_plan_field_report(&own, KS_SEVERITY_ERROR,
                         _("The kernel goes through %s values of this, and it has %s. Change the "
                           "sizes in the source, or choose other data."),
                         reach, held);
  else if (needed > 0 && needed < LEAST_SHARE * count && param->sides_are_exact &&
           !param->has_offset && buffer->fill == KS_FILL_FILE)
    ks_plan_field_ask(&(KsPlanField){site->planner, KS_PLACE_GLOBAL, site->step, ""},
                      KS_SEVERITY_WARNING, "global",
                      (const char *[]){ks_plan_field_step(site)->global_guess, NULL},
                      _("The kernel goes through only %s of the %s values of %s. If that is meant, "
                        "confirm this size."),
                      reach, held, buffer->name);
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
  if (planner->plan->waiting || has_typed_sizes(&site))
    return;

  guint n_problems = planner->plan->problems->len;
  ks_foreach (KsPlanArg, arg, step->args) {
    if (planner->plan->problems->len == n_problems && arg->param->kind == KS_PARAM_BUFFER &&
        arg->param->n_sides > 0 && arg->param->sides_are_sure && arg->buffer->sized &&
        ks_plan_field_knows_size(&site, arg->buffer))
      check_sides(&site, arg);
  }
}

static KsShape
squeeze(const KsShape *shape)
{
  KsShape squeezed = {0};

  for (guint axis = 0; axis < shape->n_axes; axis++) {
    if (shape->size[axis] > 1)
      squeezed.size[squeezed.n_axes++] = shape->size[axis];
  }
  return squeezed;
}

gboolean
ks_shapes_clash(const KsShape *a, const KsShape *b)
{
  KsShape first = squeeze(a), second = squeeze(b);

  return first.n_axes > 1 && first.n_axes == second.n_axes && !ks_shape_equal(&first, &second);
}

/* Whether the kernel takes the same place of both together. */
static gboolean
goes_with_lead(const KsPlanBuffer *buffer, const KsPlanBuffer *lead)
{
  return buffer != lead && lead->data != NULL && ks_param_follows_ids(buffer->param) &&
         buffer->param->n_sides == lead->param->n_sides &&
         memcmp(buffer->param->ids, lead->param->ids, sizeof lead->param->ids) == 0 &&
         (buffer->param->n_sides == 1 ||
          g_str_equal(buffer->param->sides[0], lead->param->sides[0]) ||
          buffer->param->kind == KS_PARAM_IMAGE);
}

gboolean
ks_plan_field_match_grid(const KsPlanField *site, KsPlanBuffer *buffer, const char *choice)
{
  KsPlanBuffer *lead = site->planner->lead;
  const KsArray *own = buffer->data->array;

  if (*choice != '\0' && !g_str_equal(choice, "reorient") && !g_str_equal(choice, "ignore"))
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The choice for a grid is reorient or ignore, not “%s”."),
                                choice);
  if (buffer == lead || lead->fill != KS_FILL_FILE ||
      !ks_planner_size_buffer(site->planner, lead) || !goes_with_lead(buffer, lead))
    return TRUE;

  const KsArray *first = lead->data->array;
  KsGridMatch match = ks_array_match_grid(own, first);
  if (match == KS_GRID_SAME ||
      (match == KS_GRID_UNKNOWN &&
       (own->count != first->count || !ks_shapes_clash(&own->shape, &first->shape))))
    return TRUE;

  const char *const *offers = match == KS_GRID_TURNED ? (const char *[]){"reorient", "ignore", NULL}
                                                      : (const char *[]){"ignore", NULL};
  g_autofree char *shape = ks_shape_to_string(&own->shape),
                  *other = ks_shape_to_string(&first->shape);
  if (match == KS_GRID_TURNED && g_str_equal(choice, "reorient")) {
    buffer->turned_like = first;
    ks_plan_field_ask(site, KS_SEVERITY_NOTE, "grid", offers + 1,
                      _("It is reoriented to lie as %s does."), lead->name);
    return TRUE;
  }
  if (g_str_equal(choice, "ignore")) {
    ks_plan_field_ask(site, KS_SEVERITY_NOTE, "grid",
                      (const char *[]){match == KS_GRID_TURNED ? "reorient" : NULL, NULL},
                      _("It lies otherwise than %s, and is used as it is."), lead->name);
    return TRUE;
  }
  if (match == KS_GRID_UNKNOWN)
    return ks_plan_field_ask(site, KS_SEVERITY_ERROR, "grid", offers,
                             _("This is %s and %s is %s, so the same index is not the same place."),
                             shape, lead->name, other);
  return ks_plan_field_ask(
      site, KS_SEVERITY_ERROR, "grid", offers,
      match == KS_GRID_TURNED
          ? _("This scan is oriented otherwise than %s, so the same index is not the same place.")
          : _("This scan lies on another grid than %s, so the same index is not the same place. "
              "Resample it first."),
      lead->name);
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
  ks_plan_field_report(&site, KS_SEVERITY_ERROR,
                       _("The inputs do not go together (%s). This experiment needs %s."),
                       sizes->str, text);
}
