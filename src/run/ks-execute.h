/* The chosen device's part in a run. Blocks. */
#pragma once

#include "run/ks-prepare.h"

/* Executes under guard, and compares with the user's reference files. For a timed purpose it then
 * takes the samples and looks for mistakes. Adds all that to the result, and ends the worker. */
gboolean ks_execute(KsPrepared *self, GError **error);

/* Its parts, for a chain, which takes its samples as a whole. The worker stays. */
gboolean ks_execute_unsampled(KsPrepared *self, GError **error);
void ks_result_note_sampling(KsResult *result, const KsDeviceRun *sampled, gboolean has_reach);
