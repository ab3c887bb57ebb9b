/* The global and local size of each step. A typed global size is never changed to fit a local one:
 * many kernels have no bounds check, and the extra work-items would write past their buffers. */
#include "plan/ks-plan-private.h"

#include "base/ks-text.h"
#include "model/experiment/ks-expr.h"

#define USUAL_GROUP 256

/* A GPU runs 32 or 64 work-items in step; smaller groups leave most of it idle. */
#define SMALL_GROUP 32

char *
ks_sizes_format(const gsize *sizes, guint count, const char *separator)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, "%s%" G_GSIZE_FORMAT, i > 0 ? separator : "", sizes[i]);
  return g_string_free(text, FALSE);
}

static gsize
product(const gsize sizes[3])
{
  return sizes[0] * sizes[1] * sizes[2];
}

static void
ask_for_global(const KsPlanField *site, const char *stand_in)
{
  const char *why = site->planner->plan->program->why_no_facts;
  const KsPlanBuffer *lead = site->planner->lead;
  gboolean is_too_large = ks_kernel_stores_inset(ks_plan_field_step(site)->kernel);

  if (why != NULL && !ks_plan_field_step(site)->kernel->has_facts)
    ks_plan_field_ask(
        site, KS_SEVERITY_WARNING, "global", (const char *[]){stand_in, NULL},
        _("The kernel could not be read (%s). Give the number of threads that it needs."), why);
  else if (lead != NULL && lead->param->is_resampled)
    ks_plan_field_ask(site, KS_SEVERITY_WARNING, "global", (const char *[]){NULL},
                      _("The kernel scales its coordinates, so the size of %s does not tell how "
                        "many threads it needs. Give their number."),
                      lead->name);
  else
    ks_plan_field_ask(
        site, KS_SEVERITY_WARNING, "global", (const char *[]){is_too_large ? NULL : stand_in, NULL},
        _("The kernel’s indices do not tell how many threads it needs. Give their number."));
}

static gsize
find_largest_group(gsize side)
{
  gsize divisor = USUAL_GROUP;

  while (side % divisor != 0)
    divisor--;
  return divisor;
}

static gboolean
is_small_work(const KsPlanStep *step)
{
  return product(step->global) < 16 * USUAL_GROUP;
}

/* A driver's groups must divide the rows, and for a prime length they have one work-item. */
static gboolean
gains_by_padding(const KsPlanField *site)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  const KsKernel *kernel = step->kernel;
  gboolean driver_chooses = ks_text_is_blank(ks_plan_field_request(site)->local) &&
                            kernel->language == KS_LANGUAGE_OPENCL && !kernel->uses_groups &&
                            kernel->required_local[0] == 0;

  return driver_chooses && kernel->checks_bounds[0] && !kernel->uses_global_size &&
         !kernel->uses_atomics && !is_small_work(step) && step->global[0] > USUAL_GROUP &&
         find_largest_group(step->global[0]) < SMALL_GROUP;
}

static char *
pad_rows(const char *sizes)
{
  const char *comma = ks_expr_find_comma(sizes);
  g_autofree char *row = g_strndup(sizes, comma != NULL ? (gsize)(comma - sizes) : strlen(sizes));

  return g_strdup_printf("roundup(%s, 64)%s", row, comma != NULL ? comma : "");
}

static gboolean
resolve_global(const KsPlanField *site)
{
  KsPlanStep *step = ks_plan_field_step(site);
  const char *text = ks_plan_field_request(site)->global;
  gboolean is_guessed = ks_text_is_blank(text), is_open = FALSE;

  if (is_guessed) {
    g_autofree char *guess = ks_guess_global(site, &is_open);

    if (guess == NULL)
      return FALSE;
    if (is_open && site->planner->round == 0)
      ask_for_global(site, guess);
    ks_set_string(&step->global_guess, guess);
    text = step->global_guess;
  }

  step->global[1] = step->global[2] = 1;
  step->n_axes = ks_plan_field_evaluate_sizes(site, text, step->global, 3);
  if (step->n_axes > 0 && is_guessed && !is_open && gains_by_padding(site)) {
    g_autofree char *padded = pad_rows(text);

    ks_set_string(&step->global_guess, padded);
    step->n_axes = ks_plan_field_evaluate_sizes(site, padded, step->global, 3);
  }
  g_free(step->global_shown);
  step->global_shown = ks_sizes_format(step->global, step->n_axes, " × ");
  return step->n_axes > 0;
}

/* Powers of two, and square in 2D: that is what reductions and tiles take for granted. */
void
ks_plan_field_guess_square_group(const KsPlanField *site, gsize local[3])
{
  const KsPlanStep *step = ks_plan_field_step(site);
  gsize limit = MIN(USUAL_GROUP, MAX(step->kernel->max_group_size, 1));

  for (gsize side = USUAL_GROUP; side >= 1; side /= 2) {
    gboolean fits = TRUE;

    for (guint axis = 0; axis < 3; axis++) {
      local[axis] = step->global[axis] > 1 ? side : 1;
      fits = fits && step->global[axis] % local[axis] == 0 &&
             local[axis] <= site->planner->device->max_group_extent[axis];
    }
    if (fits && product(local) <= limit)
      return;
  }
}

/* A global size that was typed for smaller groups is left as it is. */
static gboolean
has_tile(const KsPlanField *site)
{
  const gsize *tile = ks_plan_field_step(site)->kernel->tile;
  double typed[3] = {1, 1, 1};
  guint n_typed = ks_text_read_numbers(ks_plan_field_request(site)->global, typed, 3);

  for (guint axis = 0; axis < n_typed; axis++) {
    if (tile[axis] > 0 && typed[axis] < (double)tile[axis])
      return FALSE;
  }
  return tile[0] > 0 || tile[1] > 0 || tile[2] > 0;
}

static gboolean
resolve_local(const KsPlanField *site)
{
  KsPlanStep *step = ks_plan_field_step(site);
  const gsize *required = step->kernel->required_local;
  const char *text = ks_plan_field_request(site)->local;
  guint n_axes = step->kernel->n_axes;

  if (!ks_text_is_blank(text)) {
    step->local[1] = step->local[2] = 1;
    if ((n_axes = ks_plan_field_evaluate_sizes(site, text, step->local, 3)) == 0)
      return FALSE;
  } else if (step->kernel->language == KS_LANGUAGE_CUDA) {
    if ((n_axes = ks_plan_field_guess_block(site)) == 0)
      return FALSE;
  } else if (required[0] > 0) {
    memcpy(step->local, required, sizeof step->local);
    n_axes = MAX(n_axes, required[2] > 1 ? 3U : required[1] > 1 ? 2U : 1U);
  } else if (has_tile(site)) {
    for (guint axis = 0; axis < 3; axis++)
      step->local[axis] = MAX(step->kernel->tile[axis], 1);
  } else if (step->kernel->uses_groups) {
    if (!ks_planner_resolve_global(site->planner, site->step))
      return FALSE;
    ks_plan_field_guess_square_group(site, step->local);
    n_axes = step->n_axes;
  } else {
    ks_set_string(&step->local_shown, _("chosen by the driver"));
    return TRUE;
  }

  g_autofree char *guess = ks_sizes_format(step->local, n_axes, ", ");
  ks_set_string(&step->local_guess, ks_text_is_blank(text) ? guess : "");
  g_free(step->local_shown);
  step->local_shown = ks_sizes_format(step->local, n_axes, " × ");
  return TRUE;
}

gboolean
ks_planner_resolve_global(KsPlanner *planner, guint step)
{
  KsPlanField site = {planner, KS_PLACE_GLOBAL, step, ""};

  return ks_plan_field_step(&site)->kernel != NULL && ks_plan_field_resolve(&site, resolve_global);
}

gboolean
ks_planner_resolve_local(KsPlanner *planner, guint step)
{
  KsPlanField site = {planner, KS_PLACE_LOCAL, step, ""};

  return ks_plan_field_step(&site)->kernel != NULL && ks_plan_field_resolve(&site, resolve_local);
}

static gboolean
check_local(const KsPlanField *site)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  const KsKernel *kernel = step->kernel;
  const KsDevice *device = site->planner->device;
  g_autofree char *required = ks_sizes_format(kernel->required_local, 3, ", ");
  g_autofree char *extents = ks_sizes_format(device->max_group_extent, 3, " × ");
  g_autofree char *items = ks_format_count(product(step->local));

  if (kernel->required_local[0] > 0 &&
      memcmp(step->local, kernel->required_local, sizeof step->local) != 0)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("The kernel declares reqd_work_group_size(%s). Use that, or leave this empty."),
        required);

  g_autofree char *most = ks_format_count(device->max_group_size);
  if (product(step->local) > device->max_group_size)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("That is %s work-items in a group, and %s allows %s. Use a smaller local size."), items,
        device->name, most);

  for (guint axis = 0; axis < 3; axis++) {
    if (step->local[axis] > device->max_group_extent[axis])
      return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                  _("A group on %s can be at most %s. Use a smaller local size."),
                                  device->name, extents);
    if (step->global[axis] % step->local[axis] != 0 && kernel->required_local[0] == 0 &&
        ks_text_is_blank(ks_plan_field_request(site)->local))
      return ks_plan_field_report(
          site, KS_SEVERITY_ERROR,
          _("The kernel seems to work in tiles of %s, and the global size %s is no multiple of "
            "that. Give both sizes, or choose other data."),
          step->local_shown, step->global_shown);
    if (step->global[axis] % step->local[axis] != 0)
      return ks_plan_field_report(
          site, KS_SEVERITY_ERROR,
          _("The global size %s is not a multiple of the local size %s. Choose a "
            "local size that divides it or, if the kernel checks its bounds, "
            "round the global size up, as in roundup(n, 64)."),
          step->global_shown, step->local_shown);
  }

  if (kernel->required_local[0] > 0 || product(step->local) <= kernel->max_group_size)
    return TRUE;

  g_autofree char *promised = ks_format_count(kernel->max_group_size);
  if (!device->understates_group_size)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("That is %s work-items in a group, and this kernel can have only %s on "
          "%s. Use a smaller local size."),
        items, promised, device->name);
  ks_plan_field_report(
      site, KS_SEVERITY_WARNING,
      _("The driver promises only %s work-items in a group for this kernel, and may refuse %s."),
      promised, items);
  return TRUE;
}

/* The size given, or the best that a driver could pick. */
static gsize
likely_group(const KsPlanStep *step)
{
  gsize group = 1;

  if (step->local[0] > 0)
    return product(step->local);
  for (guint axis = 0; axis < 3; axis++)
    group *= find_largest_group(step->global[axis]);
  return group;
}

guint64
ks_plan_step_count_local_bytes(const KsPlanStep *step)
{
  guint64 total = step->kernel->local_memory;

  ks_foreach (KsPlanArg, arg, step->args)
    total += arg->local_bytes;
  return total;
}

static void
check_local_memory(const KsPlanField *site)
{
  const KsDevice *device = site->planner->device;
  guint64 total = ks_plan_step_count_local_bytes(ks_plan_field_step(site));
  g_autofree char *needed = ks_format_bytes(total),
                  *available = ks_format_bytes(device->local_memory);
  if (total > device->local_memory)
    ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("A group needs %s of local memory, and %s has %s. Use a smaller local size or "
          "smaller __local arrays."),
        needed, device->name, available);
}

void
ks_planner_check_work(KsPlanner *planner, guint index)
{
  KsPlanField global = {planner, KS_PLACE_GLOBAL, index, ""},
              local = {planner, KS_PLACE_LOCAL, index, ""};
  const KsPlanStep *step = ks_plan_field_step(&global);
  gboolean has_global = ks_planner_resolve_global(planner, index);

  if (!ks_planner_resolve_local(planner, index) || !has_global)
    return;
  if (step->kernel->language == KS_LANGUAGE_CUDA) {
    ks_plan_field_check_blocks(&global, &local);
    return;
  }
  if (step->local[0] > 0 && !check_local(&local))
    return;
  check_local_memory(&local);

  if (step->n_axes < step->kernel->n_axes)
    ks_plan_field_report(
        &global, KS_SEVERITY_WARNING,
        _("The kernel asks about %u axes, and this has fewer. Give a size for each, with commas."),
        step->kernel->n_axes);
  if (likely_group(step) >= SMALL_GROUP || is_small_work(step))
    return;
  if (ks_text_is_blank(ks_plan_field_request(&local)->local))
    ks_plan_field_report(
        &global, KS_SEVERITY_WARNING,
        _("This size divides only into very small groups, which is slow. If the kernel "
          "checks its bounds, round it up, as in roundup(n, 256)."));
  else
    ks_plan_field_report(
        &local, KS_SEVERITY_WARNING,
        _("Groups this small leave most of a device idle. Try 64 to 256 work-items."));
}
