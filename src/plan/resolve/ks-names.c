/* What the names in an expression stand for. */
#include "plan/ks-plan-private.h"

#include "model/experiment/ks-expr.h"
#include "source/ks-macros.h"

#include <math.h>

/* Above this, doubles no longer count one by one. */
#define MAX_SIZE 0x1p53

typedef enum {
  UNKNOWN,
  FOUND,
  FAILED
} Answer;

static Answer
answer(gboolean succeeded)
{
  return succeeded ? FOUND : FAILED;
}

static gboolean
is_self(const KsPlanField *site, KsPlace place, const char *name)
{
  return site->place == place && g_str_equal(site->name, name);
}

static gboolean
evaluate_parameter(const KsPlanField *site)
{
  KsSetting *parameter = ks_settings_find(site->planner->experiment->parameters, site->name);
  KsPlanField own = *site;
  double values[3] = {0};
  const double *known = site->planner->whole != NULL
                            ? g_hash_table_lookup(site->planner->whole->parameters, site->name)
                            : NULL;

  /* A level or a noise is that of all the data. */
  if (known != NULL)
    memcpy(values, known, sizeof values);
  for (guint axis = 0; known == NULL && axis < 3; axis++) {
    own.along = KS_AXIS_X + axis;
    values[axis] = values[0];
    if ((axis == 0 || site->planner->saw_length) &&
        !ks_plan_field_evaluate(&own, parameter->value, &values[axis], 1))
      return FALSE;
  }
  g_hash_table_insert(site->planner->plan->parameters, g_strdup(parameter->name),
                      g_memdup2(values, sizeof values));
  return TRUE;
}

gboolean
ks_planner_get_parameter(KsPlanner *planner, const char *name, double *value)
{
  if (!ks_plan_field_resolve(&(KsPlanField){planner, KS_PLACE_PARAMETER, 0, name},
                             evaluate_parameter))
    return FALSE;
  *value = *(double *)g_hash_table_lookup(planner->plan->parameters, name);
  return TRUE;
}

/* "radius", or "radius.y" for what it comes to along an axis. */
static Answer
look_in_parameters(const KsPlanField *site, const char *name, double *value)
{
  KsPlanner *planner = site->planner;
  KsPlanField asking = *site;
  g_autofree char *own = g_strdup(name);
  char *dot = strrchr(own, '.');

  if (dot != NULL && dot[1] >= 'x' && dot[1] <= 'z' && dot[2] == '\0' &&
      ks_settings_find(planner->experiment->parameters, name) == NULL &&
      ks_plan_step_find_arg(ks_plan_field_step(site), name) == NULL) {
    asking.along = KS_AXIS_X + (dot[1] - 'x');
    *dot = '\0';
  }

  /* A vector argument's own components come first. */
  const KsPlanArg *arg = ks_plan_step_find_arg(ks_plan_field_step(site), own);
  if (ks_settings_find(planner->experiment->parameters, own) == NULL ||
      (!g_str_equal(own, name) && arg != NULL && ks_param_count_values(arg->param) > 1))
    return UNKNOWN;
  return answer(ks_planner_get_parameter(planner, own, value) &&
                ks_plan_field_pick_length(
                    &asking, own, g_hash_table_lookup(planner->plan->parameters, own), value));
}

/* "radius", or "size.y" for a vector's component. */
static Answer
look_in_args(const KsPlanField *site, const char *name, double *value)
{
  const KsPlanArg *arg = ks_plan_step_find_arg(ks_plan_field_step(site), name);
  const char *dot = strrchr(name, '.'), *lanes = "xyzw";
  const char *lane = arg == NULL && dot != NULL && strlen(dot) == 2 ? strchr(lanes, dot[1]) : NULL;
  g_autofree char *own = lane != NULL ? g_strndup(name, dot - name) : g_strdup(name);
  guint index = lane != NULL ? lane - lanes : 0;

  arg = ks_plan_step_find_arg(ks_plan_field_step(site), own);
  /* In its own field, "width" is the data's. */
  if (arg == NULL || arg->param->kind != KS_PARAM_VALUE || is_self(site, KS_PLACE_ARG, own) ||
      index >= ((KsField *)arg->param->fields->pdata[0])->lanes)
    return UNKNOWN;
  if (!ks_planner_resolve_arg(site->planner, site->step, own))
    return FAILED;

  const KsField *field = arg->param->fields->pdata[0];
  ks_dtype_read(field->dtype,
                (const char *)g_bytes_get_data(arg->value, NULL) +
                    index * ks_dtype_size(field->dtype),
                1, value);
  return FOUND;
}

static Answer
look_in_defines(const KsPlanField *site, const char *name, double *value)
{
  const KsSetting *define = ks_settings_find(site->planner->experiment->defines, name);
  g_autofree char *text =
      define != NULL ? ks_macro_dup_value(site->planner->experiment, define, NULL) : NULL;

  return text != NULL && ks_text_read_numbers(text, value, 1) ? FOUND : UNKNOWN;
}

static int
find_word(const char *const *words, const char *word)
{
  for (int i = 0; words[i] != NULL; i++) {
    if (g_str_equal(words[i], word))
      return i;
  }
  return -1;
}

/* "in.width" or "in.axis4", or "width" alone for the lead buffer's. */
static Answer
look_in_buffers(const KsPlanField *site, const char *name, double *value)
{
  static const char *const words[] = {"width", "height", "depth", "count", "n", NULL};
  const char *dot = strrchr(name, '.');
  g_autofree char *owner = dot != NULL ? g_strndup(name, dot - name) : NULL;
  KsPlanBuffer *buffer =
      dot != NULL ? ks_plan_find_buffer(site->planner->plan, owner) : site->planner->lead;
  int word = find_word(words, dot != NULL ? dot + 1 : name);
  guint64 axis = 0;

  if (dot != NULL && g_str_has_prefix(dot, ".axis"))
    g_ascii_string_to_unsigned(dot + strlen(".axis"), 10, 1, KS_MAX_AXES, &axis, NULL);
  if (buffer != NULL && (g_strcmp0(dot, ".min") == 0 || g_strcmp0(dot, ".max") == 0))
    return answer(ks_planner_get_limit(site, buffer, g_strcmp0(dot, ".max") == 0, value));
  for (KsLevel level = 0; buffer != NULL && dot != NULL && level < KS_N_LEVELS; level++) {
    if (g_str_equal(dot + 1, ks_level_key(level)))
      return answer(ks_planner_get_level(site, buffer, level, value));
  }
  if (buffer == NULL || (word < 0 && axis == 0))
    return UNKNOWN;
  if (!ks_planner_size_buffer(site->planner, buffer))
    return FAILED;

  const KsShape *slice = &buffer->slice;
  if (axis > 0)
    *value = axis <= slice->n_axes ? (double)slice->size[slice->n_axes - axis] : 1;
  else
    *value = (double)ks_extent_get(slice, MIN(word, KS_MEANS_COUNT));
  return FOUND;
}

/* "global.x", "local.count", "groups.y". */
static Answer
look_in_work(const KsPlanField *site, const char *name, double *value)
{
  static const char *const owners[] = {"global", "local", "groups", NULL};
  static const char *const axes[] = {"x", "y", "z", "count", NULL};
  g_auto(GStrv) parts = g_strsplit(name, ".", 2);
  int owner = find_word(owners, parts[0]), axis = parts[1] != NULL ? find_word(axes, parts[1]) : -1;
  const KsPlanStep *step = ks_plan_field_step(site);

  if (owner < 0 || axis < 0)
    return UNKNOWN;
  if ((owner != 1 && !ks_planner_resolve_global(site->planner, site->step)) ||
      (owner != 0 && !ks_planner_resolve_local(site->planner, site->step)))
    return FAILED;
  if (owner != 0 && step->local[0] == 0)
    return answer(ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                       _("“%s” needs a local size. Give one."), name));

  *value = 1;
  for (int i = 0; i < 3; i++) {
    if (axis == i || axis == 3)
      *value *= owner == 0   ? (double)step->global[i]
                : owner == 1 ? (double)step->local[i]
                             : ceil((double)step->global[i] / (double)step->local[i]);
  }
  return FOUND;
}

/* A guess may repeat the text of a field that follows the round. */
static gboolean
is_guessed_size(const KsPlanField *site)
{
  return site->place == KS_PLACE_BUFFER &&
         *ks_plan_find_buffer(site->planner->plan, site->name)->shape_guess != '\0';
}

static Answer
look_in_rounds(const KsPlanField *site, const char *name, double *value)
{
  KsPlanner *planner = site->planner;

  if (g_str_equal(name, "rounds")) {
    gboolean known = ks_planner_resolve_repeat(planner);

    *value = planner->plan->repeat;
    return answer(known);
  }
  if (!g_str_equal(name, "round"))
    return UNKNOWN;
  if (ks_plan_field_is_fixed(site) && !is_guessed_size(site))
    return answer(ks_plan_field_report(
        site, KS_SEVERITY_ERROR, _("This is the same in every round, so it cannot use “round”.")));
  planner->saw_round = TRUE;
  *value = planner->round;
  return FOUND;
}

/* A driver may allow a step's kernel less than the device's most. */
static gsize
find_group_limit(const KsPlanField *site)
{
  const KsDevice *device = site->planner->device;
  const KsKernel *kernel = site->place == KS_PLACE_GLOBAL || site->place == KS_PLACE_LOCAL
                               ? ks_plan_field_step(site)->kernel
                               : NULL;
  gsize limit = ks_device_get_group_limit(device);

  while (kernel != NULL && !device->understates_group_size &&
         limit > MAX(kernel->max_group_size, 1))
    limit /= 2;
  return limit;
}

static Answer
look_in_constants(const KsPlanField *site, const char *name, double *value)
{
  const KsDevice *device = site->planner->device;
  static const char *const words[] = {"pi",           "inf",           "nan",
                                      "device.units", "device.memory", "device.is_gpu",
                                      "device.group", "device.local",  NULL};
  const double values[] = {G_PI,
                           INFINITY,
                           NAN,
                           device->compute_units,
                           (double)device->memory,
                           device->kind == KS_DEVICE_GPU,
                           (double)find_group_limit(site),
                           (double)device->local_memory};
  int word = find_word(words, name);

  if (word < 0)
    return UNKNOWN;
  *value = values[word];
  return FOUND;
}

static Answer
look_in_units(const KsPlanField *site, const char *name, double *value)
{
  int word = find_word((const char *[]){"1mm", "1mm2", "1mm3", NULL}, name);

  return word < 0 ? UNKNOWN : answer(ks_plan_field_count_voxels(site, word + 1, value));
}

/* Fails with no error where the name's own field has the message. */
static gboolean
look_up(const char *name, double *value, gpointer site, GError **error)
{
  static Answer (*const places[])(const KsPlanField *, const char *, double *) = {
      look_in_parameters, look_in_args,   look_in_defines,   look_in_buffers,
      look_in_work,       look_in_rounds, look_in_constants, look_in_units};

  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    Answer found = places[i](site, name, value);

    if (found != UNKNOWN)
      return found == FOUND;
  }
  return ks_fail(error, KS_ERROR_PLAN,
                 _("“%s” is not known here. Use a number, another argument, or width, height, "
                   "depth or n for the data’s size."),
                 name);
}

guint
ks_plan_field_evaluate(const KsPlanField *site, const char *text, double *values, guint capacity)
{
  g_autoptr(GError) error = NULL;
  guint count = ks_expr_evaluate(text, values, capacity, look_up, (gpointer)site, &error);

  if (error != NULL)
    ks_plan_field_report(site, KS_SEVERITY_ERROR, "%s", error->message);
  return count;
}

guint
ks_plan_field_evaluate_sizes(const KsPlanField *site, const char *text, gsize *sizes,
                             guint capacity)
{
  double values[KS_MAX_AXES] = {0}, product = 1;
  guint count = ks_plan_field_evaluate(site, text, values, capacity);

  for (guint i = 0; i < count; i++) {
    product *= values[i];
    if (!(values[i] >= 1))
      return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                  _("This comes to %g, and a size must be 1 or more."), values[i]);
    if (values[i] != floor(values[i]))
      return ks_plan_field_report(
          site, KS_SEVERITY_ERROR,
          _("This comes to %.10g, which is not a whole number. Round it with ceil() or floor()."),
          values[i]);
    if (product > MAX_SIZE)
      return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                  _("This comes to %g, which is too large for any device."),
                                  product);
    sizes[i] = (gsize)values[i];
  }
  return count;
}
