#include "base/ks-key-file.h"

/* Names are looked up in lists, so a file of thousands would take minutes. */
#define MAX_LINES 5000

struct KsKeyFile {
  GKeyFile *file;
  GHashTable *lines; /* place to line number */
  char *fault;
};

static char *
dup_place(const char *group, const char *key)
{
  return g_strconcat(group, "\n", key, NULL);
}

static void
note_fault(KsKeyFile *self, guint line, const char *text)
{
  if (self->fault == NULL)
    self->fault = g_strdup_printf(_("Line %u: %s"), line, text);
}

void
ks_key_file_fault(KsKeyFile *self, const char *group, const char *key, const char *format, ...)
{
  g_autofree char *place = dup_place(group, key);
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  note_fault(self, GPOINTER_TO_UINT(g_hash_table_lookup(self->lines, place)), text);
}

static void
note_place(KsKeyFile *self, const char *group, const char *key, guint line)
{
  char *place = dup_place(group, key);
  guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(self->lines, place));

  g_hash_table_insert(self->lines, place, GUINT_TO_POINTER(line));
  if (earlier != 0)
    ks_key_file_fault(self, group, key, _("“%s” is on line %u already. Remove or rename one."),
                      key != NULL ? key : group, earlier);
}

/* GKeyFile tells no line numbers, so it is given one line at a time. */
static void
add_line(KsKeyFile *self, const char *line, guint number, char **group)
{
  g_autoptr(GKeyFile) one = g_key_file_new();
  gboolean is_heading = *line == '[';
  g_autofree char *text = g_strconcat(is_heading ? "" : "[_]\n", line, NULL);

  if (!g_key_file_load_from_data(one, text, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL)) {
    note_fault(self, number, _("Expected a [section], a key=value or a # comment."));
  } else if (is_heading) {
    g_free(*group);
    *group = g_key_file_get_start_group(one);
    note_place(self, *group, NULL, number);
    /* A group is made by its first key. */
    g_key_file_set_value(self->file, *group, "_", "");
    g_key_file_remove_key(self->file, *group, "_", NULL);
  } else if (*group == NULL) {
    note_fault(self, number, _("A [section] must come before the first key."));
  } else {
    g_auto(GStrv) keys = g_key_file_get_keys(one, "_", NULL, NULL);
    g_autofree char *value = g_key_file_get_value(one, "_", keys[0], NULL);

    note_place(self, *group, keys[0], number);
    g_key_file_set_value(self->file, *group, keys[0], value);
  }
}

KsKeyFile *
ks_key_file_new(const char *text, GError **error)
{
  g_autoptr(KsKeyFile) self = g_new0(KsKeyFile, 1);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", valid, 0, 0);
  g_autofree char *group = NULL;

  self->file = g_key_file_new();
  self->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (g_strv_length(lines) > MAX_LINES)
    return ks_fail_null(error, KS_ERROR_FILE, _("It has more than %d lines, the limit."),
                        MAX_LINES);
  for (guint i = 0; lines[i] != NULL && self->fault == NULL; i++) {
    const char *line = g_strstrip(lines[i]);

    if (*line != '\0' && *line != '#')
      add_line(self, line, i + 1, &group);
  }
  if (self->fault != NULL)
    return ks_fail_null(error, KS_ERROR_FILE, "%s", self->fault);
  return g_steal_pointer(&self);
}

void
ks_key_file_free(KsKeyFile *self)
{
  g_key_file_unref(self->file);
  g_hash_table_unref(self->lines);
  g_free(self->fault);
  g_free(self);
}

GStrv
ks_key_file_list_groups(KsKeyFile *self)
{
  return g_key_file_get_groups(self->file, NULL);
}

GStrv
ks_key_file_list_keys(KsKeyFile *self, const char *group)
{
  return g_key_file_get_keys(self->file, group, NULL, NULL);
}

/* Before GLib sees the value: it prints a warning of its own for one with two such faults. */
static gboolean
check_escapes(KsKeyFile *self, const char *group, const char *key, const char *escapes)
{
  g_autofree char *value = g_key_file_get_value(self->file, group, key, NULL);
  const char *at = value != NULL ? strchr(value, '\\') : NULL;

  while (at != NULL && at[1] != '\0' && strchr(escapes, at[1]) != NULL)
    at = strchr(at + 2, '\\');
  if (at != NULL)
    ks_key_file_fault(self, group, key,
                      _("“%s” has a stray backslash. Write \\\\ for one, or / in a path."), key);
  return at == NULL;
}

char *
ks_key_file_take(KsKeyFile *self, const char *group, const char *key)
{
  char *text = check_escapes(self, group, key, "sntr\\")
                   ? g_key_file_get_string(self->file, group, key, NULL)
                   : NULL;

  g_key_file_remove_key(self->file, group, key, NULL);
  return text;
}

GStrv
ks_key_file_take_list(KsKeyFile *self, const char *group, const char *key)
{
  GStrv list = check_escapes(self, group, key, "sntr\\;")
                   ? g_key_file_get_string_list(self->file, group, key, NULL, NULL)
                   : NULL;

  g_key_file_remove_key(self->file, group, key, NULL);
  return list;
}

gboolean
ks_key_file_finish(KsKeyFile *self, GError **error)
{
  g_auto(GStrv) groups = ks_key_file_list_groups(self);

  for (char **group = groups; *group != NULL; group++) {
    g_auto(GStrv) keys = ks_key_file_list_keys(self, *group);

    if (keys[0] != NULL)
      ks_key_file_fault(self, *group, keys[0],
                        _("[%s] has no key “%s”. Check its spelling, or update Kernelscope."),
                        *group, keys[0]);
  }
  return self->fault == NULL || ks_fail(error, KS_ERROR_FILE, "%s", self->fault);
}
