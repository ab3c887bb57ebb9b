/* The arrays that both ends of a wire hold, so that none is sent twice. Only the client drops any,
 * and it keeps one until the server has answered, since a reply on its way may still name it.
 * The caller locks. */
#pragma once

#include "array/ks-array.h"

typedef struct KsStore KsStore;

KsStore *ks_store_new(void);
void ks_store_free(KsStore *self);

/* Once its last piece has been queued, or has come. */
void ks_store_add(KsStore *self, const char *id, KsArray *array, gboolean was_received);

/* Whether the other side will have it when it reads what is queued next. */
gboolean ks_store_is_shared(KsStore *self, const char *id);

/* Not a new reference; NULL if there is none. */
KsArray *ks_store_find(KsStore *self, const char *id);

/* The id of the least used, which the server must be told to forget; NULL once the rest fit. */
char *ks_store_give_up(KsStore *self, guint64 room);

/* On the server when it is told to, and on the client when the server has. */
void ks_store_forget(KsStore *self, const char *id);
