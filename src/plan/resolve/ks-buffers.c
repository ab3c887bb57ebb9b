/* How large each buffer is: from its file, from what was typed, or by a guess. */
#include "plan/ks-plan-private.h"

#include "array/ks-reorient.h"
#include "base/ks-text.h"
#include "plan/fill/ks-fill.h"
#include "plan/fill/ks-structs.h"

/* All that OpenCL promises, and all that NVIDIA gives. */
#define SURE_CONSTANT_BYTES 65536
/* How many __constant arguments OpenCL promises, which may have to share those bytes. */
#define CONSTANT_TABLES 8
/* Rows this long are those of a picture, not a table's columns. */
#define LONGEST_ROW 32

static const char *
name_element(const KsPlanBuffer *buffer)
{
  return *buffer->format != '\0' ? buffer->format : buffer->param->type_name;
}

static void
set_extent(KsPlanBuffer *buffer, const KsShape *extent)
{
  guint values = buffer->lanes * buffer->channels;

  buffer->extent = buffer->shape = *extent;
  if (values > 1 && extent->n_axes < KS_MAX_AXES)
    buffer->shape.size[buffer->shape.n_axes++] = values;
  else
    buffer->shape.size[extent->n_axes - 1] *= values;
}

static guint
count_channels(const KsPlanBuffer *buffer, const KsBuffer *request)
{
  KsPixels pixels = request != NULL && buffer->lanes == 1 && buffer->param->kind != KS_PARAM_IMAGE
                        ? request->pixels
                        : KS_PIXELS_GREY;

  return pixels == KS_PIXELS_RGB ? 3 : pixels == KS_PIXELS_RGBA ? 4 : 1;
}

/* Packs plain values into the buffer's vectors, keeping as much of their shape as divides. */
static gboolean
pack(const KsPlanField *site, KsPlanBuffer *buffer, const KsShape *values)
{
  gsize count = ks_shape_count(values);

  buffer->shape = buffer->extent = values->n_axes > 0 ? *values : (KsShape){1, {1}};
  gsize *last = &buffer->extent.size[buffer->extent.n_axes - 1];
  if (count % buffer->lanes != 0) {
    g_autofree char *amount = ks_format_count(count);

    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("The file’s %s values do not divide into whole %s. Choose other data."), amount,
        name_element(buffer));
  }
  /* Rows that are run together would put x, y and z of different things into one vector. */
  if (values->n_axes > 1 && *last > 1 && *last % buffer->lanes != 0 &&
      (*last < LONGEST_ROW || ks_planner_count_axes(site->planner) > 1))
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("The file’s rows have %u values, which do not divide into whole %s. Choose other data."),
        (guint)*last, name_element(buffer));
  if (buffer->lanes > 1 && *last == buffer->lanes && values->n_axes > 1)
    buffer->extent.n_axes--;
  else if (*last % buffer->lanes == 0)
    *last /= buffer->lanes;
  else
    buffer->extent = (KsShape){1, {count / buffer->lanes}};
  return TRUE;
}

static gboolean
size_from_bytes(const KsPlanField *site, KsPlanBuffer *buffer, gsize bytes)
{
  g_autofree char *amount = ks_format_count(bytes);

  if (buffer->channels > 1)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("Packed colours need the file’s type and shape. Give both, as in uint8 and 3x640x480."));
  if (bytes % buffer->element != 0)
    return ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("The file’s %s bytes are not a whole number of %s. It may be cut off, "
          "or need a type or an offset."),
        amount, name_element(buffer));
  ks_plan_field_report(site, KS_SEVERITY_NOTE, _("The file’s bytes are read as %s."),
                       name_element(buffer));
  set_extent(buffer, &(KsShape){1, {bytes / buffer->element}});
  return TRUE;
}

/* NULL if the file could not be read, or has not been yet. */
static KsData *
get_data(const KsPlanField *site, const char *path, GHashTable *options, GError **failure)
{
  g_autoptr(GError) error = NULL;
  KsData *data = ks_inputs_get(site->planner->inputs, path, options, &error);

  if (error != NULL) {
    ks_plan_field_report(site, KS_SEVERITY_ERROR, "%s", error->message);
    site->planner->plan->has_bad_file = TRUE;
    g_clear_error(failure);
    g_propagate_error(failure, g_steal_pointer(&error));
  } else if (data == NULL) {
    site->planner->plan->waiting = TRUE;
  }
  return data;
}

/* A table that is too wide or narrow may still divide into whole structs, with fields astray. */
static gboolean
check_columns(const KsPlanField *site, const KsPlanBuffer *buffer, const KsArray *array)
{
  gsize columns = array->shape.n_axes > 1 ? array->shape.size[array->shape.n_axes - 1] : 1;

  if (array->untyped || ks_fill_binds_pixels(buffer, array) || columns == 1 ||
      columns % buffer->lanes == 0)
    return TRUE;

  g_autofree char *names = ks_structs_list_columns(buffer->param);
  return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                              _("The file has %u columns, and %s needs %u: %s."), (guint)columns,
                              buffer->param->type_name, buffer->lanes, names);
}

static gboolean
size_from_file(const KsPlanField *site, KsPlanBuffer *buffer, const KsBuffer *request)
{
  if (*request->path == '\0')
    return ks_plan_field_report(site, KS_SEVERITY_ERROR, _("Choose a data file."));
  if ((buffer->data = get_data(site, request->path, request->options, &buffer->failure)) == NULL)
    return FALSE;

  KsArray *array = buffer->data->array;
  if (array->count == 0)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The file holds no values. Choose other data."));
  if (buffer->param->kind == KS_PARAM_IMAGE && !ks_plan_field_choose_format(site, buffer, array))
    return FALSE;
  if (buffer->param->is_struct && !check_columns(site, buffer, array))
    return FALSE;
  if (array->untyped)
    return size_from_bytes(site, buffer, ks_array_bytes(array));

  if (ks_data_is_lone_slice(buffer->data))
    ks_plan_field_report(site, KS_SEVERITY_NOTE,
                         _("The file holds one slice. For the whole series, use its folder."));

  ks_plan_field_choose_colour(site, buffer, request->pixels);
  if (!ks_plan_field_choose_conversion(site, buffer, request->convert) ||
      !ks_plan_field_match_grid(site, buffer, request->grid))
    return FALSE;

  KsShape pixels = buffer->turned_like != NULL
                       ? ks_array_get_turned_shape(array, buffer->turned_like)
                       : array->shape;
  if (!ks_fill_binds_pixels(buffer, array))
    return pack(site, buffer, &pixels);

  pixels.n_axes -= ks_fill_count_channels(array) > 1;
  if (buffer->lanes == 1 && buffer->param->kind == KS_PARAM_IMAGE &&
      request->pixels == KS_PIXELS_AUTO)
    ks_plan_field_report(site, KS_SEVERITY_NOTE, "%s", ks_plan_get_grey_note());
  set_extent(buffer, &pixels);
  return TRUE;
}

static char *
describe_lead_shape(const KsPlanBuffer *lead)
{
  const char *name = lead->name;

  if (lead->slice.n_axes <= 1)
    return g_strdup_printf("%s.count", name);
  if (lead->slice.n_axes == 2)
    return g_strdup_printf("%s.width, %s.height", name, name);
  return g_strdup_printf("%s.width, %s.height, %s.depth", name, name, name);
}

static gboolean
size_from_text(const KsPlanField *site, KsPlanBuffer *buffer, const char *text)
{
  gsize sizes[KS_MAX_SIDES];
  KsShape extent = {ks_plan_field_evaluate_sizes(site, text, sizes, G_N_ELEMENTS(sizes))};

  if (extent.n_axes == 0)
    return FALSE;
  /* So that "w, h, in.depth" gives a picture for a picture, and a volume for a volume. */
  const KsPlanBuffer *lead = site->planner->lead;
  if (extent.n_axes == 3 && sizes[2] == 1 && buffer->param->kind != KS_PARAM_IMAGE &&
      lead != NULL && lead->slice.n_axes == 2)
    extent.n_axes = 2;
  for (guint axis = 0; axis < extent.n_axes; axis++)
    extent.size[axis] = sizes[extent.n_axes - 1 - axis];
  set_extent(buffer, &extent);
  return TRUE;
}

/* A kernel that reads in[3 * i] and writes a plain out[i] makes one value from each pixel. */
static gboolean
takes_channels(const KsPlanField *site, const KsPlanBuffer *buffer, const KsPlanBuffer *lead)
{
  const KsBuffer *request = ks_experiment_find_buffer(site->planner->experiment, buffer->name);

  return buffer->lanes == 1 && buffer->param->kind != KS_PARAM_IMAGE &&
         (request == NULL || request->pixels == KS_PIXELS_AUTO) &&
         (buffer->param->n_sides == 0 || buffer->param->pack == lead->channels ||
          buffer->param->pack == lead->param->pack);
}

/* Offers half the lead's sides, the same, and twice. */
static void
ask_for_zoom(const KsPlanField *site, const KsPlanBuffer *lead)
{
  g_auto(GStrv) offers = g_new0(char *, 4);

  for (guint i = 0; i < 3; i++) {
    GString *sides = g_string_new(NULL);

    for (guint axis = lead->slice.n_axes; axis-- > 0;)
      g_string_append_printf(sides, "%s%" G_GSIZE_FORMAT, sides->len > 0 ? "x" : "",
                             MAX((lead->slice.size[axis] << i) / 2, 1));
    offers[i] = g_string_free(sides, FALSE);
  }
  ks_plan_field_ask(
      site, KS_SEVERITY_WARNING, "shape", (gconstpointer)offers,
      _("The kernel steps through this at another pace than through %s. Give it a size."),
      lead->name);
}

/* Where the indices agree with the lead, its shape is kept, with any further axes. */
static gboolean
size_by_guess(const KsPlanField *site, KsPlanBuffer *buffer)
{
  KsPlanBuffer *lead = site->planner->lead;

  if (!ks_planner_size_buffer(site->planner, lead))
    return FALSE;
  if (takes_channels(site, buffer, lead))
    buffer->channels = lead->channels;
  else if (buffer->channels * buffer->lanes == 1 && buffer->param->n_sides > 1 &&
           (buffer->param->pack == 3 || buffer->param->pack == 4))
    buffer->channels = buffer->param->kind == KS_PARAM_BUFFER ? buffer->param->pack : 1;

  g_autofree char *indexed = buffer->param->kind == KS_PARAM_IMAGE
                                 ? ks_guess_image_shape(site, buffer)
                                 : ks_guess_indexed_shape(site, buffer);
  if (buffer->param->kind == KS_PARAM_IMAGE && buffer->param->is_stored &&
      lead->param->is_resampled)
    ask_for_zoom(site, lead);
  if (indexed != NULL) {
    ks_set_string(&buffer->shape_guess, indexed);
    if (!size_from_text(site, buffer, indexed))
      return FALSE;

    KsShape extent = buffer->extent;
    ks_plan_buffer_unfold(lead, buffer->param, &extent);
    set_extent(buffer, &extent);

    gboolean same_width = buffer->extent.n_axes == 1 || lead->slice.n_axes == 1 ||
                          ks_extent_get(&buffer->extent, KS_MEANS_WIDTH) ==
                              ks_extent_get(&lead->slice, KS_MEANS_WIDTH);
    if (!same_width || ks_shape_count(&buffer->extent) != ks_shape_count(&lead->slice))
      return TRUE;
  }

  g_free(buffer->shape_guess);

  /* A table of weights, which a GPU would refuse if it were as large as the data. */
  gsize most = SURE_CONSTANT_BYTES / MAX(buffer->element * buffer->channels, 1);
  if (buffer->param->is_constant && !ks_param_follows_ids(buffer->param) && indexed == NULL &&
      ks_shape_count(&lead->extent) > most) {
    buffer->shape_guess = g_strdup_printf("%" G_GSIZE_FORMAT, MAX(most / CONSTANT_TABLES, 1));
    return size_from_text(site, buffer, buffer->shape_guess);
  }

  buffer->shape_guess = describe_lead_shape(lead);
  set_extent(buffer, &lead->extent);
  if (buffer->lanes == lead->lanes && buffer->channels == lead->channels)
    buffer->shape = lead->shape;
  return TRUE;
}

/* A list takes the shape that was typed or declared, if it fills that. */
static gboolean
size_from_list(const KsPlanField *site, KsPlanBuffer *buffer, const KsBuffer *request)
{
  gboolean is_typed = request != NULL && !ks_text_is_blank(request->shape);
  const char *shape = is_typed ? request->shape : buffer->param->slot.shape;

  if (!ks_plan_field_read_list(site, buffer, request) ||
      (*shape != '\0' && !size_from_text(site, buffer, shape)))
    return FALSE;
  if (*shape != '\0' && ks_shape_count(&buffer->shape) == buffer->n_values)
    return TRUE;

  guint each = buffer->lanes * buffer->channels;
  if (is_typed || buffer->n_values % each != 0)
    return ks_plan_field_report(site, KS_SEVERITY_ERROR,
                                _("The list has %u values, which do not fill the buffer’s size "
                                  "with whole %s. Correct one of them."),
                                buffer->n_values, name_element(buffer));
  set_extent(buffer, &(KsShape){1, {buffer->n_values / each}});
  return TRUE;
}

static gboolean
find_size(const KsPlanField *site, KsPlanBuffer *buffer, const KsBuffer *request)
{
  buffer->channels = count_channels(buffer, request);
  if (request != NULL && buffer->fill == KS_FILL_FILE)
    return size_from_file(site, buffer, request);
  if (buffer->param->kind == KS_PARAM_IMAGE && !ks_plan_field_choose_format(site, buffer, NULL))
    return FALSE;
  if (buffer->fill == KS_FILL_VALUES)
    return size_from_list(site, buffer, request);
  if (request != NULL && !ks_text_is_blank(request->shape))
    return size_from_text(site, buffer, request->shape);
  if (*buffer->param->slot.shape != '\0')
    return size_from_text(site, buffer, buffer->param->slot.shape);
  if (buffer != site->planner->lead)
    return size_by_guess(site, buffer);

  g_free(buffer->shape_guess);
  buffer->shape_guess = ks_guess_lead_shape(site);
  return size_from_text(site, buffer, buffer->shape_guess);
}

/* Fewer values are the start of it, as a table with room to spare has. */
static void
check_variable(const KsPlanField *site, const KsPlanBuffer *buffer)
{
  gsize count = ks_shape_count(&buffer->slice) * buffer->channels,
        room = buffer->param->slot.size / buffer->element;
  g_autofree char *given = ks_format_count(count), *declared = ks_format_count(room);
  double sides[KS_MAX_SIDES];

  if (count > room)
    ks_plan_field_report(site, KS_SEVERITY_ERROR,
                         _("This has %s elements, and the source declares only %s. Choose other "
                           "data, or change the source."),
                         given, declared);
  else if (ks_text_read_numbers(buffer->param->slot.shape, sides, KS_MAX_SIDES) > 1 &&
           buffer->slice.n_axes > 1 && !ks_shape_has_rows_of(&buffer->slice, sides[0]))
    ks_plan_field_report(site, KS_SEVERITY_ERROR,
                         _("The source declares rows of %.0f for this, and the data has others. "
                           "Choose other data, or change the source."),
                         sides[0]);
}

static gboolean
resolve_buffer(const KsPlanField *site)
{
  KsPlanBuffer *buffer = ks_plan_find_buffer(site->planner->plan, site->name);
  const KsDevice *device = site->planner->device;

  if (!find_size(site, buffer, ks_experiment_find_buffer(site->planner->experiment, site->name)))
    return FALSE;
  ks_planner_cut_to_slab(site->planner, buffer);
  if (!ks_plan_field_slice(site, buffer))
    return FALSE;

  g_autofree char *extent = ks_shape_to_string(&buffer->extent);
  g_autofree char *bytes = ks_format_bytes(buffer->bytes),
                  *limit = ks_format_bytes(device->max_allocation);
  const char *packing = buffer->channels == 3 ? "RGB " : buffer->channels == 4 ? "RGBA " : "";
  g_free(buffer->summary);
  buffer->summary = g_strdup_printf("%s %s%s, %s", extent, packing, name_element(buffer), bytes);
  buffer->sized = TRUE;
  if (*buffer->param->slot.shape != '\0')
    check_variable(site, buffer);
  else if (buffer->param->is_constant && buffer->bytes > SURE_CONSTANT_BYTES &&
           device->kind != KS_DEVICE_CPU)
    ks_plan_field_report(
        site, KS_SEVERITY_WARNING,
        _("This needs %s, and many GPUs have only 64 KiB of __constant memory. Give it "
          "a smaller size, or declare it __global const."),
        bytes);
  if (ks_structs_may_round(buffer->param))
    ks_plan_field_report(
        site, KS_SEVERITY_NOTE,
        _("The 64-bit integers in this struct are read, compared and saved as doubles, "
          "which are exact up to 2⁵³."));
  if (buffer->bytes > device->max_allocation)
    ks_plan_field_report(
        site, KS_SEVERITY_ERROR,
        _("This buffer needs %s, which is larger than the %s of memory that %s allows "
          "for one. Use smaller data, or another device."),
        bytes, limit, device->name);
  return TRUE;
}

static KsPlanField
site_of(KsPlanner *planner, const KsPlanBuffer *buffer)
{
  return (KsPlanField){planner, KS_PLACE_BUFFER, buffer->first_step, buffer->name};
}

gboolean
ks_planner_size_buffer(KsPlanner *planner, KsPlanBuffer *buffer)
{
  KsPlanField site = site_of(planner, buffer);

  return ks_plan_field_resolve(&site, resolve_buffer);
}

static void
resolve_reference(const KsPlanField *site, KsPlanBuffer *buffer, const KsBuffer *request)
{
  if ((buffer->reference = get_data(site, request->reference, NULL, NULL)) == NULL)
    return;

  const KsArray *array = buffer->reference->array;
  if (array->count == ks_shape_count(&buffer->shape) &&
      (!ks_plan_field_match_reference(site, buffer, request->grid) ||
       buffer->reference_turned_like != NULL))
    return;

  gsize count = !array->untyped ? array->count
                : array->count % buffer->element == 0
                    ? array->count / buffer->element * buffer->lanes
                    : 0;
  /* A raw file of 3-vectors may also be without their padding. */
  if (array->untyped && !buffer->param->is_struct &&
      array->count == ks_shape_count(&buffer->shape) * ks_dtype_size(buffer->dtype))
    return;

  g_autofree char *found = ks_format_count(count),
                  *wanted = ks_format_count(ks_shape_count(&buffer->shape));
  g_autofree char *theirs = ks_shape_to_string(&array->shape),
                  *own = ks_shape_to_string(&buffer->shape);
  if (count != ks_shape_count(&buffer->shape))
    ks_plan_field_report(site, KS_SEVERITY_ERROR,
                         _("The expected output has %s values, and this buffer has %s. Choose "
                           "another file, or give the buffer a size."),
                         found, wanted);
  else if (ks_shapes_clash(&array->shape, &buffer->shape))
    ks_plan_field_report(site, KS_SEVERITY_ERROR,
                         _("The expected output is %s, and this buffer is %s. Choose another file, "
                           "or give the buffer a size."),
                         theirs, own);
}

static void
resolve_projection(const KsPlanField *site, KsPlanBuffer *buffer, const char *text)
{
  double axis = 0;

  if (!ks_plan_field_evaluate(site, text, &axis, 1))
    return;
  if (axis == 0 || axis == 1 || axis == 2)
    buffer->projects = KS_AXIS_X + (int)axis;
  else
    ks_plan_field_report(site, KS_SEVERITY_ERROR,
                         _("The axis comes to %g. Use 0, 1 or 2, for x, y or z."), axis);
}

void
ks_planner_resolve_contents(KsPlanner *planner, KsPlanBuffer *buffer)
{
  const KsBuffer *request = ks_experiment_find_buffer(planner->experiment, buffer->name);
  KsPlanField site = site_of(planner, buffer);

  if (!ks_planner_size_buffer(planner, buffer) || request == NULL)
    return;
  ks_planner_resolve_range(planner, buffer);
  if (!ks_text_is_blank(request->projects))
    resolve_projection(&site, buffer, request->projects);
  if (*request->reference != '\0')
    resolve_reference(&site, buffer, request);
}
