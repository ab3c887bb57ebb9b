#include "base/ks-locale.h"

#include <langinfo.h>
#include <locale.h>

struct KsPlainNumbers {
  locale_t plain, previous;
};

KsPlainNumbers *
ks_plain_numbers_begin(void)
{
  KsPlainNumbers *scope = g_new(KsPlainNumbers, 1);

  scope->plain = newlocale(LC_NUMERIC_MASK, "C", duplocale(LC_GLOBAL_LOCALE));
  scope->previous = uselocale(scope->plain);
  return scope;
}

void
ks_plain_numbers_end(KsPlainNumbers *scope)
{
  uselocale(scope->previous);
  freelocale(scope->plain);
  g_free(scope);
}

/* Not localeconv(), whose answer all threads share. */
const char *
ks_locale_get_thousands_separator(void)
{
  return nl_langinfo(THOUSEP);
}

const char *
ks_locale_get_decimal_point(void)
{
  return nl_langinfo(RADIXCHAR);
}
