/* kernelscope-cli: the window's engine, for servers, batch jobs and tests. */
#include "base/ks-config.h"
#include "cli/ks-cli-host.h"
#include "cli/ks-cli.h"
#include "cli/ks-console.h"

#include <stdio.h>

static const struct {
  const char *name;
  KsExit (*run)(GStrv *argv);
  const char *summary;
} commands[] = {
    {"devices", ks_cli_devices, N_("List the GPUs, the CPU and their drivers")},
    {"readings", ks_cli_readings, N_("Show each card’s load, memory, temperature and power")},
    {"doctor", ks_cli_doctor, N_("Say why a GPU is not usable, and how to fix it")},
    {"measure", ks_cli_measure, N_("Measure a device’s bandwidth, arithmetic and transfers")},
    {"inspect", ks_cli_inspect, N_("Show what a data file or a kernel file holds")},
    {"examples", ks_cli_examples, N_("List the bundled examples")},
    {"check", ks_cli_check, N_("Find an OpenCL kernel’s bad reads and races, with Oclgrind")},
    {"export", ks_cli_export, N_("Write a kernel and its data as a C or CUDA project")},
    {"run", ks_cli_run,
     N_("Run a kernel, an experiment or an example, and time it against the CPU")},
    {"batch", ks_cli_batch, N_("Take a folder of cases through a kernel or a chain")},
    {"sweep", ks_cli_sweep, N_("Find the size at which the device starts to win")},
    {"all-devices", ks_cli_all_devices, N_("Time a kernel on every device")},
    {"tune", ks_cli_tune, N_("Find the fastest work-group or block sizes and macro values")},
    {"report", ks_cli_report, N_("Show a saved result, or write it as HTML, PDF or CSV")},
    {"computers", ks_cli_computers, N_("List, add or remove other computers and clusters")},
    {"jobs", ks_cli_jobs, N_("List the cohorts on clusters, and fetch their tables")},
    {"serve", ks_cli_serve, N_("Answer another computer’s Kernelscope, over ssh")},
};

static void
print_usage(FILE *stream)
{
  fprintf(stream, "%s\n\n", _("Usage: kernelscope-cli COMMAND [OPTION…]"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(stream, "  %-12s %s\n", commands[i].name, _(commands[i].summary));
  fprintf(stream, "\n%s\n",
          _("Add --help to a command for its options.\nExit status: 0 done, 1 failed, 2 wrong "
            "usage, 3 ran but the outputs differ."));
}

static KsExit
dispatch(char **argv)
{
  const char *name = argv[0] != NULL ? argv[0] : "";

  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(name, commands[i].name)) {
      g_auto(GStrv) rest = g_strdupv(argv);

      return commands[i].run(&rest);
    }
  }
  if (g_str_equal(name, "--version")) {
    ks_cli_print("Kernelscope %s\n", KS_VERSION);
    return KS_EXIT_DONE;
  }

  gboolean asked =
      g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help");
  if (!asked && *name != '\0') {
    g_autofree char *complaint = g_strdup_printf(_("There is no command “%s”."), name);

    ks_cli_warn(complaint);
  }
  print_usage(asked ? stdout : stderr);
  return asked ? KS_EXIT_DONE : KS_EXIT_USAGE;
}

int
main(int argc, char **argv)
{
  ks_init();

  g_auto(GStrv) words = ks_console_open(argv);
  KsExit status = dispatch(words + 1);
  ks_cli_disconnect();
  if (fflush(stdout) != 0 || ferror(stdout)) {
    ks_cli_warn(_("The output could not be written."));
    return KS_EXIT_FAILED;
  }
  return status;
}
