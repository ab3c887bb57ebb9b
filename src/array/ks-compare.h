/* Whether two outputs agree. */
#pragma once

#include "array/ks-array.h"

/* One output against what it should be. */
typedef struct {
  char *buffer;
  gboolean matches;
  guint64 count, n_different;
  guint64 n_sensitive; /* further values that differ, but no more than rounding moves them */
  guint64 first_index; /* of the first value that differs */
  char *first_place;   /* the same for people: "x 12, y 40" */
  double first_value, first_expected;
  double max_difference;
  double allowed; /* for a value of the usual size; 0 for integers */
} KsComparison;

KsComparison *ks_comparison_new(const char *buffer);
KsComparison *ks_comparison_copy(const KsComparison *comparison);
void ks_comparison_free(KsComparison *comparison);

/* The first of a list of KsComparison that does not match, or NULL. */
const KsComparison *ks_comparisons_find_mismatch(GPtrArray *comparisons);

guint64 ks_comparisons_count_sensitive(GPtrArray *comparisons);

typedef struct {
  double share; /* of a value's own size, or of the usual one in its lane if that is larger */
  guint lanes;  /* value i is in lane i % lanes */
  const gboolean *exact;   /* for each lane, whether it gets no share; may be NULL */
  double least;            /* what may differ where there is no share */
  const KsArray *movement; /* how far other rounding moves each value; may be NULL */
} KsTolerance;

/* Both hold as many values. NaN equals NaN. */
KsComparison *ks_compare(const char *buffer, const KsArray *actual, const KsArray *expected,
                         const KsTolerance *tolerance);

/* Where a value lies, for people: "x 12, y 40". */
char *ks_describe_place(const KsArray *array, gsize index);

/* "out: 12 of 1,024 values differ, by up to 0.5; ..." or "out: all 1,024 values match ...". */
char *ks_comparison_describe(const KsComparison *comparison);

/* The same with the first two values that differ. They are the user's data, so this is only for
 * text that is not exported. */
char *ks_comparison_describe_with_values(const KsComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsComparison, ks_comparison_free)
