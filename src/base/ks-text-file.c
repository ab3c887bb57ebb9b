#include "base/ks-text-file.h"

#include "base/ks-file.h"

#define STAND_IN_BASE 0xEF00

static gboolean
is_stand_in(gunichar character)
{
  return character >= STAND_IN_BASE + 0x80 && character <= STAND_IN_BASE + 0xFF;
}

char *
ks_text_from_bytes(const char *bytes)
{
  GString *text = g_string_new(NULL);

  while (*bytes != '\0') {
    gunichar character = g_utf8_get_char_validated(bytes, -1);

    /* A file's own use of a stand-in is taken apart too, so that the way back is never in doubt. */
    if (!g_unichar_validate(character) || is_stand_in(character)) {
      g_string_append_unichar(text, STAND_IN_BASE + (guchar)*bytes++);
    } else {
      g_string_append_unichar(text, character);
      bytes = g_utf8_next_char(bytes);
    }
  }
  return g_string_free(text, FALSE);
}

char *
ks_text_to_bytes(const char *text)
{
  GString *bytes = g_string_new(NULL);

  for (; *text != '\0'; text = g_utf8_next_char(text)) {
    gunichar character = g_utf8_get_char(text);

    if (is_stand_in(character))
      g_string_append_c(bytes, (char)(character - STAND_IN_BASE));
    else
      g_string_append_unichar(bytes, character);
  }
  return g_string_free(bytes, FALSE);
}

gboolean
ks_text_file_has_mark(const char *path)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, NULL);
  char start[sizeof KS_BYTE_ORDER_MARK] = "";

  return stream != NULL &&
         g_input_stream_read(G_INPUT_STREAM(stream), start, sizeof start - 1, NULL, NULL) > 0 &&
         g_str_equal(start, KS_BYTE_ORDER_MARK);
}

gboolean
ks_text_file_write(const char *path, const char *text, gboolean with_mark, GError **error)
{
  g_autofree char *body = ks_text_to_bytes(text);
  g_autofree char *bytes = g_strconcat(with_mark ? KS_BYTE_ORDER_MARK : "", body, NULL);

  return ks_file_write(path, bytes, -1, error);
}
