#include "present/charts/ks-canvas.h"

#include "base/ks-config.h"
#include "base/ks-file.h"
#include "base/ks-locale.h"
#include "model/result/ks-verdict.h"
#include "present/charts/ks-chart.h"
#include "present/charts/ks-page.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#define TEXT_WIDTH (KS_PAGE_WIDTH - 2 * KS_PAGE_MARGIN)

/* Sharp on a projector and in print. */
#define PNG_SCALE 2

typedef enum {
  FORMAT_PNG,
  FORMAT_SVG,
  FORMAT_PDF,
  N_FORMATS
} Format;

static Format
format_of(const char *path)
{
  static const char *const suffixes[] = {".png", ".svg", ".pdf"};
  g_autofree char *lower = g_ascii_strdown(path, -1);
  Format format = FORMAT_PNG;

  while (format < N_FORMATS && !g_str_has_suffix(lower, suffixes[format]))
    format++;
  return format;
}

gboolean
ks_chart_check_path(const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_basename(path);

  if (format_of(path) == N_FORMATS)
    return ks_fail(error, KS_ERROR_USAGE,
                   _("A chart cannot be saved as “%s”. End the name in .png, .svg or .pdf."), name);
  return TRUE;
}

/* The caveats travel with the picture, wherever it is pasted. */
static char *
dup_notes(const KsResult *result, const KsVerdict *verdict)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) remarks = ks_verdict_dup_remarks(verdict);

  g_strv_builder_addv(builder, (const char **)remarks);
  ks_foreach (KsNotice, notice, result->notices) {
    if (notice->severity != KS_SEVERITY_NOTE)
      g_strv_builder_add(builder, notice->text);
  }

  g_auto(GStrv) notes = g_strv_builder_end(builder);
  return g_strjoinv(" ", notes);
}

/* Returns the page's height. */
static double
draw_page(gconstpointer data, cairo_t *cr)
{
  const KsResult *result = data;
  const KsCanvas canvas = {cr};
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  g_autofree char *sentence = ks_verdict_dup_sentence(verdict);
  g_autofree char *second = ks_script_dup_sentence(result);
  g_autofree char *title = ks_result_dup_heading(result);
  g_autofree char *notes = dup_notes(result, verdict);
  g_autofree char *method = ks_chart_describe_method(result);
  g_autofree char *date = g_date_time_format(result->time, "%F");
  g_autofree char *footer = g_strdup_printf("%s Kernelscope %s, %s.", method, KS_VERSION, date);
  double y = KS_PAGE_MARGIN - 6;

  y += ks_canvas_paragraph(&canvas, KS_PAGE_MARGIN, y, title,
                           (KsTextStyle){.size = 15, .ink = KS_INK_DIM, .width = TEXT_WIDTH}) +
       4;
  y += ks_canvas_paragraph(&canvas, KS_PAGE_MARGIN, y, sentence,
                           (KsTextStyle){.size = 22, .bold = TRUE, .width = TEXT_WIDTH}) +
       20;
  if (second != NULL)
    y += ks_canvas_paragraph(&canvas, KS_PAGE_MARGIN, y - 14, second,
                             (KsTextStyle){.size = 16, .width = TEXT_WIDTH}) +
         6;

  cairo_save(cr);
  cairo_translate(cr, KS_PAGE_MARGIN, y);
  ks_chart_draw(result, &(KsCanvas){cr}, TEXT_WIDTH);
  cairo_restore(cr);
  y += ks_chart_get_height(result) + 8;

  ks_canvas_fill(&canvas, KS_INK_GRID, KS_PAGE_MARGIN, y, TEXT_WIDTH, 1);
  y += 12;
  if (*notes != '\0')
    y += ks_canvas_paragraph(&canvas, KS_PAGE_MARGIN, y, notes,
                             (KsTextStyle){.size = 12, .width = TEXT_WIDTH}) +
         6;
  y += ks_canvas_paragraph(&canvas, KS_PAGE_MARGIN, y, footer,
                           (KsTextStyle){.size = 11, .ink = KS_INK_DIM, .width = TEXT_WIDTH});
  return ceil(y + KS_PAGE_MARGIN - 8);
}

static cairo_status_t
append_bytes(void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
surface_new(Format format, double height, GByteArray *bytes)
{
  if (format == FORMAT_SVG)
    return cairo_svg_surface_create_for_stream(append_bytes, bytes, KS_PAGE_WIDTH, height);
  if (format == FORMAT_PDF)
    return cairo_pdf_surface_create_for_stream(append_bytes, bytes, KS_PAGE_WIDTH, height);

  cairo_surface_t *surface = cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, KS_PAGE_WIDTH * PNG_SCALE, (int)height * PNG_SCALE);
  cairo_surface_set_device_scale(surface, PNG_SCALE, PNG_SCALE);
  return surface;
}

/* Unhinted text takes the same room on every surface, so a height found on one holds on all. */
static double
paint(KsPageFunc draw, gconstpointer data, cairo_surface_t *surface)
{
  cairo_t *cr = cairo_create(surface);

  ks_canvas_unhint(cr);
  cairo_set_source_rgb(cr, 1, 1, 1);
  cairo_paint(cr);

  double height = draw(data, cr);
  cairo_destroy(cr);
  return height;
}

static cairo_status_t
render(KsPageFunc draw, gconstpointer data, Format format, GByteArray *bytes)
{
  KS_USE_PLAIN_NUMBERS();
  cairo_surface_t *trial = surface_new(FORMAT_PNG, 1, NULL);
  cairo_surface_t *surface = surface_new(format, paint(draw, data, trial), bytes);
  cairo_status_t status = CAIRO_STATUS_SUCCESS;

  paint(draw, data, surface);
  if (format == FORMAT_PNG)
    status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  cairo_surface_destroy(trial);
  return status;
}

gboolean
ks_page_export(KsPageFunc draw, gconstpointer data, const char *path, GError **error)
{
  g_autoptr(GByteArray) bytes = g_byte_array_new();

  if (!ks_chart_check_path(path, error))
    return FALSE;

  cairo_status_t status = render(draw, data, format_of(path), bytes);
  if (status != CAIRO_STATUS_SUCCESS)
    return ks_fail(error, KS_ERROR_FAILED,
                   _("The chart could not be drawn: %s. Try another format."),
                   cairo_status_to_string(status));
  return ks_file_write(path, (const char *)bytes->data, bytes->len, error);
}

gboolean
ks_chart_export(const KsResult *result, const char *path, GError **error)
{
  return ks_page_export(draw_page, result, path, error);
}
