#include "ipc/remote/ks-ssh.h"

#include "base/ks-config.h"
#include "base/ks-paths.h"
#include "base/ks-platform.h"

/* Fixed text. A command over ssh lacks much of the PATH that a login has. */
#define STARTER                                                                                    \
  "sh -c 'PATH=$PATH:$HOME/.local/bin:$HOME/kernelscope-server/bin; "                              \
  "command -v \"$1\" >/dev/null || echo " MISSING " >&2; exec \"$@\"' sh"
#define MISSING "kernelscope-is-missing"

#define MOST_INCLUDES 64

static gboolean asks_itself;

void
ks_ssh_ask_through_this_program(void)
{
  asks_itself = TRUE;
}

static char *
dup_command(const KsComputer *computer)
{
  const char *program = *computer->program != '\0' ? computer->program : "kernelscope-cli";
  gboolean is_at_home = g_str_has_prefix(program, "~/");
  GString *command = g_string_new(NULL);

  /* It starts in the home folder. ks_computer_check() has made quoting safe. */
  g_string_printf(command, "%s '%s%s' serve", STARTER, is_at_home || *program == '-' ? "./" : "",
                  program + (is_at_home ? 2 : 0));
  if (computer->is_cluster)
    g_string_append_printf(
        command, " --partition=%s --account=%s --gpus=%d --cores=%d --minutes=%d",
        computer->partition, computer->account, computer->gpus, computer->cores, computer->minutes);
  return g_string_free(command, FALSE);
}

KsProcess *
ks_ssh_start(const KsComputer *computer, GError **error)
{
  if (!ks_computer_check(computer, error))
    return NULL;

  g_autofree char *ssh = g_find_program_in_path("ssh"), *own = ks_platform_program_path();
  g_autofree char *command = dup_command(computer);
  g_auto(GStrv) variables = g_get_environ();
  /* Forwardings that the user has set up for a login would open ports, or lend the server keys. */
  const char *words[] = {ssh,
                         "-T",
                         "-x",
                         "-a",
                         "-oClearAllForwardings=yes",
                         "-oRemoteCommand=none",
                         "-oConnectTimeout=15",
                         "-oServerAliveInterval=4",
                         "-oServerAliveCountMax=2",
                         "--",
                         computer->name,
                         command,
                         NULL};

  if (ssh == NULL)
    return ks_fail_null(error, KS_ERROR_LINK,
                        _("This computer has no “ssh” program. Install the OpenSSH client."));
  if (asks_itself) {
    variables = g_environ_setenv(variables, "SSH_ASKPASS", own, TRUE);
    variables = g_environ_setenv(variables, "SSH_ASKPASS_REQUIRE", "force", TRUE);
    variables = g_environ_setenv(variables, KS_ASKPASS_VARIABLE, computer->name, TRUE);
  }
  return ks_process_start(words, variables, error);
}

char *
ks_ssh_dup_install_advice(const KsComputer *computer)
{
  return g_strdup_printf(
      _("To install it there without root, unpack the server archive of this release in your home "
        "folder:\nssh %s tar -xzf - < kernelscope-server-%s.tar.gz\nIf it is somewhere else, give "
        "its path."),
      computer->name, KS_VERSION);
}

void
ks_ssh_explain(const KsComputer *computer, const char *printed, GError **error)
{
  g_autofree char *advice = ks_ssh_dup_install_advice(computer);

  if (strstr(printed, MISSING) != NULL)
    g_set_error(error, KS_ERROR, KS_ERROR_LINK, _("kernelscope-cli was not found on %s. %s"),
                computer->name, advice);
  else if (strstr(printed, "kernelscope-cli: ") != NULL && strstr(printed, "all-devices") != NULL)
    g_set_error(error, KS_ERROR, KS_ERROR_VERSION, _("Kernelscope on %s is too old. %s"),
                computer->name, advice);
  else
    g_set_error(error, KS_ERROR, KS_ERROR_LINK, _("Could not connect to %s. %s"), computer->name,
                *printed != '\0' ? printed : _("It hung up without a word."));
}

/* A pattern is followed only in the file's own name. */
static void
add_included(GPtrArray *paths, const char *pattern)
{
  g_autofree char *home = g_build_filename(g_get_home_dir(), ".ssh", NULL);
  g_autofree char *expanded = ks_path_expand_home(pattern);
  g_autofree char *whole = g_canonicalize_filename(expanded, home);
  g_autofree char *folder = g_path_get_dirname(whole), *wanted = g_path_get_basename(whole);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    if (g_pattern_match_simple(wanted, name))
      g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  }
}

static void
read_line(const char *line, GPtrArray *paths, GPtrArray *hosts)
{
  g_auto(GStrv) parts = g_regex_split_simple("^\\s*(host|include)[\\s=]+(.*?)\\s*\\z", line,
                                             G_REGEX_CASELESS | G_REGEX_RAW, 0);
  g_auto(GStrv) words = NULL;

  if (g_strv_length(parts) < 3 || !g_shell_parse_argv(parts[2], NULL, &words, NULL))
    return;
  for (GStrv word = words; *word != NULL; word++) {
    g_autoptr(KsComputer) computer = ks_computer_new(*word);

    if (g_ascii_tolower(*parts[1]) == 'i')
      add_included(paths, *word);
    else if (ks_computer_check(computer, NULL) &&
             !g_ptr_array_find_with_equal_func(hosts, *word, g_str_equal, NULL))
      g_ptr_array_add(hosts, g_strdup(*word));
  }
}

GStrv
ks_ssh_list_hosts(void)
{
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  GPtrArray *hosts = g_ptr_array_new();

  add_included(paths, "config");
  for (guint i = 0; i < MIN(paths->len, MOST_INCLUDES); i++) {
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(paths->pdata[i], &text, NULL, NULL) ? text : "", "\n", -1);

    for (GStrv line = lines; *line != NULL; line++)
      read_line(*line, paths, hosts);
  }
  g_ptr_array_add(hosts, NULL);
  return (GStrv)g_ptr_array_free(hosts, FALSE);
}
