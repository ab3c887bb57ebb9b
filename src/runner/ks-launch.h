/* Launching the session's steps. */
#pragma once

#include "model/experiment/ks-experiment.h"
#include "runner/ks-backend.h"
#include "runner/ks-tiling.h"

typedef struct {
  char *name;
  KsFunction *function;
  KsWhen when;
  GArray *changing; /* the arguments that are set anew for each launch */
  guint n_args, n_axes;
  KsTiling tiling;
  gsize global[3], local[3];
  gsize *by_round; /* `global` and `local` for each round, or NULL */
  double seconds;  /* event time in the last execution, over all rounds */
} KsLaunch;

/* Adds a step to the session, with its arguments set. */
gboolean ks_launch_add(const json_t *description, GError **error);
void ks_launch_free(KsLaunch *launch);

typedef struct {
  double wall;             /* from the first launch until the device is idle */
  double kernel;           /* the sum of the launches' event times */
  double longest;          /* the largest of those */
  gboolean by_wall_clock;  /* the driver's times were false, so those two come from `wall` */
  double upload, download; /* of a conveyor whose slabs take turns; they are not in `wall` */
} KsExecution;

void ks_execution_add(KsExecution *sum, const KsExecution *part);

/* Every round of every step. With `announce`, the parent is told when the kernel really starts,
 * and applies the user's time limit from then. */
gboolean ks_launch_all(gboolean announce, KsExecution *execution, GError **error);

/* Only queues one round, which is not timed. */
gboolean ks_launch_round(GError **error);

/* Waits for the queue, unless `status` is an error already, and words what went wrong. As for a
 * worker that dies, the message of KS_ERROR_CRASHED is only how the kernel ended. */
gboolean ks_launch_finish(KsDriverStatus status, GError **error);
