#include "base/ks-shortage.h"

#include "base/ks-platform.h"
#include "base/ks-text.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Reading the limits takes longer than filling less than this. */
#define SMALL_BYTES (4 << 20)

/* PoCL writes out the source with all of OpenCL's headers, and removes that again if it fails. */
#define COMPILER_BYTES (4 << 20)

#define LAST_WORDS 1024

/* From the C and C++ libraries, GLib, the dynamic loader, LLVM and OpenMP. A thread that cannot
 * start has found no room for its stack. */
#define NO_MEMORY                                                                                  \
  "std::bad_alloc|Cannot allocate memory|failed to allocate \\d+ bytes|failed to map segment|"     \
  "(?:ERROR|error|fatal) *: [Oo]ut of memory|Thread creation failed|PTHREAD "                      \
  "ERROR.*\\((?:11|12)\\)"

gboolean
ks_shortage_check_memory(guint64 bytes, GError **error)
{
  guint64 spare = bytes > SMALL_BYTES ? ks_platform_count_spare_memory() : bytes;

  if (bytes <= spare)
    return TRUE;

  g_autofree char *needed = ks_format_bytes(bytes), *left = ks_format_bytes(spare);
  return ks_fail(error, KS_ERROR_MEMORY,
                 _("There is not enough memory: %s more is needed, and %s is left. Use smaller "
                   "data, close other programs, or raise the memory limit if one is set."),
                 needed, left);
}

gboolean
ks_shortage_fail_memory(const char *sign, GError **error)
{
  return ks_fail(error, KS_ERROR_MEMORY,
                 _("There is not enough memory (%s). Use smaller data, close other programs, or "
                   "raise the memory limit if one is set."),
                 sign);
}

gboolean
ks_shortage_check_words(const char *text, GError **error)
{
  g_autoptr(GRegex) regex = g_regex_new(NO_MEMORY, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  gsize length = strlen(text);

  if (!g_regex_match(regex, text + length - MIN(length, LAST_WORDS), 0, &match))
    return TRUE;

  g_autofree char *words = g_match_info_fetch(match, 0), *sign = g_utf8_make_valid(words, -1);
  return ks_shortage_fail_memory(sign, error);
}

/* The errno, or 0. Only writing shows a quota, or a disk that is out of inodes. */
static int
try_writing(const char *folder)
{
  g_autofree char *uuid = g_uuid_string_random(), *name = g_strconcat("kernelscope-", uuid, NULL);
  g_autofree char *path = g_build_filename(folder, name, NULL), *zeros = g_malloc0(COMPILER_BYTES);
  FILE *file = g_mkdir_with_parents(folder, 0700) == 0 ? g_fopen(path, "wb") : NULL;

  if (file == NULL)
    return errno;

  int code = fwrite(zeros, COMPILER_BYTES, 1, file) == 1 ? 0 : errno;
  if (fclose(file) != 0 && code == 0)
    code = errno;
  g_unlink(path);
  return code;
}

gboolean
ks_shortage_check_folder(const char *folder, const char *variable, GError **error)
{
  g_autofree char *name = g_filename_display_name(folder);
  int code = try_writing(folder);

  return code == 0 || ks_fail(error, KS_ERROR_FILE,
                              _("The compiler cannot write its files in %s: %s. Make room on that "
                                "disk, or set %s to another folder."),
                              name, g_strerror(code), variable);
}
