/* A result without its arrays, fit to leave the computer. All of this may read whole arrays or
 * files, so keep it off the main loop. */
#pragma once

#include "model/result/ks-result.h"

#define KS_RESULT_SUFFIX ".ksresult"

typedef enum {
  KS_KEEP_PREVIEWS = 1 << 0,
  KS_KEEP_HASHES = 1 << 1,
} KsKeep;

/* The document of ks_result_document_new(), with what `keep` asks for and with no folder's name. */
json_t *ks_saved_document_new(KsResult *result, KsKeep keep);

/* `name` is the file's, for messages. */
KsResult *ks_saved_parse(const char *text, gsize size, const char *name, GError **error);
KsResult *ks_saved_open(const char *path, GError **error);
