#include "workspace/ks-live-entries.h"

#include "model/experiment/ks-experiment-save.h"

#define LEAST_PEEKED (2 << 20)

void
ks_live_entry_forget(KsLiveEntry *entry)
{
  g_clear_pointer(&entry->key, g_free);
  g_clear_pointer(&entry->result, ks_result_unref);
  g_clear_pointer(&entry->output, ks_data_unref);
  entry->drafted = (KsPeek){0};
}

static void
entry_free(gpointer entry)
{
  ks_live_entry_forget(entry);
  g_free(((KsLiveEntry *)entry)->wanted_key);
  g_free(entry);
}

static char *
dup_data_key(const KsExperiment *whole)
{
  g_autoptr(KsExperiment) files = ks_experiment_new();

  ks_foreach (KsBuffer, buffer, whole->buffers) {
    if (buffer->fill == KS_FILL_FILE)
      ks_buffer_copy_settings(ks_experiment_ensure_buffer(files, buffer->name), buffer);
  }
  return ks_experiment_to_text(files, NULL);
}

char *
ks_live_dup_source_key(KsDocument *document, const KsExperiment *part)
{
  return g_strdup_printf("%u\f%s\f%s", ks_document_count_rebuilds(document), part->prelude,
                         part->source);
}

void
ks_live_entries_update(GPtrArray *entries, char **data_key, KsDocument *document,
                       const KsDevice *device)
{
  const KsExperiment *whole = ks_document_get_whole(document);
  guint first = whole->links != NULL, count = first ? whole->links->len : 1;
  g_autofree char *last_data_key = g_steal_pointer(data_key);
  gboolean is_other = g_strcmp0(last_data_key, *data_key = dup_data_key(whole)) != 0;
  const char *before = *data_key;

  g_ptr_array_set_size(entries, (int)MIN(entries->len, count));
  while (entries->len < count)
    g_ptr_array_add(entries, g_new0(KsLiveEntry, 1));
  for (guint i = 0; i < count; i++) {
    const KsExperiment *link = ks_experiment_get_part(whole, first + i);
    KsLiveEntry *entry = entries->pdata[i];
    g_autofree char *form = ks_experiment_to_text(link, NULL),
                    *source = ks_live_dup_source_key(document, link);
    g_autofree char *all =
        g_strconcat(before, form, source, device != NULL ? device->id : "", NULL);

    if (is_other || entry->link != link)
      ks_live_entry_forget(entry);
    entry->seconds = entry->link == link ? entry->seconds : 0;
    entry->link = link;
    g_free(entry->wanted_key);
    before = entry->wanted_key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
  }
}

gboolean
ks_live_entry_is_current(const KsLiveEntry *entry)
{
  return g_strcmp0(entry->key, entry->wanted_key) == 0 && entry->drafted.total == 0;
}

gboolean
ks_live_entry_wants_peek(const KsLiveEntry *entry, const KsPeek *plane)
{
  return entry->output != NULL && ks_array_bytes(entry->output->array) == plane->total &&
         plane->total >= LEAST_PEEKED && plane->run * plane->count < plane->total &&
         (g_strcmp0(entry->key, entry->wanted_key) != 0 ||
          (entry->drafted.total > 0 && memcmp(&entry->drafted, plane, sizeof *plane) != 0));
}

static gpointer
copy_wish(gconstpointer data, gpointer unused)
{
  const KsLiveEntry *entry = data;

  return g_memdup2(&(KsLiveEntry){entry->link, g_strdup(entry->wanted_key)}, sizeof *entry);
}

GPtrArray *
ks_live_entries_new(void)
{
  return g_ptr_array_new_with_free_func(entry_free);
}

GPtrArray *
ks_live_entries_copy_wishes(GPtrArray *entries)
{
  return g_ptr_array_copy(entries, copy_wish, NULL);
}
