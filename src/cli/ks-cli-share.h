/* The options with which "run" and "report" write a result for other people. */
#pragma once

#include "cli/ks-cli-targets.h"
#include "model/result/ks-result.h"

typedef struct {
  GStrv reports;
  char *result;
  gboolean no_previews, burned_in_previews;
} KsSharing;

void ks_sharing_clear(KsSharing *sharing);

// clang-format off
#define KS_PREVIEW_ENTRIES(sharing) \
  {"no-previews", 0, 0, G_OPTION_ARG_NONE, &(sharing)->no_previews, \
   N_("Leave the pictures of your data out of those files"), NULL}, \
  {"burned-in-previews", 0, 0, G_OPTION_ARG_NONE, &(sharing)->burned_in_previews, \
   N_("Keep the pictures even of DICOM that may have text burned in"), NULL}
// clang-format on

void ks_sharing_list_targets(const KsSharing *sharing, KsTargets *targets);

/* Checks the files' names, before any time is spent. */
gboolean ks_sharing_check(const KsSharing *sharing, GError **error);

/* A file that cannot be written is reported on stderr, and does not cost the others. */
gboolean ks_sharing_write(const KsSharing *sharing, KsResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsSharing, ks_sharing_clear)
