/* No #if is worked out here, since only the compiler knows its own macros. A file goes in wherever
 * it could be needed, and a fault becomes an #error, which counts only in a branch that is taken.
 */
#include "source/ks-include-expander.h"

#include "base/ks-text.h"
#include "model/experiment/ks-experiment-file.h"
#include "source/cuda/ks-cuda-headers.h"
#include "source/ks-headers.h"
#include "source/ks-macros.h"

#define MAX_BYTES ((gsize)4 * KS_SOURCE_LIMIT)
#define MAX_INCLUDES 10000
#define MAX_NESTING 200
/* A file may include itself, under an #if, to make variants of its code. */
#define MAX_RECURSION 3

typedef struct {
  guint first; /* line of the text */
  KsOrigin origin;
} Span;

/* A branch of an #if, with the guarded files that are certainly in by now if it is taken. */
typedef GHashTable Branch;

typedef struct {
  GString *text;
  guint n_lines, n_includes;
  GArray *spans;
  GStringChunk *names;
  KsHeaders *headers;
  GPtrArray *open;       /* KsSourceFile, from the outermost */
  GPtrArray *branches;   /* Branch, from the outermost; never empty */
  GPtrArray *once;       /* KsSourceFile: the index numbers the guard made for its #pragma once */
  GHashTable *defined;   /* macro to its latest value, in any branch */
  GHashTable *undefined; /* every macro that has had an #undef */
  GPtrArray *skipped;    /* names whose #include is dropped */
  const KsSourceFile *source;
  KsLanguage language;
} Composer;

static void expand(Composer *composer, const KsSourceFile *header, guint included_at);

static void
emit_range(Composer *composer, const char *start, const char *end, KsOrigin origin)
{
  if (start == end)
    return;

  Span span = {composer->n_lines + 1, origin};
  span.origin.file = g_string_chunk_insert_const(composer->names, origin.file);
  g_array_append_val(composer->spans, span);
  g_string_append_len(composer->text, start, end - start);
  composer->n_lines += ks_count_line_ends(start, end);
}

G_GNUC_PRINTF(3, 4)
static void
emit_line(Composer *composer, KsOrigin origin, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);

  g_autofree char *line = g_strconcat(g_strdelimit(text, "\r\n", ' '), "\n", NULL);
  emit_range(composer, line, line + strlen(line), origin);
}

static void
emit_error(Composer *composer, KsOrigin origin, const char *message)
{
  g_autofree char *plain = g_strdelimit(g_strdup(message), "\"\\", '\'');

  emit_line(composer, origin, "#error \"%s\"", plain);
}

static void
push_branch(Composer *composer)
{
  g_ptr_array_add(composer->branches, g_hash_table_new(NULL, NULL));
}

static void
pop_branch(Composer *composer)
{
  if (composer->branches->len > 1)
    g_ptr_array_set_size(composer->branches, (int)composer->branches->len - 1);
}

static gboolean
is_guarded(const Composer *composer, const KsSourceFile *header)
{
  return header->is_once ||
         (header->guard != NULL && !g_hash_table_contains(composer->undefined, header->guard));
}

/* Leaving out what a guard would skip ends cycles, and keeps shared headers from multiplying. */
static gboolean
is_in_already(const Composer *composer, const KsSourceFile *header)
{
  ks_foreach (Branch, branch, composer->branches) {
    if (g_hash_table_contains(branch, header))
      return is_guarded(composer, header);
  }
  return FALSE;
}

static gboolean
is_too_deep(const Composer *composer, const KsSourceFile *header)
{
  guint count = 0;

  ks_foreach (KsSourceFile, open, composer->open)
    count += open == header;
  return count >= MAX_RECURSION || composer->open->len >= MAX_NESTING;
}

static gboolean
is_too_large(const Composer *composer)
{
  return composer->text->len > MAX_BYTES || composer->n_includes > MAX_INCLUDES;
}

/* What is between the quotes or brackets, which may come from a macro. */
static char *
dup_included_name(const Composer *composer, const KsDirective *directive)
{
  const char *value = g_hash_table_lookup(composer->defined, directive->rest);
  const char *text = value != NULL ? value + strspn(value, " \t") : directive->rest;
  const char *end =
      *text == '"' || *text == '<' ? strchr(text + 1, *text == '<' ? '>' : '"') : NULL;

  return end != NULL ? g_strndup(text + 1, end - text - 1) : NULL;
}

/* FALSE if it is left to the compiler, which has headers of its own. */
static gboolean
include(Composer *composer, const KsSourceFile *includer, const KsDirective *directive,
        KsOrigin origin)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *written = dup_included_name(composer, directive);

  if (written != NULL &&
      g_ptr_array_find_with_equal_func(composer->skipped, written, g_str_equal, NULL))
    return TRUE;

  if (written != NULL && composer->language == KS_LANGUAGE_CUDA && ks_cuda_header_is_known(written))
    return FALSE;

  const KsSourceFile *header =
      written != NULL ? ks_headers_find(composer->headers, includer, written, &error) : NULL;

  composer->n_includes++;
  if (header == NULL) {
    if (error != NULL)
      emit_error(composer, origin, error->message);
    return error != NULL;
  }
  if (is_in_already(composer, header))
    return TRUE;
  if (is_too_deep(composer, header)) {
    g_autofree char *message = g_strdup_printf(
        _("%s includes itself without end. Put #pragma once at its top."), header->name);

    emit_error(composer, origin, message);
    return TRUE;
  }

  /* Without its name, since the text may go to another computer. */
  emit_line(composer, origin, "// The start of an included file");
  expand(composer, header,
         composer->open->len == 1 && includer == composer->source ? origin.line
                                                                  : origin.included_at);
  emit_line(composer, origin, "// The end of an included file");
  return TRUE;
}

static void
note_macro(Composer *composer, const KsDirective *directive)
{
  if (ks_directive_is(directive, "undef"))
    g_hash_table_add(composer->undefined, directive->name);
  if (!ks_directive_is(directive, "define"))
    return;

  /* With two values, only the compiler can tell which one an #include gets. */
  char *value = directive->rest + strlen(directive->name);
  const char *earlier = g_hash_table_lookup(composer->defined, directive->name);
  g_hash_table_insert(composer->defined, directive->name,
                      earlier == NULL || g_str_equal(earlier, value) ? value : "");
}

static void
follow_branches(Composer *composer, const KsDirective *directive)
{
  int nesting = ks_directive_get_nesting(directive);
  gboolean is_else = g_str_has_prefix(directive->word, "el");

  if (nesting < 0 || is_else)
    pop_branch(composer);
  if (nesting > 0 || is_else)
    push_branch(composer);
}

/* #line would move the messages of some compilers, and not of others. */
static gboolean
is_dropped(const KsDirective *directive)
{
  return ks_directive_is(directive, "line") || g_ascii_isdigit(*directive->word) ||
         (ks_directive_is(directive, "pragma") && g_str_equal(directive->rest, "once"));
}

static void
expand_lines(Composer *composer, const KsSourceFile *header, KsOrigin origin)
{
  /* A guard that nothing has defined yet is no branch: what is inside is sure to count. */
  gboolean is_fresh =
      header->guard != NULL && !g_hash_table_contains(composer->defined, header->guard);
  guint last = header->directives->len - 1;
  const char *done = header->text;

  for (guint i = 0; i <= last && !is_too_large(composer); i++) {
    const KsDirective *directive = header->directives->pdata[i];
    gboolean is_include = ks_directive_is(directive, "include");

    note_macro(composer, directive);
    if (!is_fresh || (i != 0 && i != last - 1))
      follow_branches(composer, directive);
    if (!is_include && !is_dropped(directive) && i != last)
      continue;

    emit_range(composer, done, directive->start, origin);
    origin.line += ks_count_line_ends(done, directive->start);
    if (is_include && !include(composer, header, directive, origin))
      emit_range(composer, directive->start, directive->end, origin);
    origin.line += ks_count_line_ends(directive->start, directive->end);
    done = directive->end;
  }

  /* Neither a last backslash nor an open comment may swallow what follows. */
  origin.line = MAX(origin.line, 2) - 1;
  if (*((KsDirective *)header->directives->pdata[last])->rest != '\0') {
    emit_line(composer, origin, "*/");
    emit_error(composer, origin, _("A comment is still open at the end of the file."));
  } else if (*header->text != '\0') {
    emit_line(composer, origin, "%s", "");
  }
}

static void
expand(Composer *composer, const KsSourceFile *header, guint included_at)
{
  KsOrigin origin = {header->name, 1, included_at};
  guint number = composer->once->len;
  gboolean is_repeat = header->is_once && g_ptr_array_find(composer->once, header, &number);

  g_hash_table_add(composer->branches->pdata[composer->branches->len - 1], (gpointer)header);
  g_ptr_array_add(composer->open, (gpointer)header);
  if (header->is_once) {
    emit_line(composer, origin, "#ifndef _KS_ONCE_%u", number);
    emit_line(composer, origin, "#define _KS_ONCE_%u", number);
    g_ptr_array_add(composer->once, (gpointer)header);
  }
  if (is_repeat)
    push_branch(composer);
  expand_lines(composer, header, origin);
  if (is_repeat)
    pop_branch(composer);
  if (header->is_once)
    emit_line(composer, origin, "#endif");
  g_ptr_array_set_size(composer->open, (int)composer->open->len - 1);
}

/* Takes each `flag` and its value, which may be quoted, out of the options. */
static GPtrArray *
take_options(char **options, const char *flag)
{
  g_autofree char *pattern =
      g_strconcat("(?<!\\S)", flag, "\\s*(?|\"([^\"]+)\"|'([^']+)'|(\\S+))", NULL);
  g_auto(GStrv) parts = g_regex_split_simple(pattern, *options, G_REGEX_RAW, 0);
  GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
  GString *rest = g_string_new(NULL);

  for (guint i = 0; parts[i] != NULL; i++) {
    if (i % 2 == 1)
      g_ptr_array_add(values, g_strdup(parts[i]));
    else
      g_string_append(rest, parts[i]);
  }
  g_free(*options);
  *options = g_strstrip(g_strdelimit(g_string_free(rest, FALSE), "\t\r\n", ' '));
  return values;
}

static void
list_folders(const KsExperiment *experiment, char **options, GPtrArray *folders)
{
  g_autofree char *home =
      experiment->source_path != NULL ? g_path_get_dirname(experiment->source_path) : NULL;
  g_autoptr(GPtrArray) in_options = take_options(options, "-I");

  if (home != NULL)
    g_ptr_array_add(folders, g_strdup(home));
  ks_foreach (char, folder, experiment->include_folders)
    g_ptr_array_add(folders, g_strdup(folder));
  ks_foreach (char, folder, in_options)
    g_ptr_array_add(folders, g_canonicalize_filename(folder, home));
  /* Projects often keep their kernels one folder below the headers that the host shares. */
  if (home != NULL)
    g_ptr_array_add(folders, g_path_get_dirname(home));
}

KsExpandedSource *
ks_expand_includes(const KsExperiment *experiment, GError **error)
{
  g_autofree char *macros = ks_macros_dup_lines(experiment, error);
  if (macros == NULL)
    return NULL;

  g_autofree char *name = ks_experiment_dup_source_name(experiment);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(KsHeaders) headers = ks_headers_new(name, folders);
  g_autoptr(GPtrArray) open = g_ptr_array_new(), once = g_ptr_array_new();
  g_autoptr(GPtrArray) branches =
      g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
  g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal),
                        undefined = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(KsExpandedSource) expanded = g_new0(KsExpandedSource, 1);

  expanded->options = g_strdup(experiment->build_options);
  g_autoptr(GPtrArray) skipped = take_options(&expanded->options, "-skip-include=");
  list_folders(experiment, &expanded->options, folders);
  expanded->spans = g_array_new(FALSE, FALSE, sizeof(Span));
  /* Not interned GRefStrings: GLib 2.74 can hand one out while another thread frees it. */
  expanded->names = g_string_chunk_new(256);

  Composer composer = {
      g_string_new(NULL),
      .spans = expanded->spans,
      .names = expanded->names,
      .headers = headers,
      .open = open,
      .branches = branches,
      .once = once,
      .defined = defined,
      .undefined = undefined,
      .skipped = skipped,
      .language = ks_experiment_get_language(experiment),
      .source = ks_headers_add(headers, name, experiment->source_path, experiment->source)};
  push_branch(&composer);
  expand_lines(&composer, ks_headers_add(headers, _("Macros"), NULL, macros),
               (KsOrigin){_("Macros"), 1, 0});
  expanded->after_macros = composer.text->len;
  expand(&composer, ks_headers_add(headers, _("Source in front"), NULL, experiment->prelude), 0);
  expand(&composer, composer.source, 0);

  gboolean too_large = is_too_large(&composer);
  expanded->text = g_string_free(composer.text, FALSE);
  expanded->headers = ks_headers_dup_paths(headers);
  if (!too_large)
    return g_steal_pointer(&expanded);

  g_autofree char *limit = ks_format_bytes(MAX_BYTES);
  return ks_fail_null(error, KS_ERROR_BUILD,
                      _("The source includes more than %s, or more than %u files. If headers "
                        "include one another, put #pragma once at the top of each."),
                      limit, MAX_INCLUDES);
}

void
ks_expanded_source_free(KsExpandedSource *expanded)
{
  g_free(expanded->text);
  g_free(expanded->options);
  g_strfreev(expanded->headers);
  g_array_unref(expanded->spans);
  g_string_chunk_free(expanded->names);
  g_free(expanded);
}

KsOrigin
ks_expanded_source_locate(const KsExpandedSource *expanded, guint line)
{
  for (guint i = expanded->spans->len; i-- > 0;) {
    const Span *span = &g_array_index(expanded->spans, Span, i);

    if (span->first <= line)
      return (KsOrigin){span->origin.file, span->origin.line + line - span->first,
                        span->origin.included_at};
  }
  return (KsOrigin){"", 0, 0};
}
