#include "array/ks-compare.h"

#include "array/ks-axes.h"
#include "base/ks-parallel.h"
#include "base/ks-text.h"

#include <float.h>
#include <math.h>

/* Values this large are markers, such as FLT_MAX for "no path", and set no scale. */
#define MARKER 1e30

/* The values that set a lane's scale are a sample of about this many, over all lanes. */
#define SAMPLE 8192
#define LEAST_SAMPLE 64

/* A value may differ by this many times as much as other rounding was seen to move it. */
#define MOVEMENT_MARGIN 2

#define PART_VALUES (256 * KS_BLOCK)

typedef struct {
  GArray *sizes;
  gsize n_seen, every; /* the second is a power of two */
} Sample;

/* Keeps an even spread however many come, so that a sparse output has a scale too. */
static void
sample_add(Sample *sample, double size, guint most)
{
  if ((sample->n_seen++ & (sample->every - 1)) != 0)
    return;
  g_array_append_val(sample->sizes, size);
  if (sample->sizes->len < most)
    return;
  for (guint i = 0; i < most / 2; i++)
    g_array_index(sample->sizes, double, i) = g_array_index(sample->sizes, double, 2 * i);
  g_array_set_size(sample->sizes, most / 2);
  sample->every *= 2;
}

static int
compare_sizes(gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The upper quartile of the different sizes: a marker counts once, however often it stands. */
static double
find_scale(GArray *sizes)
{
  double *all = (double *)sizes->data;
  guint count = 0;

  g_array_sort(sizes, compare_sizes);
  for (guint i = 0; i < sizes->len; i++) {
    if (count == 0 || all[i] != all[count - 1])
      all[count++] = all[i];
  }
  return count > 0 ? all[(count - 1) * 3 / 4] : 0;
}

/* For each lane, how far even its smallest value may be off. */
static double *
dup_allowances(const KsArray *expected, const KsTolerance *tolerance)
{
  guint lanes = tolerance->lanes, most = MAX(SAMPLE / lanes / 2 * 2, LEAST_SAMPLE), lane = 0;
  g_autofree Sample *samples = g_new(Sample, lanes);
  double values[KS_BLOCK], *allowances = g_new(double, lanes);

  for (guint i = 0; i < lanes; i++)
    samples[i] = (Sample){g_array_new(FALSE, FALSE, sizeof(double)), .every = 1};
  for (gsize start = 0; tolerance->share > 0 && start < expected->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(expected, start, values);

    for (gsize i = 0; i < count; i++, lane = lane + 1 < lanes ? lane + 1 : 0) {
      if (values[i] != 0 && fabs(values[i]) < MARKER)
        sample_add(&samples[lane], fabs(values[i]), most);
    }
  }
  for (guint i = 0; i < lanes; i++) {
    gboolean is_exact = tolerance->share == 0 || (tolerance->exact != NULL && tolerance->exact[i]);

    allowances[i] = is_exact ? tolerance->least
                             : MAX(tolerance->share * find_scale(samples[i].sizes),
                                   FLT_MIN * (expected->dtype != KS_FLOAT64));
    g_array_unref(samples[i].sizes);
  }
  return allowances;
}

char *
ks_describe_place(const KsArray *array, gsize index)
{
  const KsShape *shape = &array->shape;
  guint n_axes = ks_array_count_axes(array);
  g_autofree char *number = ks_format_count(index);

  if (n_axes < 2)
    return g_strdup_printf(_("index %s"), number);

  GString *place = g_string_new(NULL);
  index /= array->colour ? shape->size[n_axes] : 1;
  for (guint axis = 0; axis < n_axes; axis++) {
    KsAxisKind kind = ks_array_get_axis_kind(array, axis);
    gsize size = ks_array_get_axis_size(array, axis);

    /* As the viewer spells them. */
    g_string_append_printf(place, "%s%c %" G_GSIZE_FORMAT, axis > 0 ? ", " : "",
                           kind == KS_AXIS_OTHER ? 'v' : KS_AXIS_LETTERS[kind],
                           index % size + (kind > KS_AXIS_Z));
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
              const KsTolerance *tolerance, const double *allowances)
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
    guint lane = (start + i) % tolerance->lanes;
    double share = tolerance->exact != NULL && tolerance->exact[lane] ? 0 : tolerance->share;
    comparison->max_difference = MAX(comparison->max_difference, difference);
    if (isfinite(difference) && difference <= MAX(allowances[lane], share * fabs(wanted[i])))
      continue;
    if (tolerance->movement != NULL &&
        difference <= MOVEMENT_MARGIN * ks_array_get(tolerance->movement, start + i)) {
      comparison->n_sensitive++;
      continue;
    }
    if (comparison->n_different++ == 0) {
      comparison->first_index = start + i;
      comparison->first_value = got[i];
      comparison->first_expected = wanted[i];
    }
  }
}

typedef struct {
  const KsArray *actual, *expected;
  const KsTolerance *tolerance;
  const double *allowances;
  KsComparison *parts;
} Job;

static gboolean
compare_part(gsize part, gpointer data)
{
  const Job *job = data;
  gsize end = MIN((part + 1) * PART_VALUES, job->actual->count);

  for (gsize start = part * PART_VALUES; start < end; start += KS_BLOCK)
    compare_block(&job->parts[part], job->actual, job->expected, start, job->tolerance,
                  job->allowances);
  return TRUE;
}

static void
compare_values(KsComparison *comparison, Job job)
{
  gsize n_parts = (job.actual->count + PART_VALUES - 1) / PART_VALUES;
  g_autofree KsComparison *parts = job.parts = g_new0(KsComparison, n_parts);

  ks_parallel_for(n_parts, compare_part, &job);
  for (const KsComparison *part = parts; part < parts + n_parts; part++) {
    if (comparison->n_different == 0 && part->n_different > 0) {
      comparison->first_index = part->first_index;
      comparison->first_value = part->first_value;
      comparison->first_expected = part->first_expected;
    }
    comparison->n_different += part->n_different;
    comparison->n_sensitive += part->n_sensitive;
    comparison->max_difference = MAX(comparison->max_difference, part->max_difference);
  }
}

KsComparison *
ks_compare(const char *buffer, const KsArray *actual, const KsArray *expected,
           const KsTolerance *tolerance)
{
  g_autofree double *allowances = dup_allowances(expected, tolerance);
  KsComparison *comparison = ks_comparison_new(buffer);

  g_assert(actual->count == expected->count);
  comparison->count = actual->count;
  for (guint lane = 0; lane < tolerance->lanes; lane++)
    comparison->allowed = MAX(comparison->allowed, allowances[lane]);
  if (actual->dtype != expected->dtype ||
      memcmp(actual->data, expected->data, ks_array_bytes(actual)) != 0)
    compare_values(comparison, (Job){actual, expected, tolerance, allowances});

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

guint64
ks_comparisons_count_sensitive(GPtrArray *comparisons)
{
  guint64 count = 0;

  ks_foreach (KsComparison, comparison, comparisons)
    count += comparison->n_sensitive;
  return count;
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

  g_autofree char *n_sensitive = ks_format_count(comparison->n_sensitive);
  if (comparison->matches && comparison->n_sensitive > 0)
    return g_strdup_printf(_("%s: %s of %s values differ, by up to %.3g, but each moves as much on "
                             "the CPU alone when it rounds otherwise."),
                           comparison->buffer, n_sensitive, count, comparison->max_difference);
  if (comparison->matches)
    return g_strdup_printf(ngettext("%s: its %s value matches to within %.3g.",
                                    "%s: all %s values match to within %.3g.", comparison->count),
                           comparison->buffer, count, comparison->max_difference);

  g_autofree char *index = g_strdup_printf("%" G_GUINT64_FORMAT, comparison->first_index);
  return g_strdup_printf(ngettext("%s: %s of %s values differs, by %.3g; it is at %s.",
                                  "%s: %s of %s values differ, by up to %.3g; the first is at %s.",
                                  comparison->n_different),
                         comparison->buffer, n_different, count, comparison->max_difference,
                         comparison->first_place != NULL ? comparison->first_place : index);
}

char *
ks_comparison_describe_with_values(const KsComparison *comparison)
{
  /* Two NaNs would match, so those are from a saved result, which keeps neither value. */
  if (comparison->matches || (isnan(comparison->first_value) && isnan(comparison->first_expected)))
    return ks_comparison_describe(comparison);

  g_autofree char *count = ks_format_count(comparison->count);
  g_autofree char *n_different = ks_format_count(comparison->n_different);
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
