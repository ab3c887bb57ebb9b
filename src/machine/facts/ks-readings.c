/* A sample, in words. */
#include "machine/facts/ks-readings.h"

#include "base/ks-text.h"

#include <math.h>

static char *
format_percent(double value)
{
  return g_strdup_printf(_("%.0f%%"), value);
}

static char *
format_bytes(double value)
{
  return ks_format_bytes((guint64)value);
}

static char *
format_celsius(double value)
{
  return g_strdup_printf(_("%.0f °C"), value);
}

static char *
format_watts(double value)
{
  return g_strdup_printf(_("%.*f W"), value < 10 ? 1 : 0, value);
}

static char *
format_megahertz(double value)
{
  return g_strdup_printf(_("%.0f MHz"), value);
}

const KsReading ks_readings[KS_N_READINGS] = {
    {N_("Load"), "load_percent", NULL, 100, format_percent},
    {N_("Memory in use"), "memory_used_bytes", "memory_total_bytes", 0, format_bytes},
    {N_("Temperature"), "temperature_celsius", NULL, 100, format_celsius},
    {N_("Power"), "power_watts", "power_limit_watts", 0, format_watts},
    {N_("Core clock"), "clock_mhz", "max_clock_mhz", 0, format_megahertz},
    {N_("Memory clock"), "memory_clock_mhz", "max_memory_clock_mhz", 0, format_megahertz},
};

char *
ks_reading_format(const KsReading *reading, const json_t *sample)
{
  double value = ks_json_get_number(sample, reading->key);
  double limit = reading->limit_key != NULL ? ks_json_get_number(sample, reading->limit_key) : NAN;

  if (isnan(value))
    return NULL;
  if (!(limit > 0))
    return reading->format(value);

  g_autofree char *now = reading->format(value);
  g_autofree char *most = reading->format(limit);
  /* Translators: a reading and its limit, as in "71 W of 700 W". */
  return g_strdup_printf(_("%s of %s"), now, most);
}

static char *
format_link(const json_t *sample, const char *generation_key, const char *width_key)
{
  double generation = ks_json_get_number(sample, generation_key);
  double width = ks_json_get_number(sample, width_key);

  return generation > 0 && width > 0 ? g_strdup_printf(_("Gen %.0f × %.0f"), generation, width)
                                     : NULL;
}

char *
ks_readings_format_link(const json_t *sample)
{
  g_autofree char *now = format_link(sample, "link_generation", "link_width");
  g_autofree char *best = format_link(sample, "max_link_generation", "max_link_width");

  if (now == NULL || best == NULL || g_str_equal(now, best))
    return g_steal_pointer(&now);
  return g_strdup_printf(_("%s, at best %s"), now, best);
}
