/* pCAL maps the samples to the whole numbers from `first` to `last`, and such a number n to
 * offset + span × n / (last − first). The first step alone gives whole values back exactly. */
#include "formats/png/ks-png-scale.h"

#include <float.h>
#include <math.h>

/* Other programs' scales leave alpha out, and ours is for every channel. */
#define PURPOSE "Kernelscope"

typedef struct {
  const KsArray *samples;
  png_int_32 first, last;
  double offset, span;
} Scale;

void
ks_png_scale_write(png_structp png, png_infop info, const KsPngPlan *plan)
{
  gboolean whole =
      plan->whole && plan->low < plan->high && plan->low >= -G_MAXINT32 && plan->high <= G_MAXINT32;
  char offset[G_ASCII_DTOSTR_BUF_SIZE], span[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_dtostr(offset, sizeof offset, whole ? 0 : plan->low);
  g_ascii_dtostr(span, sizeof span, plan->high - plan->low);
  png_set_pCAL(png, info, PURPOSE, whole ? (png_int_32)plan->low : 0,
               whole ? (png_int_32)plan->high : G_MAXUINT16, PNG_EQUATION_LINEAR, 2, "",
               (char *[]){offset, span});
}

static gboolean
read_scale(png_structp png, png_infop info, Scale *scale)
{
  char *purpose, *unit, **parameters;
  int equation, count;

  if (png_get_pCAL(png, info, &purpose, &scale->first, &scale->last, &equation, &count, &unit,
                   &parameters) == 0 ||
      !g_str_equal(purpose, PURPOSE) || equation != PNG_EQUATION_LINEAR || count != 2)
    return FALSE;
  scale->offset = g_ascii_strtod(parameters[0], NULL);
  scale->span = g_ascii_strtod(parameters[1], NULL);
  return scale->first < scale->last && scale->samples->dtype == KS_UINT16;
}

static KsDtype
choose_dtype(const Scale *scale)
{
  double largest = fmax(fabs(scale->offset), fabs(scale->offset + scale->span));

  if (scale->offset == 0 && scale->span == (double)scale->last - scale->first)
    return KS_INT32;
  return largest <= FLT_MAX && scale->span / G_MAXUINT16 >= fmax(largest * FLT_EPSILON, FLT_MIN)
             ? KS_FLOAT32
             : KS_FLOAT64;
}

static gboolean
undo_piece(KsArray *array, gsize start, gsize count, gpointer data)
{
  const Scale *scale = data;
  double steps = (double)scale->last - scale->first, values[KS_BLOCK];

  for (gsize at = start; at < start + count; at += KS_BLOCK) {
    gsize length = MIN(ks_array_read_block(scale->samples, at, values), start + count - at);

    for (gsize i = 0; i < length; i++) {
      double number = scale->first + round(values[i] * steps / G_MAXUINT16);

      values[i] = scale->offset + scale->span * (number / steps);
    }
    ks_dtype_write(array->dtype, values, length,
                   (guint8 *)array->data + at * ks_dtype_size(array->dtype));
  }
  return TRUE;
}

KsArray *
ks_png_scale_undo(png_structp png, png_infop info, KsArray *samples, KsDataSource *source,
                  GError **error)
{
  Scale scale = {samples};

  if (!read_scale(png, info, &scale))
    return ks_array_ref(samples);

  KsArray *array = ks_array_new(choose_dtype(&scale), &samples->shape, error);
  if (array == NULL)
    return NULL;
  array->colour = samples->colour;
  ks_array_fill(array, undo_piece, &scale);
  ks_data_source_note(source, _("The picture was scaled to 16 bits when it was saved. It was read "
                                "in its original units."));
  return array;
}
