/* A verdict in words. The window, the chart and the command line all say the same. */
#pragma once

#include "model/result/ks-verdict.h"

/* "31× faster than 16 CPU cores, transfers included; outputs match." */
char *ks_verdict_dup_sentence(const KsVerdict *verdict);

/* ks-remarks.c: whole sentences that explain or qualify that one, the most important first. */
GStrv ks_verdict_dup_remarks(const KsVerdict *verdict);

/* Those of the remarks that withhold or qualify the verdict, and so must never be hidden. */
GStrv ks_verdict_dup_caveats(const KsVerdict *verdict);

/* ks_samples_rank() in words: "31× faster", "1.4× slower", "about as fast". */
char *ks_samples_describe_rank(const KsSamples *device, const KsSamples *baseline,
                               gboolean is_upper_bound);

/* The same as the start of a sentence, about `other`, which took `samples`. */
char *ks_timing_describe_lead(const KsTiming *device, const KsSamples *samples, const char *other);

/* The sentence for a result, timed or not, that differs from one of the user's reference files. */
char *ks_result_describe_missed_reference(const KsResult *result);

/* Why no opponent used vector instructions, for a verdict that is an upper bound. */
char *ks_result_explain_upper_bound(const KsResult *result);

/* The sentence on ks_result_find_objection(), which must have found one. */
char *ks_result_describe_objection(const KsResult *result);
