#include "model/experiment/ks-experiment-file.h"

#include "base/ks-key-file.h"
#include "base/ks-text-file.h"
#include "base/ks-text.h"
#include "model/experiment/ks-chain.h"

#include <glib/gstdio.h>

#define MAIN_GROUP "Experiment"

static char *
read_bounded(const char *path, gsize *size, GError **error)
{
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *limit = ks_format_bytes(KS_SOURCE_LIMIT);
  g_autoptr(GError) cause = NULL;
  char *bytes = NULL;
  GStatBuf status;

  if (g_stat(path, &status) != 0)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s cannot be opened: %s. Check its name and folder."), name,
                        g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is not a file. Choose a kernel file, such as a .cl or a .cu."), name);
  if (status.st_size > KS_SOURCE_LIMIT)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is larger than %s, the limit for a kernel or an experiment. If it is "
                          "data, give it to an argument."),
                        name, limit);
  if (!g_file_get_contents(path, &bytes, size, &cause))
    return ks_fail_null(error, KS_ERROR_FILE, "%s", cause->message);
  if (memchr(bytes, '\0', *size) != NULL) {
    g_free(bytes);
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is not UTF-8 text. If it is a kernel, save it as UTF-8; if it is "
                          "data, give it to an argument."),
                        name);
  }
  return bytes;
}

char *
ks_source_read(const char *path, GError **error)
{
  gsize size = 0;
  g_autofree char *bytes = read_bounded(path, &size, error);

  if (bytes == NULL)
    return NULL;
  /* Compilers refuse a byte-order mark anywhere but at the very start, where macros may go. */
  return ks_text_from_bytes(bytes + (g_str_has_prefix(bytes, KS_BYTE_ORDER_MARK) ? 3 : 0));
}

typedef struct {
  KsKeyFile *file;
  const char *folder;
  const char *group;
  gboolean is_link;
} Reader;

static void
read_text(const Reader *reader, const char *key, char **slot)
{
  g_autofree char *text = ks_key_file_take(reader->file, reader->group, key);

  if (text != NULL)
    ks_set_string(slot, text);
}

static char *
resolve(const Reader *reader, const char *text)
{
  g_autofree char *path = ks_text_to_bytes(text);

  return g_canonicalize_filename(path, reader->folder);
}

static void
read_path(const Reader *reader, const char *key, char **slot)
{
  g_autofree char *text = ks_key_file_take(reader->file, reader->group, key);

  if (text != NULL && *text != '\0') {
    g_free(*slot);
    *slot = resolve(reader, text);
  }
}

static void
read_paths(const Reader *reader, const char *key, GPtrArray *paths)
{
  g_auto(GStrv) list = ks_key_file_take_list(reader->file, reader->group, key);

  if (list != NULL)
    g_ptr_array_set_size(paths, 0);
  for (char **path = list; path != NULL && *path != NULL; path++)
    g_ptr_array_add(paths, resolve(reader, *path));
}

static char *
unescape_name(const char *text)
{
  g_autofree char *name = g_uri_unescape_string(text, NULL);

  return g_utf8_make_valid(name != NULL ? name : text, -1);
}

/* Every key that starts with `prefix`, such as "arg.width", into a table or a list of settings. */
static void
read_named(const Reader *reader, const char *prefix, GHashTable *table, GPtrArray *settings)
{
  g_auto(GStrv) keys = ks_key_file_list_keys(reader->file, reader->group);

  for (char **key = keys; *key != NULL; key++) {
    if (!g_str_has_prefix(*key, prefix))
      continue;

    g_autofree char *name = unescape_name(*key + strlen(prefix));
    g_autofree char *value = g_strdup("");
    read_text(reader, *key, &value);
    if (table != NULL)
      g_hash_table_insert(table, g_strdup(name), g_strdup(value));
    else
      ks_settings_set(settings, name, value);
  }
}

static void
refuse(const Reader *reader, const char *key, const char *text, const char *expected)
{
  ks_key_file_fault(reader->file, reader->group, key, _("“%s” cannot be “%s”. It takes: %s."), key,
                    text, expected);
}

/* `fallback` if the key is absent, and 0 if it is wrong. */
static guint32
read_whole(const Reader *reader, const char *key, guint32 least, guint32 fallback)
{
  g_autofree char *text = ks_key_file_take(reader->file, reader->group, key);
  g_autofree char *range = g_strdup_printf(_("a whole number from %u to %u"), least, G_MAXUINT32);
  guint64 number = 0;

  if (text == NULL)
    return fallback;
  if (!g_ascii_string_to_unsigned(text, 10, least, G_MAXUINT32, &number, NULL))
    refuse(reader, key, text, range);
  return (guint32)number;
}

static void
read_timeout(const Reader *reader, double *timeout)
{
  g_autofree char *text = ks_key_file_take(reader->file, reader->group, "timeout");
  char *end = NULL;

  if (text == NULL)
    return;
  *timeout = g_ascii_strtod(text, &end);
  if (*end != '\0' || !(*timeout > 0 && *timeout <= G_MAXDOUBLE))
    refuse(reader, "timeout", text, _("seconds above 0, such as 2.5"));
}

static void
refuse_fill(const Reader *reader, const char *text)
{
  const char *keys[KS_N_FILLS + 1] = {NULL};

  for (KsFill fill = 0; fill < KS_N_FILLS; fill++)
    keys[fill] = ks_fill_key(fill);

  g_autofree char *expected = g_strjoinv(", ", (GStrv)keys);
  refuse(reader, "fill", text, expected);
}

static void
read_buffer(const Reader *reader, KsBuffer *buffer)
{
  g_autofree char *fill = NULL, *role = NULL, *pixels = NULL;

  read_text(reader, "fill", &fill);
  if (fill != NULL && reader->is_link && ks_path_is_fed(fill))
    ks_buffer_feed(buffer, fill);
  else if (fill != NULL && !ks_fill_parse(fill, &buffer->fill))
    refuse_fill(reader, fill);
  else if (fill != NULL)
    ks_set_string(&buffer->path, "");
  read_text(reader, "role", &role);
  if (role != NULL && !ks_role_parse(role, &buffer->role))
    refuse(reader, "role", role, "auto, input, output, both, scratch");
  read_text(reader, "pixels", &pixels);
  if (pixels != NULL && !ks_pixels_parse(pixels, &buffer->pixels))
    refuse(reader, "pixels", pixels, "auto, grey, rgb, rgba");

  read_text(reader, "convert", &buffer->convert);
  read_text(reader, "grid", &buffer->grid);
  read_text(reader, "projects", &buffer->projects);
  read_path(reader, "path", &buffer->path);
  read_path(reader, "reference", &buffer->reference);
  read_text(reader, "shape", &buffer->shape);
  read_text(reader, "low", &buffer->low);
  read_text(reader, "high", &buffer->high);
  read_text(reader, "format", &buffer->format);
  read_text(reader, "swap", &buffer->swap);
  read_named(reader, "option.", buffer->options, NULL);
  buffer->seed = read_whole(reader, "seed", 0, buffer->seed);
}

static void
read_step(const Reader *reader, KsStep *step)
{
  g_autofree char *when = g_strdup(ks_when_key(step->when));

  read_text(reader, "when", &when);
  read_text(reader, "kernel", &step->kernel);
  read_text(reader, "global", &step->global);
  read_text(reader, "local", &step->local);
  read_named(reader, "arg.", step->args, NULL);
  if (!ks_when_parse(when, &step->when))
    refuse(reader, "when", when, "each, before, after");
}

static void
read_main(const Reader *reader, KsExperiment *experiment)
{
  read_text(reader, "title", &experiment->title);
  read_text(reader, "description", &experiment->description);
  read_text(reader, "native", &experiment->native);
  read_text(reader, "build-options", &experiment->build_options);
  read_text(reader, "prelude", &experiment->prelude);
  read_paths(reader, "include-folders", experiment->include_folders);
  read_text(reader, "repeat", &experiment->repeat);
  read_text(reader, "require", &experiment->requirement);
  read_text(reader, "reach", &experiment->reach);
  read_text(reader, "tolerance", &experiment->tolerance);
  read_text(reader, "operations", &experiment->operations);
  read_named(reader, "define.", NULL, experiment->defines);
  read_named(reader, "parameter.", NULL, experiment->parameters);
  read_named(reader, "range.", NULL, experiment->ranges);
  read_named(reader, "unit.", NULL, experiment->units);
  read_named(reader, "tune.", NULL, experiment->tries);
  read_named(reader, "cpu.", NULL, experiment->cpu_setting);
  read_path(reader, "source", &experiment->source_path);
  read_timeout(reader, &experiment->timeout);
}

static void
refuse_section(const Reader *reader)
{
  ks_key_file_fault(
      reader->file, reader->group, NULL,
      _("[%s] is not a section. Write [Experiment], [Buffer NAME] or [Step 1]; or, in "
        "a chain, [Scan] or [Filter 1]."),
      reader->group);
}

/* `section` is the heading without any filter's number. A built-in filter's steps go by their
 * numbers, and any others by their order. */
static void
read_part(const Reader *reader, const char *section, KsExperiment *experiment, guint *n_steps)
{
  if (g_str_has_prefix(section, "Buffer ")) {
    g_autofree char *name = unescape_name(section + strlen("Buffer "));

    read_buffer(reader, ks_experiment_ensure_buffer(experiment, name));
  } else if (g_str_has_prefix(section, "Step ")) {
    guint64 number =
        n_steps != NULL ? ++*n_steps : g_ascii_strtoull(section + strlen("Step "), NULL, 10);

    read_step(reader, number >= 1 && number <= experiment->steps->len
                          ? experiment->steps->pdata[number - 1]
                          : ks_experiment_add_step(experiment));
  } else {
    refuse_section(reader);
  }
}

static void
add_link(const Reader *reader, KsExperiment *chain)
{
  g_autofree char *name = ks_key_file_take(reader->file, reader->group, "name");
  KsExperiment *link = name != NULL ? ks_link_new_built_in(name) : NULL;

  if (link == NULL)
    link = ks_experiment_new();
  read_main(reader, link);
  g_ptr_array_add(chain->links, link);
  if (link->source_path == NULL && name != NULL)
    ks_key_file_fault(reader->file, reader->group, "name",
                      _("There is no built-in filter “%s”. Check its spelling, or update "
                        "Kernelscope."),
                      name);
}

/* Filters are numbered from 1, and each one's own sections follow it. */
static void
read_chain_section(const Reader *reader, KsExperiment *chain)
{
  g_autofree char *last = g_strdup_printf("Filter %u ", chain->links->len);
  g_autofree char *next = g_strdup_printf("Filter %u", chain->links->len + 1);
  KsBuffer *scan = ks_chain_get_scan(chain);

  if (g_str_equal(reader->group, "Scan")) {
    read_path(reader, "path", &scan->path);
    read_named(reader, "option.", scan->options, NULL);
  } else if (g_str_equal(reader->group, next) && chain->links->len < KS_MAX_LINKS) {
    add_link(reader, chain);
  } else if (chain->links->len > 0 && g_str_has_prefix(reader->group, last)) {
    read_part(reader, reader->group + strlen(last), chain->links->pdata[chain->links->len - 1],
              NULL);
  } else if (!g_str_equal(reader->group, MAIN_GROUP)) {
    ks_key_file_fault(reader->file, reader->group, NULL,
                      _("[%s] cannot stand here. A chain has [Scan], and then up to %d filters in "
                        "their order, from [Filter 1]."),
                      reader->group, KS_MAX_LINKS);
  }
}

static gboolean
is_chain(GStrv groups)
{
  for (; *groups != NULL; groups++) {
    if (g_str_equal(*groups, "Scan") || g_str_has_prefix(*groups, "Filter "))
      return TRUE;
  }
  return FALSE;
}

KsExperiment *
ks_experiment_from_text(const char *text, const char *folder, GError **error)
{
  g_autoptr(KsKeyFile) file = ks_key_file_new(text, error);

  if (file == NULL)
    return NULL;

  guint version = read_whole(&(Reader){file, folder, MAIN_GROUP}, "version", 1, 0);
  if (version > KS_EXPERIMENT_VERSION)
    return ks_fail_null(error, KS_ERROR_VERSION,
                        _("It was saved by a later Kernelscope. Update to open it."));

  g_auto(GStrv) groups = ks_key_file_list_groups(file);
  g_autoptr(KsExperiment) experiment = is_chain(groups) ? ks_chain_new() : ks_experiment_new();
  guint n_steps = 0;
  for (char **group = groups; *group != NULL; group++) {
    Reader reader = {file, folder, *group, experiment->links != NULL};

    if (reader.is_link)
      read_chain_section(&reader, experiment);
    else if (g_str_equal(*group, MAIN_GROUP))
      read_main(&reader, experiment);
    else
      read_part(&reader, *group, experiment, &n_steps);
  }
  if (!ks_key_file_finish(file, error))
    return NULL;
  if (version == 0)
    return ks_fail_null(error, KS_ERROR_FILE, _("It has no [Experiment] section with a version."));
  return g_steal_pointer(&experiment);
}

gboolean
ks_path_is_experiment(const char *path)
{
  g_autofree char *lower = g_ascii_strdown(path, -1);

  return g_str_has_suffix(lower, KS_EXPERIMENT_SUFFIX);
}

static gpointer
name_experiment(const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_basename(path);

  g_prefix_error(error, _("The experiment %s cannot be opened. "), name);
  return NULL;
}

gboolean
ks_experiment_names_sources(const KsExperiment *experiment)
{
  ks_each_part (part, experiment) {
    if (part->links == NULL && part->source_path == NULL)
      return FALSE;
  }
  return TRUE;
}

KsExperiment *
ks_experiment_open_form(const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);

  if (!ks_path_is_experiment(path)) {
    KsExperiment *guesses = ks_experiment_new();

    guesses->source_path = g_steal_pointer(&absolute);
    return guesses;
  }

  g_autofree char *text = ks_source_read(absolute, error);
  if (text == NULL)
    return NULL;

  g_autoptr(KsExperiment) experiment = ks_experiment_from_text(text, folder, error);
  if (experiment != NULL && ks_experiment_names_sources(experiment))
    return g_steal_pointer(&experiment);
  if (experiment != NULL)
    g_set_error(error, KS_ERROR, KS_ERROR_FILE, _("It names no source file."));
  return name_experiment(path, error);
}

gboolean
ks_experiment_read_source(KsExperiment *experiment, GError **error)
{
  ks_each_part (part, experiment) {
    g_autofree char *source =
        part->links == NULL ? ks_source_read(part->source_path, error) : g_strdup("");

    if (source == NULL)
      return FALSE;
    ks_set_string(&part->source, source);
    ks_set_string(&part->saved_source, source);
  }
  return TRUE;
}

KsExperiment *
ks_experiment_open(const char *path, GError **error)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_open_form(path, error);

  if (experiment == NULL || ks_experiment_read_source(experiment, error))
    return g_steal_pointer(&experiment);
  return ks_path_is_experiment(path) ? name_experiment(path, error) : NULL;
}
