/* One result: its verdict, chart, data and details. */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_RESULT_VIEW (ks_result_view_get_type())
G_DECLARE_FINAL_TYPE(KsResultView, ks_result_view, KS, RESULT_VIEW, AdwBin)

void ks_result_view_set_result(KsResultView *self, KsResult *result);
