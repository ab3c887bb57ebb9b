/* Bare values. What they are comes from the options; without a type they stay untyped bytes. */
#include "base/ks-text.h"
#include "formats/ks-format.h"

static gboolean
parse_shape(const char *text, KsShape *shape, GError **error)
{
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  g_auto(GStrv) sizes = g_regex_split_simple("\\s*[xX×*,]\\s*|\\s+", trimmed, 0, 0);
  guint n_axes = g_strv_length(sizes);
  gboolean valid = n_axes >= 1 && n_axes <= KS_MAX_AXES;

  for (guint i = 0; valid && i < n_axes; i++) {
    guint64 size = 0;

    valid = g_ascii_string_to_unsigned(sizes[i], 10, 1, G_MAXSSIZE, &size, NULL);
    shape->size[n_axes - 1 - i] = size;
  }
  shape->n_axes = n_axes;
  return valid ||
         ks_fail(error, KS_ERROR_USAGE,
                 _("“%s” is not a shape. Give up to %d sizes, the width first, as in 640x480."),
                 text, KS_MAX_AXES);
}

static gboolean
parse_offset(const KsDataSource *source, guint64 *offset, GError **error)
{
  const char *text = ks_data_source_get_option(source, "offset");

  if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, offset, NULL))
    return ks_fail(error, KS_ERROR_USAGE,
                   _("“%s” is not an offset. Give the number of bytes to skip."), text);
  if (*offset >= source->size) {
    g_autofree char *size = ks_format_bytes(source->size);

    return ks_fail(
        error, KS_ERROR_FILE,
        _("The offset %s leaves nothing of the file, which holds %s. Give a smaller one."), text,
        size);
  }
  return TRUE;
}

static gboolean
parse_byte_order(const char *text, int *byte_order, GError **error)
{
  if (text == NULL || g_ascii_strcasecmp(text, "little") == 0)
    *byte_order = G_LITTLE_ENDIAN;
  else if (g_ascii_strcasecmp(text, "big") == 0)
    *byte_order = G_BIG_ENDIAN;
  else
    return ks_fail(error, KS_ERROR_USAGE, _("“%s” is not a byte order. Use “little” or “big”."),
                   text);
  return TRUE;
}

static gboolean
check_fit(gsize size, KsDtype dtype, const KsShape *shape, gboolean shape_given, GError **error)
{
  g_autofree char *amount = ks_format_count(size);
  g_autofree char *wanted = ks_shape_to_string(shape);

  if (!shape_given && size % ks_dtype_size(dtype) != 0)
    return ks_fail(error, KS_ERROR_FILE,
                   _("Its size in bytes, %s, is not a whole number of %s values. Check the type "
                     "and the offset, and whether the file is cut off."),
                   amount, ks_dtype_name(dtype));
  if (ks_shape_count(shape) > size / ks_dtype_size(dtype))
    return ks_fail(error, KS_ERROR_FILE,
                   _("Its size in bytes, %s, is too small for %s values of %s. Check the shape, "
                     "the type and the offset, and whether the file is cut off."),
                   amount, wanted, ks_dtype_name(dtype));
  return TRUE;
}

static KsArray *
read_raw(KsDataSource *source, GError **error)
{
  const char *type = ks_data_source_get_option(source, "type");
  const char *sizes = ks_data_source_get_option(source, "shape");
  KsDtype dtype = KS_UINT8;
  guint64 offset = 0;
  int byte_order;

  if (type != NULL && !ks_dtype_parse(type, &dtype))
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("“%s” is not a type. Use a name such as uint8, int16 or float32."), type);
  if (!parse_offset(source, &offset, error) ||
      !parse_byte_order(ks_data_source_get_option(source, "byte-order"), &byte_order, error))
    return NULL;
  if (type == NULL && (sizes != NULL || byte_order != G_LITTLE_ENDIAN))
    return ks_fail_null(
        error, KS_ERROR_USAGE,
        _("A shape or a byte order needs a “type” too, such as uint16 or float32."));

  gsize size = source->size - offset;
  KsShape shape = {1, {size / ks_dtype_size(dtype)}};
  if ((sizes != NULL && !parse_shape(sizes, &shape, error)) ||
      !check_fit(size, dtype, &shape, sizes != NULL, error))
    return NULL;

  KsArray *array = ks_data_source_read_packed(source, offset, dtype, &shape, byte_order, error);
  if (array != NULL && type == NULL) {
    array->untyped = TRUE;
    ks_data_source_note(source,
                        _("Raw binary does not say what type it holds, so its bytes take the "
                          "type of the argument they are given to."));
  }
  return array;
}

static gboolean
write_raw(KsArray *array, KsSink *sink, GError **error)
{
  return ks_sink_write_packed(sink, array, error);
}

const KsFormat ks_format_raw = {
    .key = "raw",
    .extensions = ".raw .bin .img .vol",
    .options = "type shape offset byte-order",
    .read = read_raw,
    .write = write_raw,
};
