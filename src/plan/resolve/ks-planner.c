#include "plan/ks-plan-private.h"

#include "base/ks-text.h"
#include "plan/fill/ks-structs.h"

#include <math.h>

#define DEFAULT_TOLERANCE 1e-4
#define MAX_DEPTH 64

enum {
  NOT_STARTED,
  STARTED,
  SUCCEEDED,
  FAILED,
  FOLLOWS_ROUND = 4, /* a flag beside either of the last two */
};

gboolean
ks_text_is_blank(const char *text)
{
  return text[strspn(text, " \t\r\n")] == '\0';
}

G_GNUC_PRINTF(3, 0)
static KsProblem *
add_problem(const KsPlanField *site, KsSeverity severity, const char *format, va_list args)
{
  KsProblem *problem = g_new(KsProblem, 1);

  *problem = (KsProblem){severity, site->place, site->step, g_strdup(site->name),
                         g_strdup_vprintf(format, args)};
  g_ptr_array_add(site->planner->plan->problems, problem);
  return problem;
}

gboolean
ks_plan_field_report(const KsPlanField *site, KsSeverity severity, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  add_problem(site, severity, format, args);
  va_end(args);
  return FALSE;
}

gboolean
ks_plan_field_ask(const KsPlanField *site, KsSeverity severity, const char *option,
                  const char *const *offers, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  KsProblem *problem = add_problem(site, severity, format, args);
  va_end(args);
  problem->option = option;
  problem->offers = g_strdupv((GStrv)offers);
  return FALSE;
}

static gboolean
report_cycle(const KsPlanField *site)
{
  const KsPlan *plan = site->planner->plan;
  g_autofree char *own = ks_plan_dup_field_name(plan, site->place, site->step, site->name);
  g_autoptr(GString) path = g_string_new(own);

  for (const GSList *link = site->planner->open_sites; link != NULL; link = link->next) {
    const KsPlanField *open = link->data;
    g_autofree char *name = ks_plan_dup_field_name(plan, open->place, open->step, open->name);

    g_string_prepend(g_string_prepend(path, " → "), name);
    if (open->step == site->step && open->place == site->place &&
        g_str_equal(open->name, site->name))
      break;
  }
  return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                              _("This depends on itself: %s. Give one of them a plain number."),
                              path->str);
}

gboolean
ks_plan_field_resolve(const KsPlanField *site, gboolean (*resolve)(const KsPlanField *site))
{
  KsPlanner *planner = site->planner;
  g_autofree char *key = g_strdup_printf("%d %u %s", site->place, site->step, site->name);
  int progress = GPOINTER_TO_INT(g_hash_table_lookup(planner->progress, key));

  if (progress == STARTED)
    return report_cycle(site);
  if (progress != NOT_STARTED) {
    planner->saw_round = planner->saw_round || (progress & FOLLOWS_ROUND);
    return (progress & ~FOLLOWS_ROUND) == SUCCEEDED;
  }
  if (g_slist_length(planner->open_sites) == MAX_DEPTH)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("Too many fields depend on one another. Give one of them a plain number."));

  g_hash_table_insert(planner->progress, g_strdup(key), GINT_TO_POINTER(STARTED));
  gboolean saw_round = planner->saw_round;
  planner->saw_round = FALSE;
  GSList link = {(gpointer)site, planner->open_sites};
  planner->open_sites = &link;
  gboolean succeeded = resolve(site);
  planner->open_sites = link.next;

  gboolean follows = planner->saw_round && !ks_plan_field_is_fixed(site);
  planner->saw_round = saw_round || follows;
  g_hash_table_insert(
      planner->progress, g_strdup(key),
      GINT_TO_POINTER((succeeded ? SUCCEEDED : FAILED) | (follows ? FOLLOWS_ROUND : 0)));
  return succeeded;
}

static gboolean
follows_round(gpointer key, gpointer progress, gpointer unused)
{
  return (GPOINTER_TO_INT(progress) & FOLLOWS_ROUND) != 0;
}

void
ks_planner_forget_round(KsPlanner *planner)
{
  g_hash_table_foreach_remove(planner->progress, follows_round, NULL);
}

static void
problem_free(gpointer data)
{
  KsProblem *problem = data;

  g_free(problem->name);
  g_free(problem->text);
  g_strfreev(problem->offers);
  g_free(problem);
}

static void
buffer_free(gpointer data)
{
  KsPlanBuffer *buffer = data;

  g_free(buffer->name);
  g_free(buffer->shape_guess);
  g_free(buffer->summary);
  g_free(buffer->values);
  g_clear_pointer(&buffer->data, ks_data_unref);
  g_clear_error(&buffer->failure);
  g_clear_pointer(&buffer->reference, ks_data_unref);
  g_free(buffer);
}

static void
arg_free(gpointer data)
{
  KsPlanArg *arg = data;

  g_free(arg->guess);
  g_free(arg->shown);
  g_bytes_unref(arg->value);
  g_ptr_array_unref(arg->members);
  g_clear_pointer(&arg->by_round, g_byte_array_unref);
  g_free(arg);
}

static KsPlanArg *
arg_new(const KsParam *param)
{
  KsPlanArg *arg = g_new(KsPlanArg, 1);

  *arg = (KsPlanArg){.param = param,
                     .guess = g_strdup(""),
                     .shown = g_strdup(""),
                     .members = g_ptr_array_new_with_free_func(arg_free)};
  ks_foreach (KsParam, member, param->members)
    g_ptr_array_add(arg->members, arg_new(member));
  return arg;
}

static void
step_free(gpointer data)
{
  KsPlanStep *step = data;

  g_ptr_array_unref(step->args);
  g_free(step->global_guess);
  g_free(step->local_guess);
  g_free(step->global_shown);
  g_free(step->local_shown);
  g_clear_pointer(&step->by_round, g_byte_array_unref);
  g_free(step);
}

void
ks_plan_free(KsPlan *plan)
{
  g_ptr_array_unref(plan->buffers);
  g_ptr_array_unref(plan->steps);
  g_ptr_array_unref(plan->problems);
  g_hash_table_unref(plan->parameters);
  g_hash_table_unref(plan->sliders);
  ks_program_unref(plan->program);
  g_free(plan);
}

KsPlanBuffer *
ks_plan_find_buffer(const KsPlan *plan, const char *name)
{
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (g_str_equal(buffer->name, name))
      return buffer;
  }
  return NULL;
}

static KsPlanBuffer *
bind_buffer(const KsPlanField *site, const KsParam *param)
{
  const char *text = ks_step_get_arg(ks_plan_field_request(site), param->name);
  g_autofree char *name = g_strstrip(g_strdup(ks_text_is_blank(text) ? param->name : text));
  KsPlanBuffer *buffer = ks_plan_find_buffer(site->planner->plan, name);

  if (buffer == NULL) {
    const KsBuffer *request = ks_experiment_find_buffer(site->planner->experiment, name);

    buffer = g_new(KsPlanBuffer, 1);
    *buffer = (KsPlanBuffer){.name = g_strdup(name),
                             .param = param,
                             .first_step = site->step,
                             .read_only = TRUE,
                             .dtype = ks_structs_choose_dtype(param),
                             .lanes = ks_param_count_values(param),
                             .element = param->size,
                             .channels = 1,
                             .slices = 1,
                             .shape_guess = g_strdup(""),
                             .summary = g_strdup(""),
                             .seed = 1};
    if (request != NULL) {
      buffer->fill = request->fill;
      buffer->role = request->role;
      buffer->seed = request->seed;
    }
    g_ptr_array_add(site->planner->plan->buffers, buffer);
  }
  buffer->read_only =
      buffer->read_only && !param->is_stored && (param->read_only || param->is_loaded);
  return buffer;
}

static void
add_step(KsPlanner *planner, guint index)
{
  KsPlanField site = {planner, KS_PLACE_KERNEL, index, ""};
  const KsProgram *program = planner->plan->program;
  KsPlanStep *step = g_new(KsPlanStep, 1);

  *step =
      (KsPlanStep){.kernel = ks_program_find_kernel(program, ks_plan_field_request(&site)->kernel),
                   .args = g_ptr_array_new_with_free_func(arg_free),
                   .global_guess = g_strdup(""),
                   .local_guess = g_strdup(""),
                   .global_shown = g_strdup(""),
                   .local_shown = g_strdup(""),
                   .when = ks_plan_field_request(&site)->when};
  g_ptr_array_add(planner->plan->steps, step);
  if (step->kernel == NULL) {
    g_autoptr(GError) lack = NULL;

    ks_program_fail_kernel(program, ks_plan_field_request(&site)->kernel, &lack);
    ks_plan_field_report(&site, KS_SEVERITY_ERROR, "%s", lack->message);
    return;
  }

  ks_foreach (KsParam, param, step->kernel->params) {
    KsPlanArg *arg = arg_new(param);

    if (param->kind == KS_PARAM_BUFFER || param->kind == KS_PARAM_IMAGE)
      arg->buffer = bind_buffer(&site, param);
    g_ptr_array_add(step->args, arg);
  }
}

static void
resolve_tolerance(KsPlanner *planner)
{
  KsPlanField site = {planner, KS_PLACE_TOLERANCE, 0, ""};
  double tolerance = 0;

  if (ks_text_is_blank(planner->experiment->tolerance) ||
      !ks_plan_field_evaluate(&site, planner->experiment->tolerance, &tolerance, 1))
    return;
  if (tolerance >= 0 && tolerance < 1)
    planner->plan->tolerance = tolerance;
  else
    ks_plan_field_report(
        &site, KS_SEVERITY_ERROR,
        _("The tolerance is a share of each value’s size. Use 0 or more, and less than 1."));
}

static void
check_memory(KsPlanner *planner)
{
  const KsDevice *device = planner->device;
  guint64 total = 0;

  ks_foreach (KsPlanBuffer, buffer, planner->plan->buffers)
    total += buffer->sized && buffer->bytes <= device->max_allocation ? buffer->bytes : 0;

  g_autofree char *needed = ks_format_bytes(total), *available = ks_format_bytes(device->memory);
  if (total > device->memory)
    ks_plan_field_report(
        &(KsPlanField){planner, KS_PLACE_EXPERIMENT, 0, ""}, KS_SEVERITY_ERROR,
        _("The buffers need %s in all, and %s has %s of memory. Use smaller data, or "
          "another device."),
        needed, device->name, available);
}

KsPlan *
ks_planner_run(KsPlanner planner, KsProgram *program)
{
  const KsExperiment *experiment = planner.experiment;
  g_autoptr(GHashTable) progress = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  KsPlan *plan = g_new(KsPlan, 1);
  g_autoptr(KsDevice) limits = ks_device_copy_for(planner.device, program->language);
  double ignored;

  planner.device = limits;
  planner.plan = plan;
  planner.progress = progress;
  *plan = (KsPlan){.program = ks_program_ref(program),
                   .buffers = g_ptr_array_new_with_free_func(buffer_free),
                   .steps = g_ptr_array_new_with_free_func(step_free),
                   .problems = g_ptr_array_new_with_free_func(problem_free),
                   .parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   .sliders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   .slices = 1,
                   .repeat = 1,
                   .tolerance = DEFAULT_TOLERANCE};
  for (guint i = 0; i < experiment->steps->len; i++)
    add_step(&planner, i);
  ks_planner_choose_lead(&planner);
  plan->lead = planner.lead;
  ks_planner_settle_fills(&planner);

  if (planner.lead != NULL)
    ks_planner_size_buffer(&planner, planner.lead);
  ks_foreach (KsSetting, parameter, experiment->parameters)
    ks_planner_get_parameter(&planner, parameter->name, &ignored);
  ks_planner_check_macro_lengths(&planner);
  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    ks_planner_resolve_contents(&planner, buffer);
  for (guint i = 0; i < plan->steps->len; i++) {
    const KsPlanStep *step = plan->steps->pdata[i];

    ks_foreach (KsPlanArg, arg, step->args)
      ks_planner_resolve_arg(&planner, i, arg->param->name);
    ks_planner_check_work(&planner, i);
    if (step->kernel != NULL)
      ks_planner_check_fit(&planner, i);
  }
  ks_planner_check_requirement(&planner);
  ks_planner_resolve_swaps(&planner);
  resolve_tolerance(&planner);
  check_memory(&planner);
  ks_planner_resolve_rounds(&planner);
  ks_planner_resolve_workload(&planner);
  ks_planner_resolve_sliders(&planner);
  ks_planner_resolve_reach(&planner);
  return plan;
}

KsPlan *
ks_plan_new(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
            const KsDevice *device)
{
  return ks_planner_run((KsPlanner){experiment, inputs, device}, program);
}
