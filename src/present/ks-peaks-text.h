/* A device's peaks in words. */
#pragma once

#include "model/device/ks-peaks.h"

const char *ks_peak_label(KsPeak peak);

/* "4.38 TB/s", "64.5 TFLOP/s", "7.50 µs". */
char *ks_peak_format(KsPeak peak, double value);

/* "9.10 GB/s from ordinary memory", or NULL where that is no different from the best. */
char *ks_peaks_dup_plain_text(const KsPeaks *peaks, KsPeak peak);

/* What stands in a figure's row: its value, or why it has none. */
char *ks_peaks_dup_value(const KsDevice *device, const KsPeaks *peaks, KsPeak peak);
