/* Decodes DICOM frames into one array, on every core. */
#pragma once

#include "formats/dicom/ks-header.h"

/* `frames` are KsFrame of one size, and `shape` holds the axes before a frame's own. The array has
 * the narrowest type that holds the rescaled values. */
KsArray *ks_volume_read(KsDataSource *source, const GPtrArray *frames, KsShape shape,
                        GError **error);
