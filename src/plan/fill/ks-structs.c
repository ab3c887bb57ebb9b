#include "plan/fill/ks-structs.h"

#define COLUMNS_LISTED 12

static gboolean
is_uniform(const KsParam *param)
{
  ks_foreach (KsField, field, param->fields) {
    if (field->dtype != ((KsField *)param->fields->pdata[0])->dtype)
      return FALSE;
  }
  return TRUE;
}

KsDtype
ks_structs_choose_dtype(const KsParam *param)
{
  return param->is_struct && !is_uniform(param) ? KS_FLOAT64
                                                : ((KsField *)param->fields->pdata[0])->dtype;
}

gboolean
ks_structs_may_round(const KsParam *param)
{
  ks_foreach (KsField, field, param->fields) {
    if (field->dtype == KS_INT64 || field->dtype == KS_UINT64)
      return !is_uniform(param);
  }
  return FALSE;
}

char *
ks_structs_list_columns(const KsParam *param)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < MIN(param->fields->len, COLUMNS_LISTED); i++) {
    const KsField *field = param->fields->pdata[i];

    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", field->name);
    if (field->lanes > 1)
      g_string_append_printf(text, " (%u)", field->lanes);
  }
  if (param->fields->len > COLUMNS_LISTED)
    g_string_append(text, "…");
  return g_string_free(text, FALSE);
}

static void
copy_values(KsDtype from_type, const char *from, KsDtype to_type, char *to, guint count)
{
  double values[16];

  if (from_type == to_type) {
    memcpy(to, from, count * ks_dtype_size(to_type));
    return;
  }
  ks_dtype_read(from_type, from, count, values);
  ks_dtype_write(to_type, values, count, to);
}

KsArray *
ks_structs_pack(const KsParam *param, const KsArray *table, GError **error)
{
  gsize n_rows = table->count / ks_param_count_values(param);
  KsArray *bytes = ks_array_new(KS_UINT8, &(KsShape){2, {n_rows, param->size}}, error);
  const char *cell = table->data;

  for (gsize row = 0; bytes != NULL && row < n_rows; row++) {
    ks_foreach (KsField, field, param->fields) {
      copy_values(table->dtype, cell, field->dtype,
                  (char *)bytes->data + row * param->size + field->offset, field->lanes);
      cell += field->lanes * ks_dtype_size(table->dtype);
    }
  }
  return bytes;
}

KsArray *
ks_structs_unpack(const KsParam *param, const KsArray *bytes, const KsShape *shape, GError **error)
{
  KsArray *table = ks_array_new(ks_structs_choose_dtype(param), shape, error);

  if (table == NULL)
    return NULL;

  gsize n_rows = table->count / ks_param_count_values(param);
  char *cell = table->data;
  for (gsize row = 0; row < n_rows; row++) {
    ks_foreach (KsField, field, param->fields) {
      copy_values(field->dtype, (char *)bytes->data + row * param->size + field->offset,
                  table->dtype, cell, field->lanes);
      cell += field->lanes * ks_dtype_size(table->dtype);
    }
  }
  return table;
}

/* Both tables are of doubles. */
static char *
describe_loss(const KsParam *param, const KsArray *given, const KsArray *held)
{
  const double *before = given->data, *after = held->data;

  for (gsize i = 0; i < given->count;) {
    ks_foreach (KsField, field, param->fields) {
      for (guint lane = 0; lane < field->lanes; lane++, i++) {
        if (!ks_dtype_is_float(field->dtype) && before[i] != after[i])
          return g_strdup_printf(_("The field %s is %s, so some values were rounded or clipped."),
                                 field->name, ks_dtype_info(field->dtype)->cl_name);
      }
    }
  }
  return NULL;
}

KsArray *
ks_structs_round(const KsParam *param, KsArray *table, char **loss, GError **error)
{
  if (is_uniform(param))
    return ks_array_ref(table);

  g_autoptr(KsArray) bytes = ks_structs_pack(param, table, error);
  KsArray *held = bytes != NULL ? ks_structs_unpack(param, bytes, &table->shape, error) : NULL;
  if (held != NULL && loss != NULL && *loss == NULL)
    *loss = describe_loss(param, table, held);
  return held;
}
