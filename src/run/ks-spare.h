/* A worker that has opened a GPU ahead of a timed run, since that can take a driver two seconds.
 * It has built nothing, and tells the run what the opening took, so "First run" stays the same. */
#pragma once

#include "ipc/ks-worker.h"
#include "model/device/ks-device.h"

/* Blocks until it has been taken or cancelled, or some minutes have passed. There is only one. */
void ks_spare_keep(const KsDevice *device, GCancellable *cancellable);

/* NULL if there is none for that device. Waits for one that is still opening. */
KsWorker *ks_spare_take(const KsDevice *device, GCancellable *cancellable);
