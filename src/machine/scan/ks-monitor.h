/* Taking the samples that ks-readings.h describes. */
#pragma once

#include "base/ks-json.h"

/* Samples the card at one PCI address, and keeps a worker for NVML between samples. Calls block,
 * so the window makes them in a thread. */
typedef struct KsMonitor KsMonitor;

/* `host` is NULL for this computer. */
KsMonitor *ks_monitor_new(const char *host, const char *address);
void ks_monitor_free(KsMonitor *monitor);

/* Never NULL. After cancelling, the monitor is only good for freeing. */
json_t *ks_monitor_sample(KsMonitor *monitor, GCancellable *cancellable);

/* A KsRelayOp: the other computer's end. */
json_t *ks_op_readings(const json_t *args, GData **kept, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsMonitor, ks_monitor_free)
