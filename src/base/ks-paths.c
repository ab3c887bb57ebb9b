#include "base/ks-paths.h"

#include "base/ks-config.h"
#include "base/ks-platform.h"

#include <glib/gstdio.h>

static const struct {
  const char *key;
  const char *installed;
} places[] = {
    [KS_PATH_WORKER] = {"worker", KS_WORKERDIR},
    [KS_PATH_EXAMPLES] = {"examples", KS_PKGDATADIR "/kernels"},
    [KS_PATH_SCHEMAS] = {"schemas", KS_PKGDATADIR},
    [KS_PATH_LOCALE] = {"locale", KS_LOCALEDIR},
    [KS_PATH_MANUAL] = {"manual", KS_PKGDATADIR "/docs"},
};

char *
ks_path_get(KsPath which)
{
  g_autofree char *program = ks_platform_program_path();
  g_autofree char *folder = g_path_get_dirname(program != NULL ? program : KS_BINDIR "/");
  g_autofree char *marker = g_build_filename(folder, "uninstalled.ini", NULL);
  g_autoptr(GKeyFile) uninstalled = g_key_file_new();

  if (g_key_file_load_from_file(uninstalled, marker, G_KEY_FILE_NONE, NULL))
    return g_key_file_get_value(uninstalled, "Paths", places[which].key, NULL);

  gboolean is_worker = program != NULL && g_regex_match_simple("kernelscope-(worker|decoder)",
                                                               program + strlen(folder), 0, 0);
  g_autofree char *way =
      ks_path_relative(is_worker ? KS_WORKERDIR : KS_BINDIR, places[which].installed);
  return g_canonicalize_filename(way, folder);
}

char *
ks_path_relative(const char *folder, const char *path)
{
  g_autoptr(GFile) target = g_file_new_for_path(path);
  g_autoptr(GFile) base = g_file_new_for_path(folder);
  g_autoptr(GString) way = g_string_new(NULL);

  while (base != NULL && !g_file_equal(target, base) && !g_file_has_prefix(target, base)) {
    g_autoptr(GFile) child = base;

    base = g_file_get_parent(child);
    g_string_append(way, "../");
  }
  if (base == NULL) /* another drive */
    return g_strdup(path);

  g_autofree char *rest = g_file_get_relative_path(base, target);
  return g_strconcat(way->str, rest != NULL ? rest : ".", NULL);
}

void
ks_path_remove_tree(const char *path)
{
  g_autoptr(GDir) folder =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name(folder)) != NULL) {
    g_autofree char *child = g_build_filename(path, name, NULL);

    ks_path_remove_tree(child);
  }
  g_clear_pointer(&folder, g_dir_close);
  g_remove(path);
}

char *
ks_path_expand_home(const char *path)
{
  return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                      : g_strdup(path);
}
