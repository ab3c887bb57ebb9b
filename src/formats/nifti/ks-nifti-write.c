/* Writing NIfTI: version 1, which every viewer reads, unless an axis is too long for it. */
#include "array/ks-convert.h"
#include "formats/nifti/ks-nifti.h"

#include <math.h>

#define ZLIB_CONST
#include <zlib.h>

#define VECTOR_AXIS 5
#define GZIP_WINDOW (MAX_WBITS + 16)
#define GZIP_MEMORY_LEVEL 8
#define SHEAR_TOLERANCE 1e-4

typedef struct {
  KsSink *sink;
  z_stream *deflater; /* NULL for a plain file */
} Output;

static gboolean
put(Output *output, gconstpointer bytes, gsize size, gboolean last, GError **error)
{
  z_stream *deflater = output->deflater;
  const guint8 *end = (const guint8 *)bytes + size;
  guint8 packed[65536];

  if (deflater == NULL)
    return ks_sink_write(output->sink, bytes, size, error);

  deflater->next_in = bytes;
  do {
    gsize left = end - deflater->next_in;

    deflater->avail_in = MIN(left, G_MAXINT);
    deflater->next_out = packed;
    deflater->avail_out = sizeof packed;
    deflate(deflater, last && left <= G_MAXINT ? Z_FINISH : Z_NO_FLUSH);
    if (!ks_sink_write(output->sink, packed, sizeof packed - deflater->avail_out, error))
      return FALSE;
  } while (deflater->avail_out == 0 || deflater->next_in < end);
  return TRUE;
}

/* NIfTI's colour types are 8-bit. Other channels go along its fifth axis, which is for vectors. */
static gboolean
describe_values(const KsArray *array, nifti_2_header *header, GError **error)
{
  guint n_axes = array->shape.n_axes - (array->colour ? 1 : 0);
  gsize channels = array->colour ? array->shape.size[n_axes] : 1;
  gboolean rgb = array->dtype == KS_UINT8 && channels >= 3;
  guint limit = channels > 1 && !rgb ? VECTOR_AXIS - 1 : KS_NIFTI_MAX_AXES;

  if (n_axes > limit)
    return ks_fail(
        error, KS_ERROR_FILE,
        _("NIfTI has room for %u axes of this data, which has %u. Save as .npy instead."), limit,
        n_axes);

  header->dim[0] = MAX(n_axes, 1);
  for (guint axis = 1; axis <= KS_NIFTI_MAX_AXES; axis++)
    header->dim[axis] = axis <= n_axes ? (gint64)array->shape.size[n_axes - axis] : 1;
  header->datatype = (short)(!rgb            ? ks_nifti_datatype(array->dtype)
                             : channels == 3 ? DT_RGB24
                                             : DT_RGBA32);
  header->bitpix = (short)(8 * (rgb ? channels : ks_dtype_size(array->dtype)));
  header->scl_slope = 1;
  if (channels > 1 && !rgb) {
    header->dim[0] = VECTOR_AXIS;
    header->dim[VECTOR_AXIS] = (gint64)channels;
    header->intent_code = NIFTI_INTENT_VECTOR;
  }
  return TRUE;
}

/* A qform cannot shear, as a tilted gantry does, and one that disagrees would mislead viewers. */
static void
describe_affine(const KsGeometry *geometry, nifti_2_header *header)
{
  nifti_dmat44 matrix = {0};

  memcpy(matrix.m, geometry->affine, sizeof geometry->affine);
  for (int i = 0; i < 4; i++) {
    header->srow_x[i] = matrix.m[0][i];
    header->srow_y[i] = matrix.m[1][i];
    header->srow_z[i] = matrix.m[2][i];
  }
  header->sform_code = geometry->space;

  double turn[3], shift[3], step[3], handedness;
  nifti_dmat44_to_quatern(matrix, &turn[0], &turn[1], &turn[2], &shift[0], &shift[1], &shift[2],
                          &step[0], &step[1], &step[2], &handedness);

  nifti_2_header rigid = *header;
  rigid.qform_code = geometry->space;
  rigid.quatern_b = turn[0];
  rigid.quatern_c = turn[1];
  rigid.quatern_d = turn[2];
  rigid.qoffset_x = shift[0];
  rigid.qoffset_y = shift[1];
  rigid.qoffset_z = shift[2];
  rigid.pixdim[0] = handedness;
  for (int axis = 0; axis < 3; axis++)
    rigid.pixdim[axis + 1] = step[axis];

  nifti_dmat44 back = ks_nifti_rotation(&rigid);
  for (int i = 0; i < 9; i++) {
    if (fabs(back.m[i / 3][i % 3] - matrix.m[i / 3][i % 3]) > SHEAR_TOLERANCE * step[i % 3])
      return;
  }
  *header = rigid;
}

static void
describe_geometry(const KsGeometry *geometry, nifti_2_header *header)
{
  for (int axis = 0; axis <= KS_NIFTI_MAX_AXES; axis++)
    header->pixdim[axis] = 1;
  for (int axis = 0; axis < 3; axis++) {
    if (geometry->spacing[axis] > 0)
      header->pixdim[axis + 1] = geometry->spacing[axis];
  }
  if (geometry->spacing[0] > 0 || geometry->space > 0)
    header->xyzt_units = NIFTI_UNITS_MM;
  if (geometry->time_step > 0) {
    header->pixdim[4] = geometry->time_step;
    header->xyzt_units |= NIFTI_UNITS_SEC;
  }
  if (geometry->space > 0)
    describe_affine(geometry, header);
}

static gboolean
put_header(Output *output, nifti_2_header *two, GError **error)
{
  static const nifti1_extender no_extensions;
  nifti_1_header one = {.sizeof_hdr = sizeof one,
                        .regular = 'r',
                        .vox_offset = sizeof one + sizeof no_extensions,
                        .magic = "n+1"};
  gboolean fits = TRUE;

  for (int axis = 1; axis <= KS_NIFTI_MAX_AXES; axis++)
    fits = fits && two->dim[axis] <= G_MAXINT16;
  KS_NIFTI_COPY_FIELDS(&one, two); /* NOLINT(*-narrowing-conversions) */
  two->sizeof_hdr = sizeof *two;
  two->vox_offset = sizeof *two + sizeof no_extensions;
  memcpy(two->magic, "n+2\0\r\n\x1a\n", sizeof two->magic);

  return (fits ? put(output, &one, sizeof one, FALSE, error)
               : put(output, two, sizeof *two, FALSE, error)) &&
         put(output, &no_extensions, sizeof no_extensions, FALSE, error);
}

static gboolean
put_planes(Output *output, const KsArray *array, gsize channels, GError **error)
{
  gsize size = ks_dtype_size(array->dtype), n_voxels = array->count / channels;
  guint8 block[KS_BLOCK * sizeof(double)];

  for (gsize channel = 0; channel < channels; channel++) {
    for (gsize start = 0; start < n_voxels; start += KS_BLOCK) {
      gsize count = MIN(KS_BLOCK, n_voxels - start);

      ks_copy_strided(block, 1, (const guint8 *)array->data + (start * channels + channel) * size,
                      channels, count, size);
      if (!put(output, block, count * size, channel + 1 == channels && start + count == n_voxels,
               error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
ks_nifti_write(KsArray *given, KsSink *sink, GError **error)
{
  g_autoptr(KsArray) array =
      ks_array_convert(given, given->dtype == KS_FLOAT16 ? KS_FLOAT32 : given->dtype, NULL, error);
  nifti_2_header header = {0};
  z_stream deflater = {0};
  Output output = {sink, json_object_get(sink->options, "compression") != NULL ? &deflater : NULL};

  if (array == NULL || !describe_values(array, &header, error))
    return FALSE;
  describe_geometry(&given->geometry, &header);
  if (deflateInit2(&deflater, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return ks_sink_fail(error);

  gboolean written = put_header(&output, &header, error) &&
                     (header.intent_code == NIFTI_INTENT_VECTOR
                          ? put_planes(&output, array, header.dim[VECTOR_AXIS], error)
                          : put(&output, array->data, ks_array_bytes(array), TRUE, error));
  deflateEnd(&deflater);
  return written;
}
