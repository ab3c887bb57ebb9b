#include "model/experiment/ks-sampler.h"

#define MAX_CHOICES 5

static const struct {
  const char *word, *constant;
} choices[KS_SAMPLER_N_SETTINGS][MAX_CHOICES] = {
    {{"nearest", "CLK_FILTER_NEAREST"}, {"linear", "CLK_FILTER_LINEAR"}},
    {{"clamp_to_edge", "CLK_ADDRESS_CLAMP_TO_EDGE"},
     {"clamp", "CLK_ADDRESS_CLAMP"},
     {"repeat", "CLK_ADDRESS_REPEAT"},
     {"mirrored_repeat", "CLK_ADDRESS_MIRRORED_REPEAT"},
     {"none", "CLK_ADDRESS_NONE"}},
    {{"pixels", "CLK_NORMALIZED_COORDS_FALSE"}, {"normalized", "CLK_NORMALIZED_COORDS_TRUE"}},
};

/* `given` has the word that each setting has had so far. */
static gboolean
read_word(const char *word, KsSampler *sampler, const char **given, GError **error)
{
  for (guint setting = 0; setting < KS_SAMPLER_N_SETTINGS; setting++) {
    for (guint i = 0; i < MAX_CHOICES && choices[setting][i].word != NULL; i++) {
      if (g_ascii_strcasecmp(word, choices[setting][i].word) != 0 &&
          g_ascii_strcasecmp(word, choices[setting][i].constant) != 0)
        continue;
      if (given[setting] != NULL && sampler->choices[setting] != i)
        return ks_fail(error, KS_ERROR_PLAN, _("A sampler cannot be both %s and %s. Remove one."),
                       given[setting], word);
      given[setting] = word;
      sampler->choices[setting] = i;
      return TRUE;
    }
  }
  return ks_fail(error, KS_ERROR_PLAN,
                 _("“%s” is not a sampler’s setting. Use nearest or linear; clamp_to_edge, clamp, "
                   "repeat, mirrored_repeat or none; and pixels or normalized."),
                 word);
}

gboolean
ks_sampler_parse(const char *text, KsSampler *sampler, GError **error)
{
  g_auto(GStrv) words = g_strsplit_set(text, " \t,|", -1);
  const char *given[KS_SAMPLER_N_SETTINGS] = {NULL};

  *sampler = (KsSampler){{0}};
  for (char **word = words; *word != NULL; word++) {
    if (**word != '\0' && !read_word(*word, sampler, given, error))
      return FALSE;
  }

  const char *addressing =
      choices[KS_SAMPLER_ADDRESSING][sampler->choices[KS_SAMPLER_ADDRESSING]].word;
  if (g_str_has_suffix(addressing, "repeat") && sampler->choices[KS_SAMPLER_COORDINATES] == 0)
    return ks_fail(error, KS_ERROR_PLAN,
                   _("OpenCL repeats an image only with normalized coordinates. Choose those, or "
                     "other edges."));
  return TRUE;
}

char *
ks_sampler_to_string(const KsSampler *sampler)
{
  const char *words[KS_SAMPLER_N_SETTINGS + 1] = {NULL};

  for (guint setting = 0; setting < KS_SAMPLER_N_SETTINGS; setting++)
    words[setting] = choices[setting][sampler->choices[setting]].word;
  return g_strjoinv(", ", (char **)words);
}
