#include "array/ks-convert.h"

#include "base/ks-text.h"

#include <float.h>
#include <math.h>

static void
count_losses(const double *before, const double *after, gsize count, KsDtype dtype, KsLoss *loss)
{
  const KsDtypeInfo *info = ks_dtype_info(dtype);

  for (gsize i = 0; i < count; i++) {
    if (G_LIKELY(before[i] == after[i]))
      continue;
    if (isnan(before[i]))
      loss->n_nan += !isnan(after[i]);
    else if (before[i] < info->min || before[i] > info->max)
      loss->n_clipped++;
    else
      loss->n_rounded++;
  }
}

static gboolean
is_wide_integer(KsDtype dtype)
{
  return dtype == KS_INT64 || dtype == KS_UINT64;
}

/* Between int64 and uint64, where a double in between would drop digits. */
static void
change_sign(const KsArray *from, KsArray *to, KsLoss *loss)
{
  const guint64 *source = from->data;
  guint64 *target = to->data;

  for (gsize i = 0; i < from->count; i++) {
    gboolean fits = source[i] <= G_MAXINT64;

    target[i] = fits ? source[i] : to->dtype == KS_INT64 ? G_MAXINT64 : 0;
    loss->n_clipped += !fits;
  }
}

/* 64-bit integers that a double already rounds, which count_losses() cannot see. */
static guint64
count_hidden_rounding(const KsArray *from, gsize start, const double *before, const double *after,
                      gsize count)
{
  guint64 n_rounded = 0;

  for (gsize i = 0; i < count; i++) {
    guint64 again;

    ks_dtype_write(from->dtype, &before[i], 1, &again);
    n_rounded += before[i] == after[i] && again != ((const guint64 *)from->data)[start + i];
  }
  return n_rounded;
}

/* As when a scan becomes floats, which needs no look at each value. */
static gboolean
is_exact(KsDtype from, KsDtype to)
{
  return ks_dtype_is_float(to) && ks_dtype_size(from) < ks_dtype_size(to);
}

typedef struct {
  const KsArray *from;
  KsLoss *loss;
  GMutex lock;
} Conversion;

static gboolean
convert_piece(KsArray *to, gsize first, gsize n_values, gpointer data)
{
  Conversion *conversion = data;
  double before[KS_BLOCK], after[KS_BLOCK];
  KsLoss loss = {0};

  for (gsize start = first; start < first + n_values; start += KS_BLOCK) {
    gsize count = ks_array_read_block(conversion->from, start, before);

    ks_dtype_write(to->dtype, before, count, (char *)to->data + start * ks_dtype_size(to->dtype));
    if (is_exact(conversion->from->dtype, to->dtype))
      continue;
    ks_array_read_block(to, start, after);
    count_losses(before, after, count, to->dtype, &loss);
    if (is_wide_integer(conversion->from->dtype))
      loss.n_rounded += count_hidden_rounding(conversion->from, start, before, after, count);
  }

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&conversion->lock);
  conversion->loss->n_rounded += loss.n_rounded;
  conversion->loss->n_clipped += loss.n_clipped;
  conversion->loss->n_nan += loss.n_nan;
  return TRUE;
}

KsArray *
ks_array_convert(KsArray *array, KsDtype dtype, KsLoss *loss, GError **error)
{
  KsLoss ignored;

  loss = loss != NULL ? loss : &ignored;
  *loss = (KsLoss){0};
  if (array->dtype == dtype)
    return ks_array_ref(array);

  KsArray *converted = ks_array_new(dtype, &array->shape, error);
  if (converted == NULL)
    return NULL;
  converted->colour = array->colour;
  ks_array_describe_like(converted, array);

  if (is_wide_integer(array->dtype) && is_wide_integer(dtype)) {
    change_sign(array, converted, loss);
    return converted;
  }

  Conversion conversion = {array, loss};
  g_mutex_init(&conversion.lock);
  ks_array_fill(converted, convert_piece, &conversion);
  g_mutex_clear(&conversion.lock);
  return converted;
}

KsArray *
ks_array_to_grey(KsArray *array, GError **error)
{
  KsShape shape = array->shape;
  gsize channels = shape.size[--shape.n_axes];
  gsize size = ks_dtype_size(array->dtype);
  KsArray *grey = ks_array_new(array->dtype, &shape, error);

  for (gsize i = 0; grey != NULL && i < grey->count; i++) {
    double pixel[3];

    ks_dtype_read(array->dtype, (const char *)array->data + i * channels * size, MIN(channels, 3),
                  pixel);
    double luma =
        channels < 3 ? pixel[0] : (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / 1000;
    ks_dtype_write(grey->dtype, &luma, 1, (char *)grey->data + i * size);
  }
  if (grey != NULL)
    ks_array_describe_like(grey, array);
  return grey;
}

char *
ks_loss_describe(const KsLoss *loss, KsDtype dtype)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  const struct {
    guint64 count;
    const char *format;
  } kinds[] = {
      {loss->n_clipped,
       ngettext("%s value was out of range", "%s values were out of range", loss->n_clipped)},
      {loss->n_rounded,
       ngettext("%s value was rounded", "%s values were rounded", loss->n_rounded)},
      {loss->n_nan, ngettext("%s NaN became 0", "%s NaNs became 0", loss->n_nan)},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    g_autofree char *count = ks_format_count(kinds[i].count);
    g_autofree char *part = g_strdup_printf(kinds[i].format, count);

    if (kinds[i].count > 0)
      g_strv_builder_add(builder, part);
  }

  g_auto(GStrv) parts = g_strv_builder_end(builder);
  if (parts[0] == NULL)
    return NULL;

  g_autofree char *list = g_strjoinv(", ", parts);
  return g_strdup_printf(_("Converting to %s lost values: %s."), ks_dtype_name(dtype), list);
}

KsLossKind
ks_loss_predict(KsArray *array, KsDtype dtype)
{
  if (array->dtype == dtype)
    return KS_LOSS_NONE;

  const KsSummary *summary = ks_array_summarize(array);
  const KsDtypeInfo *to = ks_dtype_info(dtype);
  gboolean to_integer = to->kind != 'f';
  double largest = MAX(fabs(summary->finite_min), fabs(summary->finite_max));

  if (summary->finite_min < to->min || summary->finite_max > to->max ||
      (to_integer && summary->n_infinite > 0))
    return KS_LOSS_RANGE;
  if (to_integer)
    return summary->n_nan > 0 ? KS_LOSS_NAN : summary->whole ? KS_LOSS_NONE : KS_LOSS_FRACTIONS;
  if (dtype == KS_FLOAT32   ? summary->fits_float32
      : dtype == KS_FLOAT16 ? summary->whole && largest <= 0x1p11
                            : !is_wide_integer(array->dtype) || largest <= 0x1p53)
    return KS_LOSS_NONE;
  if (largest < (dtype == KS_FLOAT32 ? FLT_MIN : 0x1p-14))
    return KS_LOSS_TINY;
  /* Every double this large is whole, whatever it measures. */
  return summary->whole && (!ks_dtype_is_float(array->dtype) || largest < 0x1p53)
             ? KS_LOSS_DIGITS
             : KS_LOSS_PRECISION;
}

static gboolean
rescale_piece(KsArray *to, gsize first, gsize n_values, gpointer from)
{
  const KsSummary *summary = ks_array_summarize(from);
  const KsDtypeInfo *type = ks_dtype_info(to->dtype);
  double low = type->kind == 'f' ? 0 : type->min, high = type->kind == 'f' ? 1 : type->max;
  double span = summary->finite_max - summary->finite_min, values[KS_BLOCK];

  for (gsize start = first; start < first + n_values; start += KS_BLOCK) {
    gsize count = ks_array_read_block(from, start, values);

    for (gsize i = 0; i < count; i++)
      values[i] = low + (high - low) * (values[i] - summary->finite_min) / (span > 0 ? span : 1);
    ks_dtype_write(to->dtype, values, count, (char *)to->data + start * type->size);
  }
  return TRUE;
}

KsArray *
ks_array_rescale(KsArray *array, KsDtype dtype, GError **error)
{
  KsArray *rescaled = ks_array_new(dtype, &array->shape, error);

  if (rescaled == NULL)
    return NULL;
  rescaled->colour = array->colour;
  ks_array_describe_like(rescaled, array);
  rescaled->calibration = (KsCalibration){0};
  ks_array_summarize(array);
  ks_array_fill(rescaled, rescale_piece, array);
  return rescaled;
}
