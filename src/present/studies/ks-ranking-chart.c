/* A bar for each device, on one linear scale, with the kernel's part of it in the strong colour. */
#include "base/ks-text.h"
#include "present/studies/ks-ranking-text.h"
#include "present/studies/ks-study-presenter.h"
#include "run/ks-timing-names.h"
#include "studies/all-devices/ks-ranking.h"

#define LEGEND_HEIGHT 30
#define ROW_HEIGHT 58
#define BAR_HEIGHT 22
#define TEXT_ROOM 150

static char *
dup_figure(const KsRanking *ranking, const KsTiming *timing)
{
  const char *status = ks_ranking_get_status(ranking, timing, TRUE);
  g_autofree char *time = ks_format_seconds(timing->total.median);

  if (timing->state != KS_TIMING_DONE)
    return g_strdup(status);
  return ks_ranking_is_verified(ranking, timing) ? g_steal_pointer(&time)
                                                 : g_strdup_printf("%s · %s", time, status);
}

/* `scale` is in pixels a second. Returns where the bar and its whisker end. */
static double
draw_bar(const KsCanvas *canvas, const KsTiming *timing, double top, double scale)
{
  double whole = MAX(timing->total.median * scale, 2);
  double low = timing->total.q1 * scale, high = timing->total.q3 * scale;

  if (ks_timing_is_cpu(timing)) {
    ks_canvas_fill(canvas, KS_INK_BASELINE, 0, top, whole, BAR_HEIGHT);
  } else {
    ks_canvas_fill(canvas, KS_INK_UPLOAD, 0, top, whole, BAR_HEIGHT);
    ks_canvas_fill(canvas, KS_INK_DEVICE, 0, top, CLAMP(timing->kernel.median * scale, 1, whole),
                   BAR_HEIGHT);
  }
  if (high - low >= 3) {
    ks_canvas_fill(canvas, KS_INK_TEXT, low, top + BAR_HEIGHT / 2.0 - 0.5, high - low, 1);
    ks_canvas_fill(canvas, KS_INK_TEXT, low, top + 7, 1, BAR_HEIGHT - 14);
    ks_canvas_fill(canvas, KS_INK_TEXT, high - 1, top + 7, 1, BAR_HEIGHT - 14);
  }
  return MAX(whole, high);
}

static double
draw_key(const KsCanvas *canvas, double x, KsInk ink, const char *label)
{
  ks_canvas_fill(canvas, ink, x, 4, 12, 12);
  return x + 36 + ks_canvas_text(canvas, x + 18, 10, label, (KsTextStyle){12});
}

static void
draw(gconstpointer study, const KsCanvas *canvas, double width)
{
  const KsRanking *ranking = study;
  gboolean any_cpu = FALSE, any_other = FALSE;
  double longest = 1e-9, x = 0, y = LEGEND_HEIGHT;

  ks_foreach (KsTiming, timing, ranking->timings) {
    if (timing->state == KS_TIMING_DONE) {
      longest = MAX(longest, timing->total.q3);
      *(ks_timing_is_cpu(timing) ? &any_cpu : &any_other) = TRUE;
    }
  }
  if (any_other)
    x = draw_key(canvas, draw_key(canvas, 0, KS_INK_DEVICE, _("Kernel")), KS_INK_UPLOAD,
                 _("Transfers and launch"));
  if (any_cpu)
    draw_key(canvas, x, KS_INK_BASELINE, _("On the CPU"));

  ks_foreach (KsTiming, timing, ranking->timings) {
    g_autofree char *label = ks_timing_dup_label(timing), *detail = ks_timing_dup_detail(timing);
    g_autofree char *figure = dup_figure(ranking, timing);

    x = 10 + ks_canvas_text(canvas, 0, y + 14, label,
                            (KsTextStyle){13, KS_INK_TEXT, TRUE, .width = width * 0.6});
    ks_canvas_text(canvas, x, y + 14.5, detail, (KsTextStyle){12, KS_INK_DIM, .width = width - x});
    x = timing->state == KS_TIMING_DONE
            ? 8 + draw_bar(canvas, timing, y + 27, (width - TEXT_ROOM) / longest)
            : 0;
    ks_canvas_text(canvas, x, y + 27 + BAR_HEIGHT / 2.0, figure,
                   (KsTextStyle){13, .width = width - x});
    y += ROW_HEIGHT;
  }
}

static double
get_height(gconstpointer ranking)
{
  return LEGEND_HEIGHT + ROW_HEIGHT * (double)((const KsRanking *)ranking)->timings->len;
}

static KsSheet *
describe(gconstpointer ranking)
{
  return ks_ranking_describe(ranking);
}

static json_t *
to_json(gconstpointer ranking)
{
  return ks_ranking_to_json(ranking);
}

static char *
to_csv(gconstpointer ranking)
{
  return ks_ranking_to_csv(ranking);
}

const KsStudyPresenter ks_ranking_presenter = {describe, get_height, draw, to_json, to_csv};
