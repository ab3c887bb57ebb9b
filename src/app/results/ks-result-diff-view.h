/* Two runs of the history, compared. Its button uses the action "history.list". */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_RESULT_DIFF_VIEW (ks_result_diff_view_get_type())
G_DECLARE_FINAL_TYPE(KsResultDiffView, ks_result_diff_view, KS, RESULT_DIFF_VIEW, AdwBin)

void ks_result_diff_view_set_runs(KsResultDiffView *self, const KsResult *earlier,
                                  const KsResult *later);
