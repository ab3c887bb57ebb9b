/* kernelscope-cli serve: what ssh starts on the other computer. */
#include "cli/ks-cli-host.h"
#include "cli/ks-cli.h"
#include "cli/linux/ks-slurm.h"
#include "ipc/remote/ks-relay.h"
#include "ipc/remote/ks-remote-worker.h"
#include "machine/scan/ks-monitor.h"
#include "machine/scan/ks-scan-host.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <unistd.h>

/* Asked to end, as Slurm does at the time limit, it cleans up as it would for a lost link. */
static void
hang_up(int number)
{
  int nothing = open("/dev/null", O_RDONLY);

  dup2(nothing, STDIN_FILENO);
}

static void
serve(void)
{
  static const KsRelayOp ops[] = {
      {"scan", ks_op_scan},
      {KS_OP_READINGS, ks_op_readings},
      {"submit-job", ks_op_submit_job},
      {"fetch-job", ks_op_fetch_job},
      {"remove-job", ks_op_remove_job},
      {NULL},
  };
  /* Nothing else that is printed may get among the frames. */
  int frames = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  g_autoptr(GInputStream) input = g_unix_input_stream_new(STDIN_FILENO, FALSE);
  g_autoptr(GOutputStream) output = g_unix_output_stream_new(frames, TRUE);
  g_autoptr(json_t) about = ks_slurm_describe();

  dup2(STDERR_FILENO, STDOUT_FILENO);
  /* Or a write to a dead link could not be given up. */
  g_unix_set_fd_nonblocking(frames, TRUE, NULL);
  signal(SIGTERM, hang_up);
  signal(SIGHUP, hang_up);
  ks_relay_serve(input, output, ops, about);
}

KsExit
ks_cli_serve(GStrv *argv)
{
  g_autoptr(KsComputer) computer = ks_computer_new("here");
  const GOptionEntry entries[] = {KS_SLURM_ENTRIES(computer), G_OPTION_ENTRY_NULL};
  g_autoptr(GError) error = NULL;
  gboolean has_options = (*argv)[1] != NULL;

  if (!ks_cli_parse(argv, "",
                    _("Serves another computer’s Kernelscope, which starts this through ssh. With "
                      "Slurm’s options, it does that inside an allocation."),
                    entries, 0, &error) ||
      (has_options && !(ks_computer_check(computer, &error) && ks_slurm_serve(computer, &error))))
    return ks_cli_fail(error);
  if (!has_options)
    serve();
  return KS_EXIT_DONE;
}
