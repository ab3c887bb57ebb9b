#include "array/ks-compare.h"

#include <float.h>
#include <math.h>

static KsComparison *
compare(KsDtype dtype, const double actual[4], const double expected[4])
{
  g_autoptr(KsArray) a = ks_array_new(dtype, &(KsShape){2, {2, 2}}, NULL);
  g_autoptr(KsArray) b = ks_array_new(dtype, &(KsShape){2, {2, 2}}, NULL);

  ks_dtype_write(dtype, actual, 4, a->data);
  ks_dtype_write(dtype, expected, 4, b->data);
  return ks_compare("out", a, b, &(KsTolerance){ks_dtype_is_float(dtype) ? 1e-4 : 0, 1});
}

static void
test_rules(void)
{
  const struct {
    KsDtype dtype;
    double actual[4], expected[4];
    const char *place; /* NULL if they match */
  } cases[] = {
      {KS_FLOAT32, {1000, 0.05, NAN, INFINITY}, {1000, 0, NAN, INFINITY}, NULL},
      {KS_FLOAT32, {1000, 0.2}, {1000, 0}, "x 1, y 0"},
      {KS_FLOAT32, {1e-9, 0, 2e-9}, {1e-9, 0, 1e-9}, "x 0, y 1"},
      {KS_FLOAT32, {FLT_MAX, 1, 2, 4}, {FLT_MAX, 1, 2, 3}, "x 1, y 1"},
      {KS_FLOAT32, {1e9, 1e9, 1e9, -3}, {1e9, 1e9, 1e9, 3}, "x 1, y 1"},
      {KS_FLOAT32, {1000050, 1, 2, 3}, {1e6, 1, 2, 3}, NULL},
      {KS_FLOAT32, {NAN, 1}, {0, 1}, "x 0, y 0"},
      {KS_FLOAT32, {1, 1}, {1, INFINITY}, "x 1, y 0"},
      {KS_INT32, {1000001}, {1000000}, "x 0, y 0"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    KsComparison *comparison = compare(cases[i].dtype, cases[i].actual, cases[i].expected);

    g_assert_cmpstr(comparison->matches ? NULL : comparison->first_place, ==, cases[i].place);
    ks_comparison_free(comparison);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/compare/rules", test_rules);
  return g_test_run();
}
