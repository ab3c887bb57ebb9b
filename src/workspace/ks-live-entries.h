/* The outputs that the live picture holds, and whether they are those of the form as it is. */
#pragma once

#include "array/ks-peek.h"
#include "model/result/ks-result.h"
#include "workspace/ks-document.h"

/* One link. Keys tell apart all that its output depends on, the links before it included. */
typedef struct {
  gconstpointer link; /* only compared */
  char *wanted_key;
  char *key; /* of the rest; NULL if there is none */
  KsResult *result;
  KsData *output;
  double seconds;
  KsPeek drafted; /* if the output is a draft, its plane that is of `key` */
} KsLiveEntry;

void ks_live_entry_forget(KsLiveEntry *entry);
gboolean ks_live_entry_is_current(const KsLiveEntry *entry);

/* Whether its output is so large, and that plane of it so old, that the plane should come first. */
gboolean ks_live_entry_wants_peek(const KsLiveEntry *entry, const KsPeek *plane);

/* KsLiveEntry, one for each link. A copy has only their links and wanted keys. */
GPtrArray *ks_live_entries_new(void);
GPtrArray *ks_live_entries_copy_wishes(GPtrArray *entries);

/* `data_key` tells the files that they are of. One patient's output must never show with the next
 * one's name, so other data takes all outputs away. `device` may be NULL. */
void ks_live_entries_update(GPtrArray *entries, char **data_key, KsDocument *document,
                            const KsDevice *device);

/* It changes when the source or an included file does. */
char *ks_live_dup_source_key(KsDocument *document, const KsExperiment *part);
