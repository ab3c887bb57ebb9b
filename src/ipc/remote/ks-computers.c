#include "ipc/remote/ks-computers.h"

#include "base/ks-key-file.h"

#define VERSION 1
#define OWN_GROUP "Kernelscope Computers" /* no host's name has a space */

#define HOST "^(?:\\w[\\w.@-]*@)?[\\w:][\\w.:-]*\\z"
#define SLURM_NAME "^(?:\\w[\\w.,+-]*)?\\z"
/* All else stays text between single quotes, in csh and fish too. */
#define PATH "^[^\\x00-\\x1f'!\\\\]*\\z"

#define matches(pattern, text) g_regex_match_simple(pattern, text, G_REGEX_RAW, 0)

KsComputer *
ks_computer_new(const char *name)
{
  return ks_computer_copy(&(KsComputer){(char *)name, "", .partition = "", .account = "", .gpus = 1,
                                        .cores = 4, .minutes = 60});
}

KsComputer *
ks_computer_copy(const KsComputer *from)
{
  KsComputer *self = g_memdup2(from, sizeof *from);

  self->name = g_strdup(from->name);
  self->program = g_strdup(from->program);
  self->partition = g_strdup(from->partition);
  self->account = g_strdup(from->account);
  return self;
}

void
ks_computer_free(KsComputer *self)
{
  g_free(self->name);
  g_free(self->program);
  g_free(self->partition);
  g_free(self->account);
  g_free(self);
}

gboolean
ks_computer_check(const KsComputer *self, GError **error)
{
  if (!matches(HOST, self->name))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("“%s” is not a host’s name. Give one as in gpu1 or ann@gpu1. A port or a jump "
                     "host goes in your SSH configuration."),
                   self->name);
  if (!matches(PATH, self->program))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("The program’s path cannot hold a quotation mark, a backslash or “!”."));
  if (!matches(SLURM_NAME, self->partition) || !matches(SLURM_NAME, self->account))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("A partition or an account is one word, of letters, digits and “_.,+-”."));
  return (self->gpus >= 0 && self->cores > 0 && self->minutes > 0) ||
         ks_fail(error, KS_ERROR_USAGE, _("Ask for at least one core and one minute."));
}

static void
add_option(GStrvBuilder *words, char *word)
{
  if (!g_str_has_suffix(word, "="))
    g_strv_builder_add(words, word);
  g_free(word);
}

void
ks_computer_add_slurm_options(const KsComputer *self, GStrvBuilder *words)
{
  g_strv_builder_add_many(words, "--job-name=kernelscope", "--nodes=1", "--ntasks=1", NULL);
  add_option(words, g_strconcat("--partition=", self->partition, NULL));
  add_option(words, g_strconcat("--account=", self->account, NULL));
  add_option(words, g_strdup_printf("--cpus-per-task=%d", self->cores));
  add_option(words, g_strdup_printf("--time=%d", self->minutes));
  if (self->gpus > 0)
    add_option(words, g_strdup_printf("--gres=gpu:%d", self->gpus));
}

const char *
ks_computer_name_shorten(const char *name)
{
  return strrchr(name, '@') != NULL ? strrchr(name, '@') + 1 : name;
}

static char *
dup_path(void)
{
  return g_build_filename(g_get_user_config_dir(), "kernelscope", "computers.ini", NULL);
}

/* With a mistyped key, a cluster's login node would pass for a server. */
static gboolean
check_keys(GKeyFile *file, GError **error)
{
  static const char *const keys[] = {"version", "program", "allows-data", "partition",
                                     "account", "gpus",    "cores",       "minutes"};
  g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
  g_autoptr(KsKeyFile) checked = ks_key_file_new(text, error);
  g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

  for (GStrv group = groups; checked != NULL && *group != NULL; group++) {
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
      if (g_key_file_has_key(file, *group, keys[i], NULL))
        g_free(ks_key_file_take(checked, *group, keys[i]));
    }
  }
  return checked != NULL && ks_key_file_finish(checked, error);
}

static GKeyFile *
open_file(GError **error)
{
  g_autofree char *path = dup_path(), *shown = g_filename_display_name(path);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) cause = NULL;

  if (!g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, &cause) &&
      !g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return ks_fail_null(error, KS_ERROR_FILE, _("Could not read “%s”. %s"), shown, cause->message);
  if (g_key_file_get_integer(file, OWN_GROUP, "version", NULL) > VERSION)
    return ks_fail_null(error, KS_ERROR_VERSION,
                        _("%s comes from a later version of Kernelscope. Update to open it."),
                        shown);
  g_clear_error(&cause);
  return check_keys(file, &cause) ? g_steal_pointer(&file)
                                  : ks_fail_null(error, KS_ERROR_FILE, _("Could not read “%s”. %s"),
                                                 shown, cause->message);
}

static gboolean
save_file(GKeyFile *file, GError **error)
{
  g_autofree char *path = dup_path(), *folder = g_path_get_dirname(path);

  g_key_file_set_integer(file, OWN_GROUP, "version", VERSION);
  g_mkdir_with_parents(folder, 0700);
  return g_key_file_save_to_file(file, path, error);
}

static void
read_text(GKeyFile *file, const char *name, const char *key, char **slot)
{
  g_autofree char *text = g_key_file_get_string(file, name, key, NULL);

  ks_set_string(slot, text != NULL ? g_strstrip(text) : "");
}

static KsComputer *
read_computer(GKeyFile *file, const char *name)
{
  KsComputer *self = ks_computer_new(name);

  read_text(file, name, "program", &self->program);
  self->allows_data = g_key_file_get_boolean(file, name, "allows-data", NULL);
  self->is_cluster = g_key_file_has_key(file, name, "minutes", NULL);
  if (self->is_cluster) {
    read_text(file, name, "partition", &self->partition);
    read_text(file, name, "account", &self->account);
    self->gpus = g_key_file_get_integer(file, name, "gpus", NULL);
    self->cores = g_key_file_get_integer(file, name, "cores", NULL);
    self->minutes = g_key_file_get_integer(file, name, "minutes", NULL);
  }
  return self;
}

GPtrArray *
ks_computers_load(GError **error)
{
  g_autoptr(GKeyFile) file = open_file(error);
  if (file == NULL)
    return NULL;

  g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
  GPtrArray *computers = g_ptr_array_new_with_free_func((GDestroyNotify)ks_computer_free);
  for (GStrv name = names; *name != NULL; name++) {
    if (!g_str_equal(*name, OWN_GROUP))
      g_ptr_array_add(computers, read_computer(file, *name));
  }
  return computers;
}

KsComputer *
ks_computers_dup(const char *name, GError **error)
{
  g_autoptr(GKeyFile) file = open_file(error);

  return file != NULL ? read_computer(file, name) : NULL;
}

gboolean
ks_computers_save(const KsComputer *computer, GError **error)
{
  g_autoptr(GKeyFile) file = ks_computer_check(computer, error) ? open_file(error) : NULL;
  const char *name = computer->name;

  if (file == NULL)
    return FALSE;
  g_key_file_set_string(file, name, "program", computer->program);
  g_key_file_set_boolean(file, name, "allows-data", computer->allows_data);
  g_key_file_remove_key(file, name, "minutes", NULL);
  if (computer->is_cluster) {
    g_key_file_set_string(file, name, "partition", computer->partition);
    g_key_file_set_string(file, name, "account", computer->account);
    g_key_file_set_integer(file, name, "gpus", computer->gpus);
    g_key_file_set_integer(file, name, "cores", computer->cores);
    g_key_file_set_integer(file, name, "minutes", computer->minutes);
  }
  return save_file(file, error);
}

gboolean
ks_computers_remove(const char *name, GError **error)
{
  g_autoptr(GKeyFile) file = open_file(error);

  return file != NULL && (!g_key_file_remove_group(file, name, NULL) || save_file(file, error));
}
