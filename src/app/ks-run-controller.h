/* Runs an experiment in a thread and shows its course on the Results page. Emits "changed" when
 * the answer to one of the questions below does, "ended" with a run's error or NULL, and
 * "choice-needed" when a run stops because a series or an array has yet to be chosen. */
#pragma once

#include "app/results/ks-results-page.h"

#define KS_TYPE_RUN_CONTROLLER (ks_run_controller_get_type())
G_DECLARE_FINAL_TYPE(KsRunController, ks_run_controller, KS, RUN_CONTROLLER, GObject)

KsRunController *ks_run_controller_new(KsResultsPage *page);

/* The experiment and the list of devices are copied. */
void ks_run_controller_start(KsRunController *self, const KsExperiment *experiment,
                             KsInputs *inputs, KsDevice *device, GPtrArray *devices);

/* Takes effect at once: nothing more of that run is shown, and another can be started. */
void ks_run_controller_cancel(KsRunController *self);
void ks_run_controller_skip(KsRunController *self);

gboolean ks_run_controller_is_running(KsRunController *self);
gboolean ks_run_controller_can_skip(KsRunController *self);

/* A request that owns copies of its parts, for a thread. */
KsRunRequest *ks_run_request_new(const KsExperiment *experiment, KsInputs *inputs, KsDevice *device,
                                 GPtrArray *devices);
void ks_run_request_free(gpointer data);

/* Held by the thread that takes samples: a cancelled run must have let go of the device before
 * the next one is timed. */
void ks_timing_lock(void);
void ks_timing_unlock(void);

/* Offers to go on after KS_WATCHDOG_LIKELY. ks_alert_finish() gives "run" for yes. */
void ks_ask_about_watchdog(GtkWidget *parent, const GError *warning, GAsyncReadyCallback callback,
                           gpointer data);
