#include "model/experiment/ks-experiment.h"

#define NO_LIMIT (1 << 30)

static const char *const fill_keys[KS_N_FILLS] = {
    "auto", "file", "zeros", "random", "constant", "ramp", "phantom", "sinogram", "values"};
static const char *const role_keys[KS_N_ROLES] = {"auto", "input", "output", "both", "scratch"};
static const char *const when_keys[KS_N_WHENS] = {"each", "before", "after"};
static const char *const pixels_keys[KS_N_PIXELS] = {"auto", "grey", "rgb", "rgba"};

const char *
ks_fill_key(KsFill fill)
{
  return fill_keys[fill];
}

const char *
ks_role_key(KsRole role)
{
  return role_keys[role];
}

static gboolean
find_key(const char *const *keys, guint n_keys, const char *key, guint *index)
{
  for (guint i = 0; i < n_keys; i++) {
    if (g_ascii_strcasecmp(keys[i], key) == 0) {
      *index = i;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean
ks_fill_parse(const char *key, KsFill *fill)
{
  return find_key(fill_keys, KS_N_FILLS, key, fill);
}

gboolean
ks_role_parse(const char *key, KsRole *role)
{
  return find_key(role_keys, KS_N_ROLES, key, role);
}

const char *
ks_when_key(KsWhen when)
{
  return when_keys[when];
}

gboolean
ks_when_parse(const char *key, KsWhen *when)
{
  return find_key(when_keys, KS_N_WHENS, key, when);
}

const char *
ks_pixels_key(KsPixels pixels)
{
  return pixels_keys[pixels];
}

gboolean
ks_pixels_parse(const char *key, KsPixels *pixels)
{
  return find_key(pixels_keys, KS_N_PIXELS, g_ascii_strcasecmp(key, "gray") == 0 ? "grey" : key,
                  pixels);
}

/* The strings of each struct, listed once for making, copying and freeing it. */
#define END G_MAXSIZE
static const gsize buffer_strings[] = {
    offsetof(KsBuffer, name),      offsetof(KsBuffer, path),     offsetof(KsBuffer, shape),
    offsetof(KsBuffer, low),       offsetof(KsBuffer, high),     offsetof(KsBuffer, format),
    offsetof(KsBuffer, reference), offsetof(KsBuffer, swap),     offsetof(KsBuffer, convert),
    offsetof(KsBuffer, grid),      offsetof(KsBuffer, projects), END};
static const gsize step_strings[] = {offsetof(KsStep, kernel), offsetof(KsStep, global),
                                     offsetof(KsStep, local), END};
static const gsize experiment_strings[] = {offsetof(KsExperiment, title),
                                           offsetof(KsExperiment, description),
                                           offsetof(KsExperiment, source),
                                           offsetof(KsExperiment, saved_source),
                                           offsetof(KsExperiment, build_options),
                                           offsetof(KsExperiment, prelude),
                                           offsetof(KsExperiment, repeat),
                                           offsetof(KsExperiment, operations),
                                           offsetof(KsExperiment, tolerance),
                                           offsetof(KsExperiment, native),
                                           offsetof(KsExperiment, requirement),
                                           offsetof(KsExperiment, reach),
                                           END};

static void
set_strings(gpointer object, const gsize *offsets, const char *value)
{
  for (; *offsets != END; offsets++)
    ks_set_string(G_STRUCT_MEMBER_P(object, *offsets), value);
}

static void
copy_strings(gpointer to, gconstpointer from, const gsize *offsets)
{
  for (; *offsets != END; offsets++)
    ks_set_string(G_STRUCT_MEMBER_P(to, *offsets), G_STRUCT_MEMBER(char *, from, *offsets));
}

static GHashTable *
text_table_new(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void
copy_entry(gpointer key, gpointer value, gpointer table)
{
  g_hash_table_insert(table, g_strdup(key), g_strdup(value));
}

static void
buffer_free(gpointer data)
{
  set_strings(data, buffer_strings, NULL);
  g_hash_table_unref(((KsBuffer *)data)->options);
  g_free(data);
}

static void
step_free(gpointer data)
{
  set_strings(data, step_strings, NULL);
  g_hash_table_unref(((KsStep *)data)->args);
  g_free(data);
}

static void
setting_free(gpointer data)
{
  KsSetting *setting = data;

  g_free(setting->name);
  g_free(setting->value);
  g_free(setting);
}

KsExperiment *
ks_experiment_new(void)
{
  KsExperiment *experiment = g_new0(KsExperiment, 1);

  set_strings(experiment, experiment_strings, "");
  experiment->include_folders = g_ptr_array_new_with_free_func(g_free);
  experiment->defines = ks_settings_new();
  experiment->parameters = ks_settings_new();
  experiment->ranges = ks_settings_new();
  experiment->units = ks_settings_new();
  experiment->tries = ks_settings_new();
  experiment->cpu_setting = ks_settings_new();
  experiment->buffers = g_ptr_array_new_with_free_func(buffer_free);
  experiment->steps = g_ptr_array_new_with_free_func(step_free);
  experiment->timeout = KS_DEFAULT_TIMEOUT;
  ks_experiment_aim(experiment, NULL);
  for (guint axis = 0; axis < 3; axis++)
    experiment->voxels_per_mm[axis] = 1;
  ks_experiment_add_step(experiment);
  return experiment;
}

void
ks_experiment_aim(KsExperiment *experiment, const KsDevice *device)
{
  g_autoptr(KsDevice) limits =
      device != NULL ? ks_device_copy_for(device, ks_experiment_get_language(experiment)) : NULL;

  experiment->group_limit = limits != NULL ? ks_device_get_group_limit(limits) : NO_LIMIT;
  experiment->local_limit = device != NULL ? device->local_memory : NO_LIMIT;
}

void
ks_buffer_copy_settings(KsBuffer *to, const KsBuffer *from)
{
  copy_strings(to, from, buffer_strings + 1);
  g_hash_table_remove_all(to->options);
  g_hash_table_foreach(from->options, copy_entry, to->options);
  to->fill = from->fill;
  to->role = from->role;
  to->pixels = from->pixels;
  to->seed = from->seed;
}

static gpointer
copy_link(gconstpointer link, gpointer unused)
{
  return ks_experiment_copy(link);
}

KsExperiment *
ks_experiment_copy(const KsExperiment *experiment)
{
  KsExperiment *copy = ks_experiment_new();

  copy_strings(copy, experiment, experiment_strings);
  copy->source_path = g_strdup(experiment->source_path);
  copy->timeout = experiment->timeout;
  copy->group_limit = experiment->group_limit;
  copy->local_limit = experiment->local_limit;
  memcpy(copy->voxels_per_mm, experiment->voxels_per_mm, sizeof copy->voxels_per_mm);
  ks_foreach (char, folder, experiment->include_folders)
    g_ptr_array_add(copy->include_folders, g_strdup(folder));
  ks_settings_merge(copy->defines, experiment->defines);
  ks_settings_merge(copy->parameters, experiment->parameters);
  ks_settings_merge(copy->ranges, experiment->ranges);
  ks_settings_merge(copy->units, experiment->units);
  ks_settings_merge(copy->tries, experiment->tries);
  ks_settings_merge(copy->cpu_setting, experiment->cpu_setting);

  ks_foreach (KsBuffer, from, experiment->buffers)
    ks_buffer_copy_settings(ks_experiment_ensure_buffer(copy, from->name), from);
  if (experiment->links != NULL)
    copy->links = g_ptr_array_copy(experiment->links, copy_link, NULL);

  g_ptr_array_set_size(copy->steps, 0);
  ks_foreach (KsStep, from, experiment->steps) {
    KsStep *to = ks_experiment_add_step(copy);

    copy_strings(to, from, step_strings);
    g_hash_table_foreach(from->args, copy_entry, to->args);
    to->when = from->when;
  }
  return copy;
}

void
ks_experiment_free(KsExperiment *experiment)
{
  set_strings(experiment, experiment_strings, NULL);
  g_free(experiment->source_path);
  g_ptr_array_unref(experiment->include_folders);
  g_ptr_array_unref(experiment->defines);
  g_ptr_array_unref(experiment->parameters);
  g_ptr_array_unref(experiment->ranges);
  g_ptr_array_unref(experiment->units);
  g_clear_pointer(&experiment->links, g_ptr_array_unref);
  g_ptr_array_unref(experiment->tries);
  g_ptr_array_unref(experiment->cpu_setting);
  g_ptr_array_unref(experiment->buffers);
  g_ptr_array_unref(experiment->steps);
  g_free(experiment);
}

KsExperiment *
ks_experiment_get_part(const KsExperiment *experiment, guint index)
{
  if (index == 0)
    return (KsExperiment *)experiment;
  return experiment->links != NULL && index <= experiment->links->len
             ? experiment->links->pdata[index - 1]
             : NULL;
}

KsLanguage
ks_experiment_get_language(const KsExperiment *experiment)
{
  ks_each_part (part, experiment) {
    if (ks_language_detect(part->source_path, part->source) == KS_LANGUAGE_CUDA)
      return KS_LANGUAGE_CUDA;
  }
  return KS_LANGUAGE_OPENCL;
}

char *
ks_experiment_dup_source_name(const KsExperiment *experiment)
{
  if (experiment->links != NULL)
    return g_strdup(C_("file name", "filters"));
  if (experiment->source_path == NULL)
    return g_strdup(ks_experiment_get_language(experiment) == KS_LANGUAGE_CUDA ? _("untitled.cu")
                                                                               : _("untitled.cl"));
  return g_filename_display_basename(experiment->source_path);
}

KsBuffer *
ks_experiment_find_buffer(const KsExperiment *experiment, const char *name)
{
  ks_foreach (KsBuffer, buffer, experiment->buffers) {
    if (g_str_equal(buffer->name, name))
      return buffer;
  }
  return NULL;
}

KsBuffer *
ks_experiment_ensure_buffer(KsExperiment *experiment, const char *name)
{
  KsBuffer *buffer = ks_experiment_find_buffer(experiment, name);

  if (buffer == NULL) {
    buffer = g_new0(KsBuffer, 1);
    set_strings(buffer, buffer_strings, "");
    ks_set_string(&buffer->name, name);
    buffer->options = text_table_new();
    buffer->seed = 1;
    g_ptr_array_add(experiment->buffers, buffer);
  }
  return buffer;
}

KsStep *
ks_experiment_add_step(KsExperiment *experiment)
{
  KsStep *step = g_new0(KsStep, 1);

  set_strings(step, step_strings, "");
  step->args = text_table_new();
  g_ptr_array_add(experiment->steps, step);
  return step;
}

const char *
ks_step_get_arg(const KsStep *step, const char *name)
{
  const char *text = g_hash_table_lookup(step->args, name);

  return text != NULL ? text : "";
}

void
ks_step_set_arg(KsStep *step, const char *name, const char *text)
{
  if (*text == '\0')
    g_hash_table_remove(step->args, name);
  else
    g_hash_table_insert(step->args, g_strdup(name), g_strdup(text));
}

GPtrArray *
ks_settings_new(void)
{
  return g_ptr_array_new_with_free_func(setting_free);
}

void
ks_settings_merge(GPtrArray *to, GPtrArray *from)
{
  ks_foreach (KsSetting, setting, from)
    ks_settings_set(to, setting->name, setting->value);
}

KsSetting *
ks_settings_find(GPtrArray *settings, const char *name)
{
  ks_foreach (KsSetting, setting, settings) {
    if (g_str_equal(setting->name, name))
      return setting;
  }
  return NULL;
}

void
ks_settings_set(GPtrArray *settings, const char *name, const char *value)
{
  KsSetting *setting = ks_settings_find(settings, name);

  if (setting == NULL) {
    setting = g_new0(KsSetting, 1);
    setting->name = g_strdup(name);
    g_ptr_array_add(settings, setting);
  }
  ks_set_string(&setting->value, value);
}
