/* The global size, and the shapes of buffers that have no data, from the kernel's checks and
 * indices. */
#include "plan/ks-plan-private.h"

static const char *
find_given_side(const KsPlanField *site, guint axis, guint n_axes)
{
  const char *count = ks_plan_field_find_size_arg(site, KS_MEANS_COUNT, TRUE),
             *side = ks_plan_field_find_size_arg(site, axis, TRUE);

  if (n_axes == 1)
    return count != NULL ? count : side;
  return side == NULL && ks_plan_field_find_size_arg(site, KS_MEANS_WIDTH, FALSE) == NULL ? count
                                                                                          : side;
}

/* A side of an output that the id runs along, if the source names it. */
static char *
find_output_side(const KsPlanField *site, guint axis, gboolean *is_followed)
{
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    const KsParam *param = arg->param;

    for (guint side = 0; side < param->n_sides; side++) {
      gboolean is_split = side + 1 < param->n_sides && param->ids[side + 1] == (int)axis;

      if (param->ids[side] != (int)axis)
        continue;
      *is_followed = TRUE;
      if (is_split)
        break;
      if (param->is_stored && param->kind == KS_PARAM_IMAGE)
        return g_strdup_printf("%s.%s", arg->buffer->name,
                               (const char *[]){"width", "height", "depth"}[side]);
      if (param->is_stored && *param->sides[side] != '\0' &&
          !ks_text_follows_work(param->sides[side]))
        return ks_guess_adapt(site, param->sides[side]);
    }
  }
  return NULL;
}

static char *
guess_axis(const KsPlanField *site, guint axis, guint n_axes, gboolean *is_open)
{
  const KsKernel *kernel = ks_plan_field_step(site)->kernel;
  const char *given =
      n_axes > 1 || site->planner->lead == NULL ? find_given_side(site, axis, n_axes) : NULL;
  gboolean is_followed = FALSE;
  char *size;

  if (kernel->has_facts && !kernel->uses_ids && !kernel->uses_atomics)
    return g_strdup(kernel->tile[0] > 0 || !ks_text_is_blank(ks_plan_field_request(site)->local)
                        ? "local.x"
                        : "1");
  if (*kernel->bounds[axis] != '\0' && !ks_text_follows_work(kernel->bounds[axis]))
    return ks_guess_adapt(site, kernel->bounds[axis]);
  if ((size = find_output_side(site, axis, &is_followed)) != NULL)
    return size;
  ks_foreach (KsParam, param, kernel->params)
    *is_open |= param->spills;
  if (given == NULL && ((size = ks_guess_data_along(site, axis, FALSE)) != NULL ||
                        (size = ks_guess_data_along(site, axis, TRUE)) != NULL))
    return size;

  *is_open |= !is_followed && site->planner->lead != NULL;
  if (given != NULL || site->planner->lead == NULL)
    return g_strdup(given != NULL ? given : "1");
  return ks_guess_lead_side(site, n_axes == 1 ? KS_MEANS_COUNT : axis, is_open);
}

char *
ks_guess_global(const KsPlanField *site, gboolean *is_open)
{
  const KsKernel *kernel = ks_plan_field_step(site)->kernel;
  g_autoptr(GString) text = g_string_new(NULL);
  guint n_axes = kernel->n_axes;

  for (guint axis = 1; !kernel->has_facts && axis < 3; axis++)
    n_axes = ks_plan_field_find_size_arg(site, axis, FALSE) != NULL ? axis + 1 : n_axes;
  for (guint axis = 0; axis < n_axes; axis++) {
    g_autofree char *size = guess_axis(site, axis, n_axes, is_open);

    if (size == NULL)
      return NULL;
    g_string_append(text, axis > 0 ? ", " : "");
    if (kernel->checks_bounds[axis] && kernel->tile[axis] > 1)
      g_string_append_printf(text, "roundup(%s, local.%c)", size, "xyz"[axis]);
    else
      g_string_append(text, size);
  }
  return g_strdup(text->str);
}

char *
ks_guess_lead_shape(const KsPlanField *site)
{
  static const char *const usual[] = {"1048576", "1024", "128"};
  const KsParam *param = site->planner->lead->param;
  const char *global = ks_plan_field_request(site)->global;
  guint n_axes = MAX(ks_plan_field_step(site)->kernel->n_axes, param->n_sides);
  GString *text = g_string_new(NULL);
  gboolean any_given = FALSE;

  for (guint axis = n_axes; axis < 3; axis++) {
    if (ks_plan_field_find_size_arg(site, axis, FALSE) != NULL)
      n_axes = axis + 1;
  }
  for (guint axis = 0; axis < n_axes; axis++) {
    const char *side = param->sides[axis];
    gboolean is_fixed = param->sides_are_sure && param->n_sides == n_axes &&
                        ks_text_is_blank(global) &&
                        ks_text_read_numbers(side, &(double){0}, 1) == 1;
    const char *name =
        is_fixed || ks_plan_field_is_given(site, side) ? side : find_given_side(site, axis, n_axes);

    any_given = any_given || name != NULL;
    g_string_append(text, axis > 0 ? ", " : "");
    if (axis == 0 && param->pack > 1 && site->planner->lead->channels == 1 &&
        param->kind == KS_PARAM_BUFFER)
      g_string_append_printf(text, "%u * ", param->pack);
    g_string_append(text, name != NULL ? name : usual[n_axes - 1]);
  }
  if (!any_given && !ks_text_is_blank(global))
    g_string_assign(text, global);
  return g_string_free(text, FALSE);
}

static gboolean
swaps(const KsPlanField *site, const char *name)
{
  ks_foreach (KsBuffer, buffer, site->planner->experiment->buffers) {
    if (g_str_equal(buffer->name, name) ? !ks_text_is_blank(buffer->swap)
                                        : strstr(buffer->swap, name) != NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean
ks_params_are_indexed_alike(const KsParam *a, const KsParam *b)
{
  gboolean alike = a->n_sides == b->n_sides && a->pack == b->pack;

  for (guint side = 0; side < a->n_sides; side++)
    alike = alike && a->ids[side] == b->ids[side] && g_str_equal(a->sides[side], b->sides[side]);
  return alike;
}

/* The work along an id, in terms that do not lead back to this buffer. */
static char *
name_work(const KsPlanField *site, int axis)
{
  return axis >= 0 && ks_plan_field_step(site)->kernel->n_axes > (guint)axis
             ? g_strdup_printf("global.%c", "xyz"[axis])
             : NULL;
}

char *
ks_guess_indexed_shape(const KsPlanField *site, const KsPlanBuffer *buffer)
{
  const KsParam *param = buffer->param, *lead = site->planner->lead->param;
  gboolean in_global = ks_text_mentions(ks_plan_field_request(site)->global, buffer->name);
  g_autoptr(GString) text = g_string_new(NULL);

  /* Buffers that swap must have one size. A smaller n means working on part of the data, not a
   * smaller output. */
  if (param->kind != KS_PARAM_BUFFER || param->n_sides == 0 || !param->sides_are_sure ||
      param->has_offset || swaps(site, buffer->name) ||
      (ks_params_are_indexed_alike(param, lead) &&
       ks_plan_step_find_arg(ks_plan_field_step(site), lead->name) != NULL) ||
      (param->n_sides > 1 && param->ids[0] >= 0 && param->ids[0] == param->ids[1] &&
       *param->sides[1] == '\0'))
    return NULL;
  for (guint side = 0; side < param->n_sides; side++) {
    g_autofree char *size = *param->sides[side] != '\0' ? ks_guess_adapt(site, param->sides[side])
                                                        : name_work(site, param->ids[side]);

    /* A work size that names this buffer cannot size it. */
    if (size == NULL || ks_text_mentions(size, buffer->name) ||
        (in_global && ks_text_follows_work(size)))
      return NULL;
    g_string_append(text, side > 0 ? ", " : "");
    if (side > 0 || param->pack == buffer->channels)
      g_string_append(text, size);
    else if (param->n_sides == 1 && buffer->channels == 1)
      g_string_append_printf(text, "%u, %s", param->pack, size);
    else
      g_string_append_printf(text, "%u * (%s) / %u", param->pack, size, buffer->channels);
  }
  return g_strdup(text->str);
}
