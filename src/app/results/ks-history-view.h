/* Earlier runs, to open or compare. It reads them each time it is shown, since other windows add
 * to them. "run-chosen" gives the KsResult to show. Its Back button uses "results.back". */
#pragma once

#include "present/history/ks-saved.h"

#include <adwaita.h>

#define KS_TYPE_HISTORY_VIEW (ks_history_view_get_type())
G_DECLARE_FINAL_TYPE(KsHistoryView, ks_history_view, KS, HISTORY_VIEW, AdwBin)

void ks_history_view_add(KsHistoryView *self, KsResult *result, KsKeep previews);
