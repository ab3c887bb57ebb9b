#include "ipc/ks-process.h"

#include <signal.h>

KsProcess *
ks_process_start(const char *const *words, GStrv variables, GError **error)
{
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                G_SUBPROCESS_FLAGS_STDERR_PIPE);

  g_subprocess_launcher_set_environ(launcher, variables);
  GSubprocess *child = g_subprocess_launcher_spawnv(launcher, words, error);
  if (child == NULL)
    return NULL;

  KsProcess *process = g_new(KsProcess, 1);
  *process = (KsProcess){g_subprocess_get_stdin_pipe(child), g_subprocess_get_stdout_pipe(child),
                         g_subprocess_get_stderr_pipe(child), child};
  return process;
}

void
ks_process_free(KsProcess *process)
{
  g_object_unref(process->system);
  g_free(process);
}

void
ks_process_kill(KsProcess *process)
{
  g_subprocess_force_exit(process->system);
}

void
ks_process_wait_async(KsProcess *process, GCancellable *cancellable, GAsyncReadyCallback callback,
                      gpointer data)
{
  g_subprocess_wait_async(process->system, cancellable, callback, data);
}

gboolean
ks_process_wait_finish(KsProcess *process, GAsyncResult *result)
{
  return g_subprocess_wait_finish(process->system, result, NULL);
}

KsEnding
ks_process_get_ending(KsProcess *process)
{
  if (!g_subprocess_get_if_signaled(process->system))
    return KS_ENDING_GAVE_UP;

  int number = g_subprocess_get_term_sig(process->system);
  if (number == SIGKILL || number == SIGTERM || number == SIGXCPU || number == SIGXFSZ)
    return KS_ENDING_KILLED;
  return number == SIGABRT ? KS_ENDING_GAVE_UP : KS_ENDING_FAULT;
}

char *
ks_process_describe_exit(KsProcess *process)
{
  if (g_subprocess_get_if_signaled(process->system))
    return g_strdup(g_strsignal(g_subprocess_get_term_sig(process->system)));
  return g_strdup_printf(_("exit status %d"), g_subprocess_get_exit_status(process->system));
}
