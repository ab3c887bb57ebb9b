/* A device's peaks as a list. */
#pragma once

#include "studies/peaks/ks-measure.h"

#include <adwaita.h>

#define KS_TYPE_PEAKS_VIEW (ks_peaks_view_get_type())
G_DECLARE_FINAL_TYPE(KsPeaksView, ks_peaks_view, KS, PEAKS_VIEW, AdwBin)

/* Shows what is remembered of `device`, which may be NULL, and follows new measurements. */
void ks_peaks_view_follow(KsPeaksView *self, KsDevice *device);

/* Shows one measurement instead, finished or not. */
void ks_peaks_view_show(KsPeaksView *self, const KsDevice *device,
                        const KsMeasurement *measurement);
