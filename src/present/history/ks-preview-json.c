#include "present/history/ks-preview-json.h"

#include <math.h>

#define MAX_SIDE 1024
#define MAX_COLUMNS 1024

/* Takes `converter`. The number of bytes written; 0 unless the whole stream fitted. */
static gsize
convert(gpointer converter, const guchar *from, gsize size, guchar *to, gsize room)
{
  gsize read = 0, written = 0;
  GConverterResult outcome = g_converter_convert(converter, from, size, to, room,
                                                 G_CONVERTER_INPUT_AT_END, &read, &written, NULL);

  g_object_unref(converter);
  return outcome == G_CONVERTER_FINISHED ? written : 0;
}

static json_t *
picture_to_json(const KsPreview *preview)
{
  cairo_surface_t *picture = preview->picture;
  int width = cairo_image_surface_get_width(picture);
  int height = cairo_image_surface_get_height(picture);
  const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(picture);
  gsize count = (gsize)width * height, room = 4 * count + 64;
  g_autofree guchar *bytes = g_malloc(3 * count), *packed = g_malloc(room);
  int channels = 1;

  for (gsize i = 0; i < count; i++) {
    if ((pixels[i] & 0xffffff) != (pixels[i] & 0xff) * 0x010101)
      channels = 3;
  }
  for (gsize i = 0; i < count; i++) {
    for (int channel = 0; channel < channels; channel++)
      bytes[i * channels + channel] = pixels[i] >> (16 - 8 * channel) & 0xff;
  }

  gsize size = convert(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, -1), bytes,
                       count * channels, packed, room);
  g_autofree char *text = g_base64_encode(packed, size);
  return json_pack("{si si sf si ss}", "width", width, "height", height, "aspect",
                   ks_preview_get_aspect(preview), "channels", channels, "pixels", text);
}

static cairo_surface_t *
picture_from_json(const json_t *object)
{
  gint64 width = ks_json_get_int(object, "width"), height = ks_json_get_int(object, "height");
  gint64 channels = ks_json_get_int(object, "channels");

  if (width < 1 || width > MAX_SIDE || height < 1 || height > MAX_SIDE ||
      (channels != 1 && channels != 3))
    return NULL;

  gsize size = 0, count = width * height;
  g_autofree guchar *packed = g_base64_decode(ks_json_get_text(object, "pixels"), &size);
  g_autofree guchar *bytes = g_malloc(count * channels + 1);
  if (size == 0 || convert(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB), packed, size,
                           bytes, count * channels + 1) != count * channels)
    return NULL;

  cairo_surface_t *picture =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(picture);
  for (gsize i = 0; i < count; i++) {
    const guchar *pixel = bytes + i * channels;

    pixels[i] = channels == 1 ? pixel[0] * 0x010101 : pixel[0] << 16 | pixel[1] << 8 | pixel[2];
  }
  cairo_surface_mark_dirty(picture);
  return picture;
}

static json_t *
trace_to_json(const KsPreview *preview, const double *values)
{
  json_t *list = json_array();

  for (guint i = 0; i < preview->n_columns; i++)
    json_array_append_new(list, isfinite(values[i]) ? json_real(values[i]) : json_null());
  return list;
}

static double *
trace_from_json(const KsPreview *preview, const json_t *list)
{
  double *values = g_new(double, preview->n_columns);

  for (guint i = 0; i < preview->n_columns; i++) {
    const json_t *value = json_array_get(list, i);

    values[i] =
        json_is_number(value) ? CLAMP(json_number_value(value), preview->min, preview->max) : NAN;
  }
  return values;
}

json_t *
ks_preview_to_json(const KsPreview *preview)
{
  if (preview->picture != NULL)
    return picture_to_json(preview);
  return json_pack("{sI so so so so so}", "count", (json_int_t)preview->count, "min",
                   ks_json_number(preview->min), "max", ks_json_number(preview->max), "lows",
                   trace_to_json(preview, preview->lows), "highs",
                   trace_to_json(preview, preview->highs), "picks",
                   trace_to_json(preview, preview->picks));
}

KsPreview *
ks_preview_from_json(const json_t *object)
{
  g_autoptr(KsPreview) preview = g_new0(KsPreview, 1);
  const json_t *picks = json_object_get(object, "picks");

  if (picks == NULL) {
    preview->picture = picture_from_json(object);
    preview->aspect = ks_json_get_number(object, "aspect");
    return preview->picture != NULL ? g_steal_pointer(&preview) : NULL;
  }
  preview->min = ks_json_get_number(object, "min");
  preview->max = ks_json_get_number(object, "max");
  if (json_array_size(picks) > MAX_COLUMNS || ks_json_get_int(object, "count") < 0 ||
      (isfinite(preview->min) && !(isfinite(preview->max) && preview->min <= preview->max)))
    return NULL;
  preview->count = ks_json_get_int(object, "count");
  preview->n_columns = json_array_size(picks);
  preview->lows = trace_from_json(preview, json_object_get(object, "lows"));
  preview->highs = trace_from_json(preview, json_object_get(object, "highs"));
  preview->picks = trace_from_json(preview, picks);
  return g_steal_pointer(&preview);
}
