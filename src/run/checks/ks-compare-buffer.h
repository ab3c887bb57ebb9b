/* Comparing an output by what its values are. */
#pragma once

#include "model/result/ks-result.h"
#include "plan/ks-plan.h"

/* As ks_compare(), but each field of a struct is held to its own type and magnitude, and an image
 * of fractions may be one step off, since devices round them differently. */
KsComparison *ks_compare_buffer(const KsPlanBuffer *buffer, const KsArray *actual,
                                const KsArray *expected, double tolerance);
