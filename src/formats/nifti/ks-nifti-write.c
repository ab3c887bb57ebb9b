/* Writing NIfTI: version 1, which every viewer reads, unless an axis is too long for it. */
#include "array/ks-convert.h"
#include "formats/nifti/ks-nifti.h"

#include <isa-l/igzip_lib.h>

typedef struct {
  KsSink *sink;
  struct isal_zstream *deflater; /* NULL for a plain file */
} Output;

static gboolean
put(Output *output, gconstpointer bytes, gsize size, gboolean last, GError **error)
{
  struct isal_zstream *deflater = output->deflater;
  const guint8 *end = (const guint8 *)bytes + size;
  guint8 packed[65536];

  if (deflater == NULL)
    return ks_sink_write(output->sink, bytes, size, error);

  deflater->next_in = (guint8 *)bytes;
  do {
    gsize left = end - deflater->next_in;

    deflater->avail_in = MIN(left, G_MAXINT);
    deflater->next_out = packed;
    deflater->avail_out = sizeof packed;
    deflater->end_of_stream = last && left <= G_MAXINT;
    if (isal_deflate(deflater) != COMP_OK)
      return ks_sink_fail(error);
    if (!ks_sink_write(output->sink, packed, sizeof packed - deflater->avail_out, error))
      return FALSE;
  } while (last ? deflater->internal_state.state != ZSTATE_END : deflater->next_in < end);
  return TRUE;
}

/* NIfTI's colour types are 8-bit. Other colours become channels. */
static gboolean
is_rgb(const KsArray *array)
{
  return array->colour && array->dtype == KS_UINT8 &&
         array->shape.size[array->shape.n_axes - 1] >= 3;
}

/* Time is the fourth axis and channels are the fifth. Other axes take the places that are free. */
static KsArray *
lay_out(KsArray *given, GError **error)
{
  g_autoptr(KsArray) wide =
      ks_array_convert(given, given->dtype == KS_FLOAT16 ? KS_FLOAT32 : given->dtype, NULL, error);
  if (wide == NULL ||
      (wide->geometry.axes[0] == KS_AXIS_UNNAMED && (!wide->colour || is_rgb(wide))))
    return g_steal_pointer(&wide);

  g_autoptr(KsArray) array =
      is_rgb(wide) ? ks_array_ref(wide) : ks_array_view_colours_as_channels(wide);
  gboolean other_is_fourth = ks_array_find_axis(array, KS_AXIS_TIME) < 0 &&
                             ks_array_count_axes(array) - ks_array_count_space_axes(array) == 2;
  return ks_array_order_axes(array, other_is_fourth ? "xyzoc" : "xyztc", error);
}

static gboolean
describe(const KsArray *array, nifti_2_header *header, GError **error)
{
  g_autoptr(GString) letters = g_string_new(NULL);
  gsize channels = array->colour ? array->shape.size[array->shape.n_axes - 1] : 1;

  for (guint axis = 1; axis <= KS_NIFTI_MAX_AXES; axis++)
    header->dim[axis] = 1;
  for (guint axis = 0; axis < ks_array_count_axes(array); axis++) {
    KsAxisKind kind = ks_array_get_axis_kind(array, axis);
    gsize least = kind == KS_AXIS_CHANNEL ? 4 : kind > KS_AXIS_Z ? 3 : 0;

    while (letters->len < least)
      g_string_append_c(letters, "xyzt"[letters->len]);
    g_string_append_c(letters, KS_AXIS_LETTERS[kind]);
    if (letters->len > KS_NIFTI_MAX_AXES)
      return ks_fail(
          error, KS_ERROR_FILE,
          _("NIfTI has room for %u axes of this data, which has %u. Save as .npy instead."), axis,
          ks_array_count_axes(array));
    header->dim[letters->len] = (gint64)ks_array_get_axis_size(array, axis);
  }

  /* ITK drops the third coordinate of a file with two axes. */
  if (letters->len == 2 && array->geometry.space > 0 && !array->geometry.nifti.is_set)
    g_string_append_c(letters, 'z');
  header->dim[0] = (gint64)MAX(letters->len, 1);
  header->datatype = (short)(channels == 1   ? ks_nifti_datatype(array->dtype)
                             : channels == 3 ? DT_RGB24
                                             : DT_RGBA32);
  header->bitpix = (short)(8 * channels * ks_dtype_size(array->dtype));
  header->scl_slope = 1;
  ks_nifti_put_description(array, letters->str, header);
  return TRUE;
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

gboolean
ks_nifti_write(KsArray *given, KsSink *sink, GError **error)
{
  g_autoptr(KsArray) array = lay_out(given, error);
  nifti_2_header header = {0};
  g_autofree struct isal_zstream *deflater = g_new0(struct isal_zstream, 1);
  g_autofree guint8 *tables = g_malloc(ISAL_DEF_LVL1_DEFAULT);
  Output output = {sink, json_object_get(sink->options, "compression") != NULL ? deflater : NULL};

  if (array == NULL || !describe(array, &header, error))
    return FALSE;
  isal_deflate_init(deflater);
  deflater->gzip_flag = IGZIP_GZIP;
  deflater->level = 1;
  deflater->level_buf = tables;
  deflater->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  return put_header(&output, &header, error) &&
         put(&output, array->data, ks_array_bytes(array), TRUE, error);
}
