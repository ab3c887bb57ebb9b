#include "source/scan/ks-index-hints.h"

#define CAST "(?:\\(\\s*\\w+\\s*\\)\\s*)?"
#define NAME "\\s*" CAST "([A-Za-z_]\\w*)\\s*"
#define GROUP_ID "get_group_id\\s*\\(\\s*0\\s*\\)"

typedef char *Group;

typedef struct {
  const KsKernel *kernel;
  const char *code;
  GHashTable *limits;   /* a variable to the expression that it stays below */
  GHashTable *counters; /* global ids, and variables that are checked against a size */
} Reader;

/* One way a buffer is indexed: [row * stride + column], or [column] alone. */
typedef struct {
  char *row, *stride, *column;
} Index;

static void
index_free(gpointer data)
{
  Index *index = data;

  g_free(index->row);
  g_free(index->stride);
  g_free(index->column);
  g_free(index);
}

/* Each match as a GStrv: the whole of it, then its groups. */
static GPtrArray *
find_all(const char *pattern, const char *text)
{
  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(found, g_match_info_fetch_all(match));
  return found;
}

static gboolean
is_size(const Reader *reader, const char *name)
{
  const KsParam *param = ks_kernel_find_param(reader->kernel, name);
  const KsField *field = param != NULL && param->kind == KS_PARAM_VALUE && !param->is_struct
                             ? param->fields->pdata[0]
                             : NULL;

  return field != NULL && field->lanes == 1 && !ks_dtype_is_float(field->dtype);
}

static void
add_limit(Reader *reader, const char *variable, const char *limit)
{
  if (!g_hash_table_contains(reader->limits, variable))
    g_hash_table_insert(reader->limits, g_strdup(variable), g_strdup(limit));
}

/* "i < n", "x >= width - 1", "i < w * h". */
static void
read_comparisons(Reader *reader)
{
  g_autoptr(GPtrArray) found =
      find_all("[(&|;]" NAME "(?:<|>=)" NAME "(?:\\*" NAME ")?(?=[-)&|;])", reader->code);

  ks_foreach (Group, groups, found) {
    gboolean is_product = groups[3] != NULL;
    g_autofree char *limit = g_strjoin(" * ", groups[2], groups[3], NULL);

    if (is_size(reader, groups[2]) && (!is_product || is_size(reader, groups[3]))) {
      add_limit(reader, groups[1], limit);
      g_hash_table_add(reader->counters, g_strdup(groups[1]));
    }
  }
}

static Index *
parse_index(const Reader *reader, const char *text)
{
  static const struct {
    const char *pattern;
    guint first, second, column;
  } forms[] = {{"^" NAME "\\*" NAME "\\+" NAME "$", 1, 2, 3},
               {"^" NAME "\\+" NAME "\\*" NAME "$", 2, 3, 1},
               {"^" NAME "$", 0, 0, 1}};

  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(GPtrArray) found = find_all(forms[i].pattern, text);
    char **groups = found->len > 0 ? found->pdata[0] : NULL;

    if (groups == NULL)
      continue;

    const char *row = groups[forms[i].first], *stride = groups[forms[i].second];
    gboolean flat = forms[i].first == 0, swapped = !flat && is_size(reader, row);
    /* Anything but a counter may be an offset, such as the start of a slice. */
    if (!flat && (swapped == is_size(reader, stride) ||
                  !g_hash_table_contains(reader->counters, groups[forms[i].column])))
      return NULL;

    Index index = {flat ? NULL : g_strdup(swapped ? stride : row),
                   flat ? NULL : g_strdup(swapped ? row : stride),
                   g_strdup(groups[forms[i].column])};
    return g_memdup2(&index, sizeof index);
  }
  return NULL;
}

/* A tile's [(k + y) * N + col] and [row * K + k + x] still tell the stride, though not the size. */
static Index *
parse_tile_index(const Reader *reader, const char *text)
{
  g_autoptr(GRegex) regex = g_regex_new(
      "^(?|\\s*\\(\\s*(\\w+)\\s*\\+\\s*\\w+\\s*\\)|(\\s*\\w+))(\\s*\\*\\s*\\w+\\s*\\+\\s*\\w+)"
      "(?:\\s*\\+\\s*\\w+)?\\s*$",
      0, 0, NULL);
  g_autofree char *plain = g_regex_replace(regex, text, -1, 0, "\\1\\2", 0, NULL);

  return plain != NULL ? parse_index(reader, plain) : NULL;
}

/* The buffer's most telling index. `only` says whether it is used in no other way. */
static Index *
find_index(const Reader *reader, const KsParam *param, gboolean *only)
{
  g_autofree char *name = g_regex_escape_string(param->name, -1);
  g_autofree char *pattern = g_strconcat("(?<![\\w.])", name, "\\b\\s*(?:\\[([^][]*)\\])?", NULL);
  g_autoptr(GPtrArray) uses = find_all(pattern, reader->code);
  Index *best = NULL;

  *only = TRUE;
  ks_foreach (Group, groups, uses) {
    Index *index = groups[1] != NULL ? parse_index(reader, groups[1]) : NULL;

    *only = *only && index != NULL && g_strcmp0(groups[1], ((char **)uses->pdata[0])[1]) == 0;
    if (index == NULL && groups[1] != NULL && param->read_only)
      index = parse_tile_index(reader, groups[1]);
    if (index != NULL && (best == NULL || (best->stride == NULL && index->stride != NULL))) {
      g_clear_pointer(&best, index_free);
      best = index;
    } else if (index != NULL) {
      index_free(index);
    }
  }
  return best;
}

static const char *
get_limit(const Reader *reader, const char *variable)
{
  const char *limit = g_hash_table_lookup(reader->limits, variable);

  return limit != NULL ? limit : "";
}

/* With no check in sight, a column stays below its stride, and a row within its buffer. */
static void
read_strides(Reader *reader, gboolean for_rows)
{
  ks_foreach (KsParam, param, reader->kernel->params) {
    gboolean only;
    Index *index = param->kind == KS_PARAM_BUFFER ? find_index(reader, param, &only) : NULL;

    if (index != NULL && index->stride != NULL) {
      g_autofree char *rows = g_strdup_printf("%s.count / %s", param->name, index->stride);

      add_limit(reader, for_rows ? index->row : index->column, for_rows ? rows : index->stride);
    }
    g_clear_pointer(&index, index_free);
  }
}

/* Used as name[INDEX], and in no other way. `index` is a pattern. */
static gboolean
has_only_index(const Reader *reader, const KsParam *param, const char *index)
{
  g_autofree char *name = g_regex_escape_string(param->name, -1);
  g_autofree char *pattern =
      g_strconcat("(?<![\\w.])", name, "\\b(\\s*\\[\\s*", index, "\\s*\\])?", NULL);
  g_autoptr(GPtrArray) uses = find_all(pattern, reader->code);

  ks_foreach (Group, groups, uses) {
    if (groups[1] == NULL)
      return FALSE;
  }
  return uses->len > 0;
}

/* It loops up to a size and never asks which work-item it is: a second would repeat the first. */
static gboolean
is_serial(const Reader *reader)
{
  return g_hash_table_size(reader->limits) > 0 &&
         !g_regex_match_simple("get_|atom|group|barrier|##", reader->code, 0, 0);
}

void
ks_index_hints_read(KsKernel *kernel, const char *code)
{
  g_autoptr(GHashTable) limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) ids =
      find_all("(\\w+)\\s*=\\s*" CAST "get_global_id\\s*\\(\\s*([0-2])\\s*\\)\\s*[;,]", code);
  g_autoptr(GHashTable) counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Reader reader = {kernel, code, limits, counters};

  ks_foreach (Group, groups, ids)
    g_hash_table_add(counters, g_strdup(groups[1]));
  read_comparisons(&reader);
  gboolean serial = is_serial(&reader);
  if (serial)
    ks_set_string(&kernel->bounds[0], "1");
  read_strides(&reader, FALSE);
  read_strides(&reader, TRUE);

  ks_foreach (Group, groups, ids) {
    char **bound = &kernel->bounds[*groups[2] - '0'];

    if (**bound == '\0')
      ks_set_string(bound, get_limit(&reader, groups[1]));
  }
  ks_foreach (KsParam, param, kernel->params) {
    Index *index =
        param->kind == KS_PARAM_BUFFER ? find_index(&reader, param, &param->sides_are_sure) : NULL;

    if (param->kind == KS_PARAM_BUFFER && has_only_index(&reader, param, GROUP_ID))
      ks_set_string(&param->sides[0], "groups.x");
    if (param->kind == KS_PARAM_BUFFER && serial && has_only_index(&reader, param, "0"))
      ks_set_string(&param->sides[0], "1");
    if (index == NULL)
      continue;
    ks_set_string(&param->sides[0],
                  index->stride != NULL ? index->stride : get_limit(&reader, index->column));
    ks_set_string(&param->sides[1], index->stride != NULL ? get_limit(&reader, index->row) : "");
    index_free(index);
  }
}
