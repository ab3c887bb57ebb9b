/* One experiment, at one size and on the same data, on every device. */
#pragma once

#include "model/result/ks-result.h"

#define KS_RANKING_VERSION 1

typedef struct {
  char *title, *setup;
  KsTiming *lead;     /* the device whose outputs the others are compared with */
  GPtrArray *timings; /* KsTiming, the lead among them: those with a time first, fastest first */
  GPtrArray *notes;   /* sentences: the run's warnings */
  gboolean misses_reference; /* the lead's outputs differ from the user's file */
  gboolean proves_nothing;
  KsResult *result; /* without its buffers */
  gboolean complete;
} KsRanking;

/* The others are the baselines of `result`, and the timings in `failed`. */
KsRanking *ks_ranking_new(const KsResult *result, GPtrArray *failed);
void ks_ranking_free(KsRanking *ranking);

/* Whether its outputs match another device's. */
gboolean ks_ranking_is_verified(const KsRanking *ranking, const KsTiming *timing);
gboolean ks_ranking_differs(const KsRanking *ranking);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsRanking, ks_ranking_free)
