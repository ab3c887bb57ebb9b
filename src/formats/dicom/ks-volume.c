#include "formats/dicom/ks-volume.h"

#include "base/ks-parallel.h"
#include "formats/dicom/ks-pixels.h"

#include <math.h>

/* Up to here, rescaling 16 bits cannot overflow 32. */
#define SMALL_SCALE 16384

typedef struct {
  KsDataSource *source;
  const GPtrArray *frames;
  KsArray *array;
  GThread *reporter;
  gpointer first; /* the first frame's stored values */
  GError *error;
} Volume;

static gboolean
is_scaled(const KsFrame *frame)
{
  return frame->header->samples == 1 && frame->header->palette == NULL &&
         (frame->slope != 1 || frame->intercept != 0);
}

/* Scanners declare 16 bits and use about 12, so int16 is tried even where it might not do. */
static KsDtype
choose_dtype(const GPtrArray *frames)
{
  const KsDicomHeader *first = ((KsFrame *)frames->pdata[0])->header;
  gboolean changed = FALSE, whole = TRUE, wide = FALSE;

  if (first->palette != NULL)
    return first->wide_palette ? KS_UINT16 : KS_UINT8;
  ks_foreach (KsFrame, frame, frames) {
    changed |= is_scaled(frame) || frame->header->dtype != first->dtype;
    whole &= !frame->header->is_float && frame->slope == floor(frame->slope) &&
             frame->intercept == floor(frame->intercept);
    wide |= frame->header->bits > 16;
  }
  if (!changed)
    return first->dtype;
  if (whole)
    return wide ? KS_INT32 : KS_INT16;
  return wide ? KS_FLOAT64 : KS_FLOAT32;
}

/* The usual CT slice. `from` may be `to`. */
KS_VECTORISED static gboolean
rescale_shorts(const KsFrame *frame, const guint16 *from, gint16 *to, gsize count)
{
  int slope = (int)frame->slope, intercept = (int)frame->intercept;
  int sign = frame->header->is_signed ? 0x8000 : 0, lost = 0;

#pragma omp simd reduction(| : lost)
  for (gsize i = 0; i < count; i++) {
    int value = ((from[i] ^ sign) - sign) * slope + intercept;

    lost |= (value + 0x8000) & ~0xFFFF;
    to[i] = (gint16)value;
  }
  return lost == 0;
}

/* FALSE if a value does not fit. */
KS_VECTORISED static gboolean
rescale(const KsFrame *frame, const guint8 *from, KsDtype dtype, guint8 *to)
{
  const KsDicomHeader *header = frame->header;
  gsize count = ks_dicom_header_count(header);
  double slope = is_scaled(frame) ? frame->slope : 1;
  double intercept = is_scaled(frame) ? frame->intercept : 0;
  double min = ks_dtype_info(dtype)->min, max = ks_dtype_info(dtype)->max, block[KS_BLOCK];
  int lost = 0;

  if (dtype == KS_INT16 && header->bits == 16 && is_scaled(frame) && fabs(slope) < SMALL_SCALE &&
      fabs(intercept) < SMALL_SCALE)
    return rescale_shorts(frame, (const guint16 *)from, (gint16 *)to, count);

  for (gsize start = 0; start < count; start += KS_BLOCK) {
    gsize length = MIN(KS_BLOCK, count - start);

    ks_dtype_read(header->dtype, from + start * ks_dtype_size(header->dtype), length, block);
#pragma omp simd reduction(| : lost)
    for (gsize i = 0; i < length; i++) {
      block[i] = block[i] * slope + intercept;
      lost |= (block[i] < min) | (block[i] > max);
    }
    ks_dtype_write(dtype, block, length, to + start * ks_dtype_size(dtype));
  }
  return !lost || dtype == KS_FLOAT64;
}

static void
look_up_colours(const KsDicomHeader *header, const guint8 *from, guint8 *to)
{
  for (gsize i = 0; i < 3 * ks_dicom_header_count(header); i++) {
    gsize stored = header->bits == 16 ? ((const guint16 *)from)[i / 3] : from[i / 3];
    guint16 value = header->palette[3 * stored + i % 3];

    if (header->wide_palette)
      ((guint16 *)to)[i] = value;
    else
      to[i] = value > G_MAXUINT8 ? value >> 8 : value;
  }
}

static gpointer
allocate_frame(const KsDicomHeader *header, GError **error)
{
  gpointer values = g_try_malloc_n(ks_dicom_header_count(header), ks_dtype_size(header->dtype));

  if (values == NULL)
    return ks_fail_null(error, KS_ERROR_MEMORY,
                        _("There is no memory for a frame of %u × %u pixels. Close other programs "
                          "or use smaller data."),
                        header->columns, header->rows);
  return values;
}

static gboolean
read_frame(gsize index, gpointer data)
{
  Volume *volume = data;
  const KsFrame *frame = volume->frames->pdata[index];
  const KsDicomHeader *header = frame->header;
  KsDtype dtype = volume->array->dtype;
  gsize size = ks_array_bytes(volume->array) / volume->frames->len;
  guint8 *to = (guint8 *)volume->array->data + index * size;
  gboolean in_place = size == ks_dicom_header_count(header) * ks_dtype_size(header->dtype);
  GError *error = NULL;
  g_autofree guint8 *scratch = in_place || index == 0 ? NULL : allocate_frame(header, &error);
  guint8 *stored = index == 0 ? volume->first : in_place ? to : scratch;

  if (index > 0 && (stored == NULL || !ks_pixels_read(frame, stored, &error))) {
    ks_dicom_header_blame(header, volume->source, &error);
    if (!g_atomic_pointer_compare_and_exchange(&volume->error, NULL, error))
      g_error_free(error);
    return FALSE;
  }
  if (g_thread_self() == volume->reporter)
    ks_data_source_report(volume->source, 0.1 + 0.9 * (double)index / volume->frames->len);

  if (header->palette != NULL)
    look_up_colours(header, stored, to);
  else if (is_scaled(frame) || dtype != header->dtype)
    return rescale(frame, stored, dtype, to);
  else if (stored != to)
    memcpy(to, stored, size);
  return TRUE;
}

static gboolean
only_claim(KsArray *array, gsize start, gsize count, gpointer data)
{
  return TRUE;
}

static void
note_meaning(KsDataSource *source, const KsDicomHeader *header)
{
  if (g_str_equal(header->photometric, "MONOCHROME1"))
    ks_data_source_note(source,
                        _("The lowest value is meant to be shown as white (MONOCHROME1). The "
                          "values were not inverted."));
  if (ks_pixels_are_ybr(header))
    ks_data_source_note(source, _("The colours were converted from YBR to RGB."));
  else if (g_str_has_prefix(header->photometric, "YBR") && header->codec != KS_CODEC_JPEG_2000)
    ks_data_source_note(source, _("The channels are YBR as stored, not RGB."));
  if (header->palette != NULL)
    ks_data_source_note(source,
                        _("The values were replaced by their colours in the file’s palette."));
  else if (g_str_equal(header->photometric, "PALETTE COLOR"))
    ks_data_source_note(source,
                        _("The file’s palette could not be used: the values are its indices."));
  if (header->has_more)
    ks_data_source_note(source,
                        _("The file holds more pixels than it declares. The rest were skipped."));
  if (header->has_modality_table)
    ks_data_source_note(source,
                        _("The values are as stored: the file’s modality table was not applied."));
}

KsArray *
ks_volume_read(KsDataSource *source, const GPtrArray *frames, KsShape shape, GError **error)
{
  const KsDicomHeader *header = ((KsFrame *)frames->pdata[0])->header;
  guint channels = header->palette != NULL ? 3 : header->samples;

  shape.size[shape.n_axes++] = header->rows;
  shape.size[shape.n_axes++] = header->columns;
  if (channels > 1)
    shape.size[shape.n_axes++] = channels;

  /* Only decoding shows whether compressed frames have the size that they claim. */
  g_autofree gpointer first = allocate_frame(header, error);
  if (first == NULL || !ks_pixels_read(frames->pdata[0], first, error)) {
    ks_dicom_header_blame(header, source, error);
    return NULL;
  }

  for (KsDtype dtype = choose_dtype(frames);; dtype = dtype == KS_INT16 ? KS_INT32 : KS_FLOAT64) {
    g_autoptr(KsArray) array = ks_array_new(dtype, &shape, error);
    Volume volume = {source, frames, array, g_thread_self(), first};

    if (array == NULL)
      return NULL;
    ks_array_fill(array, only_claim, NULL);
    if (ks_parallel_for(frames->len, read_frame, &volume)) {
      array->stored = header->dtype;
      array->colour = channels > 1;
      note_meaning(source, header);
      return g_steal_pointer(&array);
    }
    if (volume.error != NULL) {
      g_propagate_error(error, volume.error);
      return NULL;
    }
  }
}
