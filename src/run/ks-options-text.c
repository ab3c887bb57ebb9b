#include "run/ks-options-text.h"

static void
append_build_options(GString *text, const char *options)
{
  g_auto(GStrv) words = NULL;

  if (!g_shell_parse_argv(options, NULL, &words, NULL))
    return;
  g_string_append_printf(text, "%s:", _("Build options"));
  for (char **word = words; *word != NULL; word++) {
    gboolean is_folder = word > words && g_str_equal(word[-1], "-I");

    if (!is_folder)
      g_string_append_printf(text, " %s", g_str_has_prefix(*word, "-I") ? "-I …" : *word);
  }
}

char *
ks_experiment_describe_options(const KsExperiment *experiment)
{
  GString *text = g_string_new(NULL);

  ks_foreach (KsSetting, parameter, experiment->parameters)
    g_string_append_printf(text, "%s: %s\n", parameter->name, parameter->value);
  ks_foreach (KsSetting, define, experiment->defines)
    g_string_append_printf(text, "-D %s: %s\n", define->name, define->value);
  if (*experiment->repeat != '\0')
    g_string_append_printf(text, "%s: %s\n", _("Rounds"), experiment->repeat);
  append_build_options(text, experiment->build_options);
  return g_strchomp(g_string_free(text, FALSE));
}
