#include "plan/resize/ks-resizer.h"

#include "array/ks-crop.h"
#include "model/experiment/ks-expr.h"
#include "plan/ks-plan-private.h"
#include "plan/resize/ks-scale.h"

#include <math.h>

/* A number that the user named: a parameter, a macro or an argument. */
typedef struct {
  enum {
    KNOB_PARAMETER,
    KNOB_DEFINE,
    KNOB_ARG
  } kind;
  guint step;
  const char *name;
  double value;
} Knob;

struct KsResizer {
  const KsExperiment *experiment;
  KsInputs *inputs;
  const KsDevice *device;
  KsPlan *plan;
  const KsPlanBuffer *main; /* the buffer that gives the size */
  KsShape frame;
  GArray *knobs;      /* Knob: those that follow the size */
  gboolean is_driven; /* one of them sets it */
  gboolean global_follows;
};

static gboolean
refuse_names(const char *name, double *value, gpointer data, GError **error)
{
  return FALSE;
}

/* How many plain numbers `text` holds; 0 if it uses a name. */
static guint
read_numbers(const char *text, double values[KS_MAX_AXES])
{
  return ks_expr_evaluate(text, values, KS_MAX_AXES, refuse_names, NULL, NULL);
}

static char *
format_shape(const KsShape *shape)
{
  GString *text = g_string_new(NULL);

  for (guint axis = shape->n_axes; axis-- > 0;)
    g_string_append_printf(text, "%" G_GSIZE_FORMAT "%s", shape->size[axis], axis > 0 ? ", " : "");
  return g_string_free(text, FALSE);
}

/* A CUDA variable, whose size the source declares. */
static gboolean
is_declared(const KsPlanBuffer *buffer)
{
  return *buffer->param->slot.shape != '\0';
}

/* The first large buffer of that kind, and a file before any other. */
static const KsPlanBuffer *
find_main(const KsPlan *plan, gboolean declared)
{
  const KsPlanBuffer *found = NULL;
  gsize largest = 0;

  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    largest = MAX(largest, is_declared(buffer) == declared ? ks_shape_count(&buffer->extent) : 0);
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (is_declared(buffer) == declared && 4 * ks_shape_count(&buffer->extent) >= largest &&
        (found == NULL || (buffer->data != NULL && found->data == NULL)))
      found = buffer;
  }
  return found;
}

/* A flat buffer under a 2D or 3D kernel has the sides of the work. */
static KsShape
frame_by_work(const KsPlan *plan, const KsPlanBuffer *main)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    KsShape work = {step->n_axes};

    for (guint axis = 0; axis < step->n_axes; axis++)
      work.size[axis] = step->global[step->n_axes - 1 - axis];
    if (main->extent.n_axes == 1 && work.n_axes > 1 &&
        ks_shape_count(&work) == main->extent.size[0])
      return work;
  }
  return main->extent;
}

/* Groups of one work-item show the sides that were rounded up to whole groups. */
static KsShape
find_frame(const KsResizer *self)
{
  KsShape frame = frame_by_work(self->plan, self->main);

  if (frame.n_axes > 1)
    return frame;

  g_autoptr(KsExperiment) exact = ks_experiment_copy(self->experiment);
  ks_foreach (KsStep, step, exact->steps)
    ks_set_string(&step->local, "1");

  g_autoptr(KsPlan) plan = ks_plan_new(exact, self->plan->program, self->inputs, self->device);
  return frame_by_work(plan, self->main);
}

static void
turn(KsExperiment *experiment, const Knob *knob, double value)
{
  g_autofree char *text = g_strdup_printf("%.0f", value);

  if (knob->kind == KNOB_ARG)
    ks_step_set_arg(experiment->steps->pdata[knob->step], knob->name, text);
  else
    ks_settings_set(knob->kind == KNOB_DEFINE ? experiment->defines : experiment->parameters,
                    knob->name, text);
}

/* Found by trying: twice the knob gives about twice the data along one axis or more. */
static gboolean
drives_size(const KsResizer *self, const Knob *knob)
{
  g_autoptr(KsExperiment) doubled = ks_experiment_copy(self->experiment);

  turn(doubled, knob, 2 * knob->value);

  g_autoptr(KsPlan) plan = ks_plan_new(doubled, self->plan->program, self->inputs, self->device);
  double growth = (double)ks_shape_count(&ks_plan_find_buffer(plan, self->main->name)->extent) /
                  (double)ks_shape_count(&self->main->extent);
  return growth >= 1.5 && growth <= 20;
}

/* Equalling a side is not enough: 256 bins need not follow a picture of 256 × 256. */
static void
consider(KsResizer *self, Knob knob)
{
  gboolean is_size = ks_guess_meaning(knob.name) != KS_MEANS_NOTHING;

  if (knob.value != floor(knob.value) || knob.value < 1 || knob.value > 0x1p53 ||
      !ks_scale_varies(&self->frame, (gsize)knob.value))
    return;
  ks_foreach (KsPlanStep, step, self->plan->steps)
    is_size = is_size || ks_kernel_is_sized_by(step->kernel, knob.name);

  gboolean drives = drives_size(self, &knob);
  self->is_driven = self->is_driven || drives;
  if (drives || (is_size && ks_scale_value(&(KsScale){self->frame, 1, 1}, knob.value) > 0))
    g_array_append_val(self->knobs, knob);
}

static void
consider_arg(KsResizer *self, guint step, const KsPlanArg *arg)
{
  const char *name = arg->param->name;
  double values[KS_MAX_AXES];

  if (arg->param->kind == KS_PARAM_VALUE &&
      read_numbers(ks_step_get_arg(self->experiment->steps->pdata[step], name), values) == 1 &&
      !ks_dtype_is_float(((KsField *)arg->param->fields->pdata[0])->dtype))
    consider(self, (Knob){KNOB_ARG, step, name, values[0]});
}

static void
find_knobs(KsResizer *self)
{
  double values[KS_MAX_AXES];

  ks_foreach (KsSetting, parameter, self->experiment->parameters) {
    const double *value = g_hash_table_lookup(self->plan->parameters, parameter->name);

    if (value != NULL)
      consider(self, (Knob){KNOB_PARAMETER, 0, parameter->name, *value});
  }
  ks_foreach (KsSetting, define, self->experiment->defines) {
    if (read_numbers(define->value, values) == 1)
      consider(self, (Knob){KNOB_DEFINE, 0, define->name, values[0]});
  }
  for (guint i = 0; i < self->plan->steps->len; i++) {
    ks_foreach (KsPlanArg, arg, ((KsPlanStep *)self->plan->steps->pdata[i])->args) {
      consider_arg(self, i, arg);
      ks_foreach (KsPlanArg, member, arg->members)
        consider_arg(self, i, member);
    }
  }
}

/* One with an entry for each byte, or that fills its variable, only happens to match a side. */
static gboolean
is_fixed_table(const KsResizer *self, const KsPlanBuffer *buffer)
{
  if (ks_param_follows_ids(buffer->param))
    return FALSE;
  return is_declared(buffer)
             ? buffer->bytes == buffer->param->slot.size
             : ks_shape_count(&buffer->extent) == 256 && ks_shape_count(&self->frame) != 256;
}

/* Whether it has to be resized here: one that is written in terms of another needs no help. */
static gboolean
needs_resizing(const KsResizer *self, const KsPlanBuffer *buffer)
{
  const KsBuffer *request = ks_experiment_find_buffer(self->experiment, buffer->name);
  gboolean typed = request != NULL && !ks_text_is_blank(request->shape);
  KsShape doubled = ks_scale_shape(&(KsScale){self->frame, 2, 1}, &buffer->extent);
  double values[KS_MAX_AXES];

  if (buffer == self->main)
    return buffer->data != NULL || !self->is_driven;
  if (is_fixed_table(self, buffer))
    return FALSE;
  return !ks_shape_equal(&doubled, &buffer->extent) &&
         (buffer->data != NULL ||
          read_numbers(typed ? request->shape : buffer->shape_guess, values) > 0);
}

/* A file's values may have an axis for lanes or colours, have them in a row, or be flat. */
static KsShape
shape_values(const KsArray *array, const KsShape *from, const KsShape *to)
{
  gsize each = array->count / ks_shape_count(from);
  KsShape shape = *to;

  if (array->shape.n_axes == from->n_axes + 1 && array->shape.size[from->n_axes] == each)
    shape.size[shape.n_axes++] = each;
  else if (array->shape.n_axes == from->n_axes)
    shape.size[shape.n_axes - 1] *= each;
  else
    shape = (KsShape){1, {ks_shape_count(to) * each}};
  return shape;
}

static gboolean
resize_buffer(const KsResizer *self, const KsScale *scale, const KsPlanBuffer *buffer,
              KsResized *resized, GError **error)
{
  KsBuffer *request = ks_experiment_ensure_buffer(resized->experiment, buffer->name);
  KsShape extent = ks_scale_shape(scale, &buffer->extent);
  gboolean needed = needs_resizing(self, buffer);

  /* An expected output holds at one size only. */
  ks_set_string(&request->reference, "");
  if (buffer->data == NULL && needed) {
    g_free(request->shape);
    request->shape = format_shape(&extent);
  }
  if (buffer->data == NULL)
    return TRUE;

  g_autoptr(KsArray) array = NULL;
  if (needed && !ks_shape_equal(&extent, &buffer->extent)) {
    gboolean is_flat = extent.n_axes == 1 && buffer->extent.size[0] == ks_shape_count(&self->frame);
    const KsShape *from = is_flat ? &self->frame : &buffer->extent;
    KsShape to = ks_scale_shape(scale, from);
    KsShape values = shape_values(buffer->data->array, &buffer->extent, &extent);

    if ((array = ks_crop_or_tile(buffer->data->array, from, &to, &values, error)) == NULL)
      return FALSE;
  }

  g_autoptr(KsData) data =
      array != NULL ? ks_data_new_like(buffer->data, array) : ks_data_ref(buffer->data);
  ks_inputs_put(resized->inputs, request->path, request->options, data);
  return TRUE;
}

/* A global size that was typed as numbers: each is a side, or one rounded up to whole groups. */
static void
resize_global(const KsScale *scale, const KsPlanStep *step, KsStep *request)
{
  double values[KS_MAX_AXES];
  KsShape global = {read_numbers(request->global, values)};

  for (guint axis = 0; axis < global.n_axes; axis++) {
    gsize group = MAX(step->local[axis], 1), scaled = 0, padding = 0;

    while (scaled == 0 && padding < group)
      scaled = ks_scale_value(scale, values[axis] - (double)padding++);
    if (padding > 1)
      scaled = (scaled + group - 1) / group * group;
    global.size[global.n_axes - 1 - axis] = scaled > 0 ? scaled : (gsize)values[axis];
  }
  if (global.n_axes > 0) {
    g_free(request->global);
    request->global = format_shape(&global);
  }
}

static gboolean
resize(const KsResizer *self, const KsScale *scale, KsResized *resized, GError **error)
{
  resized->experiment = ks_experiment_copy(self->experiment);
  resized->inputs = ks_inputs_new();
  for (guint i = 0; i < self->knobs->len; i++) {
    const Knob *knob = &g_array_index(self->knobs, Knob, i);
    gsize scaled = ks_scale_value(scale, knob->value);

    turn(resized->experiment, knob,
         scaled > 0 ? (double)scaled : MAX(round(knob->value * scale->factor), 1));
  }
  ks_foreach (KsPlanBuffer, buffer, self->plan->buffers) {
    if (!resize_buffer(self, scale, buffer, resized, error))
      return FALSE;
  }
  for (guint i = 0; i < self->plan->steps->len; i++)
    resize_global(scale, self->plan->steps->pdata[i], resized->experiment->steps->pdata[i]);

  resized->plan =
      ks_plan_new(resized->experiment, self->plan->program, resized->inputs, self->device);

  const KsPlanBuffer *main = ks_plan_find_buffer(resized->plan, self->main->name);
  resized->size = ks_scale_shape(scale, &self->frame);
  if (main->sized && ks_shape_count(&main->extent) != ks_shape_count(&resized->size))
    resized->size = main->extent;
  return TRUE;
}

static KsScale
scale_to(const KsResizer *self, gsize side)
{
  return (KsScale){self->frame, (double)side / (double)ks_resizer_get_side(self), 4};
}

gboolean
ks_resizer_make(const KsResizer *self, gsize side, KsResized *resized, GError **error)
{
  KsScale scale = scale_to(self, side);

  /* The aspect gives way where the sides must divide into groups. */
  for (; scale.granule <= 64; scale.granule *= 4) {
    ks_resized_clear(resized);
    if (!resize(self, &scale, resized, error))
      return FALSE;
    if (ks_plan_check(resized->plan, NULL))
      break;
  }
  return TRUE;
}

void
ks_resized_clear(KsResized *resized)
{
  g_clear_pointer(&resized->plan, ks_plan_free);
  g_clear_pointer(&resized->inputs, ks_inputs_unref);
  g_clear_pointer(&resized->experiment, ks_experiment_free);
}

static gboolean
value_differs(const KsPlanArg *a, const KsPlanArg *b)
{
  return a->value != NULL && b->value != NULL && !g_bytes_equal(a->value, b->value);
}

/* Larger buffers alone would time the same work again, and a wrong break-even with it. */
static gboolean
check_work_follows(KsResizer *self, GError **error)
{
  gsize side = ks_resizer_get_side(self);
  g_auto(KsResized) other = {0};
  /* A kernel can ask an image for its size, but not a texture. */
  gboolean told = self->main->param->kind == KS_PARAM_IMAGE && !self->main->param->slot.is_texture;

  if (!ks_resizer_make(self, side >= 256 ? side / 2 : side * 16, &other, error))
    return FALSE;
  for (guint i = 0; i < self->knobs->len; i++)
    told = told || g_array_index(self->knobs, Knob, i).kind == KNOB_DEFINE;
  for (guint i = 0; i < self->plan->steps->len; i++) {
    const KsPlanStep *step = self->plan->steps->pdata[i], *resized = other.plan->steps->pdata[i];
    double values[KS_MAX_AXES];

    self->global_follows |=
        memcmp(step->global, resized->global, sizeof step->global) != 0 ||
        read_numbers(((KsStep *)self->experiment->steps->pdata[i])->global, values) == 0;
    for (guint k = 0; k < step->args->len; k++)
      told = told || value_differs(step->args->pdata[k], resized->args->pdata[k]);
  }
  return self->global_follows || told ||
         ks_fail(
             error, KS_ERROR_PLAN,
             _("The size cannot be varied: neither the number of threads nor any argument follows "
               "%s. Write that number in terms of the data, as in %s.count / 4."),
             self->main->name, self->main->name);
}

KsResizer *
ks_resizer_new(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
               const KsDevice *device, GError **error)
{
  g_autoptr(KsResizer) self = g_new(KsResizer, 1);

  *self = (KsResizer){experiment, inputs, device, ks_plan_new(experiment, program, inputs, device),
                      .knobs = g_array_new(FALSE, FALSE, sizeof(Knob))};
  if (!ks_plan_check(self->plan, error))
    return NULL;
  if ((self->main = find_main(self->plan, FALSE)) != NULL ||
      (self->main = find_main(self->plan, TRUE)) != NULL)
    self->frame = find_frame(self);
  if (ks_resizer_count_axes(self) == 0)
    return ks_fail_null(error, KS_ERROR_PLAN,
                        _("The size cannot be varied: no buffer is more than four elements long. "
                          "Give the kernel larger data."));
  find_knobs(self);
  return check_work_follows(self, error) ? g_steal_pointer(&self) : NULL;
}

void
ks_resizer_free(KsResizer *self)
{
  ks_plan_free(self->plan);
  g_array_unref(self->knobs);
  g_free(self);
}

const KsShape *
ks_resizer_get_size(const KsResizer *self)
{
  return &self->frame;
}

const KsPlan *
ks_resizer_get_plan(const KsResizer *self)
{
  return self->plan;
}

gsize
ks_resizer_get_side(const KsResizer *self)
{
  return ks_scale_longest(&self->frame);
}

guint
ks_resizer_count_axes(const KsResizer *self)
{
  guint count = 0;

  for (guint axis = 0; axis < self->frame.n_axes; axis++)
    count += ks_scale_varies(&self->frame, self->frame.size[axis]);
  return count;
}

double
ks_resizer_count_at(const KsResizer *self, gsize side)
{
  KsScale scale = scale_to(self, side);
  KsShape size = ks_scale_shape(&scale, &self->frame);

  return (double)ks_shape_count(&size);
}

static void
add_name(GString *list, const char *name)
{
  g_autofree char *quoted = g_strdup_printf(_("“%s”"), name);

  if (strstr(list->str, quoted) == NULL)
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", quoted);
}

void
ks_resizer_describe(const KsResizer *self, GPtrArray *sentences)
{
  g_autoptr(GString) files = g_string_new(NULL), varied = g_string_new(NULL),
                     kept = g_string_new(NULL);
  g_autofree char *own = ks_shape_format(&self->frame);
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < self->knobs->len; i++)
    add_name(varied, g_array_index(self->knobs, Knob, i).name);
  ks_foreach (KsPlanBuffer, buffer, self->plan->buffers) {
    if (needs_resizing(self, buffer))
      add_name(buffer->data != NULL ? files : varied, buffer->name);
    else if (buffer->data != NULL)
      add_name(kept, buffer->name);
  }

  g_string_printf(text, _("The size is that of “%s”, which is %s in the experiment."),
                  self->main->name, own);
  if (files->len > 0)
    g_string_append_printf(text, _(" Cropped or tiled to each size: %s."), files->str);
  if (varied->len > 0)
    g_string_append_printf(text, _(" Varied: %s."), varied->str);
  if (kept->len > 0)
    g_string_append_printf(text, _(" Unchanged: %s."), kept->str);
  g_ptr_array_add(sentences, g_string_free(text, FALSE));
  if (!self->global_follows)
    g_ptr_array_add(sentences,
                    g_strdup(_("The number of threads is the same at every size, which is "
                               "right only if the kernel loops over its data.")));
}
