#include "source/ks-directives.h"

#define WORD_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static void
directive_free(gpointer data)
{
  KsDirective *directive = data;

  g_free(directive->word);
  g_free(directive->rest);
  g_free(directive->name);
  g_free(directive);
}

static void
add_directive(GPtrArray *list, const char *start, const char *end, const char *text,
              gboolean follows_code)
{
  KsDirective *directive = g_new(KsDirective, 1);
  const char *word = text + strspn(text, " \t");
  gsize length = strspn(word, WORD_CHARS);
  char *rest = g_strstrip(g_strdup(word + length));

  *directive = (KsDirective){
      start,       end, g_strndup(word, length), rest, g_strndup(rest, strspn(rest, WORD_CHARS)),
      follows_code};
  g_ptr_array_add(list, directive);
}

/* Compilers allow spaces between the backslash and the line end. */
static gsize
continuation_length(const char *at)
{
  gsize length = *at == '\\' ? 1 + strspn(at + 1, " \t") : 0;

  return length > 0 && at[length] == '\n' ? length + 1 : 0;
}

/* Puts one logical line into `code`, without its comments, and returns the start of the next. */
static const char *
read_line(const char *at, GString *code, gboolean *left_open)
{
  gboolean in_comment = FALSE;
  char quote = '\0';

  while (*at != '\0' && *at != '\n') {
    if (continuation_length(at) > 0) {
      at += continuation_length(at);
    } else if (in_comment) {
      at++;
    } else if (quote == '\0' && at[0] == '/' && at[1] == '/') {
      in_comment = TRUE;
    } else if (quote == '\0' && at[0] == '/' && at[1] == '*') {
      const char *end = strstr(at + 2, "*/");

      *left_open = end == NULL;
      at = end != NULL ? end + 2 : at + strlen(at);
      g_string_append_c(code, ' ');
    } else {
      if (quote != '\0' && at[0] == '\\' && at[1] != '\0')
        g_string_append_c(code, *at++);
      else if (*at == quote)
        quote = '\0';
      else if (quote == '\0' && (*at == '"' || *at == '\''))
        quote = *at;
      g_string_append_c(code, *at++);
    }
  }
  return at + (*at == '\n');
}

GPtrArray *
ks_directives_scan(const char *source)
{
  GPtrArray *list = g_ptr_array_new_with_free_func(directive_free);
  g_autoptr(GString) code = g_string_new(NULL);
  gboolean follows_code = FALSE, left_open = FALSE;

  while (*source != '\0') {
    const char *end = read_line(source, g_string_truncate(code, 0), &left_open);
    const char *first = code->str + strspn(code->str, " \t\f\v");

    if (*first == '#')
      add_directive(list, source, end, first + 1, follows_code);
    if (*first != '\0')
      follows_code = *first != '#';
    source = end;
  }
  add_directive(list, source, source, left_open ? "/*" : "", follows_code);
  return list;
}

gboolean
ks_directive_is(const KsDirective *directive, const char *word)
{
  return g_str_equal(directive->word, word);
}

int
ks_directive_get_nesting(const KsDirective *directive)
{
  return g_str_has_prefix(directive->word, "if") - ks_directive_is(directive, "endif");
}

char *
ks_directive_dup_absent_name(const KsDirective *directive)
{
  if (ks_directive_is(directive, "ifndef"))
    return g_strdup(directive->name);
  if (!ks_directive_is(directive, "if") || *directive->rest != '!')
    return NULL;

  g_auto(GStrv) parts = g_regex_split_simple("^!\\s*defined\\b[\\s(]*(\\w+)[\\s)]*$",
                                             directive->rest, G_REGEX_RAW, 0);
  return g_strdup(parts[1]);
}

guint
ks_count_line_ends(const char *start, const char *end)
{
  guint count = 0;

  for (; start < end; start++)
    count += *start == '\n';
  return count;
}
