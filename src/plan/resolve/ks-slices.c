/* Data with more axes than its kernels know is run a slice at a time, so that no filter reaches
 * from one slice, time point or channel into the next. */
#include "plan/ks-plan-private.h"

#include "array/ks-axes.h"
#include "base/ks-text.h"
#include "model/experiment/ks-expr.h"

/* The largest alignment that a driver is known to want for a part of a buffer. */
#define SLICE_ALIGNMENT 512
#define MAX_SLICES 65536

static guint
count_items(const char *list)
{
  guint count = !ks_text_is_blank(list);

  for (; (list = ks_expr_find_comma(list)) != NULL; list++)
    count++;
  return count;
}

static guint
count_step_axes(const KsPlanField *site)
{
  const KsPlanStep *step = ks_plan_field_step(site);
  const KsStep *typed = ks_plan_field_request(site);
  guint n_axes = MAX(step->kernel->n_axes, count_items(typed->global));

  ks_foreach (KsPlanArg, arg, step->args) {
    if (arg->buffer == site->planner->lead && ks_plan_field_lacks_axes(site, arg->param))
      return 1;
    if (arg->buffer == site->planner->lead)
      n_axes = MAX(n_axes, MAX(ks_param_count_axes(arg->param), arg->param->image_axes));
    if (strstr(ks_step_get_arg(typed, arg->param->name), "depth") != NULL)
      n_axes = MAX(n_axes, 3);
  }
  if (strstr(typed->global, "depth") != NULL ||
      ks_plan_field_find_size_arg(site, KS_MEANS_DEPTH, FALSE) != NULL)
    return MAX(n_axes, 3);
  return ks_plan_field_find_size_arg(site, KS_MEANS_HEIGHT, FALSE) != NULL ? MAX(n_axes, 2)
                                                                           : n_axes;
}

/* Any other number, such as a radius, may equal the count of slices by chance. */
static gboolean
may_count_slices(const KsKernel *kernel, const KsParam *param)
{
  KsMeaning meaning = ks_param_get_meaning(param);

  return meaning == KS_MEANS_NOTHING ? ks_kernel_is_sized_by(kernel, param->name)
                                     : meaning > KS_MEANS_HEIGHT;
}

/* Whether numbers that were typed are meant for all the data, as a height of all rows is. */
static gboolean
covers_all(const KsPlanField *site, const KsPlanBuffer *lead, guint n_axes, gsize slices)
{
  const KsStep *typed = ks_plan_field_request(site);
  double tall = (double)lead->extent.size[lead->extent.n_axes - n_axes] * (double)slices,
         sizes[3] = {1, 1, 1};

  if (ks_text_read_numbers(typed->global, sizes, 3) > 0 &&
      (sizes[MIN(n_axes, 3) - 1] == tall || sizes[0] == (double)ks_shape_count(&lead->extent)))
    return TRUE;
  ks_foreach (KsPlanArg, arg, ks_plan_field_step(site)->args) {
    if (arg->param->kind == KS_PARAM_VALUE && ks_param_is_integer(arg->param) &&
        ks_text_read_numbers(ks_step_get_arg(typed, arg->param->name), sizes, 1) == 1 &&
        ((sizes[0] == tall &&
          ks_kernel_is_sized_by(ks_plan_field_step(site)->kernel, arg->param->name)) ||
         (sizes[0] == (double)slices && !lead->param->sides_are_sure &&
          may_count_slices(ks_plan_field_step(site)->kernel, arg->param))))
      return TRUE;
  }
  return FALSE;
}

guint
ks_planner_count_axes(KsPlanner *planner)
{
  guint n_axes = 1;

  for (guint i = 0; i < planner->plan->steps->len; i++) {
    KsPlanField site = {planner, KS_PLACE_KERNEL, i, ""};

    if (ks_plan_field_step(&site)->kernel != NULL)
      n_axes = MAX(n_axes, count_step_axes(&site));
  }
  return n_axes;
}

/* As over time points or coils, and not over a depth. A group for each slice is no loop. */
static gboolean
loops_over_series(const KsParam *param)
{
  guint last = param->n_sides - 1;

  return param->n_sides > 3 ||
         (param->n_sides == 3 && param->ids[last] < 0 && param->sides_are_sure &&
          !ks_text_follows_work(param->sides[last]) &&
          ks_guess_meaning(param->sides[last]) != KS_MEANS_DEPTH);
}

static void
split_lead(KsPlanner *planner, const KsPlanBuffer *lead)
{
  guint n_axes = ks_planner_count_axes(planner);
  KsShape stack = lead->extent;

  if (n_axes == 1)
    return;
  /* To a 3D kernel, each picture of a film or each channel of one is a volume of one slice. */
  if (lead->data != NULL && lead->data->array->geometry.axes[0] != KS_AXIS_UNNAMED &&
      !loops_over_series(lead->param))
    n_axes = CLAMP(ks_array_count_space_axes(lead->data->array), 1, n_axes);
  planner->plan->slices_are_volumes = n_axes > 2;
  n_axes += ks_shape_holds_packs(&stack, lead, lead->param);
  if (stack.n_axes <= n_axes)
    return;
  stack.n_axes -= n_axes;
  for (guint i = 0; i < planner->plan->steps->len; i++) {
    KsPlanField site = {planner, KS_PLACE_KERNEL, i, ""};

    if (ks_plan_field_step(&site)->kernel != NULL &&
        covers_all(&site, lead, n_axes, ks_shape_count(&stack)))
      return;
  }
  planner->plan->stack = stack;
  planner->plan->slices = ks_shape_count(&stack);
}

static gboolean
is_stacked(const KsShape *shape, const KsShape *stack, guint n_axes)
{
  return shape->n_axes == stack->n_axes + n_axes &&
         memcmp(shape->size, stack->size, stack->n_axes * sizeof *stack->size) == 0;
}

static void
put_in_front(KsShape *shape, const KsShape *stack)
{
  memmove(shape->size + stack->n_axes, shape->size, shape->n_axes * sizeof *shape->size);
  memcpy(shape->size, stack->size, stack->n_axes * sizeof *stack->size);
  shape->n_axes += stack->n_axes;
}

/* What the kernel writes is wanted for each slice. What it only reads may serve them all. */
static gboolean
join_stack(const KsPlanField *site, KsPlanBuffer *buffer)
{
  const KsPlan *plan = site->planner->plan;
  const KsPlanBuffer *lead = site->planner->lead;
  guint n_axes = lead->extent.n_axes - plan->stack.n_axes;

  if (buffer->extent.n_axes == 1 && buffer->extent.size[0] == ks_shape_count(&lead->extent)) {
    buffer->slice.size[0] /= buffer->slices = plan->slices;
    return TRUE;
  }
  if (is_stacked(&buffer->extent, &plan->stack, n_axes)) {
    buffer->slice.n_axes = n_axes;
    memcpy(buffer->slice.size, buffer->extent.size + plan->stack.n_axes, n_axes * sizeof(gsize));
    buffer->slices = plan->slices;
    return TRUE;
  }

  g_autofree char *count = ks_format_count(plan->slices);
  /* It would see only the first of this one's slices. */
  if (buffer->read_only && buffer->data != NULL &&
      ks_params_are_indexed_alike(buffer->param, lead->param) &&
      ks_param_follows_ids(buffer->param) && buffer->extent.n_axes > n_axes &&
      ks_shape_count(&buffer->extent) > ks_shape_count(&lead->extent) / plan->slices)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The kernel runs once for each of the %s slices of %s, so this "
                                  "needs as many, or a single one. Choose other data."),
                                count, lead->name);
  if (buffer->read_only && buffer->takes == NULL)
    return TRUE;
  if (buffer->data != NULL || buffer->shape.n_axes + plan->stack.n_axes > KS_MAX_AXES)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The kernel runs once for each of the %s slices of %s, and "
                                  "writes here, so this needs as many. Choose other data."),
                                count, lead->name);
  put_in_front(&buffer->extent, &plan->stack);
  put_in_front(&buffer->shape, &plan->stack);
  buffer->slices = plan->slices;
  return TRUE;
}

gboolean
ks_plan_field_slice(const KsPlanField *site, KsPlanBuffer *buffer)
{
  KsPlanner *planner = site->planner;

  if (buffer == planner->lead)
    split_lead(planner, buffer);
  /* The lead's own size may be waiting for this one, and then has no slices to share. */
  else if (planner->lead->fill == KS_FILL_FILE)
    ks_planner_size_buffer(planner, planner->lead);

  g_autofree char *count = ks_format_count(planner->plan->slices);
  buffer->slice = buffer->extent;
  if (planner->plan->slices > MAX_SLICES)
    return buffer == planner->lead &&
           ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The kernel would run once for each of %s slices, which is too "
                                  "many. Use a kernel with one more axis."),
                                count);
  if (planner->plan->slices > 1 && !join_stack(site, buffer))
    return FALSE;
  if (buffer == planner->lead && buffer->slices > 1)
    ks_plan_field_report(site, KS_SEVERITY_NOTE,
                         planner->plan->slices_are_volumes
                             ? _("The kernel runs once for each of the %s volumes.")
                             : _("The kernel runs once for each of the %s slices."),
                         count);

  /* On the CPU a texture is a buffer. */
  gsize alignment = buffer->slices > 1 && (buffer->param->kind != KS_PARAM_IMAGE ||
                                           buffer->param->language == KS_LANGUAGE_CUDA)
                        ? SLICE_ALIGNMENT
                        : 1,
        bytes = 0;
  if (!g_size_checked_mul(&bytes, ks_shape_count(&buffer->slice),
                          buffer->element * buffer->channels) ||
      !g_size_checked_add(&buffer->stride, bytes, (alignment - bytes % alignment) % alignment) ||
      !g_size_checked_mul(&buffer->bytes, buffer->stride, buffer->slices - 1) ||
      !g_size_checked_add(&buffer->bytes, buffer->bytes, bytes))
    buffer->bytes = G_MAXSIZE;
  return TRUE;
}
