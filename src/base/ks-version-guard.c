#include "base/ks-version-guard.h"

#include "base/ks-json.h"
#include "base/ks-text-file.h"

#include <glib/gstdio.h>

gboolean
ks_version_guard(const char *path, const char *format, int version, GError **error)
{
  FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rb") : NULL;

  if (stream == NULL)
    return TRUE;
  if (ks_text_file_has_mark(path))
    (void)fseek(stream, strlen(KS_BYTE_ORDER_MARK), SEEK_SET);

  g_autoptr(json_t) document = json_loadf(stream, 0, NULL);
  g_autofree char *name = g_filename_display_basename(path);
  (void)fclose(stream);
  return !g_str_equal(ks_json_get_text(document, "format"), format) ||
         ks_json_get_int(document, "version") <= version ||
         ks_fail(error, KS_ERROR_VERSION,
                 _("%s was saved by a later Kernelscope. Save under another name."), name);
}
