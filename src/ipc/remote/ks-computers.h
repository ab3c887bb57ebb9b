/* The other computers that the user has added, in a file that window and command line share. It
 * holds no secret: ssh does all the logging in. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  char *name;           /* as ssh takes it: "gpu1" or "ann@gpu1.example.org" */
  char *program;        /* kernelscope-cli there; "" to look for it */
  gboolean allows_data; /* the user has agreed that data goes there */

  /* What is asked of Slurm. The first two may be "". */
  gboolean is_cluster;
  char *partition, *account;
  int gpus, cores, minutes;
} KsComputer;

KsComputer *ks_computer_new(const char *name);
KsComputer *ks_computer_copy(const KsComputer *from);
void ks_computer_free(KsComputer *self);

/* Refuses what could be taken for an option, or mean something to a shell. */
gboolean ks_computer_check(const KsComputer *self, GError **error);

/* The options of srun or sbatch that ask for that, for a computer that has been checked. */
void ks_computer_add_slurm_options(const KsComputer *self, GStrvBuilder *words);

/* Without a user's name. */
const char *ks_computer_name_shorten(const char *name);

/* KsComputer. */
GPtrArray *ks_computers_load(GError **error);

/* The one that was saved under that name, or else a new one. */
KsComputer *ks_computers_dup(const char *name, GError **error);
gboolean ks_computers_save(const KsComputer *computer, GError **error);
gboolean ks_computers_remove(const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsComputer, ks_computer_free)
