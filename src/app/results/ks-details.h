/* Every figure of a result as a table, with the comparisons and the samples. */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_DETAILS (ks_details_get_type())
G_DECLARE_FINAL_TYPE(KsDetails, ks_details, KS, DETAILS, AdwBin)

void ks_details_set_result(KsDetails *self, const KsResult *result);
