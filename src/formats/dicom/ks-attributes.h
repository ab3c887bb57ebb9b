/* Turns the elements of a data set into the fields of a header and its frames. */
#pragma once

#include "formats/dicom/ks-elements.h"
#include "formats/dicom/ks-header.h"

/* What can be used only once the whole data set has been seen. */
typedef struct {
  KsElements elements;
  KsElement pixels, per_frame, dose_offsets, palette_layout, palette[3];
  KsFrame shared;
  double n_frames, dose_scale;
  gboolean bad_scale;
} KsAttributes;

/* Reads up to the pixels, if there are any. */
KsAttributes ks_attributes_read(KsDicomHeader *header, const guint8 *bytes, gsize size);

/* Fills in the header's frames, which must exist, and its palette. */
void ks_attributes_apply(KsAttributes *attributes, KsDicomHeader *header);

/* The unit normal of a frame that has an orientation. */
void ks_frame_get_normal(const KsFrame *frame, double normal[3]);
