/* The timed run of the open experiment, from when it is asked for. Signals:
 *   "progress" (KsRunStage, const char *phase, double fraction)   also while it waits
 *   "started"                                  it has taken its copy of the experiment
 *   "device-done" (KsResult *pending)          the baselines are still to come
 *   "ended" (KsResult *, const GError *)       with one of the two
 *   "cancelled"                                nothing more of that run is told
 *   "changed"                                  one of the answers below may have */
#pragma once

#include "run/ks-run.h"
#include "workspace/ks-job.h"

#define KS_TYPE_RUN_CONTROLLER (ks_run_controller_get_type())
G_DECLARE_FINAL_TYPE(KsRunController, ks_run_controller, KS, RUN_CONTROLLER, GObject)

/* Run dispose on it before the workspace goes. */
KsRunController *ks_run_controller_new(KsWorkspace *workspace);

/* Trusts the experiment, and runs it in place of any run under way: after the studies in the queue,
 * and once the scan has ended and added files have found their arguments. */
void ks_run_controller_start(KsRunController *self);

/* The same, and this one run also times the user's script. */
void ks_run_controller_compare(KsRunController *self, KsScript *script);

/* The last one given to that, or NULL. */
const KsScript *ks_run_controller_get_script(KsRunController *self);

/* The same as the last, after the user has overruled the last run's KS_WATCHDOG_LIKELY. */
void ks_run_controller_insist(KsRunController *self);

void ks_run_controller_cancel(KsRunController *self);
void ks_run_controller_skip(KsRunController *self);

/* Whether a run waits or is under way; and whether it only waits. */
gboolean ks_run_controller_is_busy(KsRunController *self);
gboolean ks_run_controller_is_waiting(KsRunController *self);
gboolean ks_run_controller_can_skip(KsRunController *self);

/* Whether the source or the form has changed since the last run started. */
gboolean ks_run_controller_is_outdated(KsRunController *self);
