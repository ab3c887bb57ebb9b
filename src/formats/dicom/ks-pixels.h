/* One DICOM frame, from the bytes in its file to its stored values. */
#pragma once

#include "formats/dicom/ks-header.h"

/* Writes ks_dicom_header_count() values of the header's type, a pixel's samples together, with YBR
 * as RGB. Any thread may call it. */
gboolean ks_pixels_read(const KsFrame *frame, gpointer values, GError **error);

/* Whether ks_pixels_read() converts the colours. */
gboolean ks_pixels_are_ybr(const KsDicomHeader *header);
