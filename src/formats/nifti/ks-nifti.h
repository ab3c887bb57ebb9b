/* What the NIfTI reader and writer share. Both work on a NIfTI-2 header, which holds either. */
#pragma once

#include "formats/ks-format.h"

#include <nifti2_io.h>

#define KS_NIFTI_MAX_AXES 7

/* The versions name these fields alike, and give them different types. */
#define KS_NIFTI_COPY_FIELDS(to, from)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    for (int i = 0; i <= KS_NIFTI_MAX_AXES; i++) {                                                 \
      (to)->dim[i] = (from)->dim[i];                                                               \
      (to)->pixdim[i] = (from)->pixdim[i];                                                         \
    }                                                                                              \
    for (int i = 0; i < 4; i++) {                                                                  \
      (to)->srow_x[i] = (from)->srow_x[i];                                                         \
      (to)->srow_y[i] = (from)->srow_y[i];                                                         \
      (to)->srow_z[i] = (from)->srow_z[i];                                                         \
    }                                                                                              \
    (to)->datatype = (from)->datatype;                                                             \
    (to)->bitpix = (from)->bitpix;                                                                 \
    (to)->intent_code = (from)->intent_code;                                                       \
    (to)->scl_slope = (from)->scl_slope;                                                           \
    (to)->scl_inter = (from)->scl_inter;                                                           \
    (to)->xyzt_units = (from)->xyzt_units & 0x3f;                                                  \
    (to)->qform_code = (from)->qform_code;                                                         \
    (to)->sform_code = (from)->sform_code;                                                         \
    (to)->quatern_b = (from)->quatern_b;                                                           \
    (to)->quatern_c = (from)->quatern_c;                                                           \
    (to)->quatern_d = (from)->quatern_d;                                                           \
    (to)->qoffset_x = (from)->qoffset_x;                                                           \
    (to)->qoffset_y = (from)->qoffset_y;                                                           \
    (to)->qoffset_z = (from)->qoffset_z;                                                           \
  }                                                                                                \
  G_STMT_END

/* DT_UNKNOWN for float16, which NIfTI lacks. */
int ks_nifti_datatype(KsDtype dtype);

/* The header's qform. */
nifti_dmat44 ks_nifti_rotation(const nifti_2_header *header);

/* Gzipped if the sink has the option "compression". */
gboolean ks_nifti_write(KsArray *given, KsSink *sink, GError **error);
