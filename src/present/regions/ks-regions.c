#include "present/regions/ks-regions.h"

#include "base/ks-parallel.h"
#include "present/slices/ks-grid.h"

#include <math.h>

#define STRIDE 32

typedef struct {
  KsRegions *regions;
  GHashTable *by_label;
  gsize longest; /* of the runs so far */
} Tally;

static KsRegion *
find_region(Tally *tally, double value)
{
  gint64 label = (gint64)value;
  KsRegion *region = g_hash_table_lookup(tally->by_label, &label);

  if (region == NULL) {
    region = g_new(KsRegion, 1);
    *region = (KsRegion){label, .mean = NAN, .min = NAN, .max = NAN};
    g_ptr_array_add(tally->regions->labels, region);
    g_hash_table_insert(tally->by_label, &region->label, region);
  }
  return region;
}

/* Chan's way to join two means and deviations, which holds far from zero too. */
static void
join(KsRegion *region, const KsRegion *part)
{
  region->voxels += part->voxels;
  if (part->n_values == 0)
    return;

  double before = (double)region->n_values;
  double share = (double)part->n_values / (before + (double)part->n_values);
  double apart = before > 0 ? part->mean - region->mean : 0;

  region->mean = before > 0 ? region->mean + apart * share : part->mean;
  region->squares += part->squares + apart * apart * before * share;
  region->n_values += part->n_values;
  region->min = fmin(region->min, part->min);
  region->max = fmax(region->max, part->max);
}

KS_VECTORISED static KsRegion
measure_run(const double *values, gsize count)
{
  double n = 0, sum = 0, min = INFINITY, max = -INFINITY, squares = 0;

  if (values == NULL)
    return (KsRegion){.voxels = count};
#pragma omp simd reduction(+ : n, sum) reduction(min : min) reduction(max : max)
  for (gsize i = 0; i < count; i++) {
    gboolean counts = fabs(values[i]) < INFINITY;
    double low = counts ? values[i] : INFINITY, high = counts ? values[i] : -INFINITY;

    n += counts ? 1 : 0;
    sum += counts ? values[i] : 0;
    min = low < min ? low : min;
    max = high > max ? high : max;
  }

  double mean = min == max ? min : sum / n;
#pragma omp simd reduction(+ : squares)
  for (gsize i = 0; i < count; i++) {
    double apart = (fabs(values[i]) < INFINITY ? values[i] : mean) - mean;

    squares += apart * apart;
  }
  return (KsRegion){.voxels = count,
                    .n_values = (guint64)n,
                    .mean = mean,
                    .squares = squares,
                    .min = min,
                    .max = max};
}

/* Where the run that begins at `from` ends. Most are long, so it first goes in strides. */
static gsize
find_end(const double *labels, gsize from, gsize count)
{
  gsize to = from + 1;

  while (to + STRIDE <= count && memcmp((const char *)&labels[to - 1], (const char *)&labels[to],
                                        STRIDE * sizeof *labels) == 0)
    to += STRIDE;
  while (to < count && labels[to] == labels[from])
    to++;
  return to;
}

static void
add_overlap(Tally *tally, double label, double wanted, gsize count)
{
  KsRegion *region = find_region(tally, wanted), *whole = &tally->regions->whole;

  region->in_reference += count;
  region->in_both += label == wanted ? count : 0;
  whole->in_reference += count;
  whole->in_both += label != 0 ? count : 0;
}

/* A run of equal labels at a time. `values` may be NULL. */
static void
add_block(Tally *tally, gsize start, gsize count, const double *labels, const double *wanted,
          const double *values)
{
  for (gsize from = 0, to = 0, label_end = 0; from < count; from = to) {
    label_end = from < label_end ? label_end : find_end(labels, from, count);
    to = find_end(wanted, from, label_end);
    if (wanted[from] != 0)
      add_overlap(tally, labels[from], wanted[from], to - from);
    if (labels[from] == 0)
      continue;

    KsRegion run = measure_run(values != NULL ? values + from : NULL, to - from);
    join(find_region(tally, labels[from]), &run);
    if (to - from > tally->longest) {
      tally->longest = to - from;
      tally->regions->inside = start + (from + to) / 2;
    }
  }
}

/* `place` counts through the scan's volumes, of which a mask may have only one. */
static const double *
read_block(const KsArray *array, gsize place, gsize count, double *values)
{
  ks_dtype_read(array->dtype,
                (const char *)array->data + place % array->count * ks_dtype_size(array->dtype),
                count, values);
  return values;
}

static gboolean
add_volume(Tally *tally, const KsMasked *masked, GCancellable *cancellable, GError **error)
{
  KsGrid grid = ks_grid_of(masked->scan);
  gsize size = grid.size[0] * grid.size[1] * grid.size[2], end = (masked->volume + 1) * size;
  double labels[KS_BLOCK], wanted[KS_BLOCK] = {0}, values[KS_BLOCK];

  for (gsize start = end - size; start < end; start += KS_BLOCK) {
    gsize count = MIN(KS_BLOCK, end - start);

    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    if (masked->reference != NULL)
      read_block(masked->reference, start, count, wanted);
    add_block(tally, start, count, read_block(masked->mask, start, count, labels), wanted,
              masked->scan->colour ? NULL : read_block(masked->scan, start, count, values));
  }
  return TRUE;
}

static int
compare_labels(gconstpointer a, gconstpointer b)
{
  const KsRegion *first = *(KsRegion *const *)a, *second = *(KsRegion *const *)b;

  return (first->label > second->label) - (first->label < second->label);
}

static int
compare_sizes(gconstpointer a, gconstpointer b)
{
  const KsRegion *first = *(KsRegion *const *)a, *second = *(KsRegion *const *)b;

  return (first->voxels < second->voxels) - (first->voxels > second->voxels);
}

/* The number in a plain reference, such as 255, stands for no label of the mask. */
static void
sum_up(KsRegions *regions)
{
  guint n_wanted = 0;

  ks_foreach (KsRegion, region, regions->labels)
    n_wanted += region->in_reference > 0;
  regions->pairs_labels = n_wanted > 1;
  for (guint i = regions->labels->len; !regions->pairs_labels && i-- > 0;) {
    if (((KsRegion *)regions->labels->pdata[i])->voxels == 0)
      g_ptr_array_remove_index_fast(regions->labels, i);
  }
  g_ptr_array_sort(regions->labels, compare_labels);
  ks_foreach (KsRegion, region, regions->labels) {
    join(&regions->whole, region);
    g_ptr_array_add(regions->largest, region);
  }
  g_ptr_array_sort(regions->largest, compare_sizes);
}

/* A mask's own spacing serves only a scan that has none. */
static KsVoxel
choose_voxel(const KsMasked *masked)
{
  return ks_voxel_of(masked->scan->geometry.spacing[0] > 0 ? masked->scan : masked->mask);
}

KsRegions *
ks_regions_new(const KsMasked *masked, GCancellable *cancellable, GError **error)
{
  if (!ks_mask_check_values(masked->mask, _("Mask"), error) ||
      (masked->reference != NULL &&
       !ks_mask_check_values(masked->reference, _("Reference"), error)))
    return NULL;

  g_autoptr(KsRegions) regions = g_atomic_rc_box_new0(KsRegions);
  g_autoptr(GHashTable) by_label = g_hash_table_new(g_int64_hash, g_int64_equal);

  *regions = (KsRegions){
      .whole = {.mean = NAN, .min = NAN, .max = NAN},
      .labels = g_ptr_array_new_with_free_func(g_free),
      .largest = g_ptr_array_new(),
      .voxel = choose_voxel(masked),
      .calibration = masked->scan->calibration,
      .has_values = !masked->scan->colour,
      .has_reference = masked->reference != NULL,
  };
  if (!add_volume(&(Tally){regions, by_label}, masked, cancellable, error))
    return NULL;
  sum_up(regions);
  return g_steal_pointer(&regions);
}

KsRegions *
ks_regions_ref(KsRegions *regions)
{
  return g_atomic_rc_box_acquire(regions);
}

static void
clear(gpointer data)
{
  KsRegions *regions = data;

  g_ptr_array_unref(regions->largest);
  g_ptr_array_unref(regions->labels);
}

void
ks_regions_unref(KsRegions *regions)
{
  g_atomic_rc_box_release_full(regions, clear);
}

double
ks_region_get_sd(const KsRegion *region)
{
  return region->n_values > 0 ? sqrt(region->squares / (double)region->n_values) : NAN;
}

double
ks_region_get_dice(const KsRegion *region)
{
  guint64 total = region->voxels + region->in_reference;

  return total > 0 ? 2 * (double)region->in_both / (double)total : NAN;
}
