/* Evaluates any text as expressions. */
#include "ks-fuzz.h"
#include "model/experiment/ks-expr.h"

static gboolean
look_up(const char *name, double *value, gpointer data, GError **error)
{
  *value = (double)strlen(name) - 1;
  return *name != 'q' || ks_fail(error, KS_ERROR_PLAN, "unknown");
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  g_autofree char *text = g_strndup((const char *)bytes, size);

  for (guint capacity = 1; capacity <= 3; capacity += 2) {
    g_autofree double *values = g_new(double, capacity);
    g_autoptr(GError) error = NULL;
    guint count = ks_expr_evaluate(text, values, capacity, look_up, NULL, &error);

    g_assert_cmpuint(count, <=, capacity);
    g_assert_true(count > 0 ? error == NULL : g_utf8_validate(error->message, -1, NULL));
  }
  return 0;
}
