#include "base/ks-text.h"

#include "base/ks-locale.h"

#include <math.h>

char *
ks_format_count(guint64 count)
{
  /* The C locale has no separator, and long runs of digits are hard to read. */
  const char *separator = ks_locale_get_thousands_separator();
  GString *text = g_string_new(NULL);

  if (*separator == '\0' || !g_utf8_validate(separator, -1, NULL))
    separator = *ks_locale_get_decimal_point() == ',' ? " " : ",";
  g_string_printf(text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
    g_string_insert(text, at, separator);
  return g_string_free(text, FALSE);
}

char *
ks_format_seconds(double seconds)
{
  const char *units[] = {_("s"), _("ms"), _("µs"), _("ns")};
  gsize unit = 0;

  if (seconds == 0)
    return g_strdup_printf("0 %s", units[0]);
  for (; seconds < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
    seconds *= 1000;
  return g_strdup_printf("%.*f %s",
                         seconds < 9.995   ? 2
                         : seconds < 99.95 ? 1
                                           : 0,
                         seconds, units[unit]);
}

char *
ks_format_bytes(guint64 bytes)
{
  return g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
}

char *
ks_format_ratio(double ratio)
{
  if (!(ratio >= 9.95 && ratio < 1e18))
    return g_strdup_printf("%.1f", ratio);

  double step = pow(10, floor(log10(round(ratio))) - 1);
  return ks_format_count((guint64)(round(ratio / step) * step));
}
