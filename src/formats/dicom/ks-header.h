/* What one DICOM file says of its pictures. No element about the patient is ever read. */
#pragma once

#include "formats/dicom/ks-gdcm.h"
#include "formats/ks-format.h"

#define KS_DICOM_TEXT 65

typedef struct KsDicomHeader KsDicomHeader;

/* Lengths are millimetres, and directions are DICOM's: to the left, the back and the head. */
typedef struct {
  const KsDicomHeader *header;
  gsize index;
  gsize offset, length; /* of its fragments in the data set, if it is compressed */
  double slope, intercept;
  double position[3], orientation[6];
  gboolean has_position, has_orientation;
  double pixel_spacing[2]; /* between rows, then between columns */
  double thickness, slice_spacing;
  double depth; /* along the normal; set when the frames are ordered */
} KsFrame;

struct KsDicomHeader {
  const char *path;
  GError *error; /* why it gives no picture. The fields before the fault are still filled in */
  gboolean is_dicom;

  char kind[KS_DICOM_TEXT], series[KS_DICOM_TEXT], instance[KS_DICOM_TEXT]; /* UIDs */
  char modality[17], description[KS_DICOM_TEXT], photometric[17];
  char image_type[KS_DICOM_TEXT], burned_in[17];
  double series_number, instance_number, acquisition_number;

  guint rows, columns, samples, bits, bits_stored, high_bit;
  gboolean is_signed, is_float, planar, big_endian, in_words, has_modality_table;
  KsDtype dtype;
  KsCodec codec;
  guint16 *palette; /* RGB for each stored value, or NULL */
  gboolean wide_palette;

  gsize start, size; /* where the data set begins in the file, and its size once inflated */
  gsize pixels;      /* where they begin in the data set */
  gboolean deflated;
  GBytes *inflated; /* kept if several frames need it */
  gsize n_frames;
  gboolean has_more; /* it holds more frames than it declares */
  KsFrame *frames;
};

gboolean ks_dicom_header_recognize(const KsDataSource *source);

/* Never NULL: see `error`. `path` must outlive it. Any thread may call it. */
KsDicomHeader *ks_dicom_header_read(const char *path);
void ks_dicom_header_free(KsDicomHeader *header);

/* The data set again: a folder's files are not all kept in memory. */
GBytes *ks_dicom_header_open(const KsDicomHeader *header, GError **error);

/* The number of values in a frame. */
gsize ks_dicom_header_count(const KsDicomHeader *header);

/* Whether uncompressed pixels come in pairs that share their colour. */
gboolean ks_dicom_header_is_subsampled(const KsDicomHeader *header);

/* Puts the file's name before an error, if `source` is its folder. Is FALSE. */
gboolean ks_dicom_header_blame(const KsDicomHeader *header, const KsDataSource *source,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsDicomHeader, ks_dicom_header_free)
