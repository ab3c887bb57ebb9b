/* A result without its arrays, fit to leave the computer. All of this may read whole arrays or
 * files, so keep it off the main loop. */
#pragma once

#include "model/result/ks-result.h"

#define KS_RESULT_SUFFIX ".ksresult"

typedef enum {
  KS_KEEP_PREVIEWS = 1 << 0,
  KS_KEEP_HASHES = 1 << 1,
  KS_KEEP_BURNED_IN = 1 << 2, /* previews even of a run whose data may show text */
} KsKeep;

#define ks_keep_previews(previews, burned_in)                                                      \
  (((previews) ? KS_KEEP_PREVIEWS : 0) | ((burned_in) ? KS_KEEP_BURNED_IN : 0))

/* Whether pictures of this result's data may be shown to others. Reads nothing. */
gboolean ks_keep_allows_previews(KsKeep keep, const KsResult *result);

/* The document of ks_result_document_new(), with what `keep` asks for. Its messages name no folder
 * and quote no value. */
json_t *ks_saved_document_new(KsResult *result, KsKeep keep);

/* `name` is the file's, for messages. */
KsResult *ks_saved_parse(const char *text, gsize size, const char *name, GError **error);
KsResult *ks_saved_open(const char *path, GError **error);
