/* One run on every device. */
#pragma once

#include "run/ks-request.h"
#include "studies/all-devices/ks-ranking.h"

/* Blocks. A device that fails is one row; it is an error only if all do. Once anything has been
 * measured, cancelling gives what there is. `on_device` may be NULL, and takes its ranking. */
KsRanking *ks_run_all_devices(const KsRunRequest *request,
                              void (*on_device)(KsRanking *ranking, gpointer data),
                              GCancellable *cancellable, GError **error);
