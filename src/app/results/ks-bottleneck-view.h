/* What limits a result, with a bar for each share; or the button that measures its device. */
#pragma once

#include "model/result/ks-result.h"

#include <adwaita.h>

#define KS_TYPE_BOTTLENECK_VIEW (ks_bottleneck_view_get_type())
G_DECLARE_FINAL_TYPE(KsBottleneckView, ks_bottleneck_view, KS, BOTTLENECK_VIEW, AdwBin)

void ks_bottleneck_view_set_result(KsBottleneckView *self, KsResult *result);
