#include "formats/ks-data.h"

#include "base/ks-file.h"
#include "formats/png/ks-png-plan.h"
#include "ipc/ks-worker.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

/* Not hidden, so that one which a power cut leaves behind explains itself. */
#define DRAFT_PREFIX "kernelscope-unfinished-"
#define DRAFT_STALE_SECONDS 600

typedef struct {
  const char *extension;
  const char *format; /* its key in the worker */
  char *(*predict_loss)(KsArray *array);
  const char *option, *value;
} Writable;

static char *
predict_table_loss(KsArray *array)
{
  if (array->shape.n_axes <= 2)
    return NULL;

  g_autofree char *shape = ks_shape_to_string(&array->shape);
  return g_strdup_printf(_("A table has only rows and columns, so every value is kept but the "
                           "shape %s is not. Save as .npy to keep it."),
                         shape);
}

static char *
predict_nifti_loss(KsArray *array)
{
  if (!array->colour ||
      (array->dtype == KS_UINT8 && array->shape.size[array->shape.n_axes - 1] >= 3))
    return NULL;
  return g_strdup(_("NIfTI has only 8-bit colour, so every value is kept but the channels become "
                    "separate volumes. Save as TIFF or .npy to keep them together."));
}

static char *
predict_tiff_loss(KsArray *array)
{
  guint n_axes = array->shape.n_axes - (array->colour ? 1 : 0);

  if (array->geometry.spacing[2] > 0 && n_axes > 4)
    return g_strdup(_("Every value is kept, but not the distance between slices or the position in "
                      "the body. Save as NIfTI to keep them."));
  if (array->geometry.space != 0)
    return g_strdup(_("TIFF keeps every value and the spacing, but not the position in the body. "
                      "Save as NIfTI to lay it over the original."));
  return NULL;
}

static const Writable writables[] = {
    {".npy", "npy"},
    {".nii", "nifti", predict_nifti_loss},
    {".nii.gz", "nifti", predict_nifti_loss, "compression", "gzip"},
    {".csv", "table", predict_table_loss, "separator", ","},
    {".tsv", "table", predict_table_loss, "separator", "\t"},
    {".txt", "table", predict_table_loss, "separator", " "},
    {".tif", "tiff", predict_tiff_loss},
    {".tiff", "tiff", predict_tiff_loss},
    {".png", "png", ks_png_predict_loss},
    {".raw", "raw"},
    {".bin", "raw"},
};

typedef struct {
  KsProgressFunc func;
  gpointer data;
  json_t *choices; /* they come as events, so that a failed load has them too */
} Progress;

static void
forward_progress(const json_t *event, gpointer data)
{
  const Progress *progress = data;

  if (json_object_get(event, "choice") != NULL)
    json_array_append(progress->choices, json_object_get(event, "choice"));
  else if (progress->func != NULL)
    progress->func(ks_json_get_text(event, "phase"), ks_json_get_number(event, "fraction"),
                   progress->data);
}

static json_t *
options_to_json(GHashTable *options)
{
  json_t *object = json_object();
  GHashTableIter iter;
  gpointer name, value;

  if (options == NULL)
    return object;
  for (g_hash_table_iter_init(&iter, options); g_hash_table_iter_next(&iter, &name, &value);) {
    if (value != NULL && *(char *)value != '\0')
      json_object_set_new(object, name, ks_json_text(value));
  }
  return object;
}

static KsData *
load(const char *path, GHashTable *options, Progress *progress, GCancellable *cancellable,
     GError **error)
{
  g_autoptr(KsWorker) worker = ks_worker_new_decoder(error);
  if (worker == NULL)
    return NULL;

  json_t *args =
      json_pack("{so so}", "path", ks_json_path(path), "options", options_to_json(options));
  g_autoptr(json_t) reply =
      ks_worker_call(worker, "load", args, 0, forward_progress, progress, cancellable, error);
  KsArray *array =
      reply != NULL ? ks_array_from_json(json_object_get(reply, "array"), error) : NULL;
  if (array == NULL)
    return NULL;

  KsData *data = g_atomic_rc_box_new(KsData);
  *data = (KsData){array, g_strdup(ks_json_get_text(reply, "format")),
                   ks_json_dup_strv(reply, "notes"), ks_choices_from_json(progress->choices)};
  data->is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
  data->may_show_text = ks_json_get_bool(reply, "may_show_text");
  return data;
}

KsData *
ks_data_load(const char *path, GHashTable *options, KsProgressFunc progress, gpointer progress_data,
             GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) cause = NULL;
  g_autoptr(json_t) offered = json_array();
  KsData *data =
      load(path, options, &(Progress){progress, progress_data, offered}, cancellable, &cause);

  if (data != NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
    return data;

  g_autofree char *name = g_filename_display_basename(path);
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    return ks_fail_null(error, KS_ERROR_CRASHED,
                        _("Could not read “%s”: the decoder stopped (%s). The file may be damaged, "
                          "too large for this computer’s memory, or still being written."),
                        name, cause->message);
  g_set_error(error, cause->domain, cause->code, _("Could not read “%s”. %s"), name,
              cause->message);

  g_autoptr(GPtrArray) choices = ks_choices_from_json(offered);
  if (error != NULL && choices->len > 0)
    ks_error_set_choices(*error, choices);
  return NULL;
}

KsData *
ks_data_new_like(const KsData *data, KsArray *array)
{
  KsData *like = g_atomic_rc_box_new(KsData);

  *like = (KsData){ks_array_ref(array),    g_strdup(data->format),
                   g_strdupv(data->notes), g_ptr_array_ref(data->choices),
                   data->is_folder,        data->may_show_text};
  return like;
}

KsData *
ks_data_ref(KsData *data)
{
  return g_atomic_rc_box_acquire(data);
}

static void
data_clear(gpointer pointer)
{
  KsData *data = pointer;

  ks_array_unref(data->array);
  g_free(data->format);
  g_strfreev(data->notes);
  g_clear_pointer(&data->choices, g_ptr_array_unref);
}

void
ks_data_unref(KsData *data)
{
  g_atomic_rc_box_release_full(data, data_clear);
}

static const Writable *
find_writable(const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown(path, -1);
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GString) known = g_string_new(NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(writables); i++) {
    if (g_str_has_suffix(lower, writables[i].extension))
      return &writables[i];
    g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", writables[i].extension);
  }
  return ks_fail_null(
      error, KS_ERROR_USAGE,
      _("The name “%s” does not say which format to save in. End it with one of these: %s."), name,
      known->str);
}

gboolean
ks_data_check_save_path(const char *path, GError **error)
{
  return find_writable(path, error) != NULL;
}

char *
ks_data_predict_save_loss(KsArray *array, const char *path)
{
  const Writable *writable = find_writable(path, NULL);

  return writable != NULL && writable->predict_loss != NULL ? writable->predict_loss(array) : NULL;
}

static gboolean
fail_with_errno(GError **error)
{
  const char *reason = g_strerror(errno);

  return ks_fail(error, KS_ERROR_FILE, _("%s. Choose another name or folder."), reason);
}

static gboolean
write_in_worker(KsWorker *worker, KsArray *array, const Writable *writable, const char *path,
                GCancellable *cancellable, GError **error)
{
  json_t *args = json_pack("{so so ss s{ss*}}", "path", ks_json_path(path), "array",
                           ks_array_to_json(array), "format", writable->format, "options",
                           writable->option != NULL ? writable->option : "", writable->value);
  g_autoptr(json_t) reply = ks_worker_call(worker, "save", args, 0, NULL, NULL, cancellable, error);
  return reply != NULL;
}

/* A draft that is being written keeps changing, so an old one is from a save that was killed. */
static void
remove_stale_drafts(const char *folder)
{
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    if (!g_str_has_prefix(name, DRAFT_PREFIX) || strlen(name) != strlen(DRAFT_PREFIX "XXXXXX"))
      continue;

    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    if (g_stat(path, &status) == 0 && time(NULL) - status.st_mtime > DRAFT_STALE_SECONDS)
      g_unlink(path);
  }
}

/* Whichever of this process and the worker outlives the other removes an unfinished draft, so the
 * worker is kept until the draft has its name. */
static gboolean
replace(KsArray *array, const Writable *writable, const char *target, GCancellable *cancellable,
        GError **error)
{
  GStatBuf old;
  gboolean exists = g_stat(target, &old) == 0;

  if (exists && !g_file_test(target, G_FILE_TEST_IS_REGULAR))
    return ks_fail(error, KS_ERROR_FILE, _("A folder or a device has that name. Choose another."));
  if (exists && g_access(target, W_OK) != 0)
    return fail_with_errno(error);

  g_autoptr(KsWorker) worker = ks_worker_new_decoder(error);
  if (worker == NULL)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname(target);
  g_autofree char *draft = g_build_filename(folder, DRAFT_PREFIX "XXXXXX", NULL);
  remove_stale_drafts(folder);
  int fd = g_mkstemp_full(draft, O_WRONLY, exists ? 0600 : 0666);
  if (fd < 0)
    return fail_with_errno(error);
  g_close(fd, NULL);

  gboolean saved = write_in_worker(worker, array, writable, draft, cancellable, error);
  if (saved && exists)
    g_chmod(draft, old.st_mode & 0777);
  if (saved && g_rename(draft, target) != 0)
    saved = fail_with_errno(error);
  if (!saved)
    g_unlink(draft);
  return saved;
}

gboolean
ks_data_save(KsArray *array, const char *path, GCancellable *cancellable, GError **error)
{
  const Writable *writable = find_writable(path, error);
  g_autofree char *target = ks_file_follow_links(path);
  g_autoptr(GError) cause = NULL;

  if (writable == NULL)
    return FALSE;
  if (replace(array, writable, target, cancellable, &cause))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;

  g_autofree char *name = g_filename_display_basename(path);
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    return ks_fail(error, KS_ERROR_CRASHED,
                   _("Could not save “%s”: the writer stopped (%s). Try another folder or format."),
                   name, cause->message);
  g_set_error(error, cause->domain, cause->code, _("Could not save “%s”. %s"), name,
              cause->message);
  return FALSE;
}
