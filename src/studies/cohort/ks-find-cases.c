#include "studies/cohort/ks-find-cases.h"

#include "base/ks-file.h"
#include "base/ks-folder.h"
#include "base/ks-paths.h"
#include "formats/ks-writables.h"

#include <glib/gstdio.h>

#define MAX_NAMED 5
#define DICOM_PREAMBLE 128

#define NOTES                                                                                      \
  "\\.(json|txt|md|xml|html?|pdf|log|csv|tsv|xlsx?|docx?|bv[ae][lc]|ksexp|cl|cu|py|sh)$|[/"        \
  "\\\\](DICOMDIR|README|LICENSE|" KS_DRAFT_PREFIX ".*)$"
#define HEADER "\\.(hdr|mhd|nhdr)(\\.gz)?$"
#define VALUES "\\.(img|raw|zraw)(\\.gz)?$"
#define VOLUME "\\.(nii|nii\\.gz|nrrd|mha|mrc|h5|hdf5|mat|npy|npz)$"
#define MASK_WORD "[-_. ](mask|seg|segmentation|labels?)$"

#define matches(pattern, text)                                                                     \
  g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0)
#define new_set() g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)

typedef struct {
  KsCohort *cohort;
  GPtrArray *patterns;    /* whole paths */
  GHashTable *case_ids;   /* of all inputs */
  GHashTable *folder_ids; /* of the folders of cases */
} Search;

static char *
dup_name(const char *binding)
{
  return g_strndup(binding, strcspn(binding, "="));
}

static char *
dup_path(const char *binding)
{
  g_autofree char *path = ks_path_expand_home(binding + strcspn(binding, "=") + 1);

  return g_canonicalize_filename(path, NULL);
}

static char *
name_case(const char *path)
{
  return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_filename_display_basename(path)
                                               : ks_file_dup_stem(path);
}

/* Some disks take "A" and "a" for one name. */
static char *
fold(const char *name)
{
  g_autofree char *valid = g_utf8_make_valid(name, -1), *lower = g_utf8_casefold(valid, -1);

  return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

static gboolean
has_id(GHashTable *ids, const char *path)
{
  g_autofree char *id = ks_path_dup_id(path);

  return id != NULL && g_hash_table_contains(ids, id);
}

static void
add_id(GHashTable *ids, const char *path)
{
  char *id = ks_path_dup_id(path);

  if (id != NULL)
    g_hash_table_add(ids, id);
}

/* `format` takes the list, of which it shows the first few. */
static void
remark_on(Search *search, const char *format, GPtrArray *paths)
{
  g_autoptr(GString) names = g_string_new(NULL);

  for (guint i = 0; i < MIN(paths->len, MAX_NAMED + 1); i++) {
    g_autofree char *name = g_filename_display_basename(paths->pdata[i]);

    g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", i < MAX_NAMED ? name : "…");
  }
  if (paths->len > 0)
    g_ptr_array_add(search->cohort->remarks, g_strdup_printf(format, names->str));
}

static gboolean
holds_outputs(const Search *search, const char *folder)
{
  ks_foreach (char, pattern, search->patterns) {
    if (g_str_has_prefix(pattern, folder) && G_IS_DIR_SEPARATOR(pattern[strlen(folder)]))
      return TRUE;
  }
  return FALSE;
}

/* "scan.img" beside "scan.hdr", or "scan.mhd.raw". */
static gboolean
belongs_to_header(const char *path, GHashTable *headers)
{
  g_autofree char *stem = ks_file_dup_stem(path), *inner = ks_file_dup_stem(stem);

  return matches(VALUES, path) &&
         (g_hash_table_contains(headers, stem) || g_hash_table_contains(headers, inner));
}

static gboolean
is_dicom(const char *path)
{
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;

  return file != NULL && g_mapped_file_get_length(file) > DICOM_PREAMBLE + 4 &&
         memcmp(g_mapped_file_get_contents(file) + DICOM_PREAMBLE, "DICM", 4) == 0;
}

static gboolean
add_folder(Search *search, const char *folder, GPtrArray *paths, GError **error)
{
  g_autoptr(GPtrArray) entries = ks_folder_list_entries(folder, error), others = g_ptr_array_new();
  g_autoptr(GHashTable) headers = new_set();
  gboolean has_data = FALSE;

  if (entries == NULL)
    return FALSE;
  add_id(search->folder_ids, folder);
  ks_foreach (char, path, entries) {
    has_data = has_data || !(matches(NOTES, path) || holds_outputs(search, path));
    if (matches(HEADER, path))
      g_hash_table_add(headers, ks_file_dup_stem(path));
  }
  ks_foreach (char, path, entries) {
    /* Tables are cases where there is nothing else. */
    if (holds_outputs(search, path) ||
        (matches(NOTES, path) && (has_data || !matches("\\.(csv|tsv|txt)$", path))))
      g_ptr_array_add(others, path);
    else if (!belongs_to_header(path, headers))
      g_ptr_array_add(paths, g_strdup(path));
  }
  remark_on(search, _("Not taken as cases: %s."), others);
  if (paths->len > 1 && is_dicom(paths->pdata[paths->len - 1]))
    g_ptr_array_add(search->cohort->remarks,
                    g_strdup(_("Each DICOM file is a case of its own. If they are the slices of "
                               "one scan, choose the folder above.")));
  return TRUE;
}

static GPtrArray *
list_paths(Search *search, const char *const *each, const char *name, GError **error)
{
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

  for (; *each != NULL; each++) {
    g_autofree char *own = dup_name(*each), *path = dup_path(*each);
    g_autofree char *shown = g_filename_display_name(path);

    if (!g_str_equal(own, name))
      continue;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return ks_fail_null(error, KS_ERROR_FILE, _("There is no file or folder “%s”."), shown);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
      g_ptr_array_add(paths, g_steal_pointer(&path));
    else if (!add_folder(search, path, paths, error))
      return NULL;
  }
  ks_foreach (char, path, paths)
    add_id(search->case_ids, path);
  return paths->len > 0 ? g_steal_pointer(&paths)
                        : ks_fail_null(error, KS_ERROR_FILE,
                                       _("The folder for %s holds no cases. Choose one with a file "
                                         "or a subfolder for each."),
                                       name);
}

/* Folded names to their paths. */
static GHashTable *
index_by_name(GPtrArray *paths, GError **error)
{
  g_autoptr(GHashTable) index = new_set();

  ks_foreach (char, path, paths) {
    g_autofree char *name = name_case(path), *key = fold(name);
    const char *other = g_hash_table_lookup(index, key);

    if (other != NULL) {
      g_autofree char *first = g_filename_display_name(other),
                      *second = g_filename_display_name(path);

      return ks_fail_null(error, KS_ERROR_USAGE,
                          _("“%s” and “%s” would both be the case “%s”. Rename or move one."),
                          first, second, name);
    }
    g_hash_table_insert(index, g_steal_pointer(&key), path);
  }
  return g_steal_pointer(&index);
}

static guint64
count_bytes(const char *path)
{
  g_autoptr(GPtrArray) files =
      g_file_test(path, G_FILE_TEST_IS_DIR) ? ks_folder_list(path, NULL) : NULL;
  guint64 bytes = 0;
  GStatBuf status;

  for (guint i = 0; i < (files != NULL ? files->len : 1); i++)
    bytes += g_stat(files != NULL ? files->pdata[i] : path, &status) == 0 ? status.st_size : 0;
  return bytes;
}

/* A subfolder that holds one volume, and at most notes, stands for that file. */
static char *
find_data(const char *path)
{
  g_autoptr(GPtrArray) entries =
      g_file_test(path, G_FILE_TEST_IS_DIR) ? ks_folder_list_entries(path, NULL) : NULL;
  const char *found = NULL;
  guint count = 0;

  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    if (!matches(NOTES, entries->pdata[i])) {
      found = entries->pdata[i];
      count++;
    }
  }
  return g_strdup(count == 1 && matches(VOLUME, found) ? found : path);
}

static void
add_case(Search *search, const char *path)
{
  KsCase *self = g_new0(KsCase, 1);

  self->name = name_case(path);
  self->inputs = g_new0(char *, g_strv_length(search->cohort->varied) + 1);
  self->inputs[0] = find_data(path);
  self->outputs = g_new0(char *, search->patterns->len + 1);
  for (guint i = 0; i < search->patterns->len; i++) {
    g_auto(GStrv) parts = g_strsplit(search->patterns->pdata[i], KS_CASE_MARK, -1);

    self->outputs[i] = g_strjoinv(self->name, parts);
  }
  g_ptr_array_add(search->cohort->cases, self);
}

/* By the same name, or else by that with a word such as "_mask". */
static void
pair(Search *search, guint input, GHashTable *index, GPtrArray *paths)
{
  g_autoptr(GRegex) word = g_regex_new(MASK_WORD, 0, 0, NULL);
  g_autoptr(GHashTable) bare = new_set(), used = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) left = g_ptr_array_new();
  GHashTableIter iter;
  gpointer key, path;

  for (g_hash_table_iter_init(&iter, index); g_hash_table_iter_next(&iter, &key, &path);) {
    char *own = g_regex_replace_literal(word, key, -1, 0, "", 0, NULL);

    g_hash_table_insert(bare, own, g_hash_table_contains(bare, own) ? NULL : path);
  }
  ks_foreach (KsCase, each, search->cohort->cases) {
    g_autofree char *name = fold(each->name);

    path = g_hash_table_lookup(g_hash_table_contains(index, name) ? index : bare, name);
    each->inputs[input] = find_data(path != NULL ? path : "");
    g_hash_table_add(used, path);
    if (path == NULL && each->cause == NULL) {
      each->state = KS_CASE_FAILED;
      each->cause = g_strdup_printf(_("No single file for %s has this case’s name."),
                                    search->cohort->varied[input]);
    }
  }
  ks_foreach (char, own, paths) {
    if (!g_hash_table_contains(used, own))
      g_ptr_array_add(left, own);
  }
  remark_on(search, _("These have no case of their name: %s."), left);
}

static gboolean
check_pairs(const KsCohort *cohort, guint input, GError **error)
{
  ks_foreach (KsCase, each, cohort->cases) {
    if (g_str_equal(each->inputs[0], each->inputs[input]))
      return ks_fail(error, KS_ERROR_USAGE,
                     _("“%s” would be paired with itself. Give %s a folder of its own."),
                     each->name, cohort->varied[input]);
  }
  return TRUE;
}

static gboolean
lies_in_input(const Search *search, const char *path)
{
  g_autofree char *place = ks_file_follow_links(path);

  while (!has_id(search->case_ids, place)) {
    g_autofree char *inner = place;

    place = g_path_get_dirname(inner);
    if (g_str_equal(place, inner))
      return FALSE;
  }
  return TRUE;
}

/* Among the cases, an output would be taken for one the next time. */
static gboolean
check_target(const Search *search, const char *path, gboolean is_data, GHashTable *taken,
             GError **error)
{
  g_autofree char *shown = g_filename_display_name(path), *folder = g_path_get_dirname(path);

  if (lies_in_input(search, path) || (is_data && has_id(search->folder_ids, folder)))
    return ks_fail(
        error, KS_ERROR_USAGE,
        _("“%s” would lie among the inputs, and could replace one. Save to another folder."),
        shown);
  return g_hash_table_add(taken, fold(path)) ||
         ks_fail(error, KS_ERROR_USAGE,
                 _("Two outputs would both be “%s”. Give each its own name."), shown);
}

static gboolean
check_targets(const Search *search, const char *table, GError **error)
{
  g_autoptr(GHashTable) taken = new_set();
  g_autofree char *whole = table != NULL ? g_canonicalize_filename(table, NULL) : NULL;

  ks_foreach (KsCase, each, search->cohort->cases) {
    for (GStrv path = each->outputs; *path != NULL; path++) {
      if (!check_target(search, *path, TRUE, taken, error))
        return FALSE;
    }
  }
  return whole == NULL || check_target(search, whole, FALSE, taken, error);
}

static gboolean
read_saves(Search *search, const char *const *saves, GError **error)
{
  search->cohort->saved = g_new0(char *, g_strv_length((GStrv)saves) + 1);
  for (guint i = 0; saves[i] != NULL; i++) {
    search->cohort->saved[i] = dup_name(saves[i]);
    g_ptr_array_add(search->patterns, dup_path(saves[i]));
    if (strstr(saves[i], KS_CASE_MARK) == NULL)
      return ks_fail(error, KS_ERROR_USAGE,
                     _("Each case needs its own output. Put %s in its name, as in out/%s.nii.gz."),
                     KS_CASE_MARK, KS_CASE_MARK);
    if (ks_writable_find(search->patterns->pdata[i], error) == NULL)
      return FALSE;
  }
  return TRUE;
}

static GStrv
list_names(const char *const *each)
{
  GStrv names = g_new0(char *, g_strv_length((GStrv)each) + 1);

  for (guint count = 0; *each != NULL; each++) {
    g_autofree char *name = dup_name(*each);

    if (!g_strv_contains((const char *const *)names, name))
      names[count++] = g_steal_pointer(&name);
  }
  return names;
}

KsCohort *
ks_find_cases(const char *const *each, const char *const *saves, const char *table,
              GCancellable *cancellable, GError **error)
{
  g_autoptr(KsCohort) cohort = ks_cohort_new();
  g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) case_ids = new_set(), folder_ids = new_set();
  Search search = {cohort, patterns, case_ids, folder_ids};

  cohort->varied = list_names(each);
  if (!read_saves(&search, saves, error))
    return NULL;
  for (guint input = 0; cohort->varied[input] != NULL; input++) {
    g_autoptr(GPtrArray) paths = list_paths(&search, each, cohort->varied[input], error);
    g_autoptr(GHashTable) index = paths != NULL ? index_by_name(paths, error) : NULL;

    if (index == NULL)
      return NULL;
    if (input > 0)
      pair(&search, input, index, paths);
    if (input > 0 && !check_pairs(cohort, input, error))
      return NULL;
    for (guint i = 0; input == 0 && i < paths->len; i++)
      add_case(&search, paths->pdata[i]);
  }
  ks_foreach (KsCase, own, cohort->cases) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    for (GStrv path = own->inputs; *path != NULL; path++)
      own->bytes += count_bytes(*path);
  }
  return check_targets(&search, table, error) ? g_steal_pointer(&cohort) : NULL;
}
