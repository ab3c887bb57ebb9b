#include "base/ks-locale.h"

#include <locale.h>

struct KsPlainNumbers {
  int threading;
  char *previous;
};

KsPlainNumbers *
ks_plain_numbers_begin(void)
{
  KsPlainNumbers *scope = g_new(KsPlainNumbers, 1);

  scope->threading = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  scope->previous = g_strdup(setlocale(LC_NUMERIC, NULL));
  setlocale(LC_NUMERIC, "C");
  return scope;
}

void
ks_plain_numbers_end(KsPlainNumbers *scope)
{
  setlocale(LC_NUMERIC, scope->previous);
  if (scope->threading == _DISABLE_PER_THREAD_LOCALE)
    _configthreadlocale(scope->threading);
  g_free(scope->previous);
  g_free(scope);
}

const char *
ks_locale_get_thousands_separator(void)
{
  return localeconv()->thousands_sep;
}

const char *
ks_locale_get_decimal_point(void)
{
  return localeconv()->decimal_point;
}
