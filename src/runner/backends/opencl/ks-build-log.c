#include "runner/backends/opencl/ks-build-log.h"

#include <stdlib.h>

#define MAX_MESSAGES 200

#define SEVERITY "(?:fatal |catastrophic )?(?<severity>error|warning|note)"
#define PLACE "(?<file>.*?):(?<line>\\d+):(?<column>\\d+)"

/* What drivers call the text that they were given, as against a header that it includes. */
#define MAIN_SOURCE                                                                                \
  "^(?:<.*>|\\d*|input\\.cl|.*CompileSource|.*(?:tempfile|temp)_\\w+\\.cl|.*OCL\\w+(?:\\.tmp)?\\." \
  "cl)$"

static const char *const forms[] = {
    /* PoCL, which adds where a macro was written. */
    "^" SEVERITY ": " PLACE "(?: <Spelling=.*?>)?: (?<text>.*)",
    /* Clang: NVIDIA, Intel, ROCm and Mesa. */
    "^" PLACE ": " SEVERITY ": (?<text>.*)",
    /* Older AMD drivers. */
    "^\"(?<file>.*)\", line (?<line>\\d+): " SEVERITY ": (?<text>.*)",
    /* No place in the source, as from a linker or an assembler. */
    "^(?:ptxas.*?)?" SEVERITY "(?:\\(s\\))? *:? (?!while linking: *$)(?<text>.*)",
};

static guint
fetch_number(const GMatchInfo *match, const char *name)
{
  g_autofree char *digits = g_match_info_fetch_named(match, name);

  return digits != NULL ? (guint)g_ascii_strtoull(digits, NULL, 10) : 0;
}

/* PoCL's linker names a missing function on a line of its own, mangled if it is a built-in. */
static KsMessage *
parse_missing_symbol(KsProgram *program, const char *line)
{
  static const char opening[] = "Cannot find symbol ";

  if (!g_str_has_prefix(line, opening))
    return NULL;

  char *name = (char *)line + strlen(opening);
  gsize length = g_str_has_prefix(name, "_Z") ? g_ascii_strtoull(name + 2, &name, 10) : G_MAXSIZE;
  g_autofree char *plain = g_strndup(name, MIN(length, strcspn(name, " ")));
  g_autofree char *text = g_strdup_printf(_("the function '%s' has no definition"), plain);

  return ks_program_add_message(program, KS_SEVERITY_ERROR, "", text);
}

static KsMessage *
parse_line(KsProgram *program, const char *line, GRegex *const *patterns)
{
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(patterns[i], line, 0, &match))
      continue;

    g_autofree char *severity = g_match_info_fetch_named(match, "severity");
    g_autofree char *file = g_match_info_fetch_named(match, "file");
    g_autofree char *text = g_match_info_fetch_named(match, "text");
    char initial = g_ascii_tolower(*severity);
    KsMessage *message = ks_program_add_message(
        program,
        initial == 'e'   ? KS_SEVERITY_ERROR
        : initial == 'w' ? KS_SEVERITY_WARNING
                         : KS_SEVERITY_NOTE,
        file == NULL ? "" : file + (g_str_has_prefix(file, "./") ? 2 : 0), g_strchomp(text));

    message->line = fetch_number(match, "line");
    message->column = fetch_number(match, "column");
    return message;
  }
  return parse_missing_symbol(program, line);
}

void
ks_build_log_parse(KsProgram *program, const char *log, const char *status)
{
  g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
  GRegex *patterns[G_N_ELEMENTS(forms)];
  gboolean has_error = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
    patterns[i] = g_regex_new(forms[i], G_REGEX_CASELESS, 0, NULL);
  for (char **line = lines; *line != NULL && (program->messages->len < MAX_MESSAGES || !has_error);
       line++) {
    KsMessage *message = parse_line(program, *line, patterns);

    if (message != NULL && message->line > 0 &&
        g_regex_match_simple(MAIN_SOURCE, message->file, 0, 0))
      ks_set_string(&message->file, KS_GIVEN_TEXT);
    has_error = has_error || (message != NULL && message->severity == KS_SEVERITY_ERROR);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
    g_regex_unref(patterns[i]);

  ks_set_string(&program->log, log);
  if (!program->built && !has_error) {
    g_autofree char *text =
        g_strdup_printf(_("The compiler failed with %s. %s"), status, program->log);

    ks_program_add_message(program, KS_SEVERITY_ERROR, KS_GIVEN_TEXT, g_strchomp(text));
  }
}
