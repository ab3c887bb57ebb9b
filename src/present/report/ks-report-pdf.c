/* A4 pages, measured in the chart's units, which are smaller than points. */
#include "present/charts/ks-chart.h"
#include "present/report/ks-report-private.h"

#include <cairo-pdf.h>
#include <pango/pangocairo.h>

#define POINTS 0.72
#define PAGE_WIDTH (595.28 / POINTS)
#define PAGE_HEIGHT (841.89 / POINTS)
#define MARGIN 66
#define WIDTH (PAGE_WIDTH - 2 * MARGIN)
#define BOTTOM (PAGE_HEIGHT - 80)
#define GAP 18
#define TITLE_COLUMN 170
#define GUTTER 38

/* More columns than this go into a further table. */
#define MAX_COLUMNS 3

/* Some seventy pages, whatever a file holds. */
#define MAX_LISTED_LINES 5000
#define MAX_LISTED_BYTES 400000
#define MAX_LINE_LENGTH 2000

typedef struct {
  KsCanvas canvas;
  const KsReport *report;
  double y;
  int number;
} Pages;

static const KsTextStyle body = {.size = 12, .width = WIDTH};
static const KsTextStyle small = {.size = 11, .ink = KS_INK_DIM, .width = WIDTH};

static void
end_page(Pages *pages)
{
  g_autofree char *number = g_strdup_printf("%d", ++pages->number);
  KsTextStyle style = {.size = 11, .ink = KS_INK_DIM, .width = WIDTH - 40};

  ks_canvas_text(&pages->canvas, MARGIN, PAGE_HEIGHT - 46, pages->report->heading, style);
  style.align = 1;
  ks_canvas_text(&pages->canvas, MARGIN + WIDTH, PAGE_HEIGHT - 46, number, style);
  cairo_show_page(pages->canvas.cr);
  pages->y = MARGIN;
}

static void
make_room(Pages *pages, double height)
{
  if (pages->y + height > BOTTOM && pages->y > MARGIN)
    end_page(pages);
}

/* Line by line, so that text may run on to the next page. `bar` is drawn in its margin. */
static void
flow(Pages *pages, PangoLayout *layout, double x, KsInk ink, const KsInk *bar)
{
  for (GSList *line = pango_layout_get_lines_readonly(layout); line != NULL; line = line->next) {
    PangoRectangle box;

    pango_layout_line_get_extents(line->data, NULL, &box);
    double height = pango_units_to_double(box.height) * 1.12;
    make_room(pages, height);
    if (bar != NULL)
      ks_canvas_fill(&pages->canvas, *bar, MARGIN, pages->y - 1, 3, height + 1);
    ks_canvas_set_ink(&pages->canvas, ink);
    cairo_move_to(pages->canvas.cr, x, pages->y - pango_units_to_double(box.y));
    pango_cairo_show_layout_line(pages->canvas.cr, line->data);
    cairo_new_path(pages->canvas.cr);
    pages->y += height;
  }
}

static void
put_text(Pages *pages, const char *text, KsTextStyle style)
{
  g_autoptr(PangoLayout) layout = ks_canvas_layout_new(&pages->canvas, text, style);

  flow(pages, layout, MARGIN, style.ink, NULL);
  pages->y += 7;
}

static void
put_notes(Pages *pages, GPtrArray *notes, KsInk bar)
{
  ks_foreach (char, note, notes) {
    g_autoptr(PangoLayout) layout =
        ks_canvas_layout_new(&pages->canvas, note, (KsTextStyle){.size = 12, .width = WIDTH - 14});

    flow(pages, layout, MARGIN + 14, KS_INK_TEXT, &bar);
    pages->y += 8;
  }
}

/* `following` is how much of the section must fit under its heading. */
static void
put_heading(Pages *pages, const char *text, double following)
{
  make_room(pages, 60 + following);
  pages->y += pages->y > MARGIN ? 20 : 0;
  ks_canvas_text(&pages->canvas, MARGIN, pages->y + 11, text,
                 (KsTextStyle){.size = 17, .bold = TRUE, .width = WIDTH});
  ks_canvas_fill(&pages->canvas, KS_INK_GRID, MARGIN, pages->y + 27, WIDTH, 1);
  pages->y += 38;
}

static void
put_chart(Pages *pages)
{
  double height = ks_chart_get_height(pages->report->result);
  cairo_t *cr = pages->canvas.cr;

  pages->y += 14;
  make_room(pages, height);
  cairo_save(cr);
  cairo_translate(cr, MARGIN, pages->y);
  ks_chart_draw(pages->report->result, &(KsCanvas){cr}, WIDTH);
  cairo_restore(cr);
  pages->y += height + 8;
}

static void
draw_buffer_preview(Pages *pages, const KsBufferPreview *shown, double x, double width,
                    double height)
{
  g_autofree char *title = ks_buffer_preview_dup_title(shown);
  g_auto(GStrv) facts = g_strsplit(shown->facts, "\n", 2);
  cairo_t *cr = pages->canvas.cr;
  double y = pages->y + height + 12;

  cairo_save(cr);
  cairo_translate(cr, x, pages->y);
  if (shown->preview != NULL)
    ks_preview_draw(shown->preview, &pages->canvas, width, height);
  cairo_restore(cr);
  x += width / 2;
  ks_canvas_text(&pages->canvas, x, y, title,
                 (KsTextStyle){.size = 12, .bold = TRUE, .align = 0.5, .width = width});
  for (int i = 0; facts[i] != NULL; i++)
    ks_canvas_text(&pages->canvas, x, y + 16 + 14 * i, g_strdelimit(facts[i], "\n", ' '),
                   (KsTextStyle){.size = 10.5, .ink = KS_INK_DIM, .align = 0.5, .width = width});
}

static void
put_previews(Pages *pages, GPtrArray *previews)
{
  const double caption = 56;
  guint across = previews->len == 2 ? 2 : 3;
  double width = (WIDTH - (across - 1) * GAP) / across;

  for (guint first = 0; first < previews->len; first += across) {
    double height = ((KsBufferPreview *)previews->pdata[first])->preview != NULL ? 200 : 0;

    if (first == 0)
      put_heading(pages, _("Data"), height + caption);
    make_room(pages, height + caption);
    for (guint i = first; i < MIN(first + across, previews->len); i++)
      draw_buffer_preview(pages, previews->pdata[i], MARGIN + (i - first) * (width + GAP), width,
                          height);
    pages->y += height + caption;
  }
}

static void
put_row(Pages *pages, const KsTableRow *row, guint first, guint count, gboolean is_head)
{
  double width = (WIDTH - TITLE_COLUMN) / count, indent = row->is_part ? 14 : 0, height = 0;
  KsInk ink = is_head ? KS_INK_DEVICE : row->is_part ? KS_INK_DIM : KS_INK_TEXT;
  g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func(g_object_unref);

  for (guint i = 0; i <= count; i++) {
    KsTextStyle style = {.size = 11.5,
                         .bold = is_head || (i == 0 && !row->is_part),
                         .width = (i == 0 ? TITLE_COLUMN - indent : width) - 8};
    PangoLayout *layout = ks_canvas_layout_new(
        &pages->canvas, i == 0 ? row->title : row->cells[first + i - 1], style);
    int own = 0;

    if (pango_layout_get_character_count(layout) > 0)
      pango_layout_get_pixel_size(layout, NULL, &own);
    height = MAX(height, own);
    g_ptr_array_add(layouts, layout);
  }
  make_room(pages, height + 8);
  ks_canvas_set_ink(&pages->canvas, ink);
  for (guint i = 0; i <= count; i++) {
    cairo_move_to(pages->canvas.cr, MARGIN + (i == 0 ? indent : TITLE_COLUMN + (i - 1) * width),
                  pages->y + 3);
    pango_cairo_show_layout(pages->canvas.cr, layouts->pdata[i]);
  }
  cairo_new_path(pages->canvas.cr);
  pages->y += height + 7;
  ks_canvas_fill(&pages->canvas, KS_INK_GRID, MARGIN, pages->y, WIDTH, 0.5);
}

static void
put_table(Pages *pages, const char *heading, const KsTable *table)
{
  const KsTableRow head = {"", FALSE, (GStrv)table->columns->pdata};

  if (table->rows->len == 0)
    return;
  put_heading(pages, heading, 110);
  pages->y -= 8;
  for (guint first = 0; first < table->columns->len; first += MAX_COLUMNS) {
    guint count = MIN(table->columns->len - first, MAX_COLUMNS);

    if (*head.cells[0] != '\0')
      put_row(pages, &head, first, count, TRUE);
    ks_foreach (KsTableRow, row, table->rows)
      put_row(pages, row, first, count, FALSE);
    pages->y += 10;
  }
}

static void
put_listing(Pages *pages, const char *heading, const char *text)
{
  const KsCanvas mono = {pages->canvas.cr, FALSE, "Monospace"};
  const char *at = text;
  gboolean cut = FALSE;

  if (*text != '\0')
    put_heading(pages, heading, 60);
  for (int n = 1; *at != '\0' && n <= MAX_LISTED_LINES && at - text < MAX_LISTED_BYTES; n++) {
    gsize length = strcspn(at, "\n");
    g_autofree char *line = g_strchomp(g_strndup(at, MIN(length, MAX_LINE_LENGTH)));
    g_autofree char *number = g_strdup_printf("%d", n);
    g_autoptr(PangoLayout) layout = ks_canvas_layout_new(
        &mono, *line != '\0' ? line : " ", (KsTextStyle){.size = 10.5, .width = WIDTH - GUTTER});

    make_room(pages, 16);
    ks_canvas_text(&mono, MARGIN + GUTTER - 12, pages->y + 6.5, number,
                   (KsTextStyle){.size = 9, .ink = KS_INK_DIM, .align = 1});
    flow(pages, layout, MARGIN + GUTTER, KS_INK_TEXT, NULL);
    cut = cut || length > MAX_LINE_LENGTH;
    at += length + (at[length] == '\n');
  }
  if (cut || *at != '\0')
    put_text(pages, _("This is too long to print whole. The HTML report has all of it."), small);
}

static void
put_report(Pages *pages, const KsReport *report)
{
  g_autofree char *source = g_strdup_printf(_("Source: %s"), report->result->source_name);

  ks_canvas_fill(&pages->canvas, KS_INK_DEVICE, MARGIN, MARGIN - 18, WIDTH, 4);
  put_text(pages, report->heading,
           (KsTextStyle){.size = 14, .bold = TRUE, .ink = KS_INK_DEVICE, .width = WIDTH});
  put_text(pages, report->sentence, (KsTextStyle){.size = 24, .bold = TRUE, .width = WIDTH});
  if (report->script_sentence != NULL)
    put_text(pages, report->script_sentence, (KsTextStyle){.size = 16, .width = WIDTH});
  put_text(pages, report->byline, small);
  put_notes(pages, report->warnings, KS_INK_BASELINE);
  put_chart(pages);
  put_notes(pages, report->notes, KS_INK_GRID);
  put_previews(pages, report->previews);
  put_table(pages, _("Figures"), report->figures);
  put_text(pages, _("Times are medians, with their quartiles in brackets."), small);
  put_text(pages, report->checks, body);
  put_table(pages, _("Machine"), report->machine);
  put_table(pages, _("Sizes and Values"), report->settings);
  put_heading(pages, _("Method"), 60);
  for (char **paragraph = report->method; *paragraph != NULL; paragraph++)
    put_text(pages, *paragraph, body);
  put_listing(pages, _("Printed by the Kernel"), report->result->printed);
  put_listing(pages, source, report->result->source);
  end_page(pages);
}

cairo_status_t
ks_report_write_pdf(const KsReport *report, GString *out)
{
  cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
      ks_report_append, out, PAGE_WIDTH * POINTS, PAGE_HEIGHT * POINTS);
  cairo_t *cr = ks_report_cairo_new(surface);

  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, report->heading);
  cairo_scale(cr, POINTS, POINTS);
  put_report(&(Pages){{cr}, report, MARGIN}, report);

  cairo_status_t status = cairo_status(cr);
  cairo_destroy(cr);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  return status;
}
