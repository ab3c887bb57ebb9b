#include "plan/ks-originals.h"

#include "base/ks-folder.h"
#include "formats/ks-writables.h"
#include "model/experiment/ks-chain.h"
#include "source/ks-include-expander.h"

static void
add_data(GStrvBuilder *paths, KsInputs *inputs, const char *path, GHashTable *options)
{
  g_autoptr(KsData) data = ks_inputs_get(inputs, path, options, NULL);

  if (*path != '\0' && !ks_path_is_fed(path))
    g_strv_builder_add(paths, path);
  if (data != NULL)
    g_strv_builder_addv(paths, (const char **)data->companions);
}

GStrv
ks_originals_list_data(const KsExperiment *experiment, KsInputs *inputs)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

  ks_each_part (part, experiment) {
    ks_foreach (KsBuffer, buffer, part->buffers) {
      add_data(paths, inputs, buffer->path, buffer->options);
      add_data(paths, inputs, buffer->reference, NULL);
    }
  }
  return g_strv_builder_end(paths);
}

GStrv
ks_originals_list(const KsExperiment *experiment, KsInputs *inputs)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_auto(GStrv) data = ks_originals_list_data(experiment, inputs);

  ks_each_part (part, experiment) {
    g_autoptr(KsExpandedSource) source = ks_expand_includes(part, NULL);

    if (part->source_path != NULL)
      g_strv_builder_add(paths, part->source_path);
    if (source != NULL)
      g_strv_builder_addv(paths, (const char **)source->headers);
  }
  g_strv_builder_addv(paths, (const char **)data);
  return g_strv_builder_end(paths);
}

static gboolean
holds(const char *original, const char *id)
{
  g_autofree char *own = ks_path_dup_id(original), *parent = g_path_get_dirname(original);
  g_autofree char *around = ks_path_dup_id(parent);
  g_autoptr(GPtrArray) files =
      g_file_test(original, G_FILE_TEST_IS_DIR) ? ks_folder_list(original, NULL) : NULL;

  for (guint i = 0; files != NULL && i < files->len; i++) {
    g_autofree char *inner = ks_path_dup_id(files->pdata[i]);

    if (g_strcmp0(inner, id) == 0)
      return TRUE;
  }
  return g_strcmp0(own, id) == 0 || g_strcmp0(around, id) == 0;
}

static gboolean
is_detached(const char *path)
{
  const KsWritable *writable = ks_writable_find(path, NULL);

  return writable != NULL && g_strcmp0(writable->option, "detached") == 0;
}

gboolean
ks_originals_contain(GStrv originals, const char *path)
{
  g_autofree char *values = g_strconcat(path, KS_DETACHED_SUFFIX, NULL);
  g_autofree char *id = ks_path_dup_id(path), *values_id = ks_path_dup_id(values);

  for (; *originals != NULL; originals++) {
    if ((id != NULL && holds(*originals, id)) ||
        (values_id != NULL && is_detached(path) && holds(*originals, values_id)))
      return TRUE;
  }
  return FALSE;
}
