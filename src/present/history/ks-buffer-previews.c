#include "present/history/ks-buffer-previews.h"

#include "present/history/ks-preview-json.h"

#define MAX_FACTS 300
#define HASH_DIGITS 64

static void
buffer_preview_free(gpointer data)
{
  KsBufferPreview *shown = data;

  g_clear_pointer(&shown->preview, ks_preview_free);
  g_free(shown->facts);
  g_free(shown);
}

static void
add(GPtrArray *previews, KsBufferPreview shown)
{
  if (shown.array != NULL || shown.saved != NULL)
    g_ptr_array_add(previews, g_memdup2(&shown, sizeof shown));
}

GPtrArray *
ks_buffer_previews_list(const KsResult *result)
{
  GPtrArray *previews = g_ptr_array_new_with_free_func(buffer_preview_free);

  for (guint i = 0; i < result->buffers->len; i++) {
    const KsResultBuffer *buffer = result->buffers->pdata[i];

    if (buffer->role == KS_ROLE_INPUT || buffer->role == KS_ROLE_BOTH)
      add(previews,
          (KsBufferPreview){buffer->name, i, buffer->before, buffer->saved_before, FALSE});
  }
  for (guint i = 0; i < result->buffers->len; i++) {
    const KsResultBuffer *buffer = result->buffers->pdata[i];

    if (buffer->role != KS_ROLE_SCRATCH)
      add(previews, (KsBufferPreview){buffer->name, i, buffer->after, buffer->saved_after, TRUE});
  }
  return previews;
}

gboolean
ks_buffer_previews_load(GPtrArray *previews)
{
  gboolean sound = TRUE;

  for (guint i = 0; i < previews->len; i++) {
    KsBufferPreview *shown = previews->pdata[i];
    const json_t *preview = json_object_get(shown->saved, "preview");

    if (shown->array != NULL) {
      shown->preview = ks_preview_new(shown->array);
      shown->facts = g_strdup(shown->preview->facts);
    } else {
      shown->facts = ks_json_dup_shown(shown->saved, "summary", MAX_FACTS);
    }
    if (i >= KS_MAX_PREVIEWS) {
      g_clear_pointer(&shown->preview, ks_preview_free);
    } else if (preview != NULL) {
      shown->preview = ks_preview_from_json(preview);
      sound = sound && shown->preview != NULL;
    }
  }
  return sound;
}

char *
ks_buffer_preview_dup_title(const KsBufferPreview *shown)
{
  return g_strdup_printf(shown->is_output ? _("%s (output)") : _("%s (input)"), shown->name);
}

char *
ks_buffer_preview_dup_hash(const KsBufferPreview *shown)
{
  return ks_json_dup_shown(shown->saved, "sha256", HASH_DIGITS);
}
