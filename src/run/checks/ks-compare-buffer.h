/* Comparing one of a plan's buffers. */
#pragma once

#include "array/ks-compare.h"
#include "plan/ks-plan.h"

/* As ks_compare(), but each lane, column or field is held to its own type and scale, and an image
 * of fractions may be one step off. `movement` may be NULL. */
KsComparison *ks_compare_buffer(const KsPlanBuffer *buffer, const KsArray *actual,
                                const KsArray *expected, double share, const KsArray *movement);
