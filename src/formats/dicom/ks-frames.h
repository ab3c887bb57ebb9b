/* Where a series' frames lie: their order, their geometry, and what is odd about them. */
#pragma once

#include "formats/dicom/ks-header.h"

/* Sorts a list of KsFrame. Returns the axes that come before a frame's own:
 * none, the slices, or repeats and slices. */
KsShape ks_frames_arrange(KsDataSource *source, GPtrArray *frames, KsGeometry *geometry);

/* Whether two frames face the same way, or neither says. */
gboolean ks_frames_are_parallel(const KsFrame *a, const KsFrame *b);
