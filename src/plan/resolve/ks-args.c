/* The value of each argument that isn't a buffer, and the guess where none was given. */
#include "plan/ks-plan-private.h"

#include "base/ks-text.h"
#include "model/experiment/ks-expr.h"

#include <math.h>

#define VALUES_SHOWN 16

KsPlanArg *
ks_plan_step_find_arg(const KsPlanStep *step, const char *name)
{
  ks_foreach (KsPlanArg, arg, step->args) {
    if (g_str_equal(arg->param->name, name))
      return arg;
    ks_foreach (KsPlanArg, member, arg->members) {
      if (g_str_equal(member->param->name, name))
        return member;
    }
  }
  return NULL;
}

gboolean
ks_plan_field_check_fits(const KsPlanField *site, KsDtype dtype, double value)
{
  const KsDtypeInfo *type = ks_dtype_info(dtype);
  gboolean past_the_end = type->kind != 'f' && type->size == 8 && value >= type->max;

  if (type->kind != 'f' && value != floor(value))
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("This comes to %.10g, and %s takes a whole number. Round it with ceil() or floor()."),
        value, type->cl_name);
  if ((value < type->min || value > type->max || past_the_end) &&
      (type->kind != 'f' || isfinite(value)))
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("This comes to %.15g, and %s holds only %.15g to %.15g."), value,
                                type->cl_name, type->min, type->max);
  return TRUE;
}

/* Splits at the commas outside brackets. Braces are dropped, so that a C initialiser serves. */
static GStrv
split_list(const char *text)
{
  g_autofree char *marked = g_strdelimit(g_strdup(text), "{}\n", ' ');

  for (const char *at = marked; (at = ks_expr_find_comma(at)) != NULL; at++)
    marked[at - marked] = '\n';

  GStrv items = g_strsplit(marked, "\n", -1);
  for (char **item = items; *item != NULL; item++)
    g_strstrip(*item);
  return items;
}

/* A 64-bit integer that is written out keeps the digits a double would drop. */
static gboolean
encode_wide_literal(KsDtype dtype, const char *digits, guint8 *bytes)
{
  gboolean is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
  const char *start = digits + (is_hex ? 2 : 0);
  guint base = is_hex ? 16 : 10;
  guint64 bits = 0;
  gboolean parsed =
      dtype == KS_UINT64
          ? g_ascii_string_to_unsigned(start, base, 0, G_MAXUINT64, &bits, NULL)
          : dtype == KS_INT64 && g_ascii_string_to_signed(start, base, G_MININT64, G_MAXINT64,
                                                          (gint64 *)&bits, NULL);

  if (parsed)
    memcpy(bytes, &bits, sizeof bits);
  return parsed;
}

/* Returns the number as it is shown, or NULL after reporting. */
static char *
encode_number(const KsPlanField *site, KsDtype dtype, const char *text, double value, guint8 *bytes)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  if (encode_wide_literal(dtype, text, bytes))
    return g_strdup(text);
  if (!ks_plan_field_check_fits(site, dtype, value))
    return NULL;
  ks_dtype_write(dtype, &value, 1, bytes);
  return g_strdup(
      g_ascii_formatd(number, sizeof number, ks_dtype_is_float(dtype) ? "%.7g" : "%.0f", value));
}

static gboolean
check_count(const KsPlanField *site, guint count, guint wanted)
{
  if (wanted == 1 && count != 1)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("Give one number. Write decimals with a point, as in 2.5."));
  return count == 1 || count == wanted ||
         ks_plan_field_report(site, KS_SEVERITY_ERROR,
                              _("Give one number for all %u components, or one for each."), wanted);
}

static gboolean
encode(const KsPlanField *site, const KsParam *param, const char *text, guint8 *bytes,
       GString *shown)
{
  guint wanted = ks_param_count_values(param), index = 0;
  g_auto(GStrv) items = split_list(text);
  g_autofree char *list = g_strjoinv(", ", items);
  g_autofree double *values = g_new0(double, wanted);
  guint count = ks_plan_field_evaluate(site, list, values, wanted);
  gboolean has_items = g_strv_length(items) == count; /* not so for "640x480" */

  if (count == 0 || !check_count(site, count, wanted))
    return FALSE;
  ks_foreach (KsField, field, param->fields) {
    for (guint lane = 0; lane < field->lanes; lane++, index++) {
      guint given = count == 1 ? 0 : index;
      g_autofree char *number =
          encode_number(site, field->dtype, has_items ? items[given] : "", values[given],
                        bytes + field->offset + lane * ks_dtype_size(field->dtype));

      if (number == NULL)
        return FALSE;
      if (index <= VALUES_SHOWN)
        g_string_append_printf(shown, "%s%s", index > 0 ? ", " : "",
                               index < VALUES_SHOWN ? number : "…");
    }
  }
  return TRUE;
}

/* A member's part of the list that was given for its whole struct; NULL if there is none. */
static char *
take_from_struct(const KsPlanField *site, const KsParam *member)
{
  g_autofree char *name = g_strndup(member->name, strcspn(member->name, "."));
  const KsParam *whole = ks_kernel_find_param(ks_plan_field_step(site)->kernel, name);
  const char *text = ks_step_get_arg(ks_plan_field_request(site), name);
  guint first = 0;

  if (whole == member || ks_text_is_blank(text))
    return NULL;

  g_auto(GStrv) items = split_list(text);
  if (g_strv_length(items) != ks_param_count_values(whole))
    return g_strdup(items[1] == NULL ? items[0] : "0"); /* the struct's own field says why */
  ks_foreach (KsField, field, whole->fields)
    first += field->offset < member->offset ? field->lanes : 0;

  GString *part = g_string_new(items[first]);
  for (guint i = 1; i < ks_param_count_values(member); i++)
    g_string_append_printf(part, ", %s", items[first + i]);
  return g_string_free(part, FALSE);
}

static void
ask_for_value(const KsPlanField *site, const KsPlanArg *arg)
{
  g_auto(GStrv) likely = ks_guess_likely_values(site, arg->param);
  gboolean is_blind = ks_text_read_numbers(arg->guess, &(double){0}, 1) == 1;

  ks_plan_field_ask(
      site, KS_SEVERITY_WARNING, "arg",
      is_blind ? (const char *const *)likely : (const char *[]){arg->guess, NULL},
      _("Neither the kernel nor the data says what this should be. Give it a value."));
}

static gboolean
resolve_value(const KsPlanField *site, KsPlanArg *arg, const char *text)
{
  g_autofree guint8 *bytes = g_malloc0(arg->param->size);
  g_autoptr(GString) shown = g_string_new(NULL);
  gboolean is_open = FALSE;

  if (ks_text_is_blank(text)) {
    g_autofree char *guess = take_from_struct(site, arg->param);

    if (guess == NULL && (guess = ks_guess_value(site, arg->param, &is_open)) == NULL)
      return FALSE;
    ks_set_string(&arg->guess, guess);
    text = arg->guess;
  }
  arg->is_open = is_open;
  if (is_open && site->planner->round == 0)
    ask_for_value(site, arg);
  if (!encode(site, arg->param, text, bytes, shown))
    return FALSE;

  g_bytes_unref(arg->value); /* of the round before */
  arg->value = g_bytes_new(bytes, arg->param->size);
  ks_set_string(&arg->shown, shown->str);
  return TRUE;
}

static gboolean
resolve_struct(const KsPlanField *site, KsPlanArg *arg, const char *text)
{
  g_autofree guint8 *bytes = g_malloc0(arg->param->size);
  g_auto(GStrv) items = split_list(text);
  gboolean complete = ks_text_is_blank(text) ||
                      check_count(site, g_strv_length(items), ks_param_count_values(arg->param));

  ks_foreach (KsPlanArg, member, arg->members) {
    if (ks_planner_resolve_arg(site->planner, site->step, member->param->name))
      memcpy(bytes + member->param->offset, g_bytes_get_data(member->value, NULL),
             member->param->size);
    else
      complete = FALSE;
  }
  g_bytes_unref(arg->value); /* of the round before */
  arg->value = g_bytes_new(bytes, arg->param->size);
  return complete;
}

/* A CUDA sampler's texture is the argument before it. */
static gboolean
reads_floats(const KsPlanField *site, const KsPlanArg *sampler)
{
  GPtrArray *args = ks_plan_field_step(site)->args;
  guint index = 0;

  g_ptr_array_find(args, sampler, &index);
  GPtrArray *fields = ((KsPlanArg *)args->pdata[MAX(index, 1) - 1])->param->fields;
  return fields->len == 0 || ks_dtype_is_float(((KsField *)fields->pdata[0])->dtype);
}

static gboolean
resolve_sampler(const KsPlanField *site, KsPlanArg *arg, const char *text)
{
  g_autoptr(GError) error = NULL;
  const KsParam *param = arg->param;
  gboolean is_told = g_regex_match_simple("pixels|normalized", param->initial, 0, 0);

  arg->sampler = (KsSampler){0};
  arg->sampler.choices[KS_SAMPLER_COORDINATES] = param->coordinates == KS_COORDINATES_NORMALIZED;
  ks_sampler_parse(param->initial, param->language, &arg->sampler, NULL);
  arg->is_open = param->coordinates == KS_COORDINATES_UNKNOWN && !is_told && ks_text_is_blank(text);
  if (arg->is_open && site->planner->round == 0)
    ks_plan_field_ask(
        site, KS_SEVERITY_WARNING, "arg", (const char *[]){"pixels", "normalized", NULL},
        _("The kernel does not say whether its coordinates count pixels or run from 0 "
          "to 1. Choose one."));
  if (!ks_sampler_parse(text, param->language, &arg->sampler, &error))
    return ks_plan_field_report(site, KS_SEVERITY_ERROR, "%s", error->message);

  gboolean is_linear = arg->sampler.choices[KS_SAMPLER_FILTER] != 0;
  if (is_linear && param->language == KS_LANGUAGE_OPENCL)
    ks_plan_field_report(
        site, KS_SEVERITY_NOTE,
        _("GPUs interpolate less finely than CPUs. If the outputs differ slightly, raise "
          "the tolerance to 0.01."));
  if (is_linear && param->language == KS_LANGUAGE_CUDA && !reads_floats(site, arg))
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("CUDA interpolates only what a kernel reads as floats. Choose point."));
  g_free(arg->shown);
  arg->shown = ks_sampler_to_string(&arg->sampler, param->language);
  return TRUE;
}

static gboolean
resolve_binding(const KsPlanField *site, KsPlanArg *arg)
{
  const KsParam *first = arg->buffer->param;

  ks_set_string(&arg->guess, site->name);
  ks_set_string(&arg->shown, arg->buffer->name);
  if ((first->kind == KS_PARAM_IMAGE || arg->param->kind == KS_PARAM_IMAGE) &&
      !g_str_equal(first->type_name, arg->param->type_name))
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("“%s” is already used as %s, so it cannot be %s. Choose another buffer."),
        arg->buffer->name, first->type_name, arg->param->type_name);
  return TRUE;
}

static gboolean
resolve_local_pointer(const KsPlanField *site, KsPlanArg *arg, const char *text)
{
  const char *launched = ks_plan_field_step(site)->kernel->launch_shared;
  /* A size for the file's own block says nothing of another. */
  gboolean is_told = *launched != '\0' && (ks_text_is_blank(ks_plan_field_request(site)->local) ||
                                           ks_text_follows_work(launched));
  gsize count = 0;

  g_free(arg->guess);
  arg->guess = is_told ? g_strdup_printf("ceil((%s) / %u)", launched, (guint)arg->param->size)
                       : g_strdup("local.count");
  if (ks_text_is_blank(text) && !is_told && ks_plan_field_step(site)->kernel->has_facts &&
      !arg->param->sides_are_sure && site->planner->round == 0)
    ks_plan_field_ask(
        site, KS_SEVERITY_WARNING, "arg", (const char *[]){arg->guess, NULL},
        _("The kernel seems to need more than one element for each thread. Give their number."));
  if (!ks_plan_field_evaluate_sizes(site, ks_text_is_blank(text) ? arg->guess : text, &count, 1))
    return FALSE;

  if (!g_size_checked_mul(&arg->local_bytes, count, arg->param->size))
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("This comes to %g, which is too large for any device."),
                                (double)count);
  g_autofree char *bytes = ks_format_bytes(arg->local_bytes);
  g_free(arg->shown);
  arg->shown = g_strdup_printf("%" G_GSIZE_FORMAT " (%s)", count, bytes);
  return TRUE;
}

static gboolean
resolve_arg(const KsPlanField *site)
{
  KsPlanArg *arg = ks_plan_step_find_arg(ks_plan_field_step(site), site->name);
  const char *text = ks_step_get_arg(ks_plan_field_request(site), site->name);

  switch (arg->param->kind) {
  case KS_PARAM_VALUE:
    return arg->param->is_struct ? resolve_struct(site, arg, text) : resolve_value(site, arg, text);
  case KS_PARAM_SAMPLER:
    return resolve_sampler(site, arg, text);
  case KS_PARAM_LOCAL:
    return resolve_local_pointer(site, arg, text);
  case KS_PARAM_BUFFER:
  case KS_PARAM_IMAGE:
    return resolve_binding(site, arg);
  default:
    if (arg->param->size > KS_MAX_FIELDS)
      return ks_plan_field_report(
          site, KS_SEVERITY_ERROR,
          _("The type %s is too large to fill in. Pass its arrays as buffers."),
          arg->param->type_name);
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("Kernelscope cannot fill in an argument of type %s. Pass numbers, "
          "vectors, structs, pointers to them, images, textures or samplers."),
        arg->param->type_name);
  }
}

gboolean
ks_planner_resolve_arg(KsPlanner *planner, guint step, const char *name)
{
  return ks_plan_field_resolve(&(KsPlanField){planner, KS_PLACE_ARG, step, name}, resolve_arg);
}
