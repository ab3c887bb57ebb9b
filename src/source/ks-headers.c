#include "source/ks-headers.h"

#include "model/experiment/ks-experiment-file.h"

struct KsHeaders {
  char *source_name;
  GPtrArray *folders;
  GPtrArray *all;
  GHashTable *by_identity;
  GPtrArray *paths;
};

static void
header_free(gpointer data)
{
  KsSourceFile *header = data;

  g_free(header->name);
  g_free(header->folder);
  g_free(header->text);
  g_free(header->guard);
  g_ptr_array_unref(header->directives);
  g_free(header);
}

KsHeaders *
ks_headers_new(const char *source_name, GPtrArray *folders)
{
  KsHeaders *headers = g_new(KsHeaders, 1);

  *headers = (KsHeaders){g_strdup(source_name), g_ptr_array_ref(folders),
                         g_ptr_array_new_with_free_func(header_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_ptr_array_new_null_terminated(0, g_free, TRUE)};
  return headers;
}

void
ks_headers_free(KsHeaders *headers)
{
  g_free(headers->source_name);
  g_ptr_array_unref(headers->folders);
  g_ptr_array_unref(headers->all);
  g_hash_table_unref(headers->by_identity);
  g_ptr_array_unref(headers->paths);
  g_free(headers);
}

static char *
unify_line_ends(const char *text)
{
  GString *lines = g_string_sized_new(strlen(text) + 1);

  for (; *text != '\0'; text++) {
    if (text[0] != '\r' || text[1] != '\n')
      g_string_append_c(lines, *text == '\r' ? '\n' : *text);
  }
  if (lines->len > 0 && lines->str[lines->len - 1] != '\n')
    g_string_append_c(lines, '\n');
  return g_string_free(lines, FALSE);
}

static gboolean
is_one_conditional(GPtrArray *directives)
{
  const KsDirective *first = directives->pdata[0], *end = directives->pdata[directives->len - 1];
  int depth = 0;

  for (guint i = 0; i + 1 < directives->len; i++) {
    const KsDirective *directive = directives->pdata[i];

    depth += ks_directive_get_nesting(directive);
    if (depth == 0)
      return i + 2 == directives->len && !first->follows_code && !end->follows_code;
    if (depth == 1 && g_str_has_prefix(directive->word, "el"))
      break;
  }
  return FALSE;
}

static char *
find_guard(GPtrArray *directives)
{
  g_autofree char *name = ks_directive_dup_absent_name(directives->pdata[0]);
  const KsDirective *second = name != NULL ? directives->pdata[1] : NULL;

  return second != NULL && ks_directive_is(second, "define") && g_str_equal(second->name, name) &&
                 is_one_conditional(directives)
             ? g_steal_pointer(&name)
             : NULL;
}

/* The same for every path that leads to one file. */
static char *
identify(const char *path)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL);
  char *id =
      info != NULL ? g_file_info_get_attribute_as_string(info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;

  return id != NULL ? id : g_file_get_path(file);
}

const KsSourceFile *
ks_headers_add(KsHeaders *headers, const char *name, const char *path, const char *text)
{
  KsSourceFile *header = g_new0(KsSourceFile, 1);

  header->name = g_strdup(name);
  header->folder = path != NULL ? g_path_get_dirname(path) : NULL;
  header->text = unify_line_ends(text);
  header->directives = ks_directives_scan(header->text);
  header->guard = find_guard(header->directives);
  ks_foreach (KsDirective, directive, header->directives)
    header->is_once |= ks_directive_is(directive, "pragma") && g_str_equal(directive->rest, "once");
  g_ptr_array_add(headers->all, header);
  if (path != NULL)
    g_hash_table_insert(headers->by_identity, identify(path), header);
  return header;
}

static char *
look_in(const char *folder, const char *written)
{
  g_autofree char *path = folder != NULL ? g_build_filename(folder, written, NULL) : NULL;

  return path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static char *
search(const KsHeaders *headers, const KsSourceFile *includer, const char *written)
{
  char *path = look_in(g_path_is_absolute(written) ? "" : includer->folder, written);

  for (guint i = 0; path == NULL && !g_path_is_absolute(written) && i < headers->folders->len; i++)
    path = look_in(headers->folders->pdata[i], written);
  return path;
}

static char *
choose_name(const KsHeaders *headers, const char *path)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autofree char *relative = NULL;

  for (guint i = 0; relative == NULL && i < headers->folders->len; i++) {
    g_autoptr(GFile) folder = g_file_new_for_path(headers->folders->pdata[i]);

    relative = g_file_get_relative_path(folder, file);
  }

  g_autofree char *name =
      relative != NULL ? g_filename_display_name(relative) : g_filename_display_basename(path);
  return g_str_equal(name, headers->source_name) ? g_filename_display_name(path)
                                                 : g_steal_pointer(&name);
}

const KsSourceFile *
ks_headers_find(KsHeaders *headers, const KsSourceFile *includer, const char *written,
                GError **error)
{
  /* Kernels that were written on Windows part folders with backslashes. */
  g_autofree char *portable = g_strdelimit(g_strdup(written), "\\", '/');
  g_autofree char *path = search(headers, includer, portable);

  if (path == NULL)
    return NULL;

  g_autofree char *identity = identify(path);
  if (g_hash_table_contains(headers->by_identity, identity))
    return g_hash_table_lookup(headers->by_identity, identity);

  g_autofree char *text = ks_source_read(path, error);
  g_autofree char *name = choose_name(headers, path);
  g_ptr_array_add(headers->paths, g_strdup(path));
  return text != NULL ? ks_headers_add(headers, name, path, text) : NULL;
}

GStrv
ks_headers_dup_paths(const KsHeaders *headers)
{
  return headers->paths->len > 0 ? g_strdupv((GStrv)headers->paths->pdata) : g_new0(char *, 1);
}
