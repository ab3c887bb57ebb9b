/* The options with which "run" and "report" write a result for other people. */
#pragma once

#include "model/result/ks-result.h"

typedef struct {
  GStrv reports;
  char *result;
  gboolean no_previews;
} KsSharing;

void ks_sharing_clear(KsSharing *sharing);

/* --no-previews */
GOptionEntry ks_sharing_previews_entry(KsSharing *sharing);

/* Checks the files' names, before any time is spent. */
gboolean ks_sharing_check(const KsSharing *sharing, GError **error);

/* A file that cannot be written is reported on stderr, and does not cost the others. */
gboolean ks_sharing_write(const KsSharing *sharing, KsResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsSharing, ks_sharing_clear)
