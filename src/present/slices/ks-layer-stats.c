#include "present/slices/ks-layer-stats.h"

#include "base/ks-parallel.h"

#include <math.h>

#define PART_BLOCKS 256
#define MAX_SAMPLES (1 << 18)

typedef struct {
  const KsLayer *layer;
  KsExtremes *blocks;
  gsize n_blocks;
  GCancellable *cancellable;
} Pass;

static const KsExtremes nothing = {INFINITY, -INFINITY};

double
ks_share_of(double value, double low, double high)
{
  return high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

KS_VECTORISED static KsExtremes
extremes_of(const double *values, gsize count)
{
  double low = INFINITY, high = -INFINITY, sum = 0;
  KsExtremes extremes = nothing;

#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum)
  for (gsize i = 0; i < count; i++) {
    low = values[i] < low ? values[i] : low;
    high = values[i] > high ? values[i] : high;
    sum += values[i];
  }
  if (isfinite(sum))
    return (KsExtremes){low, high};

  for (gsize i = 0; i < count; i++) {
    if (isfinite(values[i])) {
      extremes.low = MIN(extremes.low, values[i]);
      extremes.high = MAX(extremes.high, values[i]);
    } else {
      extremes.n_special[ks_special_of(values[i])]++;
    }
  }
  return extremes;
}

static KsExtremes
read_extremes(const KsLayer *layer, gsize start, gsize end)
{
  double values[KS_BLOCK];
  gsize count = MIN(KS_BLOCK, end - start);

  ks_layer_read(layer, start, 1, count, values);
  return extremes_of(values, count);
}

static gboolean
stats_part(gsize part, gpointer data)
{
  const Pass *pass = data;

  for (gsize i = part * PART_BLOCKS; i < MIN((part + 1) * PART_BLOCKS, pass->n_blocks); i++)
    pass->blocks[i] = read_extremes(pass->layer, i * KS_BLOCK, pass->layer->array->count);
  return !g_cancellable_is_cancelled(pass->cancellable);
}

/* `wanted` is known to be in the block. */
static gsize
find_in_block(const KsLayer *layer, gsize block, double wanted)
{
  double values[KS_BLOCK];
  gsize start = block * KS_BLOCK, count = MIN(KS_BLOCK, layer->array->count - start), i = 0;

  ks_layer_read(layer, start, 1, count, values);
  while (i + 1 < count && values[i] != wanted && !(isnan(wanted) && isnan(values[i])))
    i++;
  return start + i;
}

static void
add_up(KsLayerStats *self, const KsLayer *layer, gsize n_blocks)
{
  const double specials[] = {NAN, INFINITY, -INFINITY};
  gsize lowest = 0, highest = 0;

  for (gsize i = 0; i < n_blocks; i++) {
    const KsExtremes *block = &self->blocks[i];

    lowest = block->low < self->blocks[lowest].low ? i : lowest;
    highest = block->high > self->blocks[highest].high ? i : highest;
    for (int kind = 0; kind < KS_N_SPECIALS; kind++) {
      if (block->n_special[kind] > 0 && self->n_special[kind] == 0)
        self->first_special[kind] = find_in_block(layer, i, specials[kind]);
      self->n_special[kind] += block->n_special[kind];
    }
  }
  if (n_blocks == 0 || !isfinite(self->blocks[lowest].low))
    return;
  self->min = self->blocks[lowest].low;
  self->max = self->blocks[highest].high;
  self->min_index = find_in_block(layer, lowest, self->min);
  self->max_index = find_in_block(layer, highest, self->max);
}

static int
compare_doubles(const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void
take_sample(KsLayerStats *self, const KsLayer *layer)
{
  gsize count = layer->array->count, wanted = MIN(count, MAX_SAMPLES), taken = 0;
  g_autofree double *sample = g_new(double, wanted);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gboolean whole = TRUE;

  /* Anywhere within each stretch: a fixed step could fall in time with the rows. */
  for (gsize i = 0; i < wanted; i++) {
    gsize start = i * count / wanted, length = (i + 1) * count / wanted - start;

    ks_layer_read(layer, start + g_rand_int(random) % length, 1, 1, &sample[taken]);
    if (isfinite(sample[taken])) {
      whole = whole && sample[taken] == floor(sample[taken]);
      taken++;
    }
  }

  /* More bins than whole numbers would make a comb. */
  self->n_bins = (guint)fmin(KS_MAX_BINS, whole ? floor(self->max - self->min) + 1 : INFINITY);
  for (gsize i = 0; i < taken; i++) {
    guint bin = (guint)(ks_share_of(sample[i], self->min, self->max) * self->n_bins);

    self->bins[MIN(bin, self->n_bins - 1)]++;
  }

  self->usual_low = self->min;
  self->usual_high = self->max;
  if (taken == 0)
    return;
  qsort(sample, taken, sizeof *sample, compare_doubles);
  if (sample[taken / 200] < sample[taken - 1 - taken / 200]) {
    self->usual_low = sample[taken / 200];
    self->usual_high = sample[taken - 1 - taken / 200];
  }
}

KsLayerStats *
ks_layer_stats_new(const KsLayer *layer, GCancellable *cancellable)
{
  g_autoptr(KsLayerStats) self = g_new0(KsLayerStats, 1);
  gsize n_blocks = (layer->array->count + KS_BLOCK - 1) / KS_BLOCK;

  self->blocks = g_new(KsExtremes, n_blocks);
  if (!ks_parallel_for((n_blocks + PART_BLOCKS - 1) / PART_BLOCKS, stats_part,
                       &(Pass){layer, self->blocks, n_blocks, cancellable}))
    return NULL;
  add_up(self, layer, n_blocks);
  take_sample(self, layer);
  return g_steal_pointer(&self);
}

void
ks_layer_stats_free(KsLayerStats *stats)
{
  g_free(stats->blocks);
  g_free(stats);
}

KsExtremes
ks_layer_stats_get_extremes(const KsLayerStats *stats, const KsLayer *layer, gsize start, gsize end,
                            gboolean whole_blocks)
{
  KsExtremes all = nothing;

  if (whole_blocks) {
    start -= start % KS_BLOCK;
    end -= end < layer->array->count ? end % KS_BLOCK : 0;
  }
  for (; start < end; start += KS_BLOCK) {
    KsExtremes part =
        whole_blocks ? stats->blocks[start / KS_BLOCK] : read_extremes(layer, start, end);

    all.low = MIN(all.low, part.low);
    all.high = MAX(all.high, part.high);
    for (int kind = 0; kind < KS_N_SPECIALS; kind++)
      all.n_special[kind] += part.n_special[kind];
  }
  return all;
}
