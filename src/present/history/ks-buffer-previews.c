#include "present/history/ks-buffer-previews.h"

#include "present/history/ks-preview-json.h"

#define MAX_FACTS 300
#define HASH_DIGITS 64

static void
exhibit_free(gpointer data)
{
  KsExhibit *exhibit = data;

  g_clear_pointer(&exhibit->sketch, ks_sketch_free);
  g_free(exhibit->facts);
  g_free(exhibit);
}

static void
add(GPtrArray *exhibits, KsExhibit exhibit)
{
  if (exhibit.array != NULL || exhibit.saved != NULL)
    g_ptr_array_add(exhibits, g_memdup2(&exhibit, sizeof exhibit));
}

GPtrArray *
ks_exhibits_list(const KsResult *result)
{
  GPtrArray *exhibits = g_ptr_array_new_with_free_func(exhibit_free);

  for (guint i = 0; i < result->buffers->len; i++) {
    const KsResultBuffer *buffer = result->buffers->pdata[i];

    if (buffer->role == KS_ROLE_INPUT || buffer->role == KS_ROLE_BOTH)
      add(exhibits, (KsExhibit){buffer->name, i, buffer->before, buffer->saved_before, FALSE});
  }
  for (guint i = 0; i < result->buffers->len; i++) {
    const KsResultBuffer *buffer = result->buffers->pdata[i];

    if (buffer->role != KS_ROLE_SCRATCH)
      add(exhibits, (KsExhibit){buffer->name, i, buffer->after, buffer->saved_after, TRUE});
  }
  return exhibits;
}

gboolean
ks_exhibits_load(GPtrArray *exhibits)
{
  gboolean sound = TRUE;

  for (guint i = 0; i < exhibits->len; i++) {
    KsExhibit *exhibit = exhibits->pdata[i];
    const json_t *preview = json_object_get(exhibit->saved, "preview");

    if (exhibit->array != NULL) {
      exhibit->sketch = ks_sketch_new(exhibit->array);
      exhibit->facts = g_strdup(exhibit->sketch->facts);
    } else {
      exhibit->facts = ks_json_dup_shown(exhibit->saved, "summary", MAX_FACTS);
    }
    if (i >= KS_MAX_PREVIEWS) {
      g_clear_pointer(&exhibit->sketch, ks_sketch_free);
    } else if (preview != NULL) {
      exhibit->sketch = ks_sketch_from_json(preview);
      sound = sound && exhibit->sketch != NULL;
    }
  }
  return sound;
}

char *
ks_exhibit_dup_title(const KsExhibit *exhibit)
{
  return g_strdup_printf(exhibit->is_output ? _("%s (output)") : _("%s (input)"), exhibit->name);
}

char *
ks_exhibit_dup_hash(const KsExhibit *exhibit)
{
  return ks_json_dup_shown(exhibit->saved, "sha256", HASH_DIGITS);
}
