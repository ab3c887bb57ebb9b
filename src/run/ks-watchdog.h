/* Windows resets a WDDM card that stays busy for too long, and crashes after a few such resets.
 * So whoever meets KS_WATCHDOG_RESET starts nothing more on that device. */
#pragma once

#include "model/result/ks-result.h"
#include "plan/ks-plan.h"

#define KS_WATCHDOG_ERROR (ks_watchdog_error_quark())

typedef enum {
  KS_WATCHDOG_LIKELY, /* the run was not started */
  KS_WATCHDOG_RESET,
} KsWatchdogError;

GQuark ks_watchdog_error_quark(void);

gboolean ks_error_is_reset(const GError *error);

/* Replaces `*error` if it is a fault of the device after it was busy for about its limit. */
void ks_watchdog_explain(const KsDevice *device, double busy_seconds, GError **error);

/* In seconds. The limit is on each launch, not on all steps and rounds together. */
double ks_watchdog_get_longest_launch(const KsPlan *plan, const KsTiming *timing);

/* Tries smaller sizes, and fails with KS_WATCHDOG_LIKELY if the full one looks too slow. Passes if
 * the device has no watchdog, or if the size cannot be varied. */
gboolean ks_watchdog_check(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                           KsDevice *device, GCancellable *cancellable, GError **error);
