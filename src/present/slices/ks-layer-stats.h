/* What one pass over a layer finds, so that drawing never has to read all of it. */
#pragma once

#include "present/slices/ks-layer.h"

#define KS_MAX_BINS 128

typedef enum {
  KS_SPECIAL_NAN,
  KS_SPECIAL_PLUS_INFINITY,
  KS_SPECIAL_MINUS_INFINITY,
  KS_N_SPECIALS,
} KsSpecial;

/* Only for a value that is not finite. */
#define ks_special_of(value)                                                                       \
  (isnan(value)  ? KS_SPECIAL_NAN                                                                  \
   : (value) > 0 ? KS_SPECIAL_PLUS_INFINITY                                                        \
                 : KS_SPECIAL_MINUS_INFINITY)

/* Of a run of values. */
typedef struct {
  double low, high; /* of the finite ones; low > high if there are none */
  guint n_special[KS_N_SPECIALS];
} KsExtremes;

typedef struct {
  double min, max; /* finite; 0 if no value is */
  gsize min_index, max_index;
  guint64 n_special[KS_N_SPECIALS];
  gsize first_special[KS_N_SPECIALS];

  KsExtremes *blocks; /* one for each KS_BLOCK values */

  /* From an even sample, where there are many values. */
  double usual_low, usual_high; /* without the outermost half per cent at each end */
  guint n_bins;
  guint bins[KS_MAX_BINS]; /* from min to max */
} KsLayerStats;

/* Reads every value, so keep it off the main loop. NULL if cancelled. */
KsLayerStats *ks_layer_stats_new(const KsLayer *layer, GCancellable *cancellable);
void ks_layer_stats_free(KsLayerStats *stats);

/* Of the values from `start` up to `end`. With `whole_blocks`, which is quick for long runs, both
 * ends move back to the start of a block: runs that adjoin still leave no value out. */
KsExtremes ks_layer_stats_get_extremes(const KsLayerStats *stats, const KsLayer *layer, gsize start,
                                       gsize end, gboolean whole_blocks);

/* 0 at `low` and 1 at `high`, even across the widest range of doubles; 0.5 if they are equal. */
double ks_share_of(double value, double low, double high);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsLayerStats, ks_layer_stats_free)
