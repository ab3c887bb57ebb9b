/* An allocation for one client. */
#include "cli/linux/ks-slurm.h"

#include "base/ks-platform.h"
#include "ipc/remote/ks-frames.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define CHUNK 65536

json_t *
ks_slurm_describe(void)
{
  g_autofree char *srun = g_find_program_in_path("srun");

  return json_pack("{sb ss*}", "has_slurm", srun != NULL, "node", g_getenv("SLURMD_NODENAME"));
}

static gboolean
pass_some(GOutputStream *to)
{
  struct pollfd input = {STDIN_FILENO, POLLIN};
  char chunk[CHUNK];
  gssize size =
      poll(&input, 1, KS_SILENCE_SECONDS * 1000) > 0 ? read(STDIN_FILENO, chunk, CHUNK) : 0;

  return size > 0 && g_output_stream_write_all(to, chunk, size, NULL, NULL, NULL);
}

static gpointer
pass_input(gpointer data)
{
  g_autoptr(GSubprocess) srun = data;

  while (pass_some(g_subprocess_get_stdin_pipe(srun)))
    continue;
  /* A server that has started then has a moment to clean up. */
  g_output_stream_close(g_subprocess_get_stdin_pipe(srun), NULL, NULL);
  g_usleep(G_USEC_PER_SEC);
  g_subprocess_send_signal(srun, SIGTERM);
  return NULL;
}

gboolean
ks_slurm_serve(const KsComputer *computer, GError **error)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autofree char *program = ks_platform_program_path();

  /* Otherwise Slurm holds back what does not end in a newline. */
  g_strv_builder_add_many(builder, "srun", "--unbuffered", NULL);
  ks_computer_add_slurm_options(computer, builder);
  /* Where no GPU is asked for, Slurm may leave all of them in view. */
  if (computer->gpus == 0)
    g_strv_builder_add_many(builder, "env", "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=", NULL);
  g_strv_builder_add_many(builder, program, "serve", NULL);

  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autoptr(GSubprocess) srun =
      g_subprocess_newv((const char *const *)words, G_SUBPROCESS_FLAGS_STDIN_PIPE, error);
  if (srun == NULL)
    return FALSE;
  g_thread_unref(g_thread_new("input", pass_input, g_object_ref(srun)));
  return g_subprocess_wait(srun, NULL, error);
}
