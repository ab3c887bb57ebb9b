#include "source/ks-originals.h"

#include "base/ks-folder.h"
#include "source/ks-include-expander.h"

static void
add_data(GStrvBuilder *paths, const char *path)
{
  g_auto(GStrv) parts = g_regex_split_simple("\\.(hdr|HDR)(?:\\.gz)?$", path, G_REGEX_RAW, 0);

  if (*path != '\0')
    g_strv_builder_add(paths, path);
  if (g_strv_length(parts) < 2)
    return;

  /* A NIfTI header keeps its values in a second file. */
  g_autofree char *plain = g_strconcat(parts[0], *parts[1] == 'h' ? ".img" : ".IMG", NULL);
  g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
  g_strv_builder_add_many(paths, plain, packed, NULL);
}

GStrv
ks_originals_list(const KsExperiment *experiment)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_autoptr(KsExpandedSource) source = ks_expand_includes(experiment, NULL);

  if (experiment->source_path != NULL)
    g_strv_builder_add(paths, experiment->source_path);
  if (source != NULL)
    g_strv_builder_addv(paths, (const char **)source->headers);
  ks_foreach (KsBuffer, buffer, experiment->buffers) {
    add_data(paths, buffer->path);
    add_data(paths, buffer->reference);
  }
  return g_strv_builder_end(paths);
}

/* The same for every path to one file; NULL if there is none. */
static char *
dup_file_id(const char *path)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL);

  return info != NULL ? g_strdup(g_file_info_get_attribute_string(info, G_FILE_ATTRIBUTE_ID_FILE))
                      : NULL;
}

static gboolean
holds(const char *original, const char *id)
{
  g_autofree char *own = dup_file_id(original);
  g_autoptr(GPtrArray) files =
      g_file_test(original, G_FILE_TEST_IS_DIR) ? ks_folder_list(original, NULL) : NULL;

  for (guint i = 0; files != NULL && i < files->len; i++) {
    g_autofree char *inner = dup_file_id(files->pdata[i]);

    if (g_strcmp0(inner, id) == 0)
      return TRUE;
  }
  return g_strcmp0(own, id) == 0;
}

gboolean
ks_originals_contain(GStrv originals, const char *path)
{
  g_autofree char *id = dup_file_id(path);

  for (; id != NULL && *originals != NULL; originals++) {
    if (holds(*originals, id))
      return TRUE;
  }
  return FALSE;
}
