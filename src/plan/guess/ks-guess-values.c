/* The value of an argument that was left empty: what the kernel's indices need it to be for its
 * data, else what its name says. Otherwise it is unknown, and something only stands in. */
#include "plan/ks-plan-private.h"

#include "model/experiment/ks-expr.h"

static gboolean
sides_mention(const KsParam *param, const char *name)
{
  return ks_text_mentions(param->sides[0], name) || ks_text_mentions(param->sides[1], name) ||
         ks_text_mentions(param->sides[2], name);
}

static gboolean
is_bound(const KsKernel *kernel, const char *name)
{
  return ks_text_mentions(kernel->bounds[0], name) || ks_text_mentions(kernel->bounds[1], name) ||
         ks_text_mentions(kernel->bounds[2], name);
}

gboolean
ks_kernel_is_sized_by(const KsKernel *kernel, const char *name)
{
  ks_foreach (KsParam, param, kernel->params) {
    if (sides_mention(param, name))
      return TRUE;
  }
  return is_bound(kernel, name);
}

/* A side only of tables that no id runs along, such as size_x of a filter's weights. */
static gboolean
is_table_side(const KsPlanField *site, const char *name)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  gboolean of_table = FALSE;

  ks_foreach (KsPlanArg, arg, step->args) {
    if (!sides_mention(arg->param, name))
      continue;
    if (ks_param_follows_ids(arg->param) || arg->buffer == site->planner->lead)
      return FALSE;
    of_table = TRUE;
  }
  return of_table && !is_bound(step->kernel, name);
}

const char *
ks_plan_field_find_size_arg(const KsPlanField *site, KsMeaning meaning, gboolean given)
{
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    const char *name = arg->param->name;

    if ((!given || ks_plan_field_is_given(site, name)) &&
        ks_param_get_meaning(arg->param) == meaning && !is_table_side(site, name))
      return name;
  }
  return NULL;
}

typedef struct {
  const char *name;
  double value;
} Trial;

static gboolean
try_value(const char *name, double *value, gpointer data, GError **error)
{
  *value = ((Trial *)data)->value;
  return g_str_equal(name, ((Trial *)data)->name);
}

/* What `name` is if a side such as 2 * radius + 1 comes to `size`; NULL unless it is that simple.
 */
static char *
solve(const char *side, const char *name, const char *size)
{
  double at[3];

  for (guint i = 0; i < G_N_ELEMENTS(at); i++) {
    if (size == NULL ||
        ks_expr_evaluate(side, &at[i], 1, try_value, &(Trial){name, 48.0 * i}, NULL) != 1)
      return NULL;
  }

  double slope = (at[1] - at[0]) / 48;
  if (slope <= 0 || at[2] - at[1] != at[1] - at[0])
    return NULL;

  g_autofree char *rest = at[0] != 0 ? g_strdup_printf("(%s - %.0f)", size, at[0]) : g_strdup(size);
  if (slope == 1)
    return g_strdup(rest);
  return g_strdup_printf(slope > 1 ? "%s / %.0f" : "%s * %.0f", rest,
                         slope > 1 ? slope : 1 / slope);
}

/* Whether an id is checked against it, or else runs along rows of that length. */
static gboolean
is_length_of(const KsKernel *kernel, guint axis, const char *name)
{
  ks_foreach (KsParam, param, kernel->params) {
    for (guint side = 0; side < param->n_sides && *kernel->bounds[axis] == '\0'; side++) {
      if (param->ids[side] == (int)axis && g_str_equal(param->sides[side], name))
        return TRUE;
    }
  }
  return g_str_equal(kernel->bounds[axis], name);
}

/* An input's sides tell before an output's, which may only have been typed to be large enough. */
static char *
derive(const KsPlanField *site, const char *name)
{
  const KsPlanStep *step = ks_plan_field_step(site);

  for (int of_outputs = FALSE; of_outputs <= TRUE; of_outputs++) {
    ks_foreach (KsPlanArg, arg, step->args) {
      const KsParam *param = arg->param;

      for (guint side = 0;
           arg->buffer != NULL && param->is_stored == of_outputs && side < param->n_sides; side++) {
        if (!ks_text_mentions(param->sides[side], name) ||
            (side + 1 == param->n_sides && !param->sides_are_sure))
          continue;

        g_autofree char *size = ks_guess_data_side(site, arg, side);
        char *value = solve(param->sides[side], name, size);
        if (value != NULL)
          return value;
      }
    }
    for (guint axis = 0; axis < step->kernel->n_axes; axis++) {
      g_autofree char *size = is_length_of(step->kernel, axis, name)
                                  ? ks_guess_data_along(site, axis, of_outputs)
                                  : NULL;

      if (size != NULL)
        return g_steal_pointer(&size);
    }
  }
  return NULL;
}

static KsMeaning
find_meaning(const KsPlanField *site, const char *name, KsMeaning by_name)
{
  const KsKernel *kernel = ks_plan_field_step(site)->kernel;
  KsMeaning meaning = by_name;

  for (guint axis = 0; axis < kernel->n_axes && meaning == KS_MEANS_NOTHING; axis++) {
    if (g_str_equal(kernel->bounds[axis], name))
      meaning = kernel->n_axes == 1 ? KS_MEANS_COUNT : axis;
  }
  /* An n or a size may as well count rounds or taps. */
  if (site->planner->lead == NULL || is_table_side(site, name) ||
      (meaning == KS_MEANS_COUNT && kernel->has_facts && strchr(name, '.') == NULL &&
       !ks_kernel_is_sized_by(kernel, name) && !ks_text_mentions(kernel->compared, name)))
    return KS_MEANS_NOTHING;
  /* The only size of a 2D or 3D kernel is the side of a square or a cube. */
  if (meaning == KS_MEANS_COUNT && kernel->n_axes > 1 &&
      ks_plan_field_find_size_arg(site, KS_MEANS_WIDTH, FALSE) == NULL)
    return KS_MEANS_WIDTH;
  return meaning;
}

static char *
guess_number(const KsPlanField *site, const char *name, KsMeaning by_name, gboolean *is_open)
{
  char *derived = derive(site, name);
  KsMeaning meaning = find_meaning(site, name, by_name);

  if (derived != NULL)
    return derived;
  if (meaning != KS_MEANS_NOTHING)
    return ks_guess_lead_side(site, meaning, is_open);
  *is_open = TRUE;
  return g_strdup("1");
}

static char *
guess_vector(const KsPlanField *site, const KsParam *param, gboolean *is_open)
{
  gboolean is_shape =
      g_regex_match_simple("^(im(g|age)|vol(ume)?|grid|src|in)?_?(dims?|shape|sizes?)$",
                           param->name, G_REGEX_CASELESS, 0);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint lane = 0; lane < ks_param_count_values(param); lane++) {
    g_autofree char *name = g_strdup_printf("%s.%c", param->name, "xyzw"[lane]);
    g_autofree char *value =
        ks_plan_field_step(site)->kernel->has_facts && (param->used_lanes >> lane & 1) == 0
            ? g_strdup("1")
            : guess_number(site, name, is_shape && lane < 3 ? lane : KS_MEANS_NOTHING, is_open);

    if (value == NULL)
      return NULL;
    g_string_append_printf(text, "%s%s", lane > 0 ? ", " : "", value);
  }
  return g_strdup(text->str);
}

char *
ks_guess_value(const KsPlanField *site, const KsParam *param, gboolean *is_open)
{
  const KsKernel *kernel = ks_plan_field_step(site)->kernel;
  guint count = ks_param_count_values(param);
  char *guess = NULL;

  if (ks_plan_field_is_given(site, param->name))
    return g_strdup(param->name);
  if (!ks_param_is_integer(param) || count > 4) {
    *is_open = TRUE;
    guess = g_strdup("1");
  } else {
    guess = count > 1 ? guess_vector(site, param, is_open)
                      : guess_number(site, param->name, ks_param_get_meaning(param), is_open);
  }
  /* Any value will do for one that is never looked at. */
  if (kernel->has_facts && param->used_lanes == 0 &&
      ks_kernel_find_param(kernel, param->name) == param)
    *is_open = FALSE;
  return guess;
}
