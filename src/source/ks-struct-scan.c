#include "source/ks-struct-scan.h"

#define MAX_DEPTH 32
#define MAX_STEPS 4096

/* A member or a typedef. */
typedef struct {
  const char *name; /* "" for an anonymous member; a whole line for a directive */
  const char *type;
  guint n_dimensions;
  GPtrArray *members; /* Declaration, if the type is written out in place; otherwise NULL */
} Declaration;

struct KsStructScan {
  GStringChunk *words;
  GPtrArray *tokens;
  guint at;
  GPtrArray *lists;  /* owns every list of declarations */
  GHashTable *types; /* "point" or "struct point" to Declaration */
};

static gboolean
is_word(const char *token)
{
  return g_ascii_isalnum(*token) || *token == '_';
}

static const char *
skip_group(const char *at)
{
  int depth = 0;

  do {
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
  } while (*++at != '\0' && depth > 0);
  return at;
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

/* "[N + 1]" becomes "[", a call becomes "(", and an attribute nothing. */
static void
split(KsStructScan *scan, const char *at)
{
  GPtrArray *tokens = scan->tokens;

  while (*(at += strspn(at, " \t\r\n")) != '\0') {
    gsize length = *at == '#' ? strcspn(at, "\r\n") : 1;
    const char *last = tokens->len > 0 ? tokens->pdata[tokens->len - 1] : "";

    while (is_word(at) && is_word(at + length))
      length++;
    if (*at == '(' && is_word(last))
      g_ptr_array_remove_index(tokens, tokens->len - 1);
    if (*at != '(' || !g_str_has_prefix(last, "__attribute"))
      g_ptr_array_add(tokens, g_string_chunk_insert_len(scan->words, at, (gssize)length));
    at = *at == '(' || *at == '[' ? skip_group(at) : at + length;
  }
}

static const char *
peek(const KsStructScan *scan)
{
  return scan->at < scan->tokens->len ? scan->tokens->pdata[scan->at] : "";
}

static gboolean
take(KsStructScan *scan, const char *token)
{
  gboolean found = g_str_equal(peek(scan), token);

  scan->at += found;
  return found;
}

static GPtrArray *
new_list(KsStructScan *scan)
{
  GPtrArray *list = g_ptr_array_new_with_free_func(g_free);

  g_ptr_array_add(scan->lists, list);
  return list;
}

static Declaration *
append(GPtrArray *list, Declaration declaration)
{
  g_ptr_array_add(list, g_memdup2(&declaration, sizeof declaration));
  return list->pdata[list->len - 1];
}

static void read_declaration(KsStructScan *scan, GPtrArray *list, guint depth);

/* NULL if a macro may declare some of them, since those would pass for padding. */
static GPtrArray *
read_members(KsStructScan *scan, guint depth)
{
  GPtrArray *members = new_list(scan);
  gboolean hidden = FALSE;

  while (*peek(scan) != '\0' && !take(scan, "}")) {
    hidden = hidden || *peek(scan) == '(';
    if (*peek(scan) == '#')
      append(members, (Declaration){scan->tokens->pdata[scan->at++]});
    else if (!take(scan, "{"))
      read_declaration(scan, members, depth + 1);
  }
  return hidden || members->len == 0 ? NULL : members;
}

/* What follows "struct", "union" or "enum". */
static void
read_tagged(KsStructScan *scan, const char *keyword, Declaration *declaration, guint depth)
{
  const char *tag = is_word(peek(scan)) ? scan->tokens->pdata[scan->at++] : "";
  g_autofree char *type = g_strconcat(keyword, " ", tag, NULL);

  declaration->type = g_string_chunk_insert(scan->words, type);
  if (depth > MAX_DEPTH || !take(scan, "{"))
    return;

  GPtrArray *members = read_members(scan, depth);
  if (members == NULL || g_str_equal(keyword, "enum"))
    return;
  declaration->members = members;
  if (*tag != '\0')
    g_hash_table_insert(scan->types, (gpointer)declaration->type,
                        append(new_list(scan), *declaration));
}

static void
read_declaration(KsStructScan *scan, GPtrArray *list, guint depth)
{
  static const char *const keywords[] = {"struct", "union", "enum", NULL};
  static const char *const qualifiers[] = {"const", "volatile", NULL};
  Declaration declaration = {"", ""};

  while (strchr("{}", *peek(scan)) == NULL) {
    const char *token = scan->tokens->pdata[scan->at++];

    if (g_strv_contains(keywords, token)) {
      read_tagged(scan, token, &declaration, depth);
    } else if (is_word(token) && !g_strv_contains(qualifiers, token)) {
      declaration.type = *declaration.name != '\0' ? declaration.name : declaration.type;
      declaration.name = token;
    } else if (*token == '[') {
      declaration.n_dimensions++;
    } else if (*token == ',' || *token == ';') {
      if (*declaration.name != '\0' || declaration.members != NULL)
        append(list, declaration);
      if (*token == ';')
        return;
      declaration.name = "";
      declaration.n_dimensions = 0;
    }
  }
}

KsStructScan *
ks_struct_scan_new(const char *source)
{
  g_autofree char *code = strip_noise(source);
  KsStructScan *scan = g_new(KsStructScan, 1);

  *scan = (KsStructScan){g_string_chunk_new(4096), g_ptr_array_new(), 0,
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         g_hash_table_new(g_str_hash, g_str_equal)};
  split(scan, code);

  GPtrArray *typedefs = new_list(scan);
  while (*peek(scan) != '\0') {
    if (take(scan, "typedef"))
      read_declaration(scan, typedefs, 0);
    else if (g_str_equal(peek(scan), "struct") || g_str_equal(peek(scan), "union"))
      read_declaration(scan, new_list(scan), 0);
    else
      scan->at++;
  }
  ks_foreach (Declaration, declaration, typedefs)
    g_hash_table_insert(scan->types, (gpointer)declaration->name, declaration);
  return scan;
}

void
ks_struct_scan_free(KsStructScan *scan)
{
  g_hash_table_unref(scan->types);
  g_ptr_array_unref(scan->lists);
  g_ptr_array_unref(scan->tokens);
  g_string_chunk_free(scan->words);
  g_free(scan);
}

typedef struct {
  const KsStructScan *scan;
  GStrvBuilder *paths;
  guint n_steps;
} Walk;

static void
walk_into(Walk *walk, const Declaration *declaration, const char *start, guint depth)
{
  if (depth > MAX_DEPTH || ++walk->n_steps > MAX_STEPS) {
    walk->n_steps = MAX_STEPS + 1;
    return;
  }

  g_autoptr(GString) path = g_string_new(start);
  for (guint i = 0; i < declaration->n_dimensions; i++)
    g_string_append(path, "[0]");
  if (declaration->members == NULL) {
    const Declaration *type = g_hash_table_lookup(walk->scan->types, declaration->type);

    if (type != NULL)
      walk_into(walk, type, path->str, depth + 1);
    else
      g_strv_builder_add(walk->paths, path->str);
    return;
  }
  ks_foreach (Declaration, member, declaration->members) {
    g_autofree char *inner =
        g_strconcat(path->str, *member->name != '\0' ? "." : "", member->name, NULL);

    if (*member->name == '#')
      g_strv_builder_add(walk->paths, member->name);
    else
      walk_into(walk, member, inner, depth + 1);
  }
}

GStrv
ks_struct_scan_dup_paths(const KsStructScan *scan, const char *type_name)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  Walk walk = {scan, paths};

  walk_into(&walk, &(Declaration){"", type_name}, "", 0);
  if (walk.n_steps > MAX_STEPS)
    return g_strdupv((char *[]){(char *)"", NULL});
  return g_strv_builder_end(paths);
}
