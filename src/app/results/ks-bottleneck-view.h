/* What limits a result, with a bar for each share; or the button that measures its device. */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_LIMIT_VIEW (ks_limit_view_get_type())
G_DECLARE_FINAL_TYPE(KsLimitView, ks_limit_view, KS, LIMIT_VIEW, AdwBin)

void ks_limit_view_set_result(KsLimitView *self, KsResult *result);
