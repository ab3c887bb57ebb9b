#include "formats/ks-choice.h"

static void
choice_free(gpointer data)
{
  KsChoice *choice = data;

  g_free(choice->option);
  g_strfreev(choice->values);
  g_strfreev(choice->labels);
  g_free(choice);
}

GPtrArray *
ks_choices_from_json(const json_t *list)
{
  GPtrArray *choices = g_ptr_array_new_with_free_func(choice_free);

  for (gsize i = 0; i < json_array_size(list); i++) {
    const json_t *item = json_array_get(list, i);
    KsChoice choice = {g_strdup(ks_json_get_text(item, "option")), ks_json_dup_strv(item, "values"),
                       ks_json_dup_strv(item, "labels"), ks_json_get_bool(item, "several")};

    g_ptr_array_add(choices, g_memdup2(&choice, sizeof choice));
  }
  return choices;
}

json_t *
ks_choices_to_json(const GPtrArray *choices)
{
  json_t *list = json_array();

  ks_foreach (KsChoice, choice, choices) {
    json_array_append_new(list,
                          json_pack("{ss so so sb}", "option", choice->option, "values",
                                    ks_json_strv((const char *const *)choice->values), "labels",
                                    ks_json_strv((const char *const *)choice->labels), "several",
                                    choice->several));
  }
  return list;
}
