#include "ks-scenes.h"
#include "present/charts/ks-chart.h"
#include "present/slices/ks-preview.h"

#include <glib/gstdio.h>
#include <math.h>

#define DEVICE_BLUE 0x0072b2
#define BASELINE_ORANGE 0xe69f00

static guint32
pixel(cairo_surface_t *surface, int x, int y)
{
  const guchar *row =
      cairo_image_surface_get_data(surface) + y * cairo_image_surface_get_stride(surface);

  return ((const guint32 *)row)[x] & 0xffffff;
}

/* The longest row of a colour in the headline figure, which lies under the legend. */
static int
headline_bar_length(cairo_surface_t *surface, guint32 colour)
{
  int longest = 0;

  for (int y = 40; y < 150; y++) {
    int length = 0;

    for (int x = 0; x < cairo_image_surface_get_width(surface); x++)
      length += pixel(surface, x, y) == colour;
    longest = MAX(longest, length);
  }
  return longest;
}

static void
test_bars_are_in_proportion(void)
{
  for (int ratio = 4; ratio <= 40000; ratio *= 10) {
    g_autoptr(KsResult) result = scene_on_gpu(1e-3, 1e-3, 1e-3);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 900, 200);
    cairo_t *cr = cairo_create(surface);

    scene_add_baseline(result, "PoCL 3.1", 16, 3e-3 * ratio);
    ks_chart_draw(result, &(KsCanvas){cr}, 900);
    cairo_surface_flush(surface);

    double own = headline_bar_length(surface, DEVICE_BLUE),
           other = headline_bar_length(surface, BASELINE_ORANGE);
    g_assert_cmpfloat(other, >, 500);
    g_assert_cmpfloat(own, >=, 1);
    g_assert_cmpfloat_with_epsilon(own, other / ratio, 1.5);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
  }
}

static gboolean
describes(const char *scene, const char *words)
{
  g_autoptr(KsResult) result = scene_new(scene);
  g_autofree char *description = ks_chart_describe(result);

  return strstr(description, words) != NULL;
}

static void
test_description(void)
{
  g_assert_true(describes("wins", "With transfers, 1,300× faster: NVIDIA H200 2.00 ms, quartiles "
                                  "1.95 ms to 2.05 ms. 16 CPU cores 2.60 s"));
  g_assert_true(describes("wins", "Upload 700 µs · 35%"));
  g_assert_true(describes("loses", "Kernel, 26× faster"));
  g_assert_true(describes("stopped", "16 CPU cores at least 29.0 s"));
  g_assert_true(describes("pending", "CPU being timed"));
  g_assert_true(describes("alone", "CPU not measured"));
  g_assert_false(describes("differs", "×") || describes("stopped", "×"));
  g_assert_false(describes("cpu", "transfers") || describes("cpu", "Upload"));
}

static void
test_export(void)
{
  static const char *const formats[][2] = {{"png", "\x89PNG"}, {"SVG", "<?xml"}, {"pdf", "%PDF"}};

  g_mkdir_with_parents(g_get_user_data_dir(), 0700);
  for (const char *const *name = scene_names; *name != NULL; name++) {
    g_autoptr(KsResult) result = scene_new(*name);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
      g_autofree char *path = g_strdup_printf("%s/chart.%s", g_get_user_data_dir(), formats[i][0]);
      g_autofree char *contents = NULL;
      gsize size;

      g_autoptr(GError) error = NULL;
      ks_chart_export(result, path, &error);
      g_assert_no_error(error);
      g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
      g_assert_true(g_str_has_prefix(contents, formats[i][1]));
      g_assert_cmpuint(size, >, 5000);
    }
  }
}

static void
test_export_refusals(void)
{
  g_autoptr(KsResult) result = scene_new("wins");
  g_autofree char *nowhere = g_build_filename(g_get_user_data_dir(), "missing", "a.png", NULL);
  g_autoptr(GError) error = NULL;

  g_assert_false(ks_chart_check_path("chart.jpg", &error));
  g_assert_error(error, KS_ERROR, KS_ERROR_USAGE);
  g_clear_error(&error);
  g_assert_false(ks_chart_export(result, nowhere, &error));
  g_assert_error(error, KS_ERROR, KS_ERROR_FILE);
}

static void
test_thumbnail_of_a_volume(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_FLOAT32, &(KsShape){3, {3, 2, 4}}, NULL);
  float *middle = (float *)array->data + 8;

  middle[1] = 8;
  middle[6] = NAN;

  g_autoptr(KsPreview) thumbnail = ks_preview_new(array);
  g_assert_cmpstr(thumbnail->facts, ==, "4 × 2 × 3 · float32 · middle slice\nFrom 0 to 8 · 1 NaN");
  g_assert_cmphex(pixel(thumbnail->picture, 0, 0), ==, 0);
  g_assert_cmphex(pixel(thumbnail->picture, 1, 0), ==, 0xffffff);
  g_assert_cmphex(pixel(thumbnail->picture, 2, 1), ==, 0xd81b9a);
}

static void
test_thumbnail_keeps_colours(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_UINT8, &(KsShape){3, {2, 2, 3}}, NULL);

  array->colour = TRUE;
  memcpy((guint8 *)array->data + 9, (guint8[]){0x10, 0x80, 0x30}, 3);

  g_autoptr(KsPreview) thumbnail = ks_preview_new(array);
  g_assert_cmphex(pixel(thumbnail->picture, 1, 1), ==, 0x108030);
}

static void
test_thumbnail_keeps_proportions(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_UINT8, &(KsShape){3, {4, 1, 8}}, NULL);

  /* 8 mm wide and 16 mm high; the axis of one value does not count. */
  array->geometry = (KsGeometry){{1, 9, 4}};

  g_autoptr(KsPreview) thumbnail = ks_preview_new(array);
  cairo_surface_t *page = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 40, 40);
  KsCanvas canvas = {cairo_create(page)};

  ks_preview_draw(thumbnail, &canvas, 40, 40);
  cairo_surface_flush(page);
  g_assert_cmphex(pixel(page, 9, 20), ==, 0);
  g_assert_cmphex(pixel(page, 10, 0), ==, 0x808080);
  g_assert_cmphex(pixel(page, 29, 39), ==, 0x808080);
  cairo_destroy(canvas.cr);
  cairo_surface_destroy(page);
}

static void
test_plot_keeps_a_spike(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_INT16, &(KsShape){2, {1000000, 1}}, NULL);

  ((gint16 *)array->data)[999999] = -7;

  g_autoptr(KsPreview) thumbnail = ks_preview_new(array);
  g_assert_null(thumbnail->picture);
  g_assert_cmpfloat(thumbnail->lows[thumbnail->n_columns - 1], ==, -7);
  g_assert_cmpfloat(thumbnail->lows[thumbnail->n_columns - 2], ==, 0);
}

/* In a NIfTI file's usual order, x grows to the patient's right and y to the front. */
static void
test_scan_faces_as_in_the_viewer(void)
{
  g_autoptr(KsArray) array = ks_array_new(KS_UINT8, &(KsShape){3, {3, 2, 2}}, NULL);

  array->geometry.space = 1;
  for (int axis = 0; axis < 3; axis++)
    array->geometry.spacing[axis] = array->geometry.affine[axis][axis] = 1;
  ((guint8 *)array->data)[7] = 9; /* the middle slice's right front */

  g_autoptr(KsPreview) thumbnail = ks_preview_new(array);
  g_assert_cmphex(*(guint32 *)cairo_image_surface_get_data(thumbnail->picture), ==, 0xffffff);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/chart/scan-faces-as-in-the-viewer", test_scan_faces_as_in_the_viewer);
  g_test_add_func("/chart/bars-are-in-proportion", test_bars_are_in_proportion);
  g_test_add_func("/chart/description", test_description);
  g_test_add_func("/chart/export", test_export);
  g_test_add_func("/chart/export-refusals", test_export_refusals);
  g_test_add_func("/chart/thumbnail-of-a-volume", test_thumbnail_of_a_volume);
  g_test_add_func("/chart/thumbnail-keeps-colours", test_thumbnail_keeps_colours);
  g_test_add_func("/chart/thumbnail-keeps-proportions", test_thumbnail_keeps_proportions);
  g_test_add_func("/chart/plot-keeps-a-spike", test_plot_keeps_a_spike);
  return g_test_run();
}
