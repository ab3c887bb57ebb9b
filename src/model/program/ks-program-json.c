/* A program as JSON, for the worker's reply and for `inspect --json`. */
#include "model/program/ks-program.h"

/* Every plan copies a value, and devices take only a few KiB of them. */
#define MAX_VALUE_SIZE (1 << 16)

static const char *const severity_keys[] = {"note", "warning", "error", NULL};
static const char *const kind_keys[] = {"value",   "buffer",      "local", "image",
                                        "sampler", "unsupported", NULL};

static const struct {
  const char *key;
  gsize offset;
} use_flags[] = {
    {"loaded", G_STRUCT_OFFSET(KsParam, is_loaded)},
    {"stored", G_STRUCT_OFFSET(KsParam, is_stored)},
    {"needs_contents", G_STRUCT_OFFSET(KsParam, needs_contents)},
    {"reads_first", G_STRUCT_OFFSET(KsParam, reads_first)},
    {"accumulates", G_STRUCT_OFFSET(KsParam, accumulates)},
    {"resampled", G_STRUCT_OFFSET(KsParam, is_resampled)},
    {"coefficient", G_STRUCT_OFFSET(KsParam, is_coefficient)},
    {"makes_channels", G_STRUCT_OFFSET(KsParam, makes_channels)},
    {"mixes_columns", G_STRUCT_OFFSET(KsParam, mixes_columns)},
    {"exact", G_STRUCT_OFFSET(KsParam, sides_are_exact)},
    {"offset", G_STRUCT_OFFSET(KsParam, has_offset)},
    {"picked", G_STRUCT_OFFSET(KsParam, is_picked)},
    {"spills", G_STRUCT_OFFSET(KsParam, spills)},
};

static json_t *
describe_uses(const KsParam *param)
{
  json_t *ids = json_array();
  json_t *uses =
      json_pack("{si si so si s[iii] s[iii] si si}", "lanes", (int)param->used_lanes, "sides",
                (int)param->n_sides, "ids", ids, "pack", (int)param->pack, "paces",
                (int)param->paces[0], (int)param->paces[1], (int)param->paces[2], "ahead",
                (int)param->ahead[0], (int)param->ahead[1], (int)param->ahead[2], "windows",
                (int)param->windows, "coordinates", (int)param->coordinates);

  for (guint side = 0; side < MAX(param->n_sides, 3); side++)
    json_array_append_new(ids, json_integer(param->ids[side]));
  for (gsize i = 0; i < G_N_ELEMENTS(use_flags); i++)
    json_object_set_new(uses, use_flags[i].key,
                        json_boolean(G_STRUCT_MEMBER(gboolean, param, use_flags[i].offset)));
  return uses;
}

static json_t *
describe_facts(const KsKernel *kernel)
{
  return json_pack(
      "{so sb sb sb sb sb s[bbb] s[iii] si s[sss]}", "compared", ks_json_text(kernel->compared),
      "uses_ids", kernel->uses_ids, "uses_global_size", kernel->uses_global_size, "uses_atomics",
      kernel->uses_atomics, "uses_warps", kernel->uses_warps, "pointwise", kernel->is_pointwise,
      "checks_bounds", kernel->checks_bounds[0], kernel->checks_bounds[1], kernel->checks_bounds[2],
      "tile", (int)kernel->tile[0], (int)kernel->tile[1], (int)kernel->tile[2], "spanned",
      (int)kernel->spanned, "margins", kernel->margins[0], kernel->margins[1], kernel->margins[2]);
}

/* NULL in OpenCL. */
static json_t *
describe_slot(const KsParam *param)
{
  const KsSlot *slot = &param->slot;

  return param->language != KS_LANGUAGE_CUDA
             ? NULL
             : json_pack("{si so sI sI so sb so}", "index", (int)slot->index, "symbol",
                         ks_json_text(slot->symbol), "size", (json_int_t)slot->size, "offset",
                         (json_int_t)slot->offset, "shape", ks_json_text(slot->shape), "texture",
                         slot->is_texture, "initial", ks_json_text(param->initial));
}

static json_t *
describe_launch(const KsKernel *kernel)
{
  const gsize *block = kernel->launch_block;

  return kernel->language != KS_LANGUAGE_CUDA
             ? NULL
             : json_pack("{so s[iii] so si}", "symbol", ks_json_text(kernel->symbol), "block",
                         (int)block[0], (int)block[1], (int)block[2], "shared",
                         ks_json_text(kernel->launch_shared), "parameters",
                         (int)kernel->n_own_params);
}

static json_t *
param_to_json(const KsParam *param)
{
  json_t *fields = json_array(), *sides = json_array();

  for (guint side = 0; side < MAX(param->n_sides, 3); side++)
    json_array_append_new(sides, ks_json_text(param->sides[side]));
  ks_foreach (KsField, field, param->fields)
    json_array_append_new(fields, json_pack("{so ss si sI so*}", "name", ks_json_text(field->name),
                                            "dtype", ks_dtype_name(field->dtype), "lanes",
                                            (int)field->lanes, "offset", (json_int_t)field->offset,
                                            "idle", field->is_idle ? json_true() : NULL));
  return json_pack(
      "{so so ss sb sb sb sI sb si so so sb so so*}", "name", ks_json_text(param->name), "type",
      ks_json_text(param->type_name), "kind", kind_keys[param->kind], "read_only", param->read_only,
      "write_only", param->write_only, "constant", param->is_constant, "size",
      (json_int_t)param->size, "struct", param->is_struct, "image_axes", (int)param->image_axes,
      "fields", fields, "sides", sides, "sides_are_sure", param->sides_are_sure, "uses",
      describe_uses(param), "cuda", describe_slot(param));
}

json_t *
ks_kernel_to_json(const KsKernel *kernel)
{
  json_t *params = json_array();

  ks_foreach (KsParam, param, kernel->params)
    json_array_append_new(params, param_to_json(param));
  return json_pack(
      "{so so si sb s[III] sI sI sI s[sss] so? so*}", "name", ks_json_text(kernel->name),
      "arguments", params, "axes", (int)kernel->n_axes, "uses_groups", kernel->uses_groups,
      "required_local", (json_int_t)kernel->required_local[0],
      (json_int_t)kernel->required_local[1], (json_int_t)kernel->required_local[2],
      "max_group_size", (json_int_t)kernel->max_group_size, "local_memory",
      (json_int_t)kernel->local_memory, "private_memory", (json_int_t)kernel->private_memory,
      "bounds", kernel->bounds[0], kernel->bounds[1], kernel->bounds[2], "facts",
      kernel->has_facts ? describe_facts(kernel) : NULL, "cuda", describe_launch(kernel));
}

static json_t *
describe_messages(GPtrArray *messages)
{
  json_t *list = json_array();

  ks_foreach (KsMessage, message, messages)
    json_array_append_new(
        list, json_pack("{ss so si si so so*}", "severity", severity_keys[message->severity],
                        "file", ks_json_text(message->file), "line", (int)message->line, "column",
                        (int)message->column, "text", ks_json_text(message->text), "lines",
                        message->n_lines > 0 ? json_integer(message->n_lines) : NULL));
  return list;
}

json_t *
ks_program_to_json(const KsProgram *program)
{
  json_t *kernels = json_array(), *macros = json_array(), *templates = json_array();

  ks_foreach (KsMacroUse, macro, program->macros)
    json_array_append_new(macros, json_pack("{so so}", "name", ks_json_text(macro->name), "default",
                                            ks_json_text(macro->fallback)));
  ks_foreach (KsKernel, kernel, program->kernels)
    json_array_append_new(kernels, ks_kernel_to_json(kernel));
  ks_foreach (char, template, program->templates)
    json_array_append_new(templates, ks_json_text(template));
  return json_pack("{sb ss so so so so so so so* so*}", "built", program->built, "language",
                   ks_language_key(program->language), "macros", macros, "kernels", kernels,
                   "templates", templates, "messages", describe_messages(program->messages),
                   "left_out", describe_messages(program->left_out), "log",
                   ks_json_text(program->log), "device_source",
                   *program->device_source != '\0' ? ks_json_text(program->device_source) : NULL,
                   "missing_header",
                   program->missing_header != NULL ? ks_json_text(program->missing_header) : NULL);
}

/* The last key stands for any that is unknown. */
static guint
get_key(const json_t *object, const char *name, const char *const *keys)
{
  guint i = 0;

  while (keys[i + 1] != NULL && !g_str_equal(keys[i], ks_json_get_text(object, name)))
    i++;
  return i;
}

static void
read_texts(const json_t *object, const char *key, char **slots, gsize n_slots)
{
  g_auto(GStrv) texts = ks_json_dup_strv(object, key);

  for (gsize i = 0; i < n_slots && texts[i] != NULL; i++)
    ks_set_string(&slots[i], texts[i]);
}

/* "box.min" for "box.min.2": the elements of an array of numbers are one member. */
static char *
name_member(const KsParam *param, const KsField *field)
{
  char *name = g_strconcat(param->name, ".", field->name, NULL), *dot;

  while ((dot = strrchr(name, '.')) != NULL && g_ascii_isdigit(dot[1]))
    *dot = '\0';
  return name;
}

static void
list_members(KsParam *param)
{
  KsParam *member = NULL;

  ks_foreach (KsField, field, param->fields) {
    g_autofree char *name = name_member(param, field);
    g_autoptr(GString) type = g_string_new(ks_dtype_info(field->dtype)->cl_name);

    if (member == NULL || !g_str_equal(member->name, name)) {
      member = ks_param_add_member(param, name);
      member->offset = field->offset;
    }
    ks_param_add_field(member, "", field->dtype, field->lanes, field->offset - member->offset);
    member->used_lanes |= field->is_idle ? 0 : G_MAXUINT16;
    member->size = field->offset - member->offset + field->lanes * ks_dtype_size(field->dtype);
    if (field->lanes > 1)
      g_string_append_printf(type, "%u", field->lanes);
    if (member->fields->len > 1)
      g_string_append_printf(type, "[%u]", member->fields->len);
    ks_set_string(&member->type_name, type->str);
  }
}

/* Plans write each field into a block of the parameter's size. */
static gboolean
has_layout(const KsParam *param)
{
  gsize end = 0, max_size = param->kind == KS_PARAM_VALUE ? MAX_VALUE_SIZE : G_MAXINT32;

  if (param->fields->len == 0 || param->size > max_size)
    return FALSE;
  ks_foreach (KsField, field, param->fields) {
    if (field->offset < end || field->offset > param->size)
      return FALSE;
    end = field->offset + field->lanes * ks_dtype_size(field->dtype);
  }

  const KsField *first = param->fields->pdata[0];
  gsize plain_size =
      (first->lanes == 3 && param->language == KS_LANGUAGE_OPENCL ? 4 : first->lanes) *
      ks_dtype_size(first->dtype);
  return end <= param->size &&
         (param->is_struct ||
          (param->fields->len == 1 && first->offset == 0 && param->size == plain_size));
}

static int
get_item(const json_t *object, const char *key, gsize index, int least, int most)
{
  const json_t *item = json_array_get(json_object_get(object, key), index);

  return item != NULL ? CLAMP(json_integer_value(item), least, most) : least;
}

static void
read_uses(KsParam *param, const json_t *uses)
{
  param->used_lanes = ks_json_get_int(uses, "lanes");
  param->n_sides = CLAMP(ks_json_get_int(uses, "sides"), 0, KS_MAX_SIDES);
  param->pack = CLAMP(ks_json_get_int(uses, "pack"), 1, 16);
  param->windows = ks_json_get_int(uses, "windows");
  param->coordinates = ks_json_get_int(uses, "coordinates");
  for (gsize i = 0; i < G_N_ELEMENTS(use_flags); i++)
    G_STRUCT_MEMBER(gboolean, param, use_flags[i].offset) =
        ks_json_get_bool(uses, use_flags[i].key);
  for (gsize i = 0; i < KS_MAX_SIDES; i++)
    param->ids[i] = get_item(uses, "ids", i, -1, 2);
  for (gsize i = 0; i < 3; i++) {
    param->paces[i] = get_item(uses, "paces", i, 1, 16);
    param->ahead[i] = get_item(uses, "ahead", i, 0, G_MAXINT);
  }
}

static void
read_facts(KsKernel *kernel, const json_t *facts)
{
  kernel->has_facts = json_is_object(facts);
  ks_set_string(&kernel->compared, ks_json_get_text(facts, "compared"));
  read_texts(facts, "margins", kernel->margins, 3);
  kernel->spanned = json_integer_value(json_object_get(facts, "spanned")) & 7;
  kernel->is_pointwise = ks_json_get_bool(facts, "pointwise");
  kernel->uses_ids = ks_json_get_bool(facts, "uses_ids");
  kernel->uses_global_size = ks_json_get_bool(facts, "uses_global_size");
  kernel->uses_warps = ks_json_get_bool(facts, "uses_warps");
  kernel->uses_atomics = ks_json_get_bool(facts, "uses_atomics");
  for (gsize i = 0; i < 3; i++) {
    kernel->checks_bounds[i] =
        json_is_true(json_array_get(json_object_get(facts, "checks_bounds"), i));
    kernel->tile[i] = get_item(facts, "tile", i, 0, G_MAXINT);
  }
}

static void
read_slot(KsParam *param, const json_t *object)
{
  KsSlot *slot = &param->slot;

  slot->index = ks_json_get_int(object, "index");
  ks_set_string(&slot->symbol, ks_json_get_text(object, "symbol"));
  slot->size = ks_json_get_int(object, "size");
  slot->offset = ks_json_get_int(object, "offset");
  ks_set_string(&slot->shape, ks_json_get_text(object, "shape"));
  slot->is_texture = ks_json_get_bool(object, "texture");
  ks_set_string(&param->initial, ks_json_get_text(object, "initial"));
}

static void
read_param(KsKernel *kernel, const json_t *object)
{
  KsParam *param = ks_kernel_add_param(kernel, ks_json_get_text(object, "name"),
                                       ks_json_get_text(object, "type"));
  const json_t *field;
  size_t i;

  param->kind = get_key(object, "kind", kind_keys);
  param->read_only = ks_json_get_bool(object, "read_only");
  param->write_only = ks_json_get_bool(object, "write_only");
  param->is_constant = ks_json_get_bool(object, "constant");
  param->size = ks_json_get_int(object, "size");
  param->sides_are_sure = ks_json_get_bool(object, "sides_are_sure");
  read_texts(object, "sides", param->sides, KS_MAX_SIDES);
  read_uses(param, json_object_get(object, "uses"));
  read_slot(param, json_object_get(object, "cuda"));
  param->is_struct = ks_json_get_bool(object, "struct");
  param->image_axes = ks_json_get_int(object, "image_axes");
  json_array_foreach (json_object_get(object, "fields"), i, field) {
    KsDtype dtype = KS_UINT8;

    ks_dtype_parse(ks_json_get_text(field, "dtype"), &dtype);
    ks_param_add_field(param, ks_json_get_text(field, "name"), dtype,
                       CLAMP(ks_json_get_int(field, "lanes"), 1, 16),
                       ks_json_get_int(field, "offset"))
        ->is_idle = ks_json_get_bool(field, "idle");
  }
  if (param->kind <= KS_PARAM_LOCAL && !has_layout(param))
    param->kind = KS_PARAM_UNSUPPORTED;
  if (param->kind == KS_PARAM_VALUE && param->is_struct)
    list_members(param);
}

KsKernel *
ks_program_read_kernel(KsProgram *program, const json_t *object)
{
  KsKernel *kernel = ks_program_add_kernel(program, ks_json_get_text(object, "name"));
  const json_t *launch = json_object_get(object, "cuda"), *param;
  size_t i;

  kernel->language = launch != NULL ? KS_LANGUAGE_CUDA : KS_LANGUAGE_OPENCL;
  ks_set_string(&kernel->symbol, ks_json_get_text(launch, "symbol"));
  kernel->n_own_params = CLAMP(ks_json_get_int(launch, "parameters"), 0, KS_MAX_FIELDS);
  ks_set_string(&kernel->launch_shared, ks_json_get_text(launch, "shared"));
  for (i = 0; i < 3; i++)
    kernel->launch_block[i] = get_item(launch, "block", i, 0, G_MAXINT);
  json_array_foreach (json_object_get(object, "arguments"), i, param)
    read_param(kernel, param);
  for (i = 0; i < 3; i++)
    kernel->required_local[i] =
        json_integer_value(json_array_get(json_object_get(object, "required_local"), i));
  for (i = 1; i < 3 && kernel->required_local[0] > 0; i++)
    kernel->required_local[i] = MAX(kernel->required_local[i], 1);
  kernel->n_axes = CLAMP(ks_json_get_int(object, "axes"), 1, 3);
  read_texts(object, "bounds", kernel->bounds, 3);
  kernel->uses_groups = ks_json_get_bool(object, "uses_groups");
  read_facts(kernel, json_object_get(object, "facts"));
  kernel->max_group_size = ks_json_get_int(object, "max_group_size");
  kernel->local_memory = ks_json_get_int(object, "local_memory");
  kernel->private_memory = ks_json_get_int(object, "private_memory");
  return kernel;
}

static void
read_place(KsMessage *message, const json_t *object)
{
  message->line = ks_json_get_int(object, "line");
  message->column = ks_json_get_int(object, "column");
  message->n_lines = ks_json_get_int(object, "lines");
}

KsProgram *
ks_program_from_json(const json_t *object)
{
  KsProgram *program = ks_program_new();
  g_auto(GStrv) templates = ks_json_dup_strv(object, "templates");
  const json_t *item;
  size_t i;

  program->built = ks_json_get_bool(object, "built");
  if (g_str_equal(ks_json_get_text(object, "language"), ks_language_key(KS_LANGUAGE_CUDA)))
    program->language = KS_LANGUAGE_CUDA;
  ks_set_string(&program->log, ks_json_get_text(object, "log"));
  program->missing_header = ks_json_dup_text(object, "missing_header");
  ks_set_string(&program->device_source, ks_json_get_text(object, "device_source"));
  for (i = 0; templates[i] != NULL; i++)
    g_ptr_array_add(program->templates, g_strdup(templates[i]));
  json_array_foreach (json_object_get(object, "kernels"), i, item)
    ks_program_read_kernel(program, item);
  json_array_foreach (json_object_get(object, "messages"), i, item)
    read_place(ks_program_add_message(program, get_key(item, "severity", severity_keys),
                                      ks_json_get_text(item, "file"),
                                      ks_json_get_text(item, "text")),
               item);
  json_array_foreach (json_object_get(object, "left_out"), i, item)
    read_place(ks_program_add_left_out(program, ks_json_get_text(item, "file"),
                                       ks_json_get_text(item, "text")),
               item);
  return program;
}
