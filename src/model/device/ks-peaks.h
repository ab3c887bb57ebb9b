/* The most that a device was measured to do, and where that is remembered. */
#pragma once

#include "model/device/ks-device.h"

#define KS_PEAKS_VERSION 1

typedef enum {
  KS_PEAK_MEMORY, /* bytes a second */
  KS_PEAK_FP32,   /* operations a second */
  KS_PEAK_FP64,
  KS_PEAK_UPLOAD, /* bytes a second */
  KS_PEAK_DOWNLOAD,
  KS_PEAK_LAUNCH, /* seconds */
  KS_N_PEAKS,
} KsPeak;

/* Plain data; 0 is "not measured". */
typedef struct {
  double best[KS_N_PEAKS];
  /* What code that takes no care gets: arithmetic in which each step waits for the last, and
   * transfers from ordinary memory. */
  double plain[KS_N_PEAKS];
  gint64 time; /* of the latest figure, in seconds since 1970 */
} KsPeaks;

/* "fp32", for JSON. */
const char *ks_peak_key(KsPeak peak);
const char *ks_peak_unit(KsPeak peak);
gboolean ks_peak_applies(KsPeak peak, const KsDevice *device);

/* Null if nothing was measured. Reading takes anything that is not a figure for "not measured". */
json_t *ks_peaks_to_json(const KsPeaks *peaks);
KsPeaks ks_peaks_from_json(const json_t *object);

/* The same with the format, its version and the device. */
json_t *ks_peaks_make_document(const KsDevice *device, const KsPeaks *peaks);

/* A device that was never measured with this driver is no error: `peaks` is then all zeros. */
gboolean ks_peaks_load(const KsDevice *device, KsPeaks *peaks, GError **error);

/* Figures that `peaks` lacks keep their earlier values. A file from a later release is refused. */
gboolean ks_peaks_save(const KsDevice *device, const KsPeaks *peaks, GError **error);
