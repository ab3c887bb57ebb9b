/* Reading NIfTI-1 and NIfTI-2. nifticlib gives the headers and the quaternions; its own reader
 * trusts the header's sizes, and turns NaN into 0. */
#include "formats/nifti/ks-nifti.h"

#include "base/ks-parallel.h"
#include "formats/ks-stream.h"

#include <math.h>

#define FLOAT32_WHOLE_LIMIT 0x1p24

typedef struct {
  nifti_2_header fields;
  int byte_order;
  gboolean paired; /* the values are in an .img file beside this one */
} Header;

typedef struct {
  const KsArray *stored;
  double slope, intercept;
} Scaling;

int
ks_nifti_datatype(KsDtype dtype)
{
  static const int datatypes[KS_N_DTYPES] = {
      [KS_INT8] = DT_INT8,       [KS_UINT8] = DT_UINT8,   [KS_INT16] = DT_INT16,
      [KS_UINT16] = DT_UINT16,   [KS_INT32] = DT_INT32,   [KS_UINT32] = DT_UINT32,
      [KS_INT64] = DT_INT64,     [KS_UINT64] = DT_UINT64, [KS_FLOAT32] = DT_FLOAT32,
      [KS_FLOAT64] = DT_FLOAT64,
  };

  return datatypes[dtype];
}

static gboolean
read_header(KsStream *stream, Header *header)
{
  union {
    guint32 size;
    nifti_1_header one;
    nifti_2_header two;
  } file;

  if (!ks_stream_read(stream, &file, sizeof file.one))
    return FALSE;

  gboolean swapped = file.size > G_MAXUINT16;
  guint32 size = swapped ? GUINT32_SWAP_LE_BE(file.size) : file.size;
  int version = size == sizeof file.one ? 1 : 2;
  if (version == 2 &&
      (size != sizeof file.two ||
       !ks_stream_read(stream, (char *)&file + sizeof file.one, size - sizeof file.one)))
    return FALSE;
  if (swapped)
    swap_nifti_header(&file, version);

  if (version == 1) {
    KS_NIFTI_COPY_FIELDS(&header->fields, &file.one);
    header->fields.vox_offset =
        fabsf(file.one.vox_offset) < 1e18 ? (gint64)file.one.vox_offset : -1;
  } else {
    header->fields = file.two;
  }

  const char *magic = version == 1 ? file.one.magic : file.two.magic;
  header->byte_order = swapped ? G_BIG_ENDIAN + G_LITTLE_ENDIAN - G_BYTE_ORDER : G_BYTE_ORDER;
  header->paired = magic[1] == 'i';
  /* Some writers leave the offset at 0; the values then follow the extension flag. */
  if (!header->paired && header->fields.vox_offset >= 0 && header->fields.vox_offset < size)
    header->fields.vox_offset = size + sizeof(nifti1_extender);
  return magic[0] == 'n' && (magic[1] == '+' || header->paired) && magic[2] == '0' + version;
}

static gboolean
recognize(const KsDataSource *source)
{
  g_autoptr(KsStream) stream = ks_stream_new_whole(source);

  return read_header(stream, &(Header){0});
}

static gboolean
find_shape(const nifti_2_header *header, KsShape *shape)
{
  gint64 n_axes = header->dim[0];

  if (n_axes < 1 || n_axes > KS_NIFTI_MAX_AXES)
    return FALSE;
  for (gint64 axis = n_axes; axis > 0; axis--) {
    if (header->dim[axis] < 0)
      return FALSE;
    shape->size[shape->n_axes++] = header->dim[axis];
  }
  return TRUE;
}

static gboolean
find_type(int datatype, KsDtype *dtype, KsShape *shape, GError **error)
{
  if (datatype == DT_RGB24 || datatype == DT_RGBA32) {
    *dtype = KS_UINT8;
    shape->size[shape->n_axes++] = datatype == DT_RGB24 ? 3 : 4;
    return TRUE;
  }
  for (*dtype = 0; datatype != DT_UNKNOWN && *dtype < KS_N_DTYPES; (*dtype)++) {
    if (ks_nifti_datatype(*dtype) == datatype)
      return TRUE;
  }
  return ks_fail(error, KS_ERROR_FILE,
                 _("Its values have the NIfTI type %s (%d), which is not a plain number. Save it "
                   "with a type such as float32."),
                 nifti_datatype_string(datatype), datatype);
}

nifti_dmat44
ks_nifti_rotation(const nifti_2_header *header)
{
  return nifti_quatern_to_dmat44(header->quatern_b, header->quatern_c, header->quatern_d,
                                 header->qoffset_x, header->qoffset_y, header->qoffset_z,
                                 fabs(header->pixdim[1]), fabs(header->pixdim[2]),
                                 fabs(header->pixdim[3]), header->pixdim[0]);
}

static double
step_or_zero(double step)
{
  return isfinite(step) ? fabs(step) : 0;
}

static void
find_geometry(const nifti_2_header *header, KsGeometry *geometry)
{
  int length = XYZT_TO_SPACE(header->xyzt_units), time = XYZT_TO_TIME(header->xyzt_units);
  double millimetres = length == NIFTI_UNITS_METER ? 1e3 : length == NIFTI_UNITS_MICRON ? 1e-3 : 1;
  double seconds = time == NIFTI_UNITS_SEC    ? 1
                   : time == NIFTI_UNITS_MSEC ? 1e-3
                   : time == NIFTI_UNITS_USEC ? 1e-6
                                              : 0;
  nifti_dmat44 matrix = ks_nifti_rotation(header);
  gboolean finite = TRUE;

  geometry->space = MAX(header->sform_code > 0 ? header->sform_code : header->qform_code, 0);
  for (int i = 0; header->sform_code > 0 && i < 4; i++) {
    matrix.m[0][i] = header->srow_x[i];
    matrix.m[1][i] = header->srow_y[i];
    matrix.m[2][i] = header->srow_z[i];
  }
  for (int row = 0; row < 3; row++) {
    if (row < header->dim[0] || geometry->space != 0)
      geometry->spacing[row] = step_or_zero(header->pixdim[row + 1] * millimetres);
    for (int column = 0; column < 4; column++) {
      geometry->affine[row][column] = matrix.m[row][column] * millimetres;
      finite = finite && isfinite(geometry->affine[row][column]);
    }
  }
  if (!finite || geometry->space == 0) {
    geometry->space = 0;
    memset(geometry->affine, 0, sizeof geometry->affine);
  }
  if (header->dim[0] > 3)
    geometry->time_step = step_or_zero(header->pixdim[4] * seconds);
}

KS_VECTORISED static gboolean
scale_piece(KsArray *array, gsize start, gsize count, gpointer data)
{
  const Scaling *scaling = data;
  double values[KS_BLOCK], slope = scaling->slope, intercept = scaling->intercept;

  for (gsize at = start; at < start + count; at += KS_BLOCK) {
    gsize n = ks_array_read_block(scaling->stored, at, values);

#pragma omp simd
    for (gsize i = 0; i < n; i++)
      values[i] = values[i] * slope + intercept;
    ks_dtype_write(array->dtype, values, n,
                   (guint8 *)array->data + at * ks_dtype_size(array->dtype));
  }
  return TRUE;
}

/* To float32 where that is exact, as for CT; otherwise to float64. */
static KsArray *
apply_scaling(KsDataSource *source, KsArray *stored, const nifti_2_header *header, GError **error)
{
  double slope = header->scl_slope, intercept = isfinite(header->scl_inter) ? header->scl_inter : 0;

  if (stored->colour || !isfinite(slope) || slope == 0 || (slope == 1 && intercept == 0))
    return ks_array_ref(stored);

  const KsDtypeInfo *type = ks_dtype_info(stored->dtype);
  gboolean exact = slope == rint(slope) && intercept == rint(intercept) &&
                   (type->max + 1) * fabs(slope) + fabs(intercept) <= FLOAT32_WHOLE_LIMIT;
  KsArray *array = ks_array_new(exact ? KS_FLOAT32 : KS_FLOAT64, &stored->shape, error);
  if (array == NULL)
    return NULL;

  ks_array_fill(array, scale_piece, &(Scaling){stored, slope, intercept});
  array->stored = stored->dtype;
  ks_data_source_note(source,
                      _("The values were multiplied by %g and %g was added, as the file asks."),
                      slope, intercept);
  return array;
}

static KsArray *
read_partner(KsDataSource *source, const Header *header, KsDtype dtype, const KsShape *shape,
             GError **error)
{
  g_autofree char *path = nifti_findimgname(source->path, NIFTI_FTYPE_NIFTI1_2);
  KsDataSource partner = {.notes = source->notes};

  if (path == NULL || g_str_equal(path, source->path))
    return ks_fail_null(
        error, KS_ERROR_FILE,
        _("It is only a NIfTI header. Put the .img file of the same name beside it."));

  g_autoptr(GMappedFile) file = ks_data_source_map(&partner, path, error);
  if (file == NULL)
    return NULL;

  /* Bare values may start with any bytes, so only the name can tell. */
  g_autoptr(KsStream) stream = ks_data_source_has_extension(&partner, ".gz")
                                   ? ks_stream_new_whole(&partner)
                                   : ks_stream_new(&partner, 0, partner.size);
  return ks_stream_read_array(stream, header->fields.vox_offset, dtype, shape, header->byte_order,
                              error);
}

static KsArray *
read_nifti(KsDataSource *source, GError **error)
{
  g_autoptr(KsStream) stream = ks_stream_new_whole(source);
  Header header = {0};
  KsShape shape = {0};
  KsDtype dtype;

  if (!read_header(stream, &header) || !find_shape(&header.fields, &shape) ||
      header.fields.vox_offset < 0)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("Its NIfTI header is damaged or cut off. Copy or export it again."));
  if (!find_type(header.fields.datatype, &dtype, &shape, error))
    return NULL;

  g_autoptr(KsArray) stored = header.paired
                                  ? read_partner(source, &header, dtype, &shape, error)
                                  : ks_stream_read_array(stream, header.fields.vox_offset, dtype,
                                                         &shape, header.byte_order, error);
  if (stored == NULL)
    return NULL;

  stored->colour = shape.n_axes > header.fields.dim[0];
  KsArray *array = apply_scaling(source, stored, &header.fields, error);
  if (array != NULL)
    find_geometry(&header.fields, &array->geometry);
  return array;
}

const KsFormat ks_format_nifti = {
    .key = "nifti",
    .extensions = ".nii .nii.gz",
    .recognize = recognize,
    .read = read_nifti,
    .write = ks_nifti_write,
};
