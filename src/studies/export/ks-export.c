#include "studies/export/ks-export.h"

#include "base/ks-paths.h"
#include "model/experiment/ks-experiment-file.h"
#include "studies/export/ks-project.h"

#include <errno.h>

gboolean
ks_export_folder_has_files(const char *folder)
{
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

  return listing != NULL && g_dir_read_name(listing) != NULL;
}

static gboolean
check_folder(const char *folder, gboolean replace, GError **error)
{
  g_autofree char *name = g_filename_display_name(folder);

  if (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))
    return ks_fail(error, KS_ERROR_FILE, _("“%s” is a file. Choose a folder."), name);
  if (replace || !ks_export_folder_has_files(folder))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_EMPTY, _("The folder “%s” is not empty."), name);
  return FALSE;
}

static gboolean
check_originals(GPtrArray *files, const char *folder, const KsExperiment *experiment,
                GError **error)
{
  ks_foreach (KsProjectFile, file, files) {
    g_autofree char *path = g_build_filename(folder, file->name, NULL);

    if (ks_experiment_reads_file(experiment, path))
      return ks_fail(error, KS_ERROR_FILE,
                     _("The project would replace %s, which this experiment itself reads. Choose "
                       "another folder."),
                     file->name);
  }
  return TRUE;
}

static gboolean
write_file(const KsProjectFile *file, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename(folder, file->name, NULL);
  g_autofree char *parent = g_path_get_dirname(path), *name = g_filename_display_name(parent);
  gsize size = 0;
  const char *contents = g_bytes_get_data(file->contents, &size);

  if (g_mkdir_with_parents(parent, 0777) != 0) {
    const char *cause = g_strerror(errno);

    return ks_fail(error, KS_ERROR_FILE, _("The folder “%s” cannot be made (%s). Choose another."),
                   name, cause);
  }
  return g_file_set_contents(path, contents, (gssize)size, error);
}

/* A folder that was empty is left empty by a failure. In any other, cancelling would leave parts
 * of two projects, so the writing goes on. */
static gboolean
write_files(GPtrArray *files, const char *folder, GCancellable *cancellable, GError **error)
{
  gboolean was_empty = !ks_export_folder_has_files(folder);
  guint done = 0;

  while (done < files->len &&
         !((was_empty || done == 0) && g_cancellable_set_error_if_cancelled(cancellable, error)) &&
         write_file(files->pdata[done], folder, error))
    done++;
  if (done == files->len)
    return TRUE;

  while (was_empty && done-- > 0) {
    const char *name = ((KsProjectFile *)files->pdata[done])->name;
    g_autofree char *top = g_strndup(name, strcspn(name, "/"));
    g_autofree char *path = g_build_filename(folder, top, NULL);

    ks_path_remove_tree(path);
  }
  return FALSE;
}

KsExport *
ks_export(const KsRunRequest *request, const char *folder, gboolean replace,
          GCancellable *cancellable, GError **error)
{
  if (!check_folder(folder, replace, error))
    return NULL;

  g_autoptr(KsCapture) capture = ks_capture_new(request, cancellable, error);
  if (capture == NULL)
    return NULL;

  /* The folder is checked again, since a run can take minutes. */
  g_autoptr(GPtrArray) files = ks_project_make_files(capture);
  if (!check_folder(folder, replace, error) ||
      !check_originals(files, folder, request->experiment, error) ||
      !write_files(files, folder, cancellable, error))
    return NULL;
  return g_memdup2(&(KsExport){g_ptr_array_ref(capture->warnings), capture->differs},
                   sizeof(KsExport));
}

void
ks_export_free(KsExport *export)
{
  g_ptr_array_unref(export->warnings);
  g_free(export);
}
