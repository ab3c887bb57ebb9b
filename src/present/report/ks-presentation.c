#include "present/report/ks-presentation.h"

#include "model/result/ks-verdict.h"
#include "present/charts/ks-chart.h"
#include "present/charts/ks-page.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"

#include <math.h>

/* The slide is laid out at about this size, and enlarged to fill the screen. */
#define LEAST_WIDTH 1120
#define LEAST_HEIGHT 630
#define MARGIN 32
#define GAP 16
#define CAPTION_HEIGHT 30
#define VIEW_SHARE 0.54

/* The largest type in which the sentence takes two lines at most. */
static double
draw_sentence(const KsCanvas *canvas, const char *sentence, double top, double width)
{
  KsTextStyle style = {.size = 42, .bold = TRUE, .width = width};

  while (style.size > 18) {
    g_autoptr(PangoLayout) layout = ks_canvas_layout_new(canvas, sentence, style);

    if (pango_layout_get_line_count(layout) <= (style.size > 32 ? 1 : 2))
      break;
    style.size -= 2;
  }
  return ks_canvas_paragraph(canvas, MARGIN, top, sentence, style);
}

/* A picture is preferred to a plot. */
static const KsBufferPreview *
choose(GPtrArray *previews, gboolean output)
{
  const KsBufferPreview *best = NULL;

  ks_foreach (KsBufferPreview, shown, previews) {
    if (shown->is_output == output && shown->preview != NULL &&
        (best == NULL || (best->preview->picture == NULL && shown->preview->picture != NULL)))
      best = shown;
  }
  return best;
}

static void
draw_buffer_preview(const KsCanvas *canvas, const KsBufferPreview *shown, cairo_rectangle_t box)
{
  g_autofree char *title = ks_buffer_preview_dup_title(shown);
  double height = fmin(box.height - CAPTION_HEIGHT, box.width);

  cairo_save(canvas->cr);
  cairo_translate(canvas->cr, box.x, box.y + (box.height - CAPTION_HEIGHT - height) / 2);
  ks_preview_draw(shown->preview, canvas, box.width, height);
  ks_canvas_text(canvas, box.width / 2, height + CAPTION_HEIGHT / 2.0, title,
                 (KsTextStyle){.size = 16, .align = 0.5, .width = box.width});
  cairo_restore(canvas->cr);
}

/* Against the right edge of `box`: side by side, or one above the other where that shows them
 * larger. Returns the width that they take. */
static double
draw_pair(const KsCanvas *canvas, const KsBufferPreview *input, const KsBufferPreview *output,
          cairo_rectangle_t box)
{
  cairo_surface_t *picture = output->preview->picture;
  double aspect = picture != NULL ? ks_preview_get_aspect(output->preview) : 1.6;
  double beside = (box.width - GAP) / 2, above = (box.height - GAP) / 2;
  double stacked = fmin((above - CAPTION_HEIGHT) * aspect, box.width),
         left = box.x + box.width - stacked;

  if (stacked > beside) {
    draw_buffer_preview(canvas, input, (cairo_rectangle_t){left, box.y, stacked, above});
    draw_buffer_preview(canvas, output,
                        (cairo_rectangle_t){left, box.y + above + GAP, stacked, above});
    return stacked;
  }
  draw_buffer_preview(canvas, input, (cairo_rectangle_t){box.x, box.y, beside, box.height});
  draw_buffer_preview(canvas, output,
                      (cairo_rectangle_t){box.x + beside + GAP, box.y, beside, box.height});
  return box.width;
}

/* Against the right edge of `box`. Returns the width that it takes. */
static double
draw_view(cairo_t *cr, cairo_surface_t *view, cairo_rectangle_t box)
{
  double width = cairo_image_surface_get_width(view), height = cairo_image_surface_get_height(view);
  double scale = fmin(VIEW_SHARE * box.width / width, box.height / height);

  cairo_save(cr);
  cairo_translate(cr, box.x + box.width - width * scale, box.y + (box.height - height * scale) / 2);
  cairo_scale(cr, scale, scale);
  cairo_set_source_surface(cr, view, 0, 0);
  cairo_paint(cr);
  cairo_restore(cr);
  return width * scale;
}

static void
draw_chart(const KsCanvas *canvas, const KsResult *result, cairo_rectangle_t box)
{
  double height = ks_chart_get_height(result);
  double scale = fmin(box.height / height, box.width / KS_CHART_MIN_WIDTH);

  cairo_save(canvas->cr);
  cairo_translate(canvas->cr, box.x, box.y + (box.height - height * scale) / 2);
  cairo_scale(canvas->cr, scale, scale);
  ks_chart_draw(result, canvas, box.width / scale);
  cairo_restore(canvas->cr);
}

/* Returns the height that it takes. */
static double
draw_caveat(const KsCanvas *canvas, const char *text, double top, double width)
{
  double height = ks_canvas_paragraph(canvas, MARGIN + 12, top + 6, text,
                                      (KsTextStyle){.size = 15, .width = width - 12});

  ks_canvas_fill(canvas, KS_INK_BASELINE, MARGIN, top + 6, 4, height);
  return height + 8;
}

/* The audience learns why a speedup is only a bound, and gets the first warning. */
static double
draw_caveats(const KsCanvas *canvas, const KsVerdict *verdict, double top, double width)
{
  g_autofree char *reason =
      verdict->is_upper_bound ? ks_result_explain_upper_bound(verdict->result) : NULL;
  double height = reason != NULL ? draw_caveat(canvas, reason, top, width) : 0;

  ks_foreach (KsNotice, notice, verdict->result->notices) {
    if (notice->severity != KS_SEVERITY_NOTE)
      return height + draw_caveat(canvas, notice->text, top + height, width);
  }
  return height;
}

void
ks_presentation_draw(const KsResult *result, GPtrArray *previews, cairo_surface_t *view,
                     const KsCanvas *canvas, double width, double height)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  g_autofree char *sentence = ks_verdict_dup_sentence(verdict);
  g_autofree char *second = ks_script_dup_sentence(result);
  g_autofree char *heading = ks_result_dup_heading(result);
  const KsBufferPreview *input = previews != NULL ? choose(previews, FALSE) : NULL;
  const KsBufferPreview *output = previews != NULL ? choose(previews, TRUE) : NULL;
  double scale = fmin(width / LEAST_WIDTH, height / LEAST_HEIGHT);
  cairo_rectangle_t box = {MARGIN, MARGIN + 18, width / scale - 2 * MARGIN};

  cairo_save(canvas->cr);
  ks_canvas_unhint(canvas->cr);
  cairo_scale(canvas->cr, scale, scale);
  ks_canvas_text(canvas, MARGIN, MARGIN + 2, heading,
                 (KsTextStyle){.size = 20, .bold = TRUE, .ink = KS_INK_DEVICE, .width = box.width});
  box.y += draw_sentence(canvas, sentence, box.y, box.width);
  if (second != NULL)
    box.y += ks_canvas_paragraph(canvas, MARGIN, box.y, second,
                                 (KsTextStyle){.size = 20, .width = box.width});
  box.y += draw_caveats(canvas, verdict, box.y, box.width) + GAP;
  box.height = fmax(height / scale - box.y - GAP, LEAST_HEIGHT / 4.0);

  if (view != NULL) {
    box.width -= draw_view(canvas->cr, view, box) + MARGIN;
  } else if (input != NULL || output != NULL) {
    cairo_rectangle_t pictures = box;

    pictures.width *= 0.46;
    pictures.x += box.width - pictures.width;
    if (input != NULL && output != NULL)
      pictures.width = draw_pair(canvas, input, output, pictures);
    else
      draw_buffer_preview(canvas, output != NULL ? output : input, pictures);
    box.width -= pictures.width + MARGIN;
  }
  draw_chart(canvas, result, box);
  cairo_restore(canvas->cr);
}

typedef struct {
  const KsResult *result;
  GPtrArray *previews;
  cairo_surface_t *view;
} Slide;

static double
draw_page(gconstpointer data, cairo_t *cr)
{
  const Slide *slide = data;
  double height = floor((double)KS_PAGE_WIDTH * LEAST_HEIGHT / LEAST_WIDTH);

  ks_presentation_draw(slide->result, slide->previews, slide->view, &(KsCanvas){cr}, KS_PAGE_WIDTH,
                       height);
  return height;
}

gboolean
ks_presentation_export(const KsResult *result, GPtrArray *previews, cairo_surface_t *view,
                       const char *path, GError **error)
{
  return ks_page_export(draw_page, &(Slide){result, previews, view}, path, error);
}
