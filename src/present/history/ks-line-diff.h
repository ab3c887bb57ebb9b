#pragma once

#include "base/ks-base.h"

/* The lines that were removed ("- 12  text") and added ("+ 12  text"), each with its number in its
 * own text; "" if there are none. Long lists and long lines are cut short. */
char *ks_line_diff(const char *before, const char *after);
