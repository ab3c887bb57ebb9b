/* A result for other programs: what was measured, and what that means. */
#pragma once

#include "model/result/ks-result.h"

/* ks_result_to_json() with the verdict and the bottleneck. Keep it off the main loop too. */
json_t *ks_result_document_new(KsResult *result);
