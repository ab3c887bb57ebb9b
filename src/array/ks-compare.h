/* Whether two outputs agree. */
#pragma once

#include "array/ks-array.h"

/* One output against what it should be. */
typedef struct {
  char *buffer;
  gboolean matches;
  guint64 count, n_different;
  guint64 first_index; /* of the first value that differs */
  char *first_place;   /* the same for people: "x 12, y 40" */
  double first_value, first_expected;
  double max_difference;
  double allowed; /* the largest difference that still matches; 0 for integers */
} KsComparison;

KsComparison *ks_comparison_new(const char *buffer);
KsComparison *ks_comparison_copy(const KsComparison *comparison);
void ks_comparison_free(KsComparison *comparison);

/* The first of a list of KsComparison that does not match, or NULL. */
const KsComparison *ks_comparisons_find_mismatch(GPtrArray *comparisons);

/* Both hold as many values. Integers must be equal. Floats may differ by `tolerance` times the
 * largest expected magnitude, and NaN equals NaN. */
KsComparison *ks_compare(const char *buffer, const KsArray *actual, const KsArray *expected,
                         double tolerance);

/* Where a value lies, for people: "x 12, y 40". */
char *ks_describe_place(const KsArray *array, gsize index);

/* "out: 12 of 1,024 values differ, by up to 0.5; ..." or "out: all 1,024 values match ...". */
char *ks_comparison_describe(const KsComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsComparison, ks_comparison_free)
