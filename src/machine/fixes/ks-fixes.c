#include "machine/fixes/ks-fixes.h"

#include "base/ks-file.h"
#include "machine/facts/ks-snapshot.h"

#define FILE_VERSION 1

static char *
dup_path(void)
{
  return g_build_filename(g_get_user_config_dir(), "kernelscope", "fixes.json", NULL);
}

/* The size of the list if it is not there. */
static size_t
find_index(const json_t *fixes, const char *id)
{
  size_t i = 0;

  while (i < json_array_size(fixes) &&
         !g_str_equal(ks_json_get_text(json_array_get(fixes, i), "id"), id))
    i++;
  return i;
}

const json_t *
ks_fixes_find_candidate(const json_t *facts, const char *id)
{
  const json_t *candidates = json_object_get(json_object_get(facts, "fixes"), "candidates");

  return json_array_get(candidates, find_index(candidates, id));
}

json_t *
ks_fix_dup_definition(const json_t *fix)
{
  static const char *const keys[] = {"id",       "kind",  "library", "vendor",  "source",
                                     "variable", "value", "folder",  "changes", "seen"};
  json_t *definition = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
    if (json_object_get(fix, keys[i]) != NULL)
      json_object_set_new(definition, keys[i], json_deep_copy(json_object_get(fix, keys[i])));
  }
  return definition;
}

static gboolean
is_list_of_fixes(const json_t *fixes)
{
  const json_t *fix;
  size_t i;

  json_array_foreach (fixes, i, fix) {
    if (*ks_json_get_text(fix, "id") == '\0' || *ks_json_get_text(fix, "library") == '\0')
      return FALSE;
  }
  return json_is_array(fixes);
}

json_t *
ks_fixes_load(GError **error)
{
  g_autofree char *path = dup_path();
  g_autofree char *name = g_filename_display_name(path);
  g_autofree char *text = NULL;
  gsize size = 0;

  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return json_array();
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;

  g_autoptr(json_t) file = json_loadb(text, size, 0, NULL);
  if (ks_json_get_int(file, "version") > FILE_VERSION)
    return ks_fail_null(error, KS_ERROR_VERSION,
                        _("The fixes in %s come from a later version of Kernelscope, and are not "
                          "used. Update Kernelscope, or move that file away."),
                        name);
  if (ks_json_get_int(file, "version") < 1 || !is_list_of_fixes(json_object_get(file, "fixes")))
    return ks_fail_null(
        error, KS_ERROR_FILE,
        _("%s is damaged, so no fix is used. Delete it, and apply the fixes again."), name);
  return json_incref(json_object_get(file, "fixes"));
}

static gboolean
save(json_t *fixes, GError **error)
{
  g_autofree char *path = dup_path();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(json_t) file = json_pack("{si sO}", "version", FILE_VERSION, "fixes", fixes);
  g_autofree char *text = ks_json_to_string(file, TRUE);

  /* If this fails, writing fails too, and says why. */
  g_mkdir_with_parents(folder, 0700);
  return ks_file_write(path, text, -1, error);
}

gboolean
ks_fixes_apply(const json_t *facts, const char *id, GError **error)
{
  const json_t *candidate = ks_fixes_find_candidate(facts, id);

  if (ks_facts_is_snapshot(facts))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("A fix in a snapshot cannot be applied. Apply it on the computer that the "
                     "snapshot came from."));
  if (!ks_json_get_bool(candidate, "worked"))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("No fix “%s” has worked on this computer. Check it again to see which do."),
                   id);

  g_autoptr(json_t) fixes = ks_fixes_load(error);
  if (fixes == NULL)
    return FALSE;
  json_array_remove(fixes, find_index(fixes, id));
  json_array_append_new(fixes, ks_fix_dup_definition(candidate));
  return save(fixes, error);
}

gboolean
ks_fixes_undo(const char *id, GError **error)
{
  g_autoptr(json_t) fixes = ks_fixes_load(error);

  if (fixes == NULL)
    return FALSE;
  if (json_array_remove(fixes, find_index(fixes, id)) != 0)
    return ks_fail(error, KS_ERROR_USAGE, _("No fix “%s” is applied, so there is nothing to undo."),
                   id);
  return save(fixes, error);
}
