/* The same work on other devices, timed and compared with the chosen one. Each call follows
 * ks_execute(), adds to the result's baselines, blocks, and fails only if cancelled. */
#pragma once

#include "run/ks-prepare.h"

/* Every opponent that a provider has for the chosen device. One that cannot win gets little time.
 */
gboolean ks_time_baselines(KsPrepared *self, GError **error);

/* Each KsDevice of `rivals` in full, with `on_device_done` after each. The result is then one to
 * rank, and has no verdict. */
gboolean ks_time_rivals(KsPrepared *self, GPtrArray *rivals, GError **error);

/* For an untimed run: on the widened route, executes the kernel as written too, and compares. */
gboolean ks_check_widened(KsPrepared *self, GError **error);

/* Gives the request's `on_device_done` a copy of what there is so far. */
void ks_hand_out_pending(const KsRunRequest *request, const KsResult *result);
