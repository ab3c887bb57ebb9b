/* The guesses: each is an expression, so that the form can show it and it follows the data. They
 * come from how the kernel indexes its buffers where that can be read, and else from names. */
#include "plan/ks-plan-private.h"

#include <math.h>

/* Matched against a name in lower case, without underscores. */
#define OF_THE_DATA                                                                                \
  "(?:u?i|img|image|src|in|input|dst|dest|out|output|data|vol|volume|grid|mat|matrix)?"
static const char *const spellings[] = {
    [KS_MEANS_WIDTH] =
        "^" OF_THE_DATA "(?:width|w|nx|(?:n|num)?col(?:umn)?s|sizex|xsize|dimx|xdim|pitch|stride)$",
    [KS_MEANS_HEIGHT] = "^" OF_THE_DATA "(?:height|h|ny|(?:n|num)?rows|sizey|ysize|dimy|ydim)$",
    [KS_MEANS_DEPTH] = "^" OF_THE_DATA "(?:depth|d|nz|(?:n|num)?slices|sizez|zsize|dimz|zdim)$",
    [KS_MEANS_COUNT] =
        "^(?:i|data|array|vec|vector|in|input|total)?(?:n|num|count|size|len|length|total|dim|"
        "(?:n|num|numberof)(?:el|elems?|elements|items|points|pixels|voxels|values|samples|"
        "particles|bodies))$",
};

KsMeaning
ks_guess_meaning(const char *spelling)
{
  const char *dot = strrchr(spelling, '.');
  g_autoptr(GString) name = g_string_ascii_down(g_string_new(dot != NULL ? dot + 1 : spelling));
  KsMeaning meaning = KS_MEANS_WIDTH;

  g_string_replace(name, "_", "", 0);
  while (meaning < KS_MEANS_NOTHING && !g_regex_match_simple(spellings[meaning], name->str, 0, 0))
    meaning++;
  return meaning;
}

static KsMeaning
meaning_of(const KsParam *param)
{
  const KsField *field = param->kind == KS_PARAM_VALUE ? param->fields->pdata[0] : NULL;

  /* A float called h or w is a step or a weight. */
  if (field == NULL || ks_dtype_is_float(field->dtype) || param->is_struct ||
      ks_param_count_values(param) > 1)
    return KS_MEANS_NOTHING;
  return ks_guess_meaning(param->name);
}

static gboolean
is_parameter(const KsPlanField *site, const char *name)
{
  return ks_settings_find(site->planner->experiment->parameters, name) != NULL;
}

static gboolean
is_given(const KsPlanField *site, const char *name)
{
  return !ks_text_is_blank(ks_step_get_arg(ks_plan_field_request(site), name)) ||
         is_parameter(site, name);
}

/* A side of a __constant table that no work-item is bound by: size_x of a filter's weights. */
static gboolean
is_filter_side(const KsKernel *kernel, const char *name)
{
  for (guint axis = 0; axis < kernel->n_axes; axis++) {
    if (g_str_equal(kernel->bounds[axis], name))
      return FALSE;
  }
  ks_foreach (KsParam, param, kernel->params) {
    if (param->is_constant && *param->sides[1] != '\0' &&
        (g_str_equal(param->sides[0], name) || g_str_equal(param->sides[1], name)))
      return TRUE;
  }
  return FALSE;
}

/* The integer argument of that meaning, or NULL. With `given`, only if it is not left to a guess.
 */
static const char *
find_size_arg(const KsPlanField *site, KsMeaning meaning, gboolean given)
{
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    const char *name = arg->param->name;

    if ((!given || is_given(site, name)) && meaning_of(arg->param) == meaning &&
        !is_filter_side(ks_plan_field_step(site)->kernel, name))
      return name;
  }
  return NULL;
}

static gboolean
is_one_a_group(const KsParam *param)
{
  return g_str_equal(param->sides[0], "groups.x");
}

/* The second stage of a reduction works on what the first left, and not on the data. */
static KsPlanBuffer *
find_step_lead(const KsPlanField *site)
{
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    if (arg->buffer != NULL && is_one_a_group(arg->buffer->param) && !is_one_a_group(arg->param))
      return arg->buffer;
    if (arg->buffer == site->planner->lead)
      break;
  }
  return site->planner->lead;
}

/* The lead buffer's size along an axis, as this step's kernel sees it. */
static char *
guess_size(const KsPlanField *site, KsMeaning meaning)
{
  static const char *const words[] = {"width", "height", "depth", "count"};
  KsPlanBuffer *lead = find_step_lead(site);
  guint n_axes = ks_plan_field_step(site)->kernel->n_axes;

  if (!ks_planner_size_buffer(site->planner, lead))
    return NULL;

  /* A flat file under a 2D kernel: the other side if one was given, else a square. */
  double root = sqrt((double)ks_shape_count(&lead->extent));
  if (lead->extent.n_axes == 1 && meaning <= KS_MEANS_HEIGHT) {
    const char *other =
        find_size_arg(site, meaning == KS_MEANS_WIDTH ? KS_MEANS_HEIGHT : KS_MEANS_WIDTH, TRUE);

    if (other != NULL)
      return g_strdup_printf("%s.count / %s", lead->name, other);
    if (n_axes == 2 && root == floor(root))
      return g_strdup_printf("sqrt(%s.count)", lead->name);
  }

  /* A kernel that knows no depth gets a volume as one tall picture, so that no slice is left out.
   */
  gboolean knows_depth = n_axes == 3 || find_size_arg(site, KS_MEANS_DEPTH, FALSE) != NULL;
  if (meaning == KS_MEANS_HEIGHT && !knows_depth &&
      ks_extent_get(&lead->extent, KS_MEANS_DEPTH) > 1)
    return g_strdup_printf("%s.height * %s.depth", lead->name, lead->name);
  return g_strdup_printf("%s.%s", lead->name, words[meaning]);
}

static gboolean
has_own_size(const KsPlanField *site, const KsPlanBuffer *buffer)
{
  const KsBuffer *request = ks_experiment_find_buffer(site->planner->experiment, buffer->name);

  return buffer == site->planner->lead || buffer->fill == KS_FILL_FILE ||
         (request != NULL && !ks_text_is_blank(request->shape));
}

/* The size that a value must have for the kernel's indices to fit one of its inputs. */
static char *
guess_from_indices(const KsPlanField *site, const char *name)
{
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    char *const *sides = arg->param->sides;
    gboolean is_flat = *sides[1] == '\0', is_width = g_str_equal(sides[0], name);
    KsPlanBuffer *buffer = arg->buffer;

    if (buffer == NULL || !(is_width || g_str_equal(sides[1], name)) ||
        !has_own_size(site, buffer) || !ks_planner_size_buffer(site->planner, buffer))
      continue;
    /* A plain in[i] steps through packed colours value by value. */
    if (is_flat && arg->param->sides_are_sure && buffer->channels > 1)
      return g_strdup_printf("%u * %s.count", buffer->channels, buffer->name);
    if (is_flat && arg->param->sides_are_sure)
      return g_strdup_printf("%s.count", buffer->name);
    if (!is_flat && buffer->extent.n_axes == 2)
      return g_strdup_printf("%s.%s", buffer->name, is_width ? "width" : "height");
  }
  return NULL;
}

char *
ks_guess_value(const KsPlanField *site, const KsParam *param, gboolean *blind)
{
  const KsKernel *kernel = ks_plan_field_step(site)->kernel;
  KsMeaning meaning = meaning_of(param);

  if (is_parameter(site, param->name))
    return g_strdup(param->name);

  char *fitting = guess_from_indices(site, param->name);
  if (fitting != NULL)
    return fitting;

  for (guint axis = 0; axis < kernel->n_axes && meaning == KS_MEANS_NOTHING; axis++) {
    if (g_str_equal(kernel->bounds[axis], param->name))
      meaning = kernel->n_axes == 1 ? KS_MEANS_COUNT : axis;
  }
  *blind = meaning == KS_MEANS_NOTHING || site->planner->lead == NULL ||
           is_filter_side(kernel, param->name);
  if (*blind)
    return g_strdup("1");

  /* The only size of a 2D or 3D kernel is the side of a square or a cube. */
  if (meaning == KS_MEANS_COUNT && kernel->n_axes > 1 &&
      find_size_arg(site, KS_MEANS_WIDTH, FALSE) == NULL)
    meaning = KS_MEANS_WIDTH;
  return guess_size(site, meaning);
}

/* A hint of "in.count / width" names an argument, where an expression needs its buffer; and an
 * argument for the height says the same more plainly. */
static char *
adapt_hint(const KsPlanField *site, const char *hint)
{
  const char *dot = strchr(hint, '.'), *height = find_size_arg(site, KS_MEANS_HEIGHT, FALSE);

  if (dot == NULL || height != NULL)
    return g_strdup(dot == NULL ? hint : height);

  g_autofree char *name = g_strndup(hint, dot - hint);
  const KsPlanArg *arg = ks_plan_step_find_arg(ks_plan_field_step(site), name);
  return arg != NULL && arg->buffer != NULL && has_own_size(site, arg->buffer)
             ? g_strconcat(arg->buffer->name, dot, NULL)
             : g_strdup("");
}

static const char *
find_given_side(const KsPlanField *site, guint axis, guint n_axes)
{
  const char *count = find_size_arg(site, KS_MEANS_COUNT, TRUE),
             *side = find_size_arg(site, axis, TRUE);

  if (n_axes == 1)
    return count != NULL ? count : side;
  return side == NULL && find_size_arg(site, KS_MEANS_WIDTH, FALSE) == NULL ? count : side;
}

static char *
guess_axis(const KsPlanField *site, guint axis, guint n_axes)
{
  g_autofree char *bound = adapt_hint(site, ks_plan_field_step(site)->kernel->bounds[axis]);
  const char *given =
      n_axes > 1 || site->planner->lead == NULL ? find_given_side(site, axis, n_axes) : NULL;

  if (*bound != '\0')
    return g_steal_pointer(&bound);
  if (given != NULL || site->planner->lead == NULL)
    return g_strdup(given != NULL ? given : "1");
  return guess_size(site, n_axes == 1 ? KS_MEANS_COUNT : axis);
}

char *
ks_guess_global(const KsPlanField *site)
{
  guint n_axes = ks_plan_field_step(site)->kernel->n_axes;
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint axis = 0; axis < n_axes; axis++) {
    g_autofree char *size = guess_axis(site, axis, n_axes);

    if (size == NULL)
      return NULL;
    g_string_append_printf(text, "%s%s", axis > 0 ? ", " : "", size);
  }
  return g_strdup(text->str);
}

char *
ks_guess_lead_shape(const KsPlanField *site)
{
  static const char *const usual[] = {"1048576", "1024", "128"};
  char *const *sides = site->planner->lead->param->sides;
  gboolean is_matrix = *sides[1] != '\0', any_given = FALSE;
  guint n_axes = MAX(ks_plan_field_step(site)->kernel->n_axes, is_matrix ? 2U : 1U);
  GString *text = g_string_new(NULL);

  for (guint axis = n_axes; axis < 3; axis++) {
    if (find_size_arg(site, axis, FALSE) != NULL)
      n_axes = axis + 1;
  }
  for (guint axis = 0; axis < n_axes; axis++) {
    const char *name =
        axis < 2 && is_given(site, sides[axis]) ? sides[axis] : find_given_side(site, axis, n_axes);

    any_given = any_given || name != NULL;
    g_string_append_printf(text, "%s%s", axis > 0 ? ", " : "",
                           name != NULL ? name : usual[n_axes - 1]);
  }
  if (!any_given && !ks_text_is_blank(ks_plan_field_request(site)->global))
    g_string_assign(text, ks_plan_field_request(site)->global);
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

char *
ks_guess_indexed_shape(const KsPlanField *site, const KsPlanBuffer *buffer)
{
  const KsParam *param = buffer->param;
  const KsParam *side = ks_kernel_find_param(ks_plan_field_step(site)->kernel, param->sides[0]);

  /* Buffers that swap must have one size, and a work size that names this one cannot size it. */
  if ((is_one_a_group(param) || g_str_equal(param->sides[0], "1")) && !swaps(site, buffer->name) &&
      strstr(ks_plan_field_request(site)->global, buffer->name) == NULL)
    return g_strdup(param->sides[0]);
  if (!param->sides_are_sure || side == NULL)
    return NULL;
  /* A smaller n means working on part of the data, not a smaller output. */
  if (*param->sides[1] == '\0')
    return meaning_of(side) != KS_MEANS_COUNT ? g_strdup(side->name) : NULL;

  g_autofree char *height = adapt_hint(site, param->sides[1]);
  return *height != '\0' ? g_strconcat(side->name, ", ", height, NULL) : NULL;
}
