/* Measures a device's peaks in a worker, and remembers them. */
#pragma once

#include "model/device/ks-peaks.h"

typedef struct {
  KsPeaks peaks;
  char *problems[KS_N_PEAKS]; /* why a figure failed; otherwise NULL */
  char *save_problem;         /* why they will not be remembered; otherwise NULL */
  gboolean cancelled;
} KsMeasurement;

/* Called in the measuring thread, before each figure. */
typedef void (*KsMeasureFunc)(const KsMeasurement *so_far, KsPeak next, gpointer data);

/* Blocks. Whatever fails, and when cancelled, it keeps the figures that it has. */
KsMeasurement *ks_measure(const KsDevice *device, KsMeasureFunc on_progress, gpointer data,
                          GCancellable *cancellable);
KsMeasurement *ks_measurement_copy(const KsMeasurement *measurement);
json_t *ks_measurement_to_json(const KsMeasurement *measurement, const KsDevice *device);
void ks_measurement_free(KsMeasurement *measurement);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsMeasurement, ks_measurement_free)
