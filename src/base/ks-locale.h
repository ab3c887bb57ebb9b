/* Numbers follow the locale on screen, and never in files. Each platform's folder implements this.
 */
#pragma once

#include <glib.h>

typedef struct KsPlainNumbers KsPlainNumbers;

KsPlainNumbers *ks_plain_numbers_begin(void);
void ks_plain_numbers_end(KsPlainNumbers *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsPlainNumbers, ks_plain_numbers_end)

/* Until the block ends, this thread writes numbers as the C locale does. Words stay translated. */
#define KS_USE_PLAIN_NUMBERS()                                                                     \
  G_GNUC_UNUSED g_autoptr(KsPlainNumbers) plain_numbers = ks_plain_numbers_begin()

/* This thread's, in the locale's encoding. The first may be "". */
const char *ks_locale_get_thousands_separator(void);
const char *ks_locale_get_decimal_point(void);
