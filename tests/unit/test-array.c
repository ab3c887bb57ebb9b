#include "array/ks-convert.h"

#include <math.h>

static KsArray *
array_of(KsDtype dtype, const double *values, gsize count)
{
  KsArray *array = ks_array_new(dtype, &(KsShape){1, {count}}, NULL);

  ks_dtype_write(dtype, values, count, array->data);
  return array;
}

static void
test_every_half_survives_a_round_trip(void)
{
  for (guint bits = 0; bits <= G_MAXUINT16; bits++) {
    guint16 half = bits, again;
    double value;

    ks_dtype_read(KS_FLOAT16, &half, 1, &value);
    ks_dtype_write(KS_FLOAT16, &value, 1, &again);
    g_assert_true(isnan(value) ? (again & 0x7fff) > 0x7c00 : again == half);
  }

  g_autoptr(KsArray) array = array_of(KS_FLOAT16, (double[]){1, 2049, 2051, 65520}, 4);
  g_assert_cmphex(((guint16 *)array->data)[0], ==, 0x3c00);
  g_assert_cmpfloat(ks_array_get(array, 1), ==, 2048);
  g_assert_cmpfloat(ks_array_get(array, 2), ==, 2052);
  g_assert_true(isinf(ks_array_get(array, 3)));
}

static void
test_losses_are_counted(void)
{
  g_autoptr(KsArray) array = array_of(KS_FLOAT64, (double[]){7, 1.75, -3, 300, NAN}, 5);
  KsLoss loss;
  g_autoptr(KsArray) bytes = ks_array_convert(array, KS_UINT8, &loss, NULL);

  g_assert_cmpmem(bytes->data, 5, ((guint8[]){7, 2, 0, 255, 0}), 5);
  g_assert_cmpuint(loss.n_rounded, ==, 1);
  g_assert_cmpuint(loss.n_clipped, ==, 2);
  g_assert_cmpuint(loss.n_nan, ==, 1);
}

static void
test_wide_integers_keep_their_digits(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_INT64, &(KsShape){1, {1}}, NULL);
  KsLoss loss;

  *(gint64 *)array->data = (G_GINT64_CONSTANT(1) << 60) + 1;
  g_autoptr(KsArray) same = ks_array_convert(array, KS_UINT64, &loss, NULL);
  g_assert_cmpmem(same->data, 8, array->data, 8);
  g_autoptr(KsArray) rounded = ks_array_convert(array, KS_FLOAT64, &loss, NULL);
  g_assert_cmpuint(loss.n_rounded, ==, 1);
}

static void
test_no_loss_goes_unpredicted(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (int trial = 0; trial < 2000; trial++) {
    double value = ldexp(g_rand_int_range(random, -999, 999), g_rand_int_range(random, -4, 30));
    g_autoptr(KsArray) array = array_of(g_rand_int_range(random, 0, KS_N_DTYPES), &value, 1);
    KsDtype to = g_rand_int_range(random, 0, KS_N_DTYPES);
    KsLoss loss;
    g_autoptr(KsArray) converted = ks_array_convert(array, to, &loss, NULL);
    g_autofree char *lost = ks_loss_describe(&loss, to);

    g_assert_cmpint(lost == NULL, ==, ks_array_get(array, 0) == ks_array_get(converted, 0));
    g_assert_true(lost == NULL || ks_loss_predict(array, to) != KS_LOSS_NONE);
  }
}

static void
test_summary_skips_nan_and_travels(void)
{
  g_autoptr(KsArray) array = array_of(KS_FLOAT32, (double[]){NAN, -2.5, 4}, 3);

  ks_array_summarize(array);
  g_autoptr(json_t) description = ks_array_to_json(array);
  g_autoptr(KsArray) opened = ks_array_from_json(description, NULL);
  const KsSummary *summary = ks_array_summarize(opened);

  g_assert_cmpfloat(ks_array_get(opened, 2), ==, 4);
  g_assert_cmpfloat(summary->min, ==, -2.5);
  g_assert_cmpfloat(summary->sum, ==, 1.5);
  g_assert_cmpuint(summary->n_nan, ==, 1);
}

static void
test_impossible_sizes_are_refused(void)
{
  g_autoptr(GError) error = NULL;

  g_assert_null(ks_array_new(KS_FLOAT64, &(KsShape){2, {G_MAXSIZE / 2, 4}}, &error));
  g_assert_error(error, KS_ERROR, KS_ERROR_MEMORY);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/array/half", test_every_half_survives_a_round_trip);
  g_test_add_func("/array/losses", test_losses_are_counted);
  g_test_add_func("/array/wide-integers", test_wide_integers_keep_their_digits);
  g_test_add_func("/array/predicted-losses", test_no_loss_goes_unpredicted);
  g_test_add_func("/array/summary", test_summary_skips_nan_and_travels);
  g_test_add_func("/array/impossible-size", test_impossible_sizes_are_refused);
  return g_test_run();
}
