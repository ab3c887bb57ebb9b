#include "present/studies/ks-study-presenter.h"

#include "base/ks-config.h"
#include "base/ks-file.h"
#include "present/charts/ks-page.h"

#include <math.h>

#define TEXT_WIDTH (KS_PAGE_WIDTH - 2 * KS_PAGE_MARGIN)

typedef struct {
  const KsStudyPresenter *presenter;
  gconstpointer study;
} Page;

static double
write_text(const KsCanvas *canvas, double top, const char *text, KsTextStyle style)
{
  style.width = TEXT_WIDTH;
  return top + ks_canvas_paragraph(canvas, KS_PAGE_MARGIN, top, text, style);
}

static double
draw_page(gconstpointer data, cairo_t *cr)
{
  const Page *page = data;
  const KsCanvas canvas = {cr};
  g_autoptr(KsSheet) sheet = page->presenter->describe(page->study);
  g_autoptr(GString) remarks = g_string_new(NULL);
  g_autofree char *footer = g_strdup_printf("%s Kernelscope %s.", sheet->method, KS_VERSION);
  double y = KS_PAGE_MARGIN - 6;

  ks_foreach (char, remark, sheet->remarks)
    g_string_append_printf(remarks, "%s ", remark);
  y = write_text(&canvas, y, sheet->heading, (KsTextStyle){15, KS_INK_DIM}) + 4;
  y = write_text(&canvas, y, sheet->sentence, (KsTextStyle){22, KS_INK_TEXT, TRUE}) + 20;

  cairo_save(cr);
  cairo_translate(cr, KS_PAGE_MARGIN, y);
  page->presenter->draw(page->study, &canvas, TEXT_WIDTH);
  cairo_restore(cr);
  y += page->presenter->get_height(page->study) + 12;

  ks_canvas_fill(&canvas, KS_INK_GRID, KS_PAGE_MARGIN, y, TEXT_WIDTH, 1);
  y = write_text(&canvas, y + 12, remarks->str, (KsTextStyle){12}) + 6;
  y = write_text(&canvas, y, footer, (KsTextStyle){11, KS_INK_DIM});
  return ceil(y + KS_PAGE_MARGIN - 8);
}

gboolean
ks_study_presenter_save_chart(const KsStudyPresenter *presenter, gconstpointer study,
                              const char *path, GError **error)
{
  return ks_page_export(draw_page, &(Page){presenter, study}, path, error);
}

gboolean
ks_study_presenter_save_csv(const KsStudyPresenter *presenter, gconstpointer study,
                            const char *path, GError **error)
{
  g_autofree char *text = presenter->to_csv(study);

  return ks_file_write(path, text, -1, error);
}

gboolean
ks_study_presenter_save(const KsStudyPresenter *presenter, gconstpointer study, const char *path,
                        GError **error)
{
  g_autofree char *lower = g_ascii_strdown(path, -1);

  if (g_str_has_suffix(lower, ".csv"))
    return ks_study_presenter_save_csv(presenter, study, path, error);
  if (!g_str_has_suffix(lower, ".json"))
    return ks_study_presenter_save_chart(presenter, study, path, error);

  g_autoptr(json_t) document = presenter->to_json(study);
  g_autofree char *text = ks_json_to_string(document, TRUE);
  return ks_file_write(path, text, -1, error);
}
