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
picture_to_json(const KsSketch *sketch)
{
  cairo_surface_t *picture = sketch->picture;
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
                   ks_sketch_get_aspect(sketch), "channels", channels, "pixels", text);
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
trace_to_json(const KsSketch *sketch, const double *values)
{
  json_t *list = json_array();

  for (guint i = 0; i < sketch->n_columns; i++)
    json_array_append_new(list, isfinite(values[i]) ? json_real(values[i]) : json_null());
  return list;
}

static double *
trace_from_json(const KsSketch *sketch, const json_t *list)
{
  double *values = g_new(double, sketch->n_columns);

  for (guint i = 0; i < sketch->n_columns; i++) {
    const json_t *value = json_array_get(list, i);

    values[i] =
        json_is_number(value) ? CLAMP(json_number_value(value), sketch->min, sketch->max) : NAN;
  }
  return values;
}

json_t *
ks_sketch_to_json(const KsSketch *sketch)
{
  if (sketch->picture != NULL)
    return picture_to_json(sketch);
  return json_pack(
      "{sI so so so so so}", "count", (json_int_t)sketch->count, "min", ks_json_number(sketch->min),
      "max", ks_json_number(sketch->max), "lows", trace_to_json(sketch, sketch->lows), "highs",
      trace_to_json(sketch, sketch->highs), "picks", trace_to_json(sketch, sketch->picks));
}

KsSketch *
ks_sketch_from_json(const json_t *object)
{
  g_autoptr(KsSketch) sketch = g_new0(KsSketch, 1);
  const json_t *picks = json_object_get(object, "picks");

  if (picks == NULL) {
    sketch->picture = picture_from_json(object);
    sketch->aspect = ks_json_get_number(object, "aspect");
    return sketch->picture != NULL ? g_steal_pointer(&sketch) : NULL;
  }
  sketch->min = ks_json_get_number(object, "min");
  sketch->max = ks_json_get_number(object, "max");
  if (json_array_size(picks) > MAX_COLUMNS || ks_json_get_int(object, "count") < 0 ||
      (isfinite(sketch->min) && !(isfinite(sketch->max) && sketch->min <= sketch->max)))
    return NULL;
  sketch->count = ks_json_get_int(object, "count");
  sketch->n_columns = json_array_size(picks);
  sketch->lows = trace_from_json(sketch, json_object_get(object, "lows"));
  sketch->highs = trace_from_json(sketch, json_object_get(object, "highs"));
  sketch->picks = trace_from_json(sketch, picks);
  return g_steal_pointer(&sketch);
}
