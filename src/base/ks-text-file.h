/* Text files that the user also edits elsewhere, and that must come back byte for byte. */
#pragma once

#include "base/ks-base.h"

#define KS_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Valid UTF-8 in which each stray byte is a private-use character, and the exact way back. */
char *ks_text_from_bytes(const char *bytes);
char *ks_text_to_bytes(const char *text);

gboolean ks_text_file_has_mark(const char *path);

/* Saves those bytes as ks_file_write() does. */
gboolean ks_text_file_write(const char *path, const char *text, gboolean with_mark, GError **error);
