#include "present/charts/ks-chart.h"

#include "present/charts/ks-figures.h"

#include <math.h>

#define LEGEND_HEIGHT 46
#define TITLE_HEIGHT 26
#define AXIS_HEIGHT 30
#define BAR_GAP 5
#define STRIP_HEIGHT 20
#define SPLIT_HEIGHT (TITLE_HEIGHT + STRIP_HEIGHT + 44)
#define STEP_HEIGHT 21
#define SWATCH 11
#define ARROW 10

/* A time too short to see still gets a sliver, so that it does not look missing. */
#define MIN_LENGTH 1.5

typedef struct {
  KsCanvas canvas;
  const KsFigures *figures;
  double width;
  double left, right; /* of the bars */
} Chart;

static const KsInk side_inks[] = {KS_INK_DEVICE, KS_INK_BASELINE, KS_INK_SCRIPT};
static const KsTextStyle name_style = {.size = 13};
static const KsTextStyle value_style = {.size = 13, .bold = TRUE};

static double
bar_height(int figure)
{
  return figure == 0 ? 26 : 16;
}

static double
plot_height(int figure)
{
  return 2 * bar_height(figure) + 3 * BAR_GAP;
}

static double
figure_height(int figure)
{
  return TITLE_HEIGHT + plot_height(figure) + AXIS_HEIGHT;
}

/* A swatch beside two lines of text. */
static void
draw_key(const Chart *chart, KsInk ink, double x, double top, double width, const char *title,
         const char *detail)
{
  double indent = SWATCH + 7, room = width - indent - 8;

  ks_canvas_fill(&chart->canvas, ink, round(x), top + 3, SWATCH, SWATCH);
  ks_canvas_text(&chart->canvas, x + indent, top + 8, title,
                 (KsTextStyle){.size = 13, .width = room});
  ks_canvas_text(&chart->canvas, x + indent, top + 25, detail,
                 (KsTextStyle){.size = 12, .ink = KS_INK_DIM, .width = room});
}

static void
draw_legend(const Chart *chart)
{
  const KsFigures *figures = chart->figures;
  double half = chart->width / 2;

  draw_key(chart, KS_INK_DEVICE, 0, 0, half, figures->names[0], figures->details[0]);
  if (figures->details[1] != NULL)
    draw_key(chart, KS_INK_BASELINE, half, 0, half, figures->names[1], figures->details[1]);
}

/* 1, 2 or 5 times a power of ten. */
static double
tick_step(double span, double max_ticks)
{
  double rough = span / max_ticks, power = pow(10, floor(log10(rough)));

  return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static char *
format_tick(double seconds, double span)
{
  const char *units[] = {_("s"), _("ms"), _("µs"), _("ns")};
  int unit = CLAMP((int)-floor(log10(span) / 3), 0, (int)G_N_ELEMENTS(units) - 1);

  return seconds == 0 ? g_strdup("0")
                      : g_strdup_printf("%g %s", seconds * pow(1000, unit), units[unit]);
}

static void
draw_axis(const Chart *chart, double span, double top, double height)
{
  double length = chart->right - chart->left;
  double step = tick_step(span, CLAMP(length / 75, 3, 7));

  for (int i = 0; i * step <= span * 1.0001; i++) {
    g_autofree char *label = format_tick(i * step, span);
    double x = round(chart->left + length * i * step / span);

    ks_canvas_fill(&chart->canvas, i == 0 ? KS_INK_DIM : KS_INK_GRID, x - 1, top, 1, height);
    ks_canvas_text(&chart->canvas, x, top + height + 9, label,
                   (KsTextStyle){.size = 11, .ink = KS_INK_DIM, .align = 0.5});
  }
}

static void
draw_whisker(const KsCanvas *canvas, double from, double to, double middle)
{
  ks_canvas_fill(canvas, KS_INK_TEXT, from, middle - 0.6, to - from, 1.2);
  ks_canvas_fill(canvas, KS_INK_TEXT, from - 0.6, middle - 4, 1.2, 8);
  ks_canvas_fill(canvas, KS_INK_TEXT, to - 0.6, middle - 4, 1.2, 8);
}

/* Pale and pointed: the true time lies somewhere further right. */
static void
draw_open_bar(const KsCanvas *canvas, KsInk ink, double x, double y, double length, double height)
{
  cairo_t *cr = canvas->cr;

  cairo_save(cr);
  cairo_move_to(cr, x, y);
  cairo_rel_line_to(cr, length, 0);
  cairo_rel_line_to(cr, ARROW, height / 2);
  cairo_rel_line_to(cr, -ARROW, height / 2);
  cairo_rel_line_to(cr, -length, 0);
  ks_canvas_set_ink(canvas, ink);
  cairo_set_line_width(cr, 1.5);
  cairo_stroke_preserve(cr);
  cairo_clip(cr);
  cairo_paint_with_alpha(cr, 0.35);
  cairo_restore(cr);
}

static void
draw_bar(const Chart *chart, const KsBar *bar, double span, double y, double height)
{
  const KsCanvas *canvas = &chart->canvas;
  double middle = y + height / 2;
  KsContender side = bar->side;

  ks_canvas_text(canvas, chart->left - 10, middle, chart->figures->names[side],
                 (KsTextStyle){.size = name_style.size, .align = 1, .width = chart->left - 10});
  if (bar->time.median == 0) {
    ks_canvas_text(canvas, chart->left + 8, middle, bar->text,
                   (KsTextStyle){.size = 13, .ink = KS_INK_DIM});
    return;
  }

  double scale = (chart->right - chart->left) / span;
  double length = MAX(bar->time.median * scale, MIN_LENGTH);
  double q1 = bar->time.q1 * scale, q3 = bar->time.q3 * scale;

  if (bar->at_least)
    draw_open_bar(canvas, side_inks[side], chart->left, y, length, height);
  else
    ks_canvas_fill(canvas, side_inks[side], chart->left, y, length, height);
  if (q3 - q1 >= 1)
    draw_whisker(canvas, chart->left + q1, chart->left + q3, middle);
  ks_canvas_text(canvas, chart->left + MAX(length, q3) + (bar->at_least ? ARROW : 0) + 8, middle,
                 bar->text, value_style);
}

static void
draw_figure(const Chart *chart, int index, double top)
{
  const KsCanvas *canvas = &chart->canvas;
  const KsFigure *figure = &chart->figures->figures[index];
  KsTextStyle title = {.size = index == 0 ? 16 : 14, .bold = TRUE};
  double middle = top + 11, span = MAX(figure->bars[0].time.q3, figure->bars[1].time.q3);
  double start = ks_canvas_text(canvas, 0, middle, figure->title, title) + 10, end = chart->width;

  title.align = 1;
  if (figure->rank != NULL)
    end -= ks_canvas_text(canvas, end, middle, figure->rank, title) + 10;
  ks_canvas_text(canvas, start, middle + 1, figure->caption,
                 (KsTextStyle){.size = 12, .ink = KS_INK_DIM, .width = MAX(end - start, 1)});

  top += TITLE_HEIGHT;
  if (span > 0)
    draw_axis(chart, span, top, plot_height(index));
  for (int side = 0; side < 2; side++)
    draw_bar(chart, &figure->bars[side], span, top + BAR_GAP + side * (bar_height(index) + BAR_GAP),
             bar_height(index));
}

static void
draw_split(const Chart *chart, double top)
{
  static const KsInk inks[] = {KS_INK_UPLOAD, KS_INK_DEVICE, KS_INK_DOWNLOAD};
  double x = 0, third = chart->width / KS_N_PARTS;

  ks_canvas_text(&chart->canvas, 0, top + 11, chart->figures->split_title,
                 (KsTextStyle){.size = 14, .bold = TRUE, .width = chart->width});
  top += TITLE_HEIGHT;
  for (int i = 0; i < KS_N_PARTS; i++) {
    const KsPart *part = &chart->figures->parts[i];
    double length =
        part->share > 0 ? MIN_LENGTH + part->share * (chart->width - KS_N_PARTS * MIN_LENGTH) : 0;

    /* Each in a track of its own: the upload begins the time, and the download ends it. */
    if (chart->figures->overlaps)
      ks_canvas_fill(&chart->canvas, inks[i], i * (chart->width - length) / 2,
                     top + i * (STRIP_HEIGHT + 1.0) / KS_N_PARTS, length,
                     (STRIP_HEIGHT - 2.0) / KS_N_PARTS);
    else
      ks_canvas_fill(&chart->canvas, inks[i], x, top, length, STRIP_HEIGHT);
    draw_key(chart, inks[i], i * third, top + STRIP_HEIGHT + 8, third, part->title, part->text);
    x += length;
  }
}

static double
steps_height(const KsFigures *figures)
{
  return figures->n_steps > 0 ? TITLE_HEIGHT + figures->n_steps * STEP_HEIGHT + 14 : 0;
}

/* Each bar starts where the last ended, so together they fill the track once. */
static void
draw_steps(const Chart *chart, double top)
{
  const KsCanvas *canvas = &chart->canvas;
  const KsFigures *figures = chart->figures;
  double left = chart->left, values = 0, done = 0;

  for (guint i = 0; i < figures->n_steps; i++) {
    left = fmax(left, ks_canvas_measure(canvas, figures->steps[i].title, name_style) + 36);
    values = fmax(values, ks_canvas_measure(canvas, figures->steps[i].text, name_style));
  }
  left = round(MIN(left, chart->width * 0.35));

  double track = chart->width - left - values - 10;
  ks_canvas_text(canvas, 0, top + 11, figures->steps_title,
                 (KsTextStyle){.size = 14, .bold = TRUE, .width = chart->width});
  for (guint i = 0; i < figures->n_steps; i++) {
    const KsPart *step = &figures->steps[i];
    g_autofree char *name = g_strdup_printf("%u. %s", i + 1, step->title);
    double y = top + TITLE_HEIGHT + i * STEP_HEIGHT, height = STEP_HEIGHT - BAR_GAP;

    ks_canvas_text(canvas, 0, y + height / 2, name, (KsTextStyle){.size = 13, .width = left - 10});
    ks_canvas_fill(canvas, KS_INK_GRID, left, y, track, height);
    ks_canvas_fill(canvas, KS_INK_DEVICE, left + done * (track - MIN_LENGTH), y,
                   MIN_LENGTH + step->share * (track - MIN_LENGTH), height);
    ks_canvas_text(canvas, chart->width, y + height / 2, step->text,
                   (KsTextStyle){.size = 13, .align = 1});
    done += step->share;
  }
}

/* Leaves room for the longest name on the left, and the longest value on the right. */
static void
place_bars(Chart *chart)
{
  double names = 0, values = 0;

  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < chart->figures->n_figures; i++) {
      const KsBar *bar = &chart->figures->figures[i].bars[side];

      names = fmax(names,
                   ks_canvas_measure(&chart->canvas, chart->figures->names[bar->side], name_style));
      if (bar->time.median > 0)
        values = fmax(values, ks_canvas_measure(&chart->canvas, bar->text, value_style) +
                                  (bar->at_least ? ARROW : 0));
    }
  }
  chart->left = round(MIN(names + 12, chart->width * 0.3));
  chart->right = chart->width - values - 10;
}

void
ks_chart_draw(const KsResult *result, const KsCanvas *canvas, double width)
{
  g_autoptr(KsFigures) figures = ks_figures_new(result);
  Chart chart = {*canvas, figures, width};
  double top = LEGEND_HEIGHT;

  place_bars(&chart);
  draw_legend(&chart);
  for (int i = 0; i < figures->n_figures; i++) {
    draw_figure(&chart, i, top);
    top += figure_height(i);
  }
  if (figures->n_steps > 0)
    draw_steps(&chart, top);
  if (figures->split_title != NULL)
    draw_split(&chart, top + steps_height(figures));
}

double
ks_chart_get_height(const KsResult *result)
{
  g_autoptr(KsFigures) figures = ks_figures_new(result);
  double height =
      LEGEND_HEIGHT + steps_height(figures) + (figures->split_title != NULL ? SPLIT_HEIGHT : 0);

  for (int i = 0; i < figures->n_figures; i++)
    height += figure_height(i);
  return height;
}
