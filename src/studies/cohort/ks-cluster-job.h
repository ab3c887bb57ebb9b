/* A cohort whose data is on a cluster, as a Slurm job array that goes on without this computer.
 * A record of each is kept here, so that its table can be fetched later. Calls block. */
#pragma once

#include "base/ks-json.h"
#include "ipc/remote/ks-computers.h"
#include "model/experiment/ks-experiment.h"

typedef struct {
  char *id; /* ours */
  char *host, *title;
  gint64 number; /* Slurm's */
  GDateTime *time;
  json_t *rows;  /* as "batch --json" has its cases, when they were last fetched */
  guint n_tasks; /* that were then waiting or running */
} KsClusterJob;

void ks_cluster_job_free(KsClusterJob *self);

/* `words` are options of "batch", with the cluster's paths. `varied` names the inputs that they
 * give; any other file that the experiment reads is refused. With `only_lists`, the job has its
 * rows but is neither submitted nor kept. */
KsClusterJob *ks_cluster_job_submit(const KsComputer *computer, const KsExperiment *experiment,
                                    GStrv varied, GStrv words, gboolean only_lists,
                                    GCancellable *cancellable, GError **error);

/* KsClusterJob, the newest first. */
GPtrArray *ks_cluster_jobs_list(void);

/* Connects, unless it had ended before; with `stops`, cancels what is left. Once it has ended,
 * its folder on the cluster is removed. */
gboolean ks_cluster_job_fetch(KsClusterJob *self, gboolean stops, GCancellable *cancellable,
                              GError **error);

/* Deletes the record. */
void ks_cluster_job_forget(const KsClusterJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsClusterJob, ks_cluster_job_free)
