#include "array/ks-compare.h"

#include "base/ks-text.h"

#include <math.h>

/* Values this large are markers, such as FLT_MAX for "no path". As the magnitude they would let
 * every other value pass, so each is held to its own size instead. */
#define MARKER 1e30

static double
find_magnitude(const KsArray *array)
{
  double values[KS_BLOCK], magnitude = 0;

  for (gsize start = 0; start < array->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(array, start, values);

    for (gsize i = 0; i < count; i++) {
      double size = fabs(values[i]);

      magnitude = size < MARKER && size > magnitude ? size : magnitude;
    }
  }
  return magnitude;
}

char *
ks_describe_place(const KsArray *array, gsize index)
{
  const KsShape *shape = &array->shape;
  guint n_axes = shape->n_axes - (array->colour ? 1 : 0);
  g_autofree char *number = ks_format_count(index);

  if (n_axes < 2 || n_axes > 3)
    return g_strdup_printf(_("index %s"), number);

  GString *place = g_string_new(NULL);
  index /= array->colour ? shape->size[n_axes] : 1;
  for (guint axis = 0; axis < n_axes; axis++) {
    gsize size = shape->size[n_axes - 1 - axis];

    g_string_append_printf(place, "%s%c %" G_GSIZE_FORMAT, axis > 0 ? ", " : "", "xyz"[axis],
                           index % size);
    index /= size;
  }
  return g_string_free(place, FALSE);
}

/* Doubles cannot tell large 64-bit integers apart. */
static gboolean
wide_integers_differ(const KsArray *a, const KsArray *b, gsize index)
{
  return a->dtype == b->dtype && (a->dtype == KS_INT64 || a->dtype == KS_UINT64) &&
         ((guint64 *)a->data)[index] != ((guint64 *)b->data)[index];
}

static void
compare_block(KsComparison *comparison, const KsArray *actual, const KsArray *expected, gsize start,
              double tolerance)
{
  double got[KS_BLOCK], wanted[KS_BLOCK];
  gsize count = ks_array_read_block(actual, start, got);

  ks_array_read_block(expected, start, wanted);
  for (gsize i = 0; i < count; i++) {
    if ((got[i] == wanted[i] && !wide_integers_differ(actual, expected, start + i)) ||
        (isnan(got[i]) && isnan(wanted[i])))
      continue;

    double difference = got[i] == wanted[i]                       ? 1
                        : isfinite(got[i]) && isfinite(wanted[i]) ? fabs(got[i] - wanted[i])
                                                                  : INFINITY;
    comparison->max_difference = MAX(comparison->max_difference, difference);
    if (isfinite(difference) && difference <= MAX(comparison->allowed, tolerance * fabs(wanted[i])))
      continue;
    if (comparison->n_different++ == 0) {
      comparison->first_index = start + i;
      comparison->first_value = got[i];
      comparison->first_expected = wanted[i];
    }
  }
}

KsComparison *
ks_compare(const char *buffer, const KsArray *actual, const KsArray *expected, double tolerance)
{
  KsComparison *comparison = ks_comparison_new(buffer);

  g_assert(actual->count == expected->count);
  tolerance = ks_dtype_is_float(actual->dtype) ? tolerance : 0;
  comparison->count = actual->count;
  comparison->allowed = tolerance > 0 ? tolerance * find_magnitude(expected) : 0;
  if (actual->dtype != expected->dtype ||
      memcmp(actual->data, expected->data, ks_array_bytes(actual)) != 0) {
    for (gsize start = 0; start < actual->count; start += KS_BLOCK)
      compare_block(comparison, actual, expected, start, tolerance);
  }

  comparison->matches = comparison->n_different == 0;
  if (!comparison->matches) {
    g_free(comparison->first_place);
    comparison->first_place = ks_describe_place(actual, comparison->first_index);
  }
  return comparison;
}

KsComparison *
ks_comparison_new(const char *buffer)
{
  KsComparison *comparison = g_new0(KsComparison, 1);

  comparison->buffer = g_strdup(buffer);
  return comparison;
}

KsComparison *
ks_comparison_copy(const KsComparison *comparison)
{
  KsComparison *copy = g_memdup2(comparison, sizeof *comparison);

  copy->buffer = g_strdup(comparison->buffer);
  copy->first_place = g_strdup(comparison->first_place);
  return copy;
}

void
ks_comparison_free(KsComparison *comparison)
{
  g_free(comparison->buffer);
  g_free(comparison->first_place);
  g_free(comparison);
}

const KsComparison *
ks_comparisons_find_mismatch(GPtrArray *comparisons)
{
  ks_foreach (KsComparison, comparison, comparisons) {
    if (!comparison->matches)
      return comparison;
  }
  return NULL;
}

char *
ks_comparison_describe(const KsComparison *comparison)
{
  g_autofree char *count = ks_format_count(comparison->count);
  g_autofree char *n_different = ks_format_count(comparison->n_different);

  if (comparison->matches && comparison->max_difference == 0)
    return g_strdup_printf(ngettext("%s: its %s value matches exactly.",
                                    "%s: all %s values match exactly.", comparison->count),
                           comparison->buffer, count);
  if (comparison->matches)
    return g_strdup_printf(
        ngettext("%s: its %s value matches to within %.3g (%.3g is allowed).",
                 "%s: all %s values match to within %.3g (%.3g is allowed).", comparison->count),
        comparison->buffer, count, comparison->max_difference, comparison->allowed);

  g_autofree char *index = g_strdup_printf("%" G_GUINT64_FORMAT, comparison->first_index);
  return g_strdup_printf(
      ngettext(
          "%s: %s of %s values differs, by %.3g; it is at %s, and is %.9g where %.9g was expected.",
          "%s: %s of %s values differ, by up to %.3g; the first, at %s, is %.9g where %.9g was "
          "expected.",
          comparison->n_different),
      comparison->buffer, n_different, count, comparison->max_difference,
      comparison->first_place != NULL ? comparison->first_place : index, comparison->first_value,
      comparison->first_expected);
}
