/* The charts' colours, as colour-blind eyes see them and against their backgrounds. */
#include "present/charts/ks-canvas.h"

#include <math.h>

typedef struct {
  double rgb[3]; /* linear */
} Colour;

/* Normal sight, then Machado, Oliveira and Fernandes's full protanopia, deuteranopia and
 * tritanopia. */
static const double eyes[][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
    {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
    {{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}},
};

static double
linear(double value)
{
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static Colour
get_ink(KsInk ink, gboolean dark, gboolean high_contrast)
{
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
  KsCanvas canvas = {cairo_create(surface), dark, NULL, high_contrast};
  double r, g, b;

  ks_canvas_set_ink(&canvas, ink);
  cairo_pattern_get_rgba(cairo_get_source(canvas.cr), &r, &g, &b, NULL);
  cairo_destroy(canvas.cr);
  cairo_surface_destroy(surface);
  return (Colour){{linear(r), linear(g), linear(b)}};
}

static double
weigh(const double weights[3], Colour colour)
{
  return weights[0] * colour.rgb[0] + weights[1] * colour.rgb[1] + weights[2] * colour.rgb[2];
}

static const double to_xyz[3][3] = {
    {0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}};

static void
see_as_lab(Colour colour, const double eye[3][3], double lab[3])
{
  Colour seen;
  double f[3];

  for (int i = 0; i < 3; i++)
    seen.rgb[i] = fmin(fmax(weigh(eye[i], colour), 0), 1);
  for (int i = 0; i < 3; i++) {
    double t = weigh(to_xyz[i], seen);

    f[i] = t > 0.008856 ? cbrt(t) : 7.787 * t + 16.0 / 116;
  }
  lab[0] = 116 * f[1] - 16;
  lab[1] = 500 * (f[0] - f[1]);
  lab[2] = 200 * (f[1] - f[2]);
}

static void
test_series_differ_to_every_eye(void)
{
  static const KsInk series[] = {KS_INK_DEVICE, KS_INK_BASELINE, KS_INK_UPLOAD, KS_INK_DOWNLOAD};

  for (int style = 0; style < 4; style++) {
    for (gsize eye = 0; eye < G_N_ELEMENTS(eyes); eye++) {
      double lab[G_N_ELEMENTS(series)][3];

      for (gsize i = 0; i < G_N_ELEMENTS(series); i++) {
        see_as_lab(get_ink(series[i], style & 1, style & 2), eyes[eye], lab[i]);
        /* About 2 is just noticeable. */
        for (gsize j = 0; j < i; j++)
          g_assert_cmpfloat(
              hypot(hypot(lab[i][0] - lab[j][0], lab[i][1] - lab[j][1]), lab[i][2] - lab[j][2]), >,
              20);
      }
    }
  }
}

/* WCAG's ratio, on libadwaita's cards. */
static double
contrast(KsInk ink, gboolean dark, gboolean high_contrast)
{
  double ratio = (weigh(to_xyz[1], get_ink(ink, dark, high_contrast)) + 0.05) /
                 ((dark ? linear(0x36 / 255.0) : 1) + 0.05);

  return fmax(ratio, 1 / ratio);
}

static void
test_contrast(void)
{
  for (int dark = 0; dark < 2; dark++) {
    g_assert_cmpfloat(contrast(KS_INK_DIM, dark, FALSE), >, 4.5);
    g_assert_cmpfloat(contrast(KS_INK_DIM, dark, TRUE), >, 7);
    for (KsInk ink = KS_INK_DEVICE; ink <= KS_INK_DOWNLOAD; ink++)
      g_assert_cmpfloat(contrast(ink, dark, TRUE), >, 3);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/inks/series-differ-to-every-eye", test_series_differ_to_every_eye);
  g_test_add_func("/inks/contrast", test_contrast);
  return g_test_run();
}
