#include "cli/ks-cli.h"

#include "formats/ks-choice.h"

#include <stdio.h>

static gboolean wants_json;

/* "-DNAME" and "-IFOLDER", as compilers take them, are two words each to GOption. */
static void
split_defines(GStrv *argv)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  for (char **word = *argv; *word != NULL; word++) {
    gboolean is_value = word > *argv && g_str_equal(word[-1], "--build-options");

    if (!is_value && (g_str_has_prefix(*word, "-D") || g_str_has_prefix(*word, "-I")) &&
        (*word)[2] != '\0')
      g_strv_builder_add_many(builder, (*word)[1] == 'D' ? "-D" : "-I", *word + 2, NULL);
    else
      g_strv_builder_add(builder, *word);
  }
  g_strfreev(*argv);
  *argv = g_strv_builder_end(builder);
}

gboolean
ks_cli_parse(GStrv *argv, const char *synopsis, const char *summary, const GOptionEntry *entries,
             guint n_operands, GError **error)
{
  const GOptionEntry common[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, N_("Print one JSON document and nothing else"),
       NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_autofree char *command = g_strdup((*argv)[0]);
  g_autofree char *usage = g_strconcat("kernelscope-cli ", command, NULL);
  g_autoptr(GOptionContext) context = g_option_context_new(synopsis);
  g_autoptr(GError) cause = NULL;
  gboolean asked_for_json = g_strv_contains((const char *const *)*argv, "--json");

  split_defines(argv);
  g_set_prgname(usage);
  g_option_context_set_summary(context, summary);
  if (entries != NULL)
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  g_option_context_add_main_entries(context, common, GETTEXT_PACKAGE);

  if (!g_option_context_parse_strv(context, argv, &cause)) {
    wants_json = asked_for_json; /* a failed parse undoes its options */
    return ks_fail(error, KS_ERROR_USAGE, _("%s. See “%s --help”."), cause->message, usage);
  }
  if (g_strv_length(*argv) != n_operands + 1)
    return ks_fail(error, KS_ERROR_USAGE, _("Usage: %s [OPTION…] %s"), usage, synopsis);
  return TRUE;
}

gboolean
ks_cli_wants_json(void)
{
  return wants_json;
}

void
ks_cli_print(const char *format, ...)
{
  va_list args;

  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  fputs(text, stdout);
}

void
ks_cli_print_json(const json_t *document)
{
  g_autofree char *text = ks_json_to_string(document, TRUE);

  puts(text);
}

void
ks_cli_warn(const char *text)
{
  fprintf(stderr, KS_CLI_PREFIX "%s\n", text);
}

void
ks_cli_print_table(const KsTable *table)
{
  guint n_rows = ks_table_count_rows(table), n_columns = ks_table_count_columns(table);
  g_autofree glong *widths = g_new0(glong, n_columns);

  for (guint row = 0; row < n_rows; row++) {
    for (guint i = 0; i < n_columns; i++)
      widths[i] = MAX(widths[i], g_utf8_strlen(ks_table_get_cell(table, row, i), -1));
  }
  for (guint row = 0; row < n_rows; row++) {
    for (guint i = 0; i < n_columns; i++) {
      const char *cell = ks_table_get_cell(table, row, i);

      ks_cli_print("  %*s%s", (int)(widths[i] - g_utf8_strlen(cell, -1)), "", cell);
    }
    ks_cli_print("\n");
  }
}

void
ks_cli_print_choices(const GPtrArray *choices, FILE *stream)
{
  ks_foreach (KsChoice, choice, choices) {
    fprintf(stream, _("Values of the option “%s”:\n"), choice->option);
    for (guint i = 0; choice->values[i] != NULL && choice->labels[i] != NULL; i++)
      fprintf(stream, "  %-7s %s\n", choice->values[i], choice->labels[i]);
  }
}

KsExit
ks_cli_fail(const GError *error)
{

  g_autoptr(json_t) document = json_pack("{s{ss so}}", "error", "code", ks_error_get_key(error),
                                         "message", ks_json_text(error->message));
  const GPtrArray *choices = ks_error_get_choices(error);

  ks_cli_warn(error->message);
  if (choices != NULL) {
    ks_cli_print_choices(choices, stderr);
    json_object_set_new(document, "choices", ks_choices_to_json(choices));
  }
  if (wants_json)
    ks_cli_print_json(document);
  return g_error_matches(error, KS_ERROR, KS_ERROR_USAGE) ? KS_EXIT_USAGE : KS_EXIT_FAILED;
}
