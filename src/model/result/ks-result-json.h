/* What a result holds, as JSON. */
#pragma once

#include "model/result/ks-result.h"

/* A device, with every sample that was taken on it. */
json_t *ks_timing_to_json(const KsTiming *timing);

/* Versioned, with every sample in seconds. It names arguments, never paths. May
 * read whole arrays to summarize them, so keep it off the main loop. */
json_t *ks_result_to_json(KsResult *result);

/* The same for a result that was not timed: what the execution left, and how it compares. */
json_t *ks_result_to_untimed_json(KsResult *result);

/* The median, the quartiles and every sample; null if there are none. */
json_t *ks_samples_to_json(const KsSamples *samples);

/* Reads back every key that ks_result_to_json() writes, which tests/unit/test-saved.c checks.
 * `name` is the document's, for messages. */
KsResult *ks_result_from_json(const json_t *document, const char *name, GError **error);
