#include "source/scan/ks-source-scan.h"

#define MAX_HEADERS 256

typedef struct {
  guint order;
  GString *body; /* of every definition of the name, since #if may choose among them */
} Definition;

struct KsSourceScan {
  GHashTable *definitions;
  char *code;
};

static void
definition_free(gpointer data)
{
  g_string_free(((Definition *)data)->body, TRUE);
  g_free(data);
}

static gboolean
is_word_char(char c)
{
  return g_ascii_isalnum(c) || c == '_';
}

static gsize
word_length(const char *text)
{
  gsize length = 0;

  while (is_word_char(text[length]))
    length++;
  return length;
}

/* The end of the comment, string or line continuation at `at`; `at` itself if there is none. */
static const char *
skip_noise(const char *at)
{
  if (at[0] == '/' && at[1] == '/')
    return at + strcspn(at, "\n");
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");

    return end != NULL ? end + 2 : at + strlen(at);
  }
  if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))
    return at + (at[1] == '\r' && at[2] == '\n' ? 3 : 2);
  if (at[0] == '"' || at[0] == '\'') {
    const char *end = at + 1;

    while (*end != '\0' && *end != '\n' && *end != at[0])
      end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    return end + (*end == at[0]);
  }
  return at;
}

static char *
strip_noise(const char *source)
{
  GString *code = g_string_new(NULL);

  while (*source != '\0') {
    const char *end = skip_noise(source);

    g_string_append_c(code, end == source ? *source : ' ');
    source = MAX(end, source + 1);
  }
  return g_string_free(code, FALSE);
}

typedef struct {
  GPtrArray *folders;
  GHashTable *seen;
  GString *code;
} Headers;

static char *
find_header(const Headers *headers, const char *own_folder, const char *name)
{
  for (guint i = 0; i <= headers->folders->len; i++) {
    g_autofree char *folder =
        g_canonicalize_filename(i == 0 ? own_folder : headers->folders->pdata[i - 1], NULL);
    g_autofree char *path = g_canonicalize_filename(name, folder);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  return NULL;
}

/* Appends `source` without comments, after each header that it includes. */
static void
append_with_headers(Headers *headers, const char *source, const char *folder)
{
  g_autoptr(GRegex) regex = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*[\"<]([^\">\\n]+)",
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *code = strip_noise(source);

  for (g_regex_match(regex, source, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1), *text = NULL;
    g_autofree char *path = find_header(headers, folder, name);

    if (path != NULL && g_hash_table_size(headers->seen) < MAX_HEADERS &&
        g_hash_table_add(headers->seen, g_strdup(path)) &&
        g_file_get_contents(path, &text, NULL, NULL)) {
      g_autofree char *own_folder = g_path_get_dirname(path);
      g_autofree char *valid = g_utf8_make_valid(text, -1);

      append_with_headers(headers, valid, own_folder);
    }
  }
  g_string_append_c(g_string_append(headers->code, code), '\n');
}

static char *
gather_code(const char *source, const char *options)
{
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Headers headers = {folders, seen, g_string_new(NULL)};
  g_auto(GStrv) words = NULL;

  g_shell_parse_argv(options, NULL, &words, NULL);
  for (char **word = words; word != NULL && *word != NULL; word++) {
    char *folder = !g_str_has_prefix(*word, "-I") ? NULL : (*word)[2] != '\0' ? *word + 2 : word[1];

    if (folder != NULL)
      g_ptr_array_add(folders, folder);
  }
  append_with_headers(&headers, source, ".");
  return g_string_free(headers.code, FALSE);
}

static void
define(KsSourceScan *scan, const char *word, const char *body, const char *end)
{
  g_autofree char *name = g_strndup(word, word_length(word));
  Definition *definition = g_hash_table_lookup(scan->definitions, name);

  if (definition == NULL) {
    definition = g_new(Definition, 1);
    *definition = (Definition){g_hash_table_size(scan->definitions), g_string_new(NULL)};
    g_hash_table_insert(scan->definitions, g_steal_pointer(&name), definition);
  }
  g_string_append_c(g_string_append_len(definition->body, body, end - body), ' ');
}

static const char *
scan_directive(KsSourceScan *scan, const char *at)
{
  const char *end = at + strcspn(at, "\n");

  at += 1 + strspn(at + 1, " \t");
  if (g_str_has_prefix(at, "define")) {
    at += strlen("define");
    at += strspn(at, " \t");
    define(scan, at, at + word_length(at), end);
  }
  return end;
}

KsSourceScan *
ks_source_scan_new(const char *source, const char *options)
{
  KsSourceScan *scan = g_new(KsSourceScan, 1);
  const char *code = scan->code = gather_code(source, options);
  const char *word = NULL, *function = NULL, *body = NULL;
  int braces = 0, brackets = 0;

  scan->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, definition_free);
  for (const char *at = code; *at != '\0';) {
    gboolean outside = braces == 0 && brackets == 0;

    if (*at == '#') {
      at = scan_directive(scan, at);
      continue;
    }
    if (is_word_char(*at)) {
      word = at;
      at += word_length(at);
      continue;
    }

    /* A function's name is the last word before a bracket, attributes aside. */
    if (*at == '(' && outside && word != NULL && !g_str_has_prefix(word, "__attribute"))
      function = word;
    else if (*at == '{' && braces == 0)
      body = at;
    else if (*at == '}' && braces == 1 && function != NULL && body != NULL)
      define(scan, g_steal_pointer(&function), body, at);
    else if (*at == ';' && outside)
      function = NULL;
    braces = MAX(braces + (*at == '{') - (*at == '}'), 0);
    brackets = MAX(brackets + (*at == '(') - (*at == ')'), 0);
    at++;
  }
  return scan;
}

void
ks_source_scan_free(KsSourceScan *scan)
{
  g_hash_table_unref(scan->definitions);
  g_free(scan->code);
  g_free(scan);
}

const char *
ks_source_scan_get_code(const KsSourceScan *scan)
{
  return scan->code;
}

char *
ks_source_scan_dup_code(const KsSourceScan *scan, const char *function)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GString *code = g_string_new(NULL);

  /* A kernel that a macro names could be any of them. */
  if (g_hash_table_contains(scan->definitions, function)) {
    g_string_printf(code, "%s ", function);
  } else {
    g_autoptr(GList) names = g_hash_table_get_keys(scan->definitions);

    for (GList *name = names; name != NULL; name = name->next)
      g_string_append_printf(code, "%s ", (char *)name->data);
  }

  /* Each body is appended once, and then read in its turn. */
  for (gsize at = 0; at < code->len; at++) {
    g_autofree char *word = g_strndup(code->str + at, word_length(code->str + at));
    Definition *used = g_hash_table_lookup(scan->definitions, word);

    at += strlen(word);
    if (used != NULL && g_hash_table_add(seen, used))
      g_string_append(code, used->body->str);
  }
  return g_string_free(code, FALSE);
}

guint
ks_source_scan_get_order(const KsSourceScan *scan, const char *function)
{
  const Definition *definition = g_hash_table_lookup(scan->definitions, function);

  return definition != NULL ? definition->order : G_MAXUINT;
}

guint
ks_code_count_axes(const char *code)
{
#define ASKS_ABOUT(axis) "\\bget_(?:global|local|group)_id\\s*\\(\\s*" axis "[uU]?\\s*\\)"
  return g_regex_match_simple(ASKS_ABOUT("2"), code, 0, 0)   ? 3
         : g_regex_match_simple(ASKS_ABOUT("1"), code, 0, 0) ? 2
                                                             : 1;
}

gboolean
ks_code_uses_groups(const char *code)
{
  return g_regex_match_simple("\\b(?:get_(?:local_id|local_size|local_linear_id|group_id|num_"
                              "groups)|barrier|__local|(?:work|sub)_group_\\w+)\\b",
                              code, 0, 0);
}

gboolean
ks_code_accesses_image(const char *code, const char *image, const char *suffix)
{
  g_autofree char *name = g_regex_escape_string(image, -1);
  g_autofree char *pattern = g_strdup_printf("\\b(?:read|write)_image(?:%s)\\b%s%s\\b", suffix,
                                             *image != '\0' ? "\\s*\\(\\s*" : "", name);

  return g_regex_match_simple(pattern, code, 0, 0);
}
