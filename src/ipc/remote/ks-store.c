#include "ipc/remote/ks-store.h"

/* Each is an open file. */
#define MOST_ARRAYS 64

typedef struct {
  KsArray *array;
  gboolean is_shared;
  guint n_unanswered; /* requests to forget it */
  guint64 used;
} Entry;

struct KsStore {
  GHashTable *entries;
  guint64 clock;
};

static void
entry_free(gpointer data)
{
  ks_array_unref(((Entry *)data)->array);
  g_free(data);
}

KsStore *
ks_store_new(void)
{
  KsStore self = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free)};

  return g_memdup2(&self, sizeof self);
}

void
ks_store_free(KsStore *self)
{
  g_hash_table_unref(self->entries);
  g_free(self);
}

void
ks_store_add(KsStore *self, const char *id, KsArray *array, gboolean was_received)
{
  Entry *entry = g_hash_table_lookup(self->entries, id);

  if (entry == NULL) {
    entry = g_memdup2(&(Entry){ks_array_ref(array)}, sizeof *entry);
    g_hash_table_insert(self->entries, g_strdup(id), entry);
  }
  /* The server sent it before it read that it is to forget it. */
  entry->is_shared |= !was_received || entry->n_unanswered == 0;
  entry->used = ++self->clock;
}

KsArray *
ks_store_find(KsStore *self, const char *id)
{
  Entry *entry = g_hash_table_lookup(self->entries, id);

  if (entry == NULL)
    return NULL;
  entry->used = ++self->clock;
  return entry->array;
}

gboolean
ks_store_is_shared(KsStore *self, const char *id)
{
  return ks_store_find(self, id) != NULL &&
         ((Entry *)g_hash_table_lookup(self->entries, id))->is_shared;
}

char *
ks_store_give_up(KsStore *self, guint64 room)
{
  GHashTableIter iter;
  gpointer id, value;
  const char *oldest_id = NULL;
  Entry *oldest = NULL;
  guint64 bytes = 0, count = 0;

  for (g_hash_table_iter_init(&iter, self->entries); g_hash_table_iter_next(&iter, &id, &value);) {
    Entry *entry = value;

    if (!entry->is_shared)
      continue;
    bytes += ks_array_bytes(entry->array);
    count++;
    if (oldest == NULL || entry->used < oldest->used) {
      oldest = entry;
      oldest_id = id;
    }
  }
  if (oldest == NULL || (bytes <= room && count <= MOST_ARRAYS))
    return NULL;
  oldest->is_shared = FALSE;
  oldest->n_unanswered++;
  return g_strdup(oldest_id);
}

void
ks_store_forget(KsStore *self, const char *id)
{
  Entry *entry = g_hash_table_lookup(self->entries, id);

  if (entry != NULL &&
      (entry->n_unanswered == 0 || (--entry->n_unanswered == 0 && !entry->is_shared)))
    g_hash_table_remove(self->entries, id);
}
