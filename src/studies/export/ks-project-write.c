/* Every file is first written as a draft beside its place. Only renames follow, which need no room
 * and can be taken back. */
#include "studies/export/ks-project-write.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
  char *path, *draft;
  char *earlier; /* where the file of that name waits until all are in place */
  gboolean moved_earlier, placed;
} Move;

static void
move_free(gpointer data)
{
  Move *move = data;

  g_free(move->path);
  g_free(move->draft);
  g_free(move->earlier);
  g_free(move);
}

static Move *
move_new(const char *folder, const char *name)
{
  Move *move = g_new0(Move, 1);
  guint32 tag = g_random_int();

  move->path = g_build_filename(folder, name, NULL);
  move->draft = g_strdup_printf("%s.unfinished-%08x", move->path, tag);
  move->earlier = g_strdup_printf("%s.earlier-%08x", move->path, tag);
  return move;
}

static gboolean
fail_with_errno(const char *format, const char *path, GError **error)
{
  const char *cause = g_strerror(errno);
  g_autofree char *name = g_filename_display_name(path);

  return ks_fail(error, KS_ERROR_FILE, format, name, cause);
}

/* Adds each folder that it makes to the front of `made`. */
static gboolean
make_parents(const char *path, GPtrArray *made, GError **error)
{
  g_autofree char *parent = g_path_get_dirname(path);

  if (g_file_test(parent, G_FILE_TEST_IS_DIR) || g_str_equal(parent, path))
    return TRUE;
  if (!make_parents(parent, made, error))
    return FALSE;
  if (g_mkdir(parent, 0777) != 0)
    return fail_with_errno(_("The folder “%s” cannot be made (%s). Choose another."), parent,
                           error);
  g_ptr_array_insert(made, 0, g_steal_pointer(&parent));
  return TRUE;
}

static gboolean
write_draft(const Move *move, GBytes *contents, GError **error)
{
  g_autofree char *name = g_filename_display_basename(move->path);
  gsize size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);

  if (g_file_test(move->path, G_FILE_TEST_IS_DIR))
    return ks_fail(error, KS_ERROR_FILE,
                   _("The project needs the name %s, which a folder has. Choose another folder."),
                   name);

  FILE *file = g_fopen(move->draft, "wb");
  gboolean written = file != NULL && fwrite(bytes, 1, size, file) == size && fflush(file) == 0 &&
                     g_fsync(fileno(file)) == 0;
  if (file != NULL && fclose(file) != 0)
    written = FALSE;
  return written || fail_with_errno(_("“%s” cannot be written (%s), so the folder was left as it "
                                      "was. Make room, or choose another folder."),
                                    move->path, error);
}

static gboolean
place(Move *move, GError **error)
{
  move->moved_earlier = g_rename(move->path, move->earlier) == 0;
  move->placed = (move->moved_earlier || errno == ENOENT) && g_rename(move->draft, move->path) == 0;
  return move->placed || fail_with_errno(_("“%s” cannot be replaced (%s). Choose another folder."),
                                         move->path, error);
}

static void
take_back(const Move *move)
{
  g_unlink(move->placed ? move->path : move->draft);
  if (move->moved_earlier)
    g_rename(move->earlier, move->path);
}

gboolean
ks_project_write(GPtrArray *files, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr(GPtrArray) moves = g_ptr_array_new_with_free_func(move_free);
  g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
  gboolean sound = TRUE;

  for (guint i = 0; sound && i < files->len; i++) {
    const KsProjectFile *file = files->pdata[i];
    Move *move = move_new(folder, file->name);

    g_ptr_array_add(moves, move);
    sound = make_parents(move->path, made, error) && write_draft(move, file->contents, error) &&
            !g_cancellable_set_error_if_cancelled(cancellable, error);
  }
  ks_foreach (Move, move, moves)
    sound = sound && place(move, error);

  ks_foreach (Move, move, moves) {
    if (!sound)
      take_back(move);
    else if (move->moved_earlier)
      g_unlink(move->earlier);
  }
  for (guint i = 0; !sound && i < made->len; i++)
    g_rmdir(made->pdata[i]);
  return sound;
}
