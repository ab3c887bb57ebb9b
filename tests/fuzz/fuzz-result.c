/* Opens any bytes as a saved result, and says and draws all that the window would. */
#include "ks-fuzz.h"
#include "present/charts/ks-chart.h"
#include "present/history/ks-buffer-previews.h"
#include "present/history/ks-saved.h"
#include "present/ks-result-tables.h"

const char *__lsan_default_suppressions(void);

/* Fontconfig holds its configuration by offsets, which the leak checker cannot follow. */
const char *
__lsan_default_suppressions(void)
{
  return "leak:libfontconfig\n";
}

static void
draw(const KsResult *result)
{
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 8, 8);
  cairo_t *cr = cairo_create(surface);
  g_autoptr(GPtrArray) previews = ks_buffer_previews_list(result);

  ks_chart_draw(result, &(KsCanvas){cr}, KS_CHART_MIN_WIDTH);
  g_assert_true(ks_buffer_previews_load(previews));
  ks_foreach (KsBufferPreview, shown, previews) {
    if (shown->preview != NULL)
      ks_preview_draw(shown->preview, &(KsCanvas){cr}, 200, 200);
  }
  g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = ks_saved_parse((const char *)bytes, size, "input", &error);

  g_assert_true((result == NULL) == (error != NULL));
  if (result == NULL)
    return 0;

  g_autoptr(KsTable) figures = ks_result_tabulate_figures(result);
  g_autoptr(KsTable) settings = ks_result_tabulate_settings(result);
  g_autofree char *checks = ks_result_describe_checks(result);
  g_autoptr(json_t) document = ks_saved_document_new(result, KS_KEEP_PREVIEWS);
  g_autofree char *text = ks_json_to_string(document, FALSE);
  g_autoptr(KsResult) again = ks_saved_parse(text, strlen(text), "copy", &error);

  g_assert_no_error(error);
  draw(result);
  return 0;
}
