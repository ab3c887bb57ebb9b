/* ks_plot_draw(): an array of one axis as a line. */
#include "present/slices/ks-slice.h"

#include "base/ks-text.h"

#include <math.h>

typedef struct {
  const KsLayer *layer;
  const KsColourScale *colours;
  const KsCanvas *canvas;
  KsSpan x, y;
} Plot;

static double
y_of(const Plot *plot, double value)
{
  double share = ks_share_of(value, plot->colours->low, plot->colours->high);

  /* Cairo's coordinates are fixed-point, and wrap round. */
  return plot->y.start + plot->y.length * (1 - CLAMP(share, -100, 100));
}

static double
round_step(double least)
{
  double decade = pow(10, floor(log10(least)));

  return decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : 2);
}

static void
draw_axes(const Plot *plot)
{
  const KsSpan *x = &plot->x, *y = &plot->y;
  double low = plot->colours->low, high = plot->colours->high;
  double rise = round_step(high / 8 - low / 8);
  gsize run = (gsize)fmax(1, round_step(90 / x->scale));
  KsTextStyle style = {.size = 11, .ink = KS_INK_DIM, .align = 1};

  for (int i = 0; i <= 8 && (ceil(low / rise) + i) * rise <= high; i++) {
    double value = (ceil(low / rise) + i) * rise;
    g_autofree char *text = g_strdup_printf("%.6g", value);

    ks_canvas_fill(plot->canvas, KS_INK_GRID, x->start, round(y_of(plot, value)), x->length, 1);
    ks_canvas_text(plot->canvas, x->start - 6, y_of(plot, value), text, style);
  }
  style.align = 0.5;
  for (gsize i = (x->first + run - 1) / run * run; i < x->end; i += run) {
    g_autofree char *text = ks_format_count(i);
    double at = round(x->origin + ((double)i + 0.5) * x->scale);

    if (at < x->start ||
        at + ks_canvas_measure(plot->canvas, text, style) / 2 > x->start + x->length)
      continue;
    ks_canvas_fill(plot->canvas, KS_INK_GRID, at, y->start, 1, y->length + 4);
    ks_canvas_text(plot->canvas, at, y->start + y->length + 14, text, style);
  }
}

static void
mark_special(const Plot *plot, double x, KsSpecial special)
{
  ks_set_source_colour(plot->canvas->cr, ks_special_get_colour(special));
  cairo_rectangle(plot->canvas->cr, round(x) - 1, plot->y.start, 2, plot->y.length);
  cairo_fill(plot->canvas->cr);
}

/* A bar for each pixel column, which reaches the one before it. */
static void
draw_envelope(const Plot *plot, const KsLayerStats *stats)
{
  const KsSpan *x = &plot->x;
  double last_top = NAN, last_foot = NAN;
  int n_columns = (int)ceil(x->length);
  gsize count = x->end - x->first;

  for (int column = 0; column < n_columns; column++) {
    KsExtremes found = ks_layer_stats_get_extremes(
        stats, plot->layer, x->first + count * column / n_columns,
        x->first + count * (column + 1) / n_columns, count / n_columns >= KS_BLOCK);
    double top = NAN, foot = NAN;

    if (found.low <= found.high) {
      top = y_of(plot, found.high);
      foot = y_of(plot, found.low);
      ks_canvas_fill(plot->canvas, KS_INK_DEVICE, x->start + column, fmin(top, last_foot) - 0.7, 1,
                     fmax(foot, last_top) - fmin(top, last_foot) + 1.4);
    }
    last_top = top;
    last_foot = foot;
    for (int kind = 0; kind < KS_N_SPECIALS; kind++) {
      if (found.n_special[kind] > 0)
        mark_special(plot, x->start + column, kind);
    }
  }
}

static void
draw_points(const Plot *plot)
{
  const KsSpan *span = &plot->x;
  cairo_t *cr = plot->canvas->cr;
  double last_y = NAN;

  cairo_set_line_width(cr, 1.4);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  for (gsize i = MAX(span->first, 1) - 1; i < MIN(span->end + 1, span->count); i++) {
    double x = span->origin + ((double)i + 0.5) * span->scale, value;

    ks_layer_read(plot->layer, i, 1, 1, &value);
    if (!isfinite(value)) {
      mark_special(plot, x, ks_special_of(value));
      last_y = NAN;
      continue;
    }
    double y = y_of(plot, value);
    ks_canvas_set_ink(plot->canvas, KS_INK_DEVICE);
    cairo_move_to(cr, isnan(last_y) ? x : x - span->scale, isnan(last_y) ? y : last_y);
    cairo_line_to(cr, x, y);
    cairo_stroke(cr);
    if (span->scale >= 8) {
      cairo_arc(cr, x, y, 2.5, 0, 2 * G_PI);
      cairo_fill(cr);
    }
    last_y = y;
  }
}

void
ks_plot_draw(const KsView *view, const KsLayer *layer, const KsLayerStats *stats,
             const KsColourScale *colours, const KsCanvas *canvas)
{
  Plot plot = {layer, colours, canvas, ks_view_get_span(view, 0), ks_view_get_span(view, 1)};

  draw_axes(&plot);
  cairo_save(canvas->cr);
  cairo_rectangle(canvas->cr, plot.x.start, plot.y.start - 4, plot.x.length, plot.y.length + 8);
  cairo_clip(canvas->cr);
  if (plot.x.scale < 1)
    draw_envelope(&plot, stats);
  else
    draw_points(&plot);
  cairo_restore(canvas->cr);
}
