#include "run/checks/ks-compare-buffer.h"

/* Rows this short are the fields of one thing, such as x, y, z and a mass. */
#define MOST_COLUMNS 16

static guint
count_lanes(const KsPlanBuffer *buffer)
{
  gsize columns = buffer->shape.size[buffer->shape.n_axes - 1];

  if (buffer->lanes * buffer->channels > 1)
    return buffer->lanes * buffer->channels;
  return buffer->shape.n_axes == 2 && columns <= MOST_COLUMNS && buffer->shape.size[0] > columns
             ? columns
             : 1;
}

static void
name_field(KsComparison *comparison, const KsPlanBuffer *buffer)
{
  guint column = comparison->first_index % buffer->lanes;

  ks_foreach (KsField, field, buffer->param->fields) {
    if (column < field->lanes) {
      g_free(comparison->first_place);
      comparison->first_place =
          g_strdup_printf("%s[%" G_GUINT64_FORMAT "].%s", buffer->name,
                          comparison->first_index / buffer->lanes, field->name);
      return;
    }
    column -= field->lanes;
  }
}

KsComparison *
ks_compare_buffer(const KsPlanBuffer *buffer, const KsArray *actual, const KsArray *expected,
                  double share, const KsArray *movement)
{
  g_autoptr(GArray) exact = g_array_new(FALSE, FALSE, sizeof(gboolean));
  KsTolerance tolerance = {ks_dtype_is_float(actual->dtype) ? share : 0, count_lanes(buffer),
                           .least = buffer->normalized && share > 0,
                           .movement = share > 0 ? movement : NULL};

  for (guint i = 0; buffer->param->is_struct && i < buffer->param->fields->len; i++) {
    const KsField *field = buffer->param->fields->pdata[i];

    for (guint lane = 0; lane < field->lanes; lane++)
      g_array_append_vals(exact, &(gboolean){!ks_dtype_is_float(field->dtype)}, 1);
  }
  if (buffer->param->is_struct && buffer->lanes == tolerance.lanes)
    tolerance.exact = (const gboolean *)exact->data;

  KsComparison *comparison = ks_compare(buffer->name, actual, expected, &tolerance);
  if (buffer->param->is_struct && !comparison->matches)
    name_field(comparison, buffer);
  return comparison;
}
