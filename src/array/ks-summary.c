/* ks_array_summarize(): every file that is read goes through this, so it is made to be fast. */
#include "array/ks-array.h"

#include "base/ks-parallel.h"

#include <math.h>

#define PART_VALUES (512 * KS_BLOCK)

static const KsSummary empty = {.min = INFINITY,
                                .max = -INFINITY,
                                .finite_min = INFINITY,
                                .finite_max = -INFINITY,
                                .whole = TRUE,
                                .fits_float32 = TRUE};

typedef struct {
  const KsArray *array;
  KsSummary *parts;
} Job;

static void
add_any_values(const double *values, gsize count, KsSummary *summary)
{
  double sum = 0;

  for (gsize i = 0; i < count; i++) {
    double value = values[i];

    if (G_LIKELY(isfinite(value))) {
      summary->finite_min = MIN(summary->finite_min, value);
      summary->finite_max = MAX(summary->finite_max, value);
      summary->whole = summary->whole && (fabs(value) >= 0x1p52 || value == (double)(gint64)value);
      summary->fits_float32 = summary->fits_float32 && value == (float)value;
    } else if (isnan(value)) {
      summary->n_nan++;
      continue;
    } else {
      summary->n_infinite++;
      summary->min = MIN(summary->min, value);
      summary->max = MAX(summary->max, value);
    }
    sum += value;
  }
  summary->sum += sum;
}

/* The usual case, without branches. FALSE, with nothing added, if a value is not finite. */
KS_VECTORISED static gboolean
add_finite_values(const double *values, gsize count, KsSummary *summary)
{
  double sum = 0, min = summary->finite_min, max = summary->finite_max;
  double fraction = 0, rounding = 0;

#pragma omp simd reduction(+ : sum, fraction, rounding) reduction(min : min) reduction(max : max)
  for (gsize i = 0; i < count; i++) {
    double value = values[i], size = fabs(value);

    sum += value;
    min = value < min ? value : min;
    max = value > max ? value : max;
    /* Adding 2^52 drops any fraction. */
    size = size < 0x1p52 ? size : 0;
    fraction += fabs(size + 0x1p52 - 0x1p52 - size);
    rounding += fabs(value - (float)value);
  }
  if (!isfinite(sum))
    return FALSE;

  summary->sum += sum;
  summary->finite_min = min;
  summary->finite_max = max;
  summary->whole = summary->whole && fraction == 0;
  summary->fits_float32 = summary->fits_float32 && rounding == 0;
  return TRUE;
}

static gboolean
summarize_part(gsize part, gpointer data)
{
  const Job *job = data;
  gsize end = MIN((part + 1) * PART_VALUES, job->array->count);
  KsSummary summary = empty;
  double values[KS_BLOCK];

  for (gsize start = part * PART_VALUES; start < end; start += KS_BLOCK) {
    gsize count = ks_array_read_block(job->array, start, values);

    if (!add_finite_values(values, count, &summary))
      add_any_values(values, count, &summary);
  }
  job->parts[part] = summary;
  return TRUE;
}

static KsSummary *
summarize(const KsArray *array)
{
  gsize n_parts = (array->count + PART_VALUES - 1) / PART_VALUES;
  g_autofree KsSummary *parts = g_new(KsSummary, n_parts);
  KsSummary summary = empty;

  ks_parallel_for(n_parts, summarize_part, &(Job){array, parts});
  for (gsize i = 0; i < n_parts; i++) {
    summary.finite_min = MIN(summary.finite_min, parts[i].finite_min);
    summary.finite_max = MAX(summary.finite_max, parts[i].finite_max);
    summary.min = MIN(summary.min, MIN(parts[i].min, parts[i].finite_min));
    summary.max = MAX(summary.max, MAX(parts[i].max, parts[i].finite_max));
    summary.sum += parts[i].sum;
    summary.n_nan += parts[i].n_nan;
    summary.n_infinite += parts[i].n_infinite;
    summary.whole = summary.whole && parts[i].whole;
    summary.fits_float32 = summary.fits_float32 && parts[i].fits_float32;
  }

  if (summary.n_nan == array->count)
    summary.min = summary.max = NAN;
  if (summary.n_nan + summary.n_infinite == array->count)
    summary.finite_min = summary.finite_max = NAN;
  return g_memdup2(&summary, sizeof summary);
}

const KsSummary *
ks_array_summarize(KsArray *array)
{
  if (g_once_init_enter(&array->summary))
    g_once_init_leave(&array->summary, summarize(array));
  return array->summary;
}
