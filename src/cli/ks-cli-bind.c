#include "cli/ks-cli-bind.h"

#include "cli/ks-cli-steps.h"
#include "cli/ks-cli.h"
#include "formats/ks-data-save.h"
#include "model/experiment/ks-examples.h"
#include "model/experiment/ks-experiment-file.h"
#include "plan/ks-plan.h"

GOptionEntry *
ks_bindings_make_entries(KsBindings *bindings)
{
  /* File names are taken as bytes, so that no locale can refuse them. */
  const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY, text = G_OPTION_ARG_FILENAME;
  const GOptionEntry entries[] = {
      {"kernel", 0, 0, list, &bindings->kernels, N_("The kernel to run, if the file has several"),
       N_("NAME")},
      {"arg", 0, 0, list, &bindings->args,
       N_("A value; for a buffer a file, a folder, a number or a list, zeros, random[:LOW:HIGH], "
          "ramp, "
          "phantom or sinogram"),
       N_("NAME=FILE|VALUE")},
      {"shape", 0, 0, list, &bindings->shapes, N_("The size of a buffer that has no file"),
       N_("NAME=X[,Y[,Z]]")},
      {"option", 0, 0, list, &bindings->options,
       N_("How to read a buffer’s file, as in src.series=2 or src.type=uint16"),
       N_("NAME.OPTION=VALUE")},
      {"role", 0, 0, list, &bindings->roles,
       N_("Whether a buffer is input, output, both or scratch"), N_("NAME=ROLE")},
      {"pixels", 0, 0, list, &bindings->pixels,
       N_("Whether a buffer of scalars holds grey, or packed rgb or rgba"), N_("NAME=KIND")},
      {"format", 0, 0, list, &bindings->formats,
       N_("The pixels of an image or a texture, such as float, ushort or uchar4"), N_("NAME=TYPE")},
      {"convert", 0, 0, list, &bindings->conversions,
       N_("For data that a buffer’s type cannot hold: clip, round, rescale or mask"),
       N_("NAME=HOW")},
      {"grid", 0, 0, list, &bindings->grids,
       N_("For data that lies otherwise than the first input: reorient or ignore"), N_("NAME=HOW")},
      {"seed", 0, 0, list, &bindings->seeds, N_("The seed of a buffer’s random values"),
       N_("NAME=NUMBER")},
      {"global", 0, 0, list, &bindings->globals,
       N_("The number of work-items; in CUDA, of threads in the whole grid"), "X[,Y[,Z]]"},
      {"local", 0, 0, list, &bindings->locals, N_("The size of a work-group; in CUDA, of a block"),
       "X[,Y[,Z]]"},
      {"repeat", 0, 0, text, &bindings->repeat, N_("Launches on one upload"), N_("ROUNDS")},
      {"operations", 0, 0, text, &bindings->operations,
       N_("Floating-point operations in one round, to tell whether arithmetic is the limit"),
       N_("COUNT")},
      {"step", 0, 0, list, &bindings->steps,
       N_("Add a step to a pipeline; “2:” before the value of --arg, --use, --global or --local "
          "aims it at the second"),
       N_("KERNEL[:before|:after]")},
      {"use", 0, 0, list, &bindings->uses, N_("The named buffer that an argument uses"),
       N_("[STEP:]ARG=BUFFER")},
      {"swap", 0, 0, list, &bindings->swaps,
       N_("Between rounds, a buffer takes another’s place, as in in=out"), N_("NAME=OTHER")},
      {"parameter", 0, 0, list, &bindings->parameters, N_("A named number for use in expressions"),
       N_("NAME=VALUE")},
      KS_BUILD_ENTRIES(bindings),
      {"timeout", 0, 0, text, &bindings->timeout,
       N_("The time limit for one execution (default 30)"), N_("SECONDS")},
      {"tolerance", 0, 0, text, &bindings->tolerance,
       N_("How far floats may differ, as a share of the output’s magnitude (default 1e-4)"),
       N_("SHARE")},
      {"expect", 0, 0, list, &bindings->expected, N_("Check an output against a file"),
       N_("NAME=FILE")},
      {"save", 0, 0, list, &bindings->saves, N_("Save a buffer as it is after one execution"),
       N_("NAME=FILE")},
      G_OPTION_ENTRY_NULL,
  };

  return g_memdup2(entries, sizeof entries);
}

void
ks_bindings_clear(KsBindings *bindings)
{
  G_STATIC_ASSERT(offsetof(KsBindings, parameters) + sizeof(GStrv) == sizeof bindings->lists);
  char *texts[] = {bindings->repeat, bindings->operations, bindings->tolerance, bindings->timeout,
                   bindings->build_options};

  for (gsize i = 0; i < KS_N_BINDING_LISTS; i++)
    g_strfreev(bindings->lists[i]);
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
}

void
ks_bindings_explain_choice(const GError *error)
{
  if (!ks_error_needs_choice(error))
    return;

  /* A reader stops at the choice that it needs. */
  const GPtrArray *choices = ks_error_get_choices(error);
  const KsChoice *choice = choices->pdata[choices->len - 1];
  g_autofree char *text =
      g_strdup_printf(_("Give one of them, as in --option %s.%s=%s"), ks_error_get_buffer(error),
                      choice->option, choice->values[0]);
  ks_cli_warn(text);
}

char *
ks_binding_dup_name(const char *binding)
{
  return g_strndup(binding, strcspn(binding, "="));
}

const char *
ks_binding_get_value(const char *binding)
{
  const char *equals = strchr(binding, '=');

  return equals != NULL ? equals + 1 : "";
}

static gboolean
check_form(const char *option, GStrv list, GError **error)
{
  ks_each_binding (binding, list) {
    if (**binding == '=' || *ks_binding_get_value(*binding) == '\0')
      return ks_fail(error, KS_ERROR_USAGE, _("%s takes NAME=VALUE, not “%s”."), option, *binding);
  }
  return TRUE;
}

static void
set_if_given(char **slot, const char *text)
{
  if (text != NULL)
    ks_set_string(slot, text);
}

static gboolean
add_sources(const KsBindings *bindings, KsExperiment *experiment, GError **error)
{
  ks_each_binding (folder, bindings->folders) {
    g_autofree char *name = g_filename_display_name(*folder);

    if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
      return ks_fail(error, KS_ERROR_FILE, _("-I takes a folder, and there is no folder “%s”."),
                     name);
    g_ptr_array_add(experiment->include_folders, g_canonicalize_filename(*folder, NULL));
  }
  /* Included, not copied, so that messages name the file and its own includes are found. */
  ks_each_binding (file, bindings->preludes) {
    g_autofree char *path = g_canonicalize_filename(*file, NULL);
    g_autofree char *text = ks_source_read(path, error);
    if (text == NULL)
      return FALSE;

    g_autofree char *earlier = experiment->prelude;
    experiment->prelude = strpbrk(path, "\"\r\n") == NULL
                              ? g_strdup_printf("%s\n#include \"%s\"", earlier, path)
                              : g_strdup_printf("%s\n%s", earlier, text);
  }
  return TRUE;
}

gboolean
ks_bindings_prepare(const KsBindings *bindings, KsExperiment *experiment, GError **error)
{
  char *end = NULL;

  if (!check_form("--arg", bindings->args, error) || !check_form("--use", bindings->uses, error) ||
      !check_form("--swap", bindings->swaps, error) ||
      !check_form("--parameter", bindings->parameters, error) ||
      !check_form("--shape", bindings->shapes, error) ||
      !check_form("--role", bindings->roles, error) ||
      !check_form("--pixels", bindings->pixels, error) ||
      !check_form("--format", bindings->formats, error) ||
      !check_form("--convert", bindings->conversions, error) ||
      !check_form("--grid", bindings->grids, error) ||
      !check_form("--seed", bindings->seeds, error) ||
      !check_form("--option", bindings->options, error) ||
      !check_form("--expect", bindings->expected, error) ||
      !check_form("--save", bindings->saves, error))
    return FALSE;
  ks_each_binding (save, bindings->saves) {
    if (ks_writable_find(ks_binding_get_value(*save), error) == NULL)
      return FALSE;
  }
  if (bindings->timeout != NULL) {
    experiment->timeout = g_ascii_strtod(bindings->timeout, &end);
    if (*end != '\0' || !(experiment->timeout > 0 && experiment->timeout <= 1e6))
      return ks_fail(error, KS_ERROR_USAGE,
                     _("--timeout takes a number of seconds above 0, not “%s”."),
                     bindings->timeout);
  }
  if (!ks_bindings_shape_steps(bindings, experiment, error))
    return FALSE;

  /* An example's launch may make several of its rounds. */
  KsSetting *rounds = ks_experiment_is_built_in(experiment)
                          ? ks_settings_find(experiment->parameters, "rounds")
                          : NULL;
  set_if_given(rounds != NULL ? &rounds->value : &experiment->repeat, bindings->repeat);
  set_if_given(&experiment->tolerance, bindings->tolerance);
  set_if_given(&experiment->operations, bindings->operations);
  set_if_given(&experiment->build_options, bindings->build_options);
  /* Macros may depend on parameters. */
  ks_each_binding (arg, bindings->args) {
    g_autofree char *name = ks_binding_dup_name(*arg);

    if (ks_settings_find(experiment->parameters, name) != NULL)
      ks_settings_set(experiment->parameters, name, ks_binding_get_value(*arg));
  }
  ks_each_binding (define, bindings->defines) {
    g_autofree char *name = ks_binding_dup_name(*define);

    ks_settings_set(experiment->defines, name,
                    strchr(*define, '=') != NULL ? ks_binding_get_value(*define) : "1");
  }
  return add_sources(bindings, experiment, error);
}

typedef struct {
  KsExperiment *experiment;
  const KsProgram *program;
  GPtrArray *buffers, *values; /* the names that the user can set */
} Target;

static void
add_name(GPtrArray *names, const char *name)
{
  if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, g_strdup(name));
}

static gboolean
list_names(Target *target, GError **error)
{
  g_autofree char *kernels = ks_program_list_kernels(target->program);

  ks_foreach (KsSetting, parameter, target->experiment->parameters)
    add_name(target->values, parameter->name);
  ks_foreach (KsStep, step, target->experiment->steps) {
    const KsKernel *kernel = ks_program_find_kernel(target->program, step->kernel);

    if (*step->kernel == '\0' && target->program->kernels->len > 1)
      return ks_fail(error, KS_ERROR_USAGE,
                     _("The file has several kernels. Choose one with --kernel: %s."), kernels);
    if (kernel == NULL)
      return ks_program_fail_kernel(target->program, step->kernel, error);
    ks_foreach (KsParam, param, kernel->params) {
      const char *bound = ks_step_get_arg(step, param->name);

      if (param->kind == KS_PARAM_BUFFER || param->kind == KS_PARAM_IMAGE)
        add_name(target->buffers, *bound != '\0' ? bound : param->name);
      else
        add_name(target->values, param->name);
      ks_foreach (KsParam, member, param->members)
        add_name(target->values, member->name);
    }
  }
  return TRUE;
}

static char *
join_names(GPtrArray *first, GPtrArray *second)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < first->len + (second != NULL ? second->len : 0); i++)
    g_string_append_printf(
        text, "%s%s", i > 0 ? ", " : "",
        (char *)(i < first->len ? first->pdata[i] : second->pdata[i - first->len]));
  return g_string_free(text, FALSE);
}

static KsBuffer *
get_buffer(const Target *target, const char *binding, gboolean has_option, GError **error)
{
  g_autofree char *name = ks_binding_dup_name(binding);
  g_autofree char *names = join_names(target->buffers, NULL);

  /* A buffer in a struct has a dot in its own name. */
  if (has_option && strchr(name, '.') != NULL)
    *strrchr(name, '.') = '\0';
  if (!g_ptr_array_find_with_equal_func(target->buffers, name, g_str_equal, NULL))
    return ks_fail_null(error, KS_ERROR_USAGE, _("There is no buffer “%s”. Choose one of: %s."),
                        name, names);
  return ks_experiment_ensure_buffer(target->experiment, name);
}

static void
set_path(char **slot, const char *path)
{
  g_free(*slot);
  *slot = g_canonicalize_filename(path, NULL);
}

static void
fill_buffer(KsBuffer *buffer, const char *value)
{
  g_auto(GStrv) parts = g_strsplit(value, ":", 3);
  gboolean exists = g_file_test(value, G_FILE_TEST_EXISTS);
  char *end;

  g_ascii_strtod(value, &end);
  if (!exists && *end == '\0') {
    buffer->fill = KS_FILL_CONSTANT;
    ks_set_string(&buffer->low, value);
  } else if (!exists && g_regex_match_simple("^[-+.\\deE {}]+(?:,[-+.\\deE {}]+)+$", value, 0, 0)) {
    buffer->fill = KS_FILL_VALUES;
    ks_set_string(&buffer->low, value);
  } else if (!exists && ks_fill_parse(parts[0], &buffer->fill) && buffer->fill != KS_FILL_FILE) {
    ks_set_string(&buffer->low, parts[1] != NULL ? parts[1] : "");
    ks_set_string(&buffer->high, parts[1] != NULL && parts[2] != NULL ? parts[2] : "");
  } else {
    buffer->fill = KS_FILL_FILE;
    set_path(&buffer->path, value);
    g_hash_table_remove_all(buffer->options); /* they were meant for the experiment's own file */
  }
}

/* The argument that "[2:]NAME=VALUE" names, in that step or else the first. */
static const KsParam *
find_step_param(const Target *target, const char *binding, KsStep **step, GError **error)
{
  if (!ks_binding_take_step(&binding, target->experiment, step, error))
    return NULL;
  if (*step == NULL)
    *step = target->experiment->steps->pdata[0];

  const KsKernel *kernel = ks_program_find_kernel(target->program, (*step)->kernel);
  g_autofree char *name = ks_binding_dup_name(binding);
  ks_foreach (KsParam, param, kernel->params) {
    if (g_str_equal(param->name, name))
      return param;
    ks_foreach (KsParam, member, param->members) {
      if (g_str_equal(member->name, name))
        return member;
    }
  }
  return ks_fail_null(error, KS_ERROR_USAGE, _("The kernel %s has no argument “%s”."), kernel->name,
                      name);
}

static gboolean
takes_buffer(const KsParam *param)
{
  return param->kind == KS_PARAM_BUFFER || param->kind == KS_PARAM_IMAGE;
}

static gboolean
check_use(const Target *target, const char *binding, GError **error)
{
  KsStep *step;
  const KsParam *param = find_step_param(target, binding, &step, error);

  return param != NULL &&
         (takes_buffer(param) ||
          ks_fail(error, KS_ERROR_USAGE, _("%s is not a buffer. Give it a value with --arg."),
                  param->name));
}

static gboolean
apply_step_arg(const Target *target, const char *binding, GError **error)
{
  KsStep *step;
  const KsParam *param = find_step_param(target, binding, &step, error);

  if (param == NULL)
    return FALSE;

  const char *bound = ks_step_get_arg(step, param->name), *value = ks_binding_get_value(binding);
  if (takes_buffer(param))
    fill_buffer(
        ks_experiment_ensure_buffer(target->experiment, *bound != '\0' ? bound : param->name),
        value);
  else
    ks_step_set_arg(step, param->name, value);
  return TRUE;
}

static gboolean
apply_arg(const Target *target, const char *binding, GError **error)
{
  if (g_ascii_isdigit(*binding))
    return apply_step_arg(target, binding, error);

  g_autofree char *name = ks_binding_dup_name(binding);
  const char *value = ks_binding_get_value(binding);
  KsExperiment *experiment = target->experiment;

  if (g_ptr_array_find_with_equal_func(target->buffers, name, g_str_equal, NULL)) {
    fill_buffer(ks_experiment_ensure_buffer(experiment, name), value);
  } else if (ks_settings_find(experiment->parameters, name) != NULL) {
    ks_settings_set(experiment->parameters, name, value);
  } else if (g_ptr_array_find_with_equal_func(target->values, name, g_str_equal, NULL)) {
    ks_foreach (KsStep, step, experiment->steps)
      ks_step_set_arg(step, name, value);
  } else {
    g_autofree char *names = join_names(target->buffers, target->values);

    return ks_fail(error, KS_ERROR_USAGE, _("There is no argument “%s”. Choose one of: %s."), name,
                   names);
  }
  return TRUE;
}

static gboolean
set_shape(KsBuffer *buffer, const char *binding, GError **error)
{
  if (buffer->fill == KS_FILL_FILE)
    return ks_fail(error, KS_ERROR_USAGE,
                   _("%s takes its size from its file. For a raw file, use --option %s.shape=…"),
                   buffer->name, buffer->name);
  ks_set_string(&buffer->shape, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
set_role(KsBuffer *buffer, const char *binding, GError **error)
{
  return ks_role_parse(ks_binding_get_value(binding), &buffer->role) ||
         ks_fail(error, KS_ERROR_USAGE, _("A role is input, output, both or scratch, not “%s”."),
                 ks_binding_get_value(binding));
}

static gboolean
set_conversion(KsBuffer *buffer, const char *binding, GError **error)
{
  ks_set_string(&buffer->convert, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
set_grid(KsBuffer *buffer, const char *binding, GError **error)
{
  ks_set_string(&buffer->grid, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
set_pixels(KsBuffer *buffer, const char *binding, GError **error)
{
  return ks_pixels_parse(ks_binding_get_value(binding), &buffer->pixels) ||
         ks_fail(error, KS_ERROR_USAGE, _("Pixels are grey, rgb or rgba, not “%s”."),
                 ks_binding_get_value(binding));
}

static gboolean
set_format(KsBuffer *buffer, const char *binding, GError **error)
{
  ks_set_string(&buffer->format, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
set_seed(KsBuffer *buffer, const char *binding, GError **error)
{
  guint64 seed = 0;

  if (!g_ascii_string_to_unsigned(ks_binding_get_value(binding), 10, 0, G_MAXUINT32, &seed, NULL))
    return ks_fail(error, KS_ERROR_USAGE, _("A seed is a whole number from 0 to %u, not “%s”."),
                   G_MAXUINT32, ks_binding_get_value(binding));
  buffer->seed = seed;
  return TRUE;
}

static gboolean
set_option(KsBuffer *buffer, const char *binding, GError **error)
{
  const char *option = binding + strlen(buffer->name);

  if (*option != '.')
    return ks_fail(error, KS_ERROR_USAGE, _("--option takes NAME.OPTION=VALUE, not “%s”."),
                   binding);
  g_hash_table_insert(buffer->options, ks_binding_dup_name(option + 1),
                      g_strdup(ks_binding_get_value(binding)));
  return TRUE;
}

static gboolean
set_swap(KsBuffer *buffer, const char *binding, GError **error)
{
  ks_set_string(&buffer->swap, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
set_expected(KsBuffer *buffer, const char *binding, GError **error)
{
  set_path(&buffer->reference, ks_binding_get_value(binding));
  return TRUE;
}

static gboolean
check_saved(KsBuffer *buffer, const char *binding, GError **error)
{
  return buffer->role != KS_ROLE_SCRATCH ||
         ks_fail(error, KS_ERROR_USAGE,
                 _("%s is scratch, and stays on the device. To save it, add --role %s=output."),
                 buffer->name, buffer->name);
}

gboolean
ks_bindings_apply(const KsBindings *bindings, KsExperiment *experiment, const KsProgram *program,
                  GError **error)
{
  g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free),
                       values = g_ptr_array_new_with_free_func(g_free);
  Target target = {experiment, program, buffers, values};
  const struct {
    GStrv list;
    gboolean (*apply)(KsBuffer *, const char *, GError **);
  } settings[] = {{bindings->shapes, set_shape},      {bindings->roles, set_role},
                  {bindings->pixels, set_pixels},     {bindings->options, set_option},
                  {bindings->expected, set_expected}, {bindings->swaps, set_swap},
                  {bindings->saves, check_saved},     {bindings->formats, set_format},
                  {bindings->seeds, set_seed},        {bindings->conversions, set_conversion},
                  {bindings->grids, set_grid}};

  if (!list_names(&target, error))
    return FALSE;
  ks_each_binding (binding, bindings->uses) {
    if (!check_use(&target, *binding, error))
      return FALSE;
  }
  ks_each_binding (binding, bindings->args) {
    if (!apply_arg(&target, *binding, error))
      return FALSE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    ks_each_binding (binding, settings[i].list) {
      KsBuffer *buffer = get_buffer(&target, *binding, settings[i].apply == set_option, error);

      if (buffer == NULL || !settings[i].apply(buffer, *binding, error))
        return FALSE;
    }
  }
  return TRUE;
}
