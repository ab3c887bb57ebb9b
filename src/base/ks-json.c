#include "base/ks-json.h"

#include <math.h>

json_t *
ks_json_text(const char *text)
{
  if (text == NULL)
    return json_null();

  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

json_t *
ks_json_number(double value)
{
  if (isnan(value))
    return json_null();
  if (isinf(value))
    return json_string(value > 0 ? "inf" : "-inf");
  return json_real(value);
}

json_t *
ks_json_known(double value)
{
  return value > 0 ? ks_json_number(value) : json_null();
}

json_t *
ks_json_path(const char *path)
{
  g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);

  return json_string(escaped);
}

json_t *
ks_json_strv(const char *const *strings)
{
  json_t *list = json_array();

  for (; strings != NULL && *strings != NULL; strings++)
    json_array_append_new(list, ks_json_text(*strings));
  return list;
}

const char *
ks_json_get_text(const json_t *object, const char *key)
{
  const char *text = json_string_value(json_object_get(object, key));

  return text != NULL ? text : "";
}

char *
ks_json_dup_text(const json_t *object, const char *key)
{
  return g_strdup(json_string_value(json_object_get(object, key)));
}

char *
ks_json_dup_shown(const json_t *object, const char *key, gsize most)
{
  const char *at = ks_json_get_text(object, key);
  GString *text = g_string_new(NULL);

  for (; *at != '\0' && most > 0; at = g_utf8_next_char(at), most--) {
    gunichar character = g_utf8_get_char(at);

    g_string_append_unichar(
        text, g_unichar_iscntrl(character) && !g_ascii_isspace(*at) ? 0xfffd : character);
  }
  return g_string_free(text, FALSE);
}

gint64
ks_json_get_int(const json_t *object, const char *key)
{
  return json_integer_value(json_object_get(object, key));
}

gboolean
ks_json_get_bool(const json_t *object, const char *key)
{
  return json_is_true(json_object_get(object, key));
}

double
ks_json_get_number(const json_t *object, const char *key)
{
  const json_t *value = json_object_get(object, key);

  if (json_is_string(value))
    return g_ascii_strtod(json_string_value(value), NULL);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

GStrv
ks_json_dup_strv(const json_t *object, const char *key)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  const json_t *item;
  size_t i;

  json_array_foreach (json_object_get(object, key), i, item) {
    if (json_is_string(item))
      g_strv_builder_add(builder, json_string_value(item));
  }
  return g_strv_builder_end(builder);
}

char *
ks_json_dup_path(const json_t *object, const char *key)
{
  char *path = g_uri_unescape_string(ks_json_get_text(object, key), NULL);

  return path != NULL ? path : g_strdup("");
}

static int
append_chunk(const char *chunk, size_t size, void *text)
{
  g_string_append_len(text, chunk, (gssize)size);
  return 0;
}

char *
ks_json_to_string(const json_t *value, gboolean indented)
{
  GString *text = g_string_new(NULL);

  json_dump_callback(value, append_chunk, text,
                     JSON_ENCODE_ANY | (indented ? JSON_INDENT(2) : JSON_COMPACT));
  return g_string_free(text, FALSE);
}
