#include "base/ks-folder.h"

#include "base/ks-text.h"

#define ATTRIBUTES                                                                                 \
  G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_TYPE                                \
                                 "," G_FILE_ATTRIBUTE_STANDARD_IS_SYMLINK

typedef struct {
  GPtrArray *files;
  guint n_entries;
} Walk;

static gboolean
is_clutter(const char *name)
{
  return g_regex_match_simple(
      "^(\\..*|__MACOSX|@eaDir|Thumbs\\.db|desktop\\.ini|thumb(nail)?s?(\\.\\w+)?)$", name,
      G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean
fail_too_many(GError **error)
{
  g_autofree char *limit = ks_format_count(KS_FOLDER_MAX_ENTRIES);

  return ks_fail(error, KS_ERROR_FILE,
                 _("The folder holds more than %s files. Choose the subfolder with the data."),
                 limit);
}

static gboolean
walk_folder(Walk *walk, const char *path, guint depth, GError **error)
{
  g_autoptr(GFile) folder = g_file_new_for_path(path);
  g_autoptr(GFileEnumerator) entries =
      g_file_enumerate_children(folder, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);
  GFileInfo *info;

  /* A closed subfolder, such as a disk's lost+found, need not hide the rest. */
  if (entries == NULL)
    return depth > 0 ||
           ks_fail(error, KS_ERROR_FILE, _("The folder cannot be opened. Check who may read it."));

  while (g_file_enumerator_iterate(entries, &info, NULL, NULL, error)) {
    if (info == NULL)
      return TRUE;
    if (++walk->n_entries > KS_FOLDER_MAX_ENTRIES)
      return fail_too_many(error);
    if (is_clutter(g_file_info_get_name(info)))
      continue;

    g_autofree char *child = g_build_filename(path, g_file_info_get_name(info), NULL);
    GFileType type = g_file_info_get_file_type(info);
    if (type == G_FILE_TYPE_REGULAR)
      g_ptr_array_add(walk->files, g_steal_pointer(&child));
    else if (type == G_FILE_TYPE_DIRECTORY && !g_file_info_get_is_symlink(info) &&
             depth < KS_FOLDER_MAX_DEPTH && !walk_folder(walk, child, depth + 1, error))
      return FALSE;
  }
  return FALSE;
}

/* Runs of digits compare as numbers. Unlike collation, this is the same in every language. */
static int
compare_paths(gconstpointer first, gconstpointer second)
{
  const char *a = *(char *const *)first, *b = *(char *const *)second;

  while (*a != '\0' && *b != '\0') {
    if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
      guint64 x = g_ascii_strtoull(a, (char **)&a, 10), y = g_ascii_strtoull(b, (char **)&b, 10);

      if (x != y)
        return x < y ? -1 : 1;
    } else if (g_ascii_tolower(*a) == g_ascii_tolower(*b)) {
      a++;
      b++;
    } else {
      break;
    }
  }

  int order = (guchar)g_ascii_tolower(*a) - (guchar)g_ascii_tolower(*b);
  return order != 0 ? order : strcmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *
ks_folder_list(const char *path, GError **error)
{
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);

  if (!walk_folder(&(Walk){files}, path, 0, error))
    return NULL;
  g_ptr_array_sort(files, compare_paths);
  return g_steal_pointer(&files);
}
