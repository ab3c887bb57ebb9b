/* Numbers for people, in their locale. Never use these for files. */
#pragma once

#include "base/ks-base.h"

/* "1,048,576" */
char *ks_format_count(guint64 count);

/* Three significant digits with a fitting unit: "12.3 µs", "1.50 s". */
char *ks_format_seconds(double seconds);

/* "256 MiB" */
char *ks_format_bytes(guint64 bytes);

/* A speed ratio without false precision: "1.4", "31", "1,200". */
char *ks_format_ratio(double ratio);
