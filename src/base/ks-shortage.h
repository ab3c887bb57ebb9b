/* Telling a lack of memory or disk space from the faults that it causes in drivers. Each check is
 * FALSE, with a whole message, where it finds one. */
#pragma once

#include "base/ks-base.h"

/* Whether this process could be given that many more bytes. */
gboolean ks_shortage_check_memory(guint64 bytes, GError **error);

/* Looks at the end of what a compiler, a driver or a library said as it failed. */
gboolean ks_shortage_check_words(const char *text, GError **error);

/* Whether a compiler's files would fit in a folder, which need not exist yet. `variable` is the
 * environment variable that chooses another. */
gboolean ks_shortage_check_folder(const char *folder, const char *variable, GError **error);

/* Sets the error for memory that has run out, where `sign` is what shows it. Always FALSE. */
gboolean ks_shortage_fail_memory(const char *sign, GError **error);
