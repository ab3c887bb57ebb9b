/* --host: the commands that use devices can use another computer's. */
#pragma once

#include "base/ks-json.h"
#include "ipc/remote/ks-computers.h"

/* For a command's list of options. */
extern const GOptionEntry ks_cli_host_entries[];
#define KS_HOST_ENTRIES ks_cli_host_entries[0], ks_cli_host_entries[1]

/* Those that fill in a KsComputer's request to Slurm. */
// clang-format off
#define KS_SLURM_ENTRIES(computer) \
  {"partition", 0, 0, G_OPTION_ARG_STRING, &(computer)->partition, \
   N_("Slurm’s partition"), N_("NAME")}, \
  {"account", 0, 0, G_OPTION_ARG_STRING, &(computer)->account, \
   N_("The account to charge"), N_("NAME")}, \
  {"gpus", 0, 0, G_OPTION_ARG_INT, &(computer)->gpus, \
   N_("GPUs to ask Slurm for (default 1)"), N_("COUNT")}, \
  {"cores", 0, 0, G_OPTION_ARG_INT, &(computer)->cores, \
   N_("Cores to ask Slurm for (default 4)"), N_("COUNT")}, \
  {"minutes", 0, 0, G_OPTION_ARG_INT, &(computer)->minutes, \
   N_("The time limit to ask Slurm for (default 60)"), N_("COUNT")}
// clang-format on

/* NULL without --host. */
const char *ks_cli_get_host(void);

/* As it was saved, with any consent that has just been given. */
KsComputer *ks_cli_dup_computer(GError **error);

/* Of this computer, or of the one that --host names, which then stays connected. */
json_t *ks_cli_scan(gboolean tests, GError **error);

void ks_cli_disconnect(void);
