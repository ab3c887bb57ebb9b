/* Whether the system would reset a card in mid-kernel, judged before the kernel is launched. */
#pragma once

#include "plan/ks-plan.h"
#include "run/ks-watchdog.h"

/* Tries smaller sizes, and fails with KS_WATCHDOG_LIKELY if the full one looks too slow. Passes if
 * the device has no watchdog, or if the size cannot be varied. `share` is the part of the data that
 * one launch gets, which is less than 1 in slabs. */
gboolean ks_watchdog_check(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                           KsDevice *device, double share, GCancellable *cancellable,
                           GError **error);
