#include "machine/system/ks-tools.h"

char *
ks_toolkit_read_version(const char *include)
{
  static const char marker[] = "#define CUDART_VERSION";
  g_autofree char *path = g_build_filename(include, KS_CUDA_HEADER, NULL);
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, marker) : NULL;
  guint number = found != NULL ? g_ascii_strtoull(found + strlen(marker), NULL, 10) : 0;

  return number > 0 ? g_strdup_printf("%u.%u", number / 1000, number % 1000 / 10) : NULL;
}
