/* kernelscope-cli inspect: what a data file or a kernel file holds. */
#include "array/ks-axes-text.h"
#include "array/ks-axes.h"
#include "base/ks-text.h"
#include "cli/ks-cli-bind.h"
#include "cli/ks-cli-mask.h"
#include "cli/ks-cli-request.h"
#include "formats/ks-data.h"
#include "model/experiment/ks-experiment-file.h"
#include "present/regions/ks-regions-text.h"
#include "run/ks-build.h"

#include <math.h>

static GHashTable *
parse_options(GStrv assignments, GError **error)
{
  g_autoptr(GHashTable) options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

  for (; assignments != NULL && *assignments != NULL; assignments++) {
    const char *text = *assignments, *equals = strchr(text, '=');

    if (equals == NULL || equals == text)
      return ks_fail_null(error, KS_ERROR_USAGE, _("Write “--option %s” as NAME=VALUE."), text);
    g_hash_table_insert(options, g_strndup(text, equals - text), g_strdup(equals + 1));
  }
  return g_steal_pointer(&options);
}

/* Moves out the options whose names start with `prefix`, and drops that. */
static GHashTable *
take_options(GHashTable *options, const char *prefix)
{
  GHashTable *taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  GHashTableIter iter;
  gpointer name, value;

  g_hash_table_iter_init(&iter, options);
  while (g_hash_table_iter_next(&iter, &name, &value)) {
    if (g_str_has_prefix(name, prefix)) {
      g_hash_table_insert(taken, g_strdup((char *)name + strlen(prefix)), g_strdup(value));
      g_hash_table_iter_remove(&iter);
    }
  }
  return taken;
}

static const char *const axis_names[] = {
    [KS_AXIS_X] = N_("width"),         [KS_AXIS_Y] = N_("height"),  [KS_AXIS_Z] = N_("depth"),
    [KS_AXIS_CHANNEL] = N_("channel"), [KS_AXIS_TIME] = N_("time"), [KS_AXIS_OTHER] = N_("volume")};

/* Where an axis may lead, in the order of the affine's rows: backwards, then forwards. */
static const char direction_letters[] = "LRPAIS";
static const char *const direction_names[] = {N_("left"),  N_("right"), N_("back"),
                                              N_("front"), N_("feet"),  N_("head")};

/* For the key "axes", which tells volumes from sets of them, and not what either stands for. */
static const char *
name_axis(const KsArray *array, guint axis)
{
  KsAxisKind kind = ks_array_get_axis_kind(array, axis);

  if (kind < KS_AXIS_TIME)
    return axis_names[kind];
  return axis == ks_array_count_space_axes(array) ? "volume" : "set";
}

/* Pairs each axis with the body's nearest, the clearest case first. FALSE if unknown. */
static gboolean
find_directions(const KsGeometry *geometry, int directions[3])
{
  const double(*affine)[4] = geometry->affine;
  guint rows_taken = 0, axes_taken = 0;

  for (int n = 0; n < 3; n++) {
    double best = 0;
    int row = 0, axis = 0;

    for (int i = 0; i < 9; i++) {
      int r = i / 3, a = i % 3;
      double share = fabs(affine[r][a]) / hypot(hypot(affine[0][a], affine[1][a]), affine[2][a]);

      if ((rows_taken >> r & 1) == 0 && (axes_taken >> a & 1) == 0 && share > best) {
        best = share;
        row = r;
        axis = a;
      }
    }
    if (best == 0)
      return FALSE;
    rows_taken |= 1U << row;
    axes_taken |= 1U << axis;
    directions[axis] = 2 * row + (affine[row][axis] > 0);
  }
  return geometry->space != 0;
}

static void
add_geometry(json_t *document, const KsArray *array)
{
  const KsGeometry *geometry = &array->geometry;
  g_autofree char *letters = ks_array_dup_axis_letters(array);
  json_t *axes = json_array(), *spacing = json_object();
  int to[3] = {0};

  for (guint axis = ks_array_count_axes(array); axis-- > 0;)
    json_array_append_new(axes, json_string(name_axis(array, axis)));
  if (array->colour)
    json_array_append_new(axes, json_string("channel"));
  for (int axis = 0; axis < 3; axis++) {
    if (geometry->spacing[axis] > 0)
      json_object_set_new(spacing, axis_names[KS_AXIS_X + axis],
                          ks_json_number(geometry->spacing[axis]));
  }
  json_object_set_new(document, "axes", axes);
  json_object_set_new(document, "spacing", spacing);
  json_object_update_new(document,
                         json_pack("{ss ss ss sb}", "axis_kinds", letters, "length_unit",
                                   ks_geometry_get_length_unit(geometry)->ascii, "time_unit",
                                   ks_geometry_get_time_unit(geometry)->ascii, "irregular",
                                   geometry->is_irregular));
  if (*array->calibration.unit != '\0')
    json_object_set_new(document, "unit", ks_json_text(array->calibration.unit));
  if (array->calibration.width > 0)
    json_object_set_new(document, "window",
                        json_pack("{so so}", "level", ks_json_number(array->calibration.level),
                                  "width", ks_json_number(array->calibration.width)));
  if (geometry->time_step > 0)
    json_object_set_new(document, "time_step", ks_json_number(geometry->time_step));
  if (!find_directions(geometry, to))
    return;

  json_t *affine = json_array();
  for (int row = 0; row < 3; row++) {
    const double *m = geometry->affine[row];

    json_array_append_new(affine, json_pack("[ffff]", m[0], m[1], m[2], m[3]));
  }
  json_object_set_new(document, "affine", affine);
  json_object_set_new(document, "orientation",
                      json_sprintf("%c%c%c", direction_letters[to[0]], direction_letters[to[1]],
                                   direction_letters[to[2]]));
}

static void
print_geometry(const KsArray *array)
{
  const KsGeometry *geometry = &array->geometry;
  g_autoptr(GString) axes = g_string_new(NULL);
  g_autofree char *steps = ks_array_dup_steps_text(array, 6);
  int to[3] = {0};

  for (guint axis = 0; axis < ks_array_count_axes(array); axis++)
    g_string_append_printf(axes, "%s%s", axis > 0 ? " × " : "",
                           _(axis_names[ks_array_get_axis_kind(array, axis)]));
  if (array->shape.n_axes > 1)
    ks_cli_print(_("Axes:     %s\n"), axes->str);
  if (steps != NULL)
    ks_cli_print(_("Spacing:  %s\n"), steps);
  if (find_directions(geometry, to))
    ks_cli_print(_("Towards:  %s, %s, %s (%c%c%c)\n"), _(direction_names[to[0]]),
                 _(direction_names[to[1]]), _(direction_names[to[2]]), direction_letters[to[0]],
                 direction_letters[to[1]], direction_letters[to[2]]);
}

static json_t *
data_to_json(const KsData *data)
{
  KsArray *array = data->array;
  const KsSummary *summary = ks_array_summarize(array);

  return json_pack("{ss so ss sb sb so so so sI so so}", "format", data->format, "shape",
                   ks_shape_to_json(&array->shape), "dtype", ks_dtype_name(array->stored), "colour",
                   array->colour, "untyped", array->untyped, "min", ks_json_number(summary->min),
                   "max", ks_json_number(summary->max), "sum", ks_json_number(summary->sum),
                   "nan_count", (json_int_t)summary->n_nan, "notes",
                   ks_json_strv((const char *const *)data->notes), "choices",
                   ks_choices_to_json(data->choices));
}

static char *
describe_shape(const KsArray *array)
{
  KsShape shape = array->shape;

  if (!array->colour)
    return ks_shape_to_string(&shape);

  guint channels = shape.size[--shape.n_axes];
  g_autofree char *size = ks_shape_to_string(&shape);
  return g_strdup_printf(ngettext("%s, %u channel", "%s, %u channels", channels), size, channels);
}

static void
print_data(const KsData *data)
{
  const KsSummary *summary = ks_array_summarize(data->array);
  g_autofree char *shape = describe_shape(data->array);
  g_autofree char *n_nan = ks_format_count(summary->n_nan);

  ks_cli_print(_("Format:   %s\n"), data->format);
  ks_cli_print(_("Size:     %s\n"), shape);
  print_geometry(data->array);
  if (data->array->stored != data->array->dtype)
    ks_cli_print(_("Type:     %s, stored as %s\n"), ks_dtype_name(data->array->dtype),
                 ks_dtype_name(data->array->stored));
  else
    ks_cli_print(_("Type:     %s\n"),
                 data->array->untyped ? _("bytes") : ks_dtype_name(data->array->stored));
  if (*data->array->calibration.unit != '\0')
    ks_cli_print(_("Unit:     %s\n"), data->array->calibration.unit);
  ks_cli_print(_("Minimum:  %.15g\n"), summary->min);
  ks_cli_print(_("Maximum:  %.15g\n"), summary->max);
  ks_cli_print(_("Sum:      %.15g\n"), summary->sum);
  if (summary->n_nan > 0)
    ks_cli_print(_("NaN:      %s\n"), n_nan);
  for (GStrv note = data->notes; *note != NULL; note++)
    ks_cli_print(_("Note:     %s\n"), *note);
}

static gboolean
inspect_data(const char *path, GStrv assignments, const KsMaskOptions *masks, GError **error)
{
  g_autoptr(GHashTable) options = parse_options(assignments, error);
  if (options == NULL)
    return FALSE;

  g_autoptr(GHashTable) of_mask = masks->mask != NULL ? take_options(options, "mask.") : NULL;
  g_autoptr(GHashTable) of_reference =
      masks->reference != NULL ? take_options(options, "reference.") : NULL;
  g_autoptr(KsData) data = ks_data_load(path, options, NULL, NULL, NULL, error);
  g_autoptr(KsRegions) regions =
      data != NULL && masks->mask != NULL
          ? ks_mask_options_measure(masks, data->array, of_mask, of_reference, error)
          : NULL;

  if (data == NULL || (masks->mask != NULL && regions == NULL))
    return FALSE;
  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = data_to_json(data);

    add_geometry(document, data->array);
    if (regions != NULL)
      json_object_set_new(document, "mask", ks_regions_to_json(regions));
    ks_cli_print_json(document);
  } else {
    print_data(data);
    ks_cli_print_choices(data->choices, stdout);
    if (regions != NULL)
      ks_cli_print_regions(regions);
  }
  return TRUE;
}

static KsProgram *
build_file(const char *path, const char *device_text, const KsBindings *bindings, GError **error)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_open(path, error);
  if (experiment == NULL || !ks_bindings_prepare(bindings, experiment, error))
    return NULL;

  g_autoptr(GPtrArray) devices = NULL;
  const KsDevice *device =
      ks_cli_choose_device(device_text, ks_experiment_get_language(experiment), &devices, error);
  return device != NULL ? ks_build(experiment, device, 0, NULL, error) : NULL;
}

static void
print_program(const KsProgram *program)
{
  ks_foreach (KsKernel, kernel, program->kernels) {
    ks_cli_print("%s\n", kernel->name);
    ks_foreach (KsParam, param, kernel->params) {
      g_autofree char *type = ks_param_describe(param);

      ks_cli_print("  %-16s %s\n", param->name, type);
    }
  }
  ks_foreach (char, template, program->templates)
    ks_cli_print(_("%s is a template: give its arguments with --kernel.\n"), template);
  if (program->left_out->len > 0)
    ks_cli_print(_("\nLeft out:\n"));
  ks_foreach (KsMessage, entry, program->left_out)
    ks_cli_print("  %s:%u: %s\n", entry->file, entry->line, entry->text);
  ks_foreach (KsMessage, message, program->messages) {
    g_autofree char *text = ks_message_to_string(message);

    ks_cli_warn(text);
  }
}

static gboolean
inspect_kernels(const char *path, const char *device_text, const KsBindings *bindings,
                GError **error)
{
  g_autoptr(KsProgram) program = build_file(path, device_text, bindings, error);

  if (program == NULL || !ks_program_check(program, error))
    return FALSE;
  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = ks_program_to_json(program);

    json_object_del(document, "device_source");
    ks_cli_print_json(document);
  } else {
    print_program(program);
  }
  return TRUE;
}

static gboolean
check_masks(const KsMaskOptions *masks, const char *path, GError **error)
{
  if (masks->mask == NULL && (masks->reference != NULL || masks->reorient))
    return ks_fail(error, KS_ERROR_USAGE, _("--reference and --reorient need a --mask."));
  if (masks->mask != NULL && ks_path_is_kernel(path))
    return ks_fail(error, KS_ERROR_USAGE, _("--mask needs a data file to lie over, not a kernel."));
  return TRUE;
}

KsExit
ks_cli_inspect(GStrv *argv)
{
  g_auto(GStrv) options = NULL;
  g_auto(KsBindings) bindings = {0};
  g_auto(KsMaskOptions) masks = {0};
  g_autofree char *device = NULL;
  const GOptionEntry entries[] = {
      {"option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options,
       N_("How to read data. Raw binary: type, shape, offset, byte-order. Tables: separator, "
          "decimal, columns, skip. Folders and TIFF: series. DICOM: slices. NumPy archives, HDF5 "
          "and MATLAB: array. Any file: axes, channel, time, volume, outside. The manual has more"),
       N_("NAME=VALUE")},
      {"mask", 0, 0, G_OPTION_ARG_FILENAME, &masks.mask,
       N_("Measure the data inside this mask, and inside each of its labels"), N_("PATH")},
      {"reference", 0, 0, G_OPTION_ARG_FILENAME, &masks.reference,
       N_("Give the Dice score of the mask against this one"), N_("PATH")},
      {"reorient", 0, 0, G_OPTION_ARG_NONE, &masks.reorient,
       N_("Turn a mask whose axes run otherwise than the data’s"), NULL},
      {"device", 0, 0, G_OPTION_ARG_STRING, &device,
       N_("Build kernels on the device whose name or kind matches"), N_("TEXT")},
      KS_HOST_ENTRIES,
      {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &bindings.kernels,
       N_("A CUDA template to build, with its arguments, as in blur<float>"), N_("NAME")},
      KS_BUILD_ENTRIES(&bindings),
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GError) error = NULL;

  if (!ks_cli_parse(
          argv, _("PATH"),
          _("Shows the shape, type and range of a data file, or the kernels in a kernel file."),
          entries, 1, &error) ||
      !check_masks(&masks, (*argv)[1], &error))
    return ks_cli_fail(error);

  const char *path = (*argv)[1];
  gboolean done = ks_path_is_kernel(path) ? inspect_kernels(path, device, &bindings, &error)
                                          : inspect_data(path, options, &masks, &error);
  return done ? KS_EXIT_DONE : ks_cli_fail(error);
}
