#include "run/checks/ks-compare-buffer.h"

#include "array/ks-compare.h"
#include "array/ks-convert.h"
#include "plan/ks-plan.h"

static KsComparison *
compare_fractions(const KsPlanBuffer *buffer, const KsArray *actual, const KsArray *expected)
{
  const KsSummary *range = ks_array_summarize((KsArray *)expected);
  g_autoptr(KsArray) steps = ks_array_convert((KsArray *)actual, KS_FLOAT32, NULL, NULL);
  double magnitude = MAX(MAX(range->finite_max, -range->finite_min), 1);

  return steps != NULL ? ks_compare(buffer->name, steps, expected, 1.000001 / magnitude) : NULL;
}

/* `part` compared the field that starts at `column`. */
static void
merge(KsComparison *whole, const KsComparison *part, const KsPlanBuffer *buffer,
      const KsField *field, guint column)
{
  guint64 row = part->first_index / field->lanes;
  guint64 index = row * buffer->lanes + column + part->first_index % field->lanes;

  if (!part->matches && (whole->n_different == 0 || index < whole->first_index)) {
    whole->first_index = index;
    whole->first_value = part->first_value;
    whole->first_expected = part->first_expected;
    g_free(whole->first_place);
    whole->first_place =
        g_strdup_printf("%s[%" G_GUINT64_FORMAT "].%s", buffer->name, row, field->name);
  }
  whole->count += part->count;
  whole->n_different += part->n_different;
  whole->max_difference = MAX(whole->max_difference, part->max_difference);
  whole->allowed = MAX(whole->allowed, part->allowed);
  whole->matches = whole->n_different == 0;
}

static KsComparison *
compare_fields(const KsPlanBuffer *buffer, const KsArray *actual, const KsArray *expected,
               double tolerance)
{
  KsComparison *whole = ks_comparison_new(buffer->name);
  guint column = 0;

  ks_foreach (KsField, field, buffer->param->fields) {
    g_autoptr(KsArray) got = ks_structs_slice(actual, buffer->lanes, column, field->lanes),
                       wanted = ks_structs_slice(expected, buffer->lanes, column, field->lanes);

    if (got == NULL || wanted == NULL) {
      ks_comparison_free(whole);
      return NULL;
    }

    KsComparison *part =
        ks_compare(buffer->name, got, wanted, ks_dtype_is_float(field->dtype) ? tolerance : 0);
    merge(whole, part, buffer, field, column);
    ks_comparison_free(part);
    column += field->lanes;
  }
  return whole;
}

KsComparison *
ks_compare_buffer(const KsPlanBuffer *buffer, const KsArray *actual, const KsArray *expected,
                  double tolerance)
{
  KsComparison *comparison = NULL;

  if (buffer->param->is_struct)
    comparison = compare_fields(buffer, actual, expected, tolerance);
  else if (buffer->normalized && tolerance > 0)
    comparison = compare_fractions(buffer, actual, expected);

  /* Without memory for the copies, the plain comparison can only be trusted if it is exact. */
  if (comparison == NULL)
    comparison =
        ks_compare(buffer->name, actual, expected, buffer->param->is_struct ? 0 : tolerance);
  return comparison;
}
