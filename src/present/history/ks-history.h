/* Earlier runs, as saved results in a folder that only the user can read. Calls block. */
#pragma once

#include "present/history/ks-saved.h"

#define KS_HISTORY_LENGTH 30

/* Drops the oldest runs past the length. */
gboolean ks_history_add(KsResult *result, KsKeep previews, GError **error);

/* KsResult, the newest first. Files that cannot be opened are only counted. */
GPtrArray *ks_history_load(guint *n_unreadable);
gboolean ks_history_clear(GError **error);
