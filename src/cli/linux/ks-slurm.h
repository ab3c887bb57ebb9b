/* The server's dealings with Slurm. On a login node it runs nothing but Slurm's own commands. */
#pragma once

#include "base/ks-json.h"
#include "ipc/remote/ks-computers.h"

/* For the hello: whether this is a cluster, and of a job its node. */
json_t *ks_slurm_describe(void);

/* Has srun start the server, and hands it our input. Gives the job up, even in the queue, when the
 * client hangs up or falls silent. */
gboolean ks_slurm_serve(const KsComputer *computer, GError **error);

/* KsRelayOp items: the other end of ks-cluster-job.h. */
json_t *ks_op_submit_job(const json_t *args, GData **kept, GCancellable *cancellable,
                         GError **error);
json_t *ks_op_fetch_job(const json_t *args, GData **kept, GCancellable *cancellable,
                        GError **error);
json_t *ks_op_remove_job(const json_t *args, GData **kept, GCancellable *cancellable,
                         GError **error);
