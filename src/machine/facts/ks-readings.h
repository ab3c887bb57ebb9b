/* What a card is doing now. A sample is a JSON object of numbers, each key ending in its unit:
 *
 *   load_percent, memory_used_bytes, memory_total_bytes, temperature_celsius, power_watts,
 *   power_limit_watts, clock_mhz, max_clock_mhz, memory_clock_mhz, max_memory_clock_mhz,
 *   link_generation, max_link_generation, link_width, max_link_width
 *
 * What could not be read is left out. */
#pragma once

#include "base/ks-json.h"

/* One thing to show of a sample. */
typedef struct {
  const char *label; /* not yet translated */
  const char *key;
  const char *limit_key; /* may be NULL */
  double full_scale;     /* the top of a chart where no limit is known; may be 0 */
  char *(*format)(double value);
} KsReading;

#define KS_N_READINGS 6
extern const KsReading ks_readings[KS_N_READINGS];

/* "71 W of 700 W"; NULL if unknown. */
char *ks_reading_format(const KsReading *reading, const json_t *sample);

/* "Gen 1 × 16, at best Gen 4 × 16"; NULL if unknown. */
char *ks_readings_format_link(const json_t *sample);
