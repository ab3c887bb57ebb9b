/* What tuning found in words, and for other programs. */
#pragma once

#include "studies/tune/ks-tuning.h"

/* "Best", "Starting point", "Outputs differ"...; "" for an ordinary one. */
const char *ks_candidate_get_status(const KsCandidate *candidate, const KsSearch *search);

/* "The kernel is 1.4× faster with ROWS = 4; outputs match." */
char *ks_search_describe(const KsSearch *search);

json_t *ks_tuning_to_json(const KsTuning *tuning);
