/* What a result means: who won, and by how much. */
#pragma once

#include "model/result/ks-result.h"

typedef enum {
  KS_OUTCOME_FASTER,
  KS_OUTCOME_SLOWER,
  KS_OUTCOME_EVEN,       /* the difference is within the spread of the samples */
  KS_OUTCOME_DIFFERENT,  /* the outputs differ, so no speedup is claimed */
  KS_OUTCOME_UNVERIFIED, /* the baseline was stopped, or there was no output to compare */
  KS_OUTCOME_ALONE,      /* there is no baseline */
  KS_OUTCOME_PENDING,
} KsOutcome;

typedef struct {
  const KsResult *result; /* borrowed */
  KsOutcome outcome;
  const KsTiming *baseline; /* the one to chart, owned by the result; may be NULL or unfinished */
  double speedup, kernel_speedup; /* baseline over device; 0 where none is claimed */
  double speedup_at_least;        /* for a baseline that was stopped; otherwise 0 */
  gboolean is_upper_bound; /* the speedups are of a GPU over a CPU whose vector units were idle */
  guint64 launches_to_win; /* on one upload, where only the kernel is faster; otherwise 0 */
} KsVerdict;

KsVerdict *ks_verdict_new(const KsResult *result);

/* The first notice that shows the outputs to prove nothing, whatever they match; or NULL. */
const KsNotice *ks_result_find_objection(const KsResult *result);
gboolean ks_notice_is_objection(const KsNotice *notice);

/* Whether the chosen device is no CPU, and nothing that matches it used vector instructions. */
gboolean ks_result_left_vectors_idle(const KsResult *result);

/* Faster, slower or even: even where the quartile ranges meet or the medians are within 5%. */
KsOutcome ks_samples_rank(const KsSamples *device, const KsSamples *baseline);

/* "faster", for JSON. */
const char *ks_outcome_key(KsOutcome outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsVerdict, g_free)
