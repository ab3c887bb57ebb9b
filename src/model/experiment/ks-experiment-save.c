#include "model/experiment/ks-experiment-save.h"

#include "base/ks-paths.h"
#include "base/ks-text-file.h"
#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-examples.h"
#include "model/experiment/ks-experiment-file.h"

#include <glib/gstdio.h>

typedef struct {
  GKeyFile *file;
  const char *folder;
  const char *group;
} Writer;

static void
write_always(const Writer *writer, const char *key, const char *text)
{
  /* Text from a command line can be any bytes. */
  g_autofree char *valid =
      g_utf8_validate(text, -1, NULL) ? g_strdup(text) : ks_text_from_bytes(text);

  g_key_file_set_string(writer->file, writer->group, key, valid);
}

static void
write_text(const Writer *writer, const char *key, const char *text)
{
  if (*text != '\0')
    write_always(writer, key, text);
}

static char *
dup_path_text(const Writer *writer, const char *path)
{
  g_autofree char *way =
      writer->folder != NULL ? ks_path_relative(writer->folder, path) : g_strdup(path);

  return ks_text_from_bytes(g_strdelimit(way, G_DIR_SEPARATOR_S, '/'));
}

static void
write_path(const Writer *writer, const char *key, const char *path)
{
  g_autofree char *text = path != NULL && *path != '\0' ? dup_path_text(writer, path) : NULL;

  if (text != NULL)
    write_text(writer, key, text);
}

static void
write_paths(const Writer *writer, const char *key, GPtrArray *paths)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);

  ks_foreach (char, path, paths)
    g_ptr_array_add(texts, dup_path_text(writer, path));
  if (texts->len > 0)
    g_key_file_set_string_list(writer->file, writer->group, key, (const char *const *)texts->pdata,
                               texts->len);
}

/* A name is whatever was typed, and a key or heading cannot hold "=", "[" or a space at its end. */
static char *
dup_key(const char *prefix, const char *name)
{
  g_autofree char *escaped = g_uri_escape_string(name, "(),", TRUE);

  return g_strconcat(prefix, escaped, NULL);
}

static void
write_named(const Writer *writer, const char *prefix, const char *name, const char *text)
{
  g_autofree char *key = dup_key(prefix, name);

  write_always(writer, key, text);
}

static void
write_settings(const Writer *writer, const char *prefix, GPtrArray *settings)
{
  ks_foreach (KsSetting, setting, settings)
    write_named(writer, prefix, setting->name, setting->value);
}

static void
write_table(const Writer *writer, const char *prefix, GHashTable *table)
{
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);

  for (const GList *name = names; name != NULL; name = name->next)
    write_named(writer, prefix, name->data, g_hash_table_lookup(table, name->data));
}

static void
write_buffer(const Writer *writer, const KsBuffer *buffer)
{
  gboolean is_fed = ks_path_is_fed(buffer->path);

  if (buffer->fill != KS_FILL_AUTO)
    write_text(writer, "fill",
               is_fed && buffer->fill == KS_FILL_FILE ? buffer->path : ks_fill_key(buffer->fill));
  if (buffer->role != KS_ROLE_AUTO)
    write_text(writer, "role", ks_role_key(buffer->role));
  if (buffer->pixels != KS_PIXELS_AUTO)
    write_text(writer, "pixels", ks_pixels_key(buffer->pixels));
  write_path(writer, "path", is_fed ? NULL : buffer->path);
  write_table(writer, "option.", buffer->options);
  write_text(writer, "shape", buffer->shape);
  write_text(writer, "convert", buffer->convert);
  write_text(writer, "grid", buffer->grid);
  write_text(writer, "projects", buffer->projects);
  write_text(writer, "low", buffer->low);
  write_text(writer, "high", buffer->high);
  if (buffer->seed != 1)
    g_key_file_set_uint64(writer->file, writer->group, "seed", buffer->seed);
  write_text(writer, "format", buffer->format);
  write_path(writer, "reference", buffer->reference);
  write_text(writer, "swap", buffer->swap);
}

static void
write_step(const Writer *writer, const KsStep *step)
{
  write_always(writer, "kernel", step->kernel);
  if (step->when != KS_WHEN_EACH_ROUND)
    write_text(writer, "when", ks_when_key(step->when));
  write_text(writer, "global", step->global);
  write_text(writer, "local", step->local);
  write_table(writer, "arg.", step->args);
}

static void
write_main(const Writer *writer, const KsExperiment *experiment)
{
  write_text(writer, "title", experiment->title);
  write_text(writer, "description", experiment->description);
  write_text(writer, "native", experiment->native);
  write_path(writer, "source", experiment->source_path);
  write_text(writer, "build-options", experiment->build_options);
  write_text(writer, "prelude", experiment->prelude);
  write_paths(writer, "include-folders", experiment->include_folders);
  write_settings(writer, "define.", experiment->defines);
  write_settings(writer, "parameter.", experiment->parameters);
  write_settings(writer, "range.", experiment->ranges);
  write_settings(writer, "unit.", experiment->units);
  write_settings(writer, "tune.", experiment->tries);
  write_settings(writer, "cpu.", experiment->cpu_setting);
  write_text(writer, "repeat", experiment->repeat);
  write_text(writer, "require", experiment->requirement);
  write_text(writer, "reach", experiment->reach);
  write_text(writer, "tolerance", experiment->tolerance);
  write_text(writer, "operations", experiment->operations);
  if (experiment->timeout != KS_DEFAULT_TIMEOUT)
    g_key_file_set_double(writer->file, writer->group, "timeout", experiment->timeout);
}

/* `prefix` goes before the headings of its buffers and steps. */
static void
write_sections(const Writer *main, const char *prefix, const KsExperiment *experiment)
{
  g_autofree char *buffers = g_strconcat(prefix, "Buffer ", NULL);

  write_main(main, experiment);
  ks_foreach (KsBuffer, buffer, experiment->buffers) {
    g_autofree char *group = dup_key(buffers, buffer->name);

    write_buffer(&(Writer){main->file, main->folder, group}, buffer);
  }
  for (guint i = 0; i < experiment->steps->len; i++) {
    g_autofree char *group = g_strdup_printf("%sStep %u", prefix, i + 1);

    write_step(&(Writer){main->file, main->folder, group}, experiment->steps->pdata[i]);
  }
}

/* Copies the keys of `from`, but for those that `known` has with the same value; that may be NULL.
 */
static void
copy_differences(GKeyFile *to, GKeyFile *from, GKeyFile *known)
{
  g_auto(GStrv) groups = g_key_file_get_groups(from, NULL);

  for (char **group = groups; *group != NULL; group++) {
    g_auto(GStrv) keys = g_key_file_get_keys(from, *group, NULL, NULL);

    for (char **key = keys; *key != NULL; key++) {
      g_autofree char *value = g_key_file_get_value(from, *group, *key, NULL);
      g_autofree char *usual =
          known != NULL ? g_key_file_get_value(known, *group, *key, NULL) : NULL;

      if (g_strcmp0(value, usual) != 0)
        g_key_file_set_value(to, *group, *key, value);
    }
  }
}

static gboolean
has_every_key(GKeyFile *file, GKeyFile *other)
{
  g_auto(GStrv) groups = g_key_file_get_groups(other, NULL);

  for (char **group = groups; *group != NULL; group++) {
    g_auto(GStrv) keys = g_key_file_get_keys(other, *group, NULL, NULL);

    for (char **key = keys; *key != NULL; key++) {
      if (!g_key_file_has_key(file, *group, *key, NULL))
        return FALSE;
    }
  }
  return TRUE;
}

static GKeyFile *
dup_link_keys(const Writer *writer, const KsExperiment *link)
{
  g_autofree char *prefix = g_strconcat(writer->group, " ", NULL);
  GKeyFile *file = g_key_file_new();

  write_sections(&(Writer){file, writer->folder, writer->group}, prefix, link);
  return file;
}

/* The keys of the built-in filter that `link` only adds to or changes values of; or NULL. */
static GKeyFile *
dup_built_in_keys(const Writer *writer, const KsExperiment *link)
{
  g_autoptr(KsExperiment) built_in = ks_link_new_built_in(link->native);

  if (built_in == NULL || g_strcmp0(built_in->source_path, link->source_path) != 0)
    return NULL;

  g_autoptr(GKeyFile) own = dup_link_keys(writer, link), usual = dup_link_keys(writer, built_in);
  return has_every_key(own, usual) ? g_steal_pointer(&usual) : NULL;
}

/* A built-in filter goes by its name, so that the chain opens on any computer and in any release.
 */
static void
write_link(const Writer *writer, const KsExperiment *link)
{
  g_autoptr(GKeyFile) own = dup_link_keys(writer, link), usual = dup_built_in_keys(writer, link);

  write_always(writer, usual != NULL ? "name" : "source", usual != NULL ? link->native : "");
  copy_differences(writer->file, own, usual);
}

static void
write_chain(GKeyFile *file, const char *folder, const KsExperiment *chain)
{
  const KsBuffer *scan = ks_chain_get_scan(chain);
  Writer writer = {file, folder, "Scan"};

  write_always(&writer, "path", "");
  write_path(&writer, "path", scan->path);
  write_table(&writer, "option.", scan->options);
  for (guint i = 0; i < chain->links->len; i++) {
    g_autofree char *group = g_strdup_printf("Filter %u", i + 1);

    write_link(&(Writer){file, folder, group}, chain->links->pdata[i]);
  }
}

char *
ks_experiment_to_text(const KsExperiment *experiment, const char *folder)
{
  g_autoptr(GKeyFile) file = g_key_file_new();

  g_key_file_set_integer(file, "Experiment", "version", KS_EXPERIMENT_VERSION);
  if (experiment->links != NULL)
    write_chain(file, folder, experiment);
  else
    write_sections(&(Writer){file, folder, "Experiment"}, "", experiment);

  /* The reader drops blanks at the end of a line, which editors leave there. */
  g_autofree char *data = g_key_file_to_data(file, NULL, NULL);
  GString *text = g_string_new(data);
  g_string_replace(text, " \n", "\\s\n", 0);
  g_string_replace(text, "\t\n", "\\t\n", 0);
  return g_string_free(text, FALSE);
}

static gboolean
check_folder(const char *path, GError **error)
{
  return ks_path_is_users(path) ||
         ks_fail(error, KS_ERROR_USAGE,
                 _("That folder holds the installed examples. Save to a folder of your own."));
}

gboolean
ks_experiment_check_path(const char *path, GError **error)
{
  if (!ks_path_is_experiment(path))
    return ks_fail(error, KS_ERROR_USAGE, _("The name of an experiment file must end in %s."),
                   KS_EXPERIMENT_SUFFIX);

  g_autoptr(GError) cause = NULL;
  g_autoptr(KsExperiment) earlier = ks_experiment_open_form(path, &cause);
  g_autofree char *name = g_filename_display_basename(path);
  if (earlier == NULL && g_error_matches(cause, KS_ERROR, KS_ERROR_VERSION))
    return ks_fail(error, KS_ERROR_VERSION,
                   _("%s was saved by a later Kernelscope. Save under another name."), name);
  return check_folder(path, error);
}

gboolean
ks_experiment_save_source(const KsExperiment *experiment, const char *path, GError **error)
{
  const char *own = experiment->source_path;

  return check_folder(path, error) &&
         ks_text_file_write(path, experiment->source, own != NULL && ks_text_file_has_mark(own),
                            error);
}

/* The experiment's name with ".cl" or ".cu", numbered if such a file holds something else. */
static char *
choose_source_path(const char *experiment_path, const KsExperiment *experiment)
{
  const char *ending = ks_experiment_get_language(experiment) == KS_LANGUAGE_CUDA ? ".cu" : ".cl";
  g_autofree char *stem =
      g_strndup(experiment_path, strlen(experiment_path) - strlen(KS_EXPERIMENT_SUFFIX));

  for (guint i = 1;; i++) {
    g_autofree char *path =
        i == 1 ? g_strconcat(stem, ending, NULL) : g_strdup_printf("%s-%u%s", stem, i, ending);
    g_autofree char *held = ks_source_read(path, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS) || g_strcmp0(held, experiment->source) == 0)
      return g_steal_pointer(&path);
  }
}

static gboolean
needs_own_source(const KsExperiment *part, gboolean is_link)
{
  g_autoptr(GKeyFile) usual = is_link && ks_experiment_is_built_in(part)
                                  ? dup_built_in_keys(&(Writer){.group = "Filter"}, part)
                                  : NULL;

  return part->links == NULL && usual == NULL && !ks_path_is_users(part->source_path);
}

/* `added` gets the paths of the files that are new. */
static gboolean
give_own_sources(KsExperiment *experiment, const char *path, GPtrArray *added, GError **error)
{
  ks_each_part (part, experiment) {
    if (!needs_own_source(part, part != experiment))
      continue;

    g_autofree char *own = choose_source_path(path, part);
    if (!g_file_test(own, G_FILE_TEST_EXISTS)) {
      if (!ks_experiment_save_source(part, own, error))
        return FALSE;
      g_ptr_array_add(added, g_strdup(own));
    }
    ks_set_string(&part->source_path, own);
  }
  return TRUE;
}

gboolean
ks_experiment_save(KsExperiment *experiment, const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  g_autoptr(KsExperiment) saved = ks_experiment_copy(experiment);
  g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *text =
      ks_experiment_check_path(absolute, error) && give_own_sources(saved, absolute, added, error)
          ? ks_experiment_to_text(saved, folder)
          : NULL;

  if (text == NULL || !ks_text_file_write(absolute, text, FALSE, error)) {
    ks_foreach (char, source, added)
      g_remove(source);
    return FALSE;
  }
  ks_each_part (part, experiment)
    ks_set_string(&part->source_path, ks_experiment_get_part(saved, part_index)->source_path);
  return TRUE;
}
