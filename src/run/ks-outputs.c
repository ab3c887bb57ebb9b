#include "run/ks-outputs.h"

KsOutputs *
ks_outputs_new(void)
{
  KsOutputs outputs = {.after = ks_array_list_new(),
                       .bytes = ks_array_list_new(),
                       .roles = g_array_new(FALSE, FALSE, sizeof(KsRole)),
                       .changed = g_array_new(FALSE, FALSE, sizeof(gboolean))};

  return g_memdup2(&outputs, sizeof outputs);
}

void
ks_outputs_free(KsOutputs *outputs)
{
  g_ptr_array_unref(outputs->after);
  g_ptr_array_unref(outputs->bytes);
  g_array_unref(outputs->roles);
  g_array_unref(outputs->changed);
  g_free(outputs->printed);
  g_free(outputs->ignored);
  g_free(outputs);
}

/* A reply gives an array of the worker's own, or the place of one that it was lent. */
static KsArray *
open_bytes(const json_t *data, GPtrArray *lent, GError **error)
{
  guint64 index = json_integer_value(data);

  if (!json_is_integer(data))
    return ks_array_from_json(data, error);
  if (lent == NULL || index >= lent->len || lent->pdata[index] == NULL)
    return ks_fail_null(error, KS_ERROR_FAILED, _("The helper process sent a damaged array."));
  return ks_array_ref(lent->pdata[index]);
}

gboolean
ks_outputs_add(KsOutputs *outputs, const KsOutputWishes *wishes, const KsPlanBuffer *buffer,
               const json_t *data, GPtrArray *lent, GError **error)
{
  gboolean is_output = data != NULL && !json_is_null(data);
  g_autoptr(KsArray) bytes = is_output ? open_bytes(data, lent, error) : NULL;
  gboolean is_draft = wishes->earlier != NULL && wishes->peeked == outputs->after->len;

  if (bytes != NULL && is_draft) {
    g_autoptr(KsArray) plane = bytes;

    bytes = ks_peek_patch(&wishes->plane, wishes->earlier, plane, error);
  }

  KsArray *values = bytes != NULL ? ks_fill_from_device(buffer, bytes, error) : NULL;
  if (values != NULL)
    values->is_draft = is_draft;
  g_ptr_array_add(outputs->after, values);
  if (wishes->keeps_bytes)
    g_ptr_array_add(outputs->bytes, g_steal_pointer(&bytes));
  return !is_output || values != NULL;
}

KsOutputs *
ks_outputs_read(const KsOutputWishes *wishes, const KsPlan *plan, const json_t *buffers,
                GPtrArray *lent, GError **error)
{
  g_autoptr(KsOutputs) outputs = ks_outputs_new();

  for (guint i = 0; i < plan->buffers->len; i++) {
    const json_t *buffer = json_array_get(buffers, i);
    gboolean changed = ks_json_get_bool(buffer, "changed");
    KsRole role = KS_ROLE_INPUT;

    if (!ks_outputs_add(outputs, wishes, plan->buffers->pdata[i], json_object_get(buffer, "data"),
                        lent, error))
      return NULL;
    ks_role_parse(ks_json_get_text(buffer, "role"), &role);
    g_array_append_val(outputs->roles, role);
    g_array_append_val(outputs->changed, changed);
    outputs->any_changed |= changed;
  }
  return g_steal_pointer(&outputs);
}
