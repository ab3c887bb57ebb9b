/* Whether two outputs agree. */
#pragma once

#include "model/result/ks-result.h"

/* Both hold as many values. Integers must be equal. Floats may differ by `tolerance` times the
 * largest expected magnitude, and NaN equals NaN. */
KsComparison *ks_compare(const char *buffer, const KsArray *actual, const KsArray *expected,
                         double tolerance);

/* Where a value lies, for people: "x 12, y 40". */
char *ks_describe_place(const KsArray *array, gsize index);
