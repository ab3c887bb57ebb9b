/* Two runs of the history, compared. Its button uses the action "history.list". */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_CONTRAST_VIEW (ks_contrast_view_get_type())
G_DECLARE_FINAL_TYPE(KsContrastView, ks_contrast_view, KS, CONTRAST_VIEW, AdwBin)

void ks_contrast_view_set_runs(KsContrastView *self, const KsResult *earlier,
                               const KsResult *later);
