/* Time against size, on log axes. Shapes and dashes tell the lines apart, as well as colours. */
#include "present/studies/ks-study-presenter.h"
#include "present/studies/ks-sweep-text.h"
#include "studies/sweep/ks-sweep.h"

#include <math.h>

#define HEIGHT 400
#define LEFT 58
#define TOP 56
#define BOTTOM (HEIGHT - 44)
#define INSET 34 /* keeps the first and last marks, and their labels, inside */

typedef enum {
  LINE_DEVICE,
  LINE_KERNEL,
  LINE_BASELINE
} Line;

typedef struct {
  const KsSweep *sweep;
  const KsCanvas *canvas;
  double width;
  double least, most;      /* the logarithm of the count */
  double fastest, slowest; /* that of the seconds */
} Plot;

static const KsTextStyle tick_style = {11, KS_INK_DIM};

/* NULL where the line has no point. */
static const KsSamples *
samples_of(const KsSweepPoint *point, Line line)
{
  const KsTiming *timing = line == LINE_BASELINE ? point->baseline : point->device;

  if (timing == NULL || timing->state != KS_TIMING_DONE ||
      (line == LINE_KERNEL && ks_timing_is_cpu(timing)))
    return NULL;

  const KsSamples *samples = line == LINE_KERNEL ? &timing->kernel : &timing->total;
  return samples->q1 > 0 ? samples : NULL;
}

static double
x_of(const Plot *plot, const KsShape *size)
{
  double span = plot->most - plot->least;
  double share = span > 0 ? (log10((double)ks_shape_count(size)) - plot->least) / span : 0.5;

  return LEFT + INSET + share * (plot->width - LEFT - 2 * INSET);
}

static double
y_of(const Plot *plot, double seconds)
{
  return BOTTOM -
         (log10(seconds) - plot->fastest) / (plot->slowest - plot->fastest) * (BOTTOM - TOP);
}

static void
find_ranges(Plot *plot)
{
  plot->least = plot->fastest = INFINITY;
  plot->most = plot->slowest = -INFINITY;
  ks_foreach (KsSweepPoint, point, plot->sweep->points) {
    plot->most = log10((double)ks_shape_count(&point->size));
    plot->least = MIN(plot->least, plot->most);
    for (Line line = LINE_DEVICE; line <= LINE_BASELINE; line++) {
      const KsSamples *samples = samples_of(point, line);

      if (samples != NULL) {
        plot->fastest = MIN(plot->fastest, floor(log10(samples->q1)));
        plot->slowest = MAX(plot->slowest, floor(log10(samples->q3)) + 1);
      }
    }
  }
  if (plot->fastest > plot->slowest) {
    plot->fastest = -3;
    plot->slowest = 0;
  }
}

static void
draw_time_axis(const Plot *plot)
{
  const char *units[] = {_("%.0f ns"), _("%.0f µs"), _("%.0f ms"), _("%.0f s")};
  KsTextStyle style = tick_style;

  style.align = 1;
  for (int power = (int)plot->fastest; power <= (int)plot->slowest; power++) {
    int unit = CLAMP((power + 9) / 3, 0, 3);
    g_autofree char *label = g_strdup_printf(units[unit], pow(10, power + 9 - 3 * unit));
    double y = round(y_of(plot, pow(10, power)));

    ks_canvas_fill(plot->canvas, KS_INK_GRID, LEFT, y, plot->width - LEFT, 1);
    ks_canvas_text(plot->canvas, LEFT - 8, y, label, style);
  }
}

/* From the right, so that the largest size always has its label. */
static void
draw_size_axis(const Plot *plot)
{
  GPtrArray *points = plot->sweep->points;
  double free_until = plot->width + 12;

  for (guint i = points->len; i-- > 0;) {
    const KsSweepPoint *point = points->pdata[i];
    g_autofree char *label = ks_shape_format(&point->size);
    double x = round(x_of(plot, &point->size));
    double width = ks_canvas_measure(plot->canvas, label, tick_style);
    double start = MIN(x - width / 2, plot->width - width);

    ks_canvas_fill(plot->canvas, KS_INK_GRID, x, BOTTOM, 1, 4);
    if (start + width + 12 <= free_until) {
      ks_canvas_fill(plot->canvas, KS_INK_DIM, x, BOTTOM, 1, 6);
      ks_canvas_text(plot->canvas, start, BOTTOM + 16, label, tick_style);
      free_until = start;
    }
    if (point->device == NULL)
      ks_canvas_text(plot->canvas, x, BOTTOM - 12, _("failed"),
                     (KsTextStyle){10, KS_INK_DIM, .align = 0.5});
  }
  ks_canvas_text(plot->canvas, (LEFT + plot->width) / 2, HEIGHT - 8, _("Problem size"),
                 (KsTextStyle){12, KS_INK_DIM, .align = 0.5});
}

static void
set_ink(const Plot *plot, Line line)
{
  ks_canvas_set_ink(plot->canvas, line == LINE_BASELINE ? KS_INK_BASELINE : KS_INK_DEVICE);
}

static void
fill_faintly(cairo_t *cr, double alpha)
{
  cairo_save(cr);
  cairo_clip(cr);
  cairo_paint_with_alpha(cr, alpha);
  cairo_restore(cr);
}

static void
stroke_line(const Plot *plot, Line line)
{
  cairo_t *cr = plot->canvas->cr;

  set_ink(plot, line);
  cairo_set_line_width(cr, line == LINE_KERNEL ? 1.2 : 2.5);
  cairo_set_dash(cr, (double[]){4, 4}, line == LINE_KERNEL ? 2 : 0, 0);
  cairo_stroke(cr);
  cairo_set_dash(cr, NULL, 0, 0);
}

static void
draw_mark(const Plot *plot, Line line, double x, double y, gboolean solid)
{
  cairo_t *cr = plot->canvas->cr;
  double radius = line == LINE_KERNEL ? 1.5 : solid ? 3.5 : 5;

  set_ink(plot, line);
  if (line == LINE_BASELINE)
    cairo_rectangle(cr, x - radius, y - radius, 2 * radius, 2 * radius);
  else
    cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
  if (solid)
    cairo_fill_preserve(cr);
  cairo_set_line_width(cr, 1.2);
  cairo_stroke(cr);
}

/* A size with no time leaves a gap. */
static void
draw_line(const Plot *plot, Line line)
{
  cairo_t *cr = plot->canvas->cr;
  const KsSamples *last = NULL;
  double last_x = 0;

  ks_foreach (KsSweepPoint, point, plot->sweep->points) {
    const KsSamples *samples = samples_of(point, line);
    double x = round(x_of(plot, &point->size));

    if (samples != NULL && last != NULL) {
      set_ink(plot, line);
      cairo_move_to(cr, last_x, y_of(plot, last->q1));
      cairo_line_to(cr, x, y_of(plot, samples->q1));
      cairo_line_to(cr, x, y_of(plot, samples->q3));
      cairo_line_to(cr, last_x, y_of(plot, last->q3));
      fill_faintly(cr, line == LINE_KERNEL ? 0.1 : 0.25);
      cairo_move_to(cr, last_x, y_of(plot, last->median));
      cairo_line_to(cr, x, y_of(plot, samples->median));
      stroke_line(plot, line);
    }
    if (samples != NULL)
      draw_mark(plot, line, x, y_of(plot, samples->median), ks_sweep_point_is_verified(point));
    last = samples;
    last_x = x;
  }
}

static void
draw_crossing(const Plot *plot, const KsCrossing *crossing, gboolean labelled)
{
  cairo_t *cr = plot->canvas->cr;
  g_autofree char *size = ks_crossing_dup_label(crossing);
  g_autofree char *label = g_strdup_printf(_("Break-even: %s"), size);
  const KsTextStyle style = {12, KS_INK_TEXT, TRUE};
  double x = round(x_of(plot, &crossing->size)), y = y_of(plot, crossing->seconds);
  double width = ks_canvas_measure(plot->canvas, label, style);

  ks_canvas_fill(plot->canvas, KS_INK_DIM, x - 0.5, TOP - 6, 1, MAX(y - TOP - 3, 0));
  ks_canvas_fill(plot->canvas, KS_INK_DIM, x - 0.5, y + 9, 1, MAX(BOTTOM - y - 9, 0));
  ks_canvas_set_ink(plot->canvas, KS_INK_TEXT);
  cairo_set_line_width(cr, 2);
  cairo_arc(cr, x, y, 9, 0, 2 * G_PI);
  cairo_stroke(cr);
  if (labelled)
    ks_canvas_text(plot->canvas, CLAMP(x - width / 2, LEFT, plot->width - width), TOP - 16, label,
                   style);
}

static void
draw_legend(const Plot *plot)
{
  gboolean on_cpu = plot->sweep->device->kind == KS_DEVICE_CPU;
  g_autofree char *own = ks_sweep_dup_label(plot->sweep, FALSE);
  g_autofree char *whole = on_cpu ? g_strdup(own) : g_strdup_printf(_("%s with transfers"), own);
  g_autofree char *opponent = ks_sweep_dup_label(plot->sweep, TRUE);
  const char *labels[] = {whole, on_cpu ? NULL : _("Kernel only"), opponent};
  KsTextStyle style = {12};
  double x = 0, room = plot->width;

  /* A long device name gives way to the others. */
  for (Line line = LINE_KERNEL; line <= LINE_BASELINE; line++)
    room -= labels[line] != NULL ? 44 + ks_canvas_measure(plot->canvas, labels[line], style) : 0;
  for (Line line = LINE_DEVICE; line <= LINE_BASELINE; line++) {
    if (labels[line] == NULL)
      continue;
    cairo_move_to(plot->canvas->cr, x, 10);
    cairo_line_to(plot->canvas->cr, x + 22, 10);
    stroke_line(plot, line);
    draw_mark(plot, line, x + 11, 10, TRUE);
    style.width = line == LINE_DEVICE ? MAX(room - 30, 40) : 0;
    x += 44 + ks_canvas_text(plot->canvas, x + 28, 10, labels[line], style);
  }
}

static void
draw(gconstpointer sweep, const KsCanvas *canvas, double width)
{
  Plot plot = {sweep, canvas, width};
  g_autoptr(GArray) crossings = NULL;

  ks_sweep_judge(sweep, &crossings);
  find_ranges(&plot);
  draw_legend(&plot);
  draw_time_axis(&plot);
  draw_size_axis(&plot);
  draw_line(&plot, LINE_KERNEL);
  draw_line(&plot, LINE_BASELINE);
  draw_line(&plot, LINE_DEVICE);
  for (guint i = 0; i < crossings->len; i++)
    draw_crossing(&plot, &g_array_index(crossings, KsCrossing, i), crossings->len == 1);
}

static double
get_height(gconstpointer sweep)
{
  return HEIGHT;
}

static KsSheet *
describe(gconstpointer sweep)
{
  return ks_sweep_describe(sweep);
}

static json_t *
to_json(gconstpointer sweep)
{
  return ks_sweep_to_json(sweep);
}

static char *
to_csv(gconstpointer sweep)
{
  return ks_sweep_to_csv(sweep);
}

const KsStudyPresenter ks_sweep_presenter = {describe, get_height, draw, to_json, to_csv};
