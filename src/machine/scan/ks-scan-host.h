/* Scanning another computer: both ends of it. Calls block. */
#pragma once

#include "ipc/remote/ks-host.h"

/* Its facts, as ks_scan_facts() gives them there; with `tests`, after ks_scan_test_devices(). */
json_t *ks_scan_host(KsHost *host, gboolean tests, GCancellable *cancellable, GError **error);

/* A KsRelayOp. */
json_t *ks_op_scan(const json_t *args, GData **kept, GCancellable *cancellable, GError **error);
