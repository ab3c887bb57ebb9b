/* One file that needs nothing else, and runs nothing. */
#include "present/charts/ks-chart.h"
#include "present/report/ks-report-private.h"

#include <math.h>

#define CHART_WIDTH 820
#define PREVIEW_SIDE 320

/* Sharp in print. Not SVG: some HTML renderers drop the text of Cairo's. */
#define SCALE 2

static const char style[] =
    "body{margin:0;background:#f4f5f7;color:#1f2328;"
    "font:15px/1.5 system-ui,'Segoe UI',Cantarell,sans-serif;overflow-wrap:anywhere}"
    "main{max-width:820px;margin:32px auto;padding:44px 52px;background:#fff;"
    "border-top:6px solid #0072b2}"
    "h1{margin:4px 0 8px;font-size:30px;line-height:1.2}"
    "h2{margin:40px 0 14px;padding-bottom:6px;font-size:19px;border-bottom:1px solid #e1e4e8;"
    "break-after:avoid}"
    "p{margin:8px 0;white-space:pre-line}"
    ".heading{margin:0;color:#0072b2;font-weight:600;font-size:17px}"
    ".dim,figcaption span{color:#5f666e;font-size:13px}"
    ".chart{display:block;width:100%;margin:28px 0 18px}"
    ".note,.warning{padding:1px 12px;border-left:3px solid #e1e4e8}"
    ".warning{padding:8px 12px;border-color:#e69f00;background:#fdf5e3}"
    "figure{display:inline-block;vertical-align:top;width:31%;min-width:170px;margin:0 2% 16px 0}"
    ".few figure{width:47%}"
    "figure img{display:block;max-width:100%;width:100%;max-height:400px;object-fit:contain;"
    "object-position:left;margin-bottom:8px}"
    "figcaption b,figcaption span{display:block;white-space:pre-line}"
    "table{width:100%;border-collapse:collapse;table-layout:fixed;font-size:14px;"
    "font-variant-numeric:tabular-nums}"
    "th,td{padding:5px 10px 5px 0;text-align:left;vertical-align:top;"
    "border-bottom:1px solid #eef0f2}"
    "tr>:first-child{width:27%}th{font-weight:600}thead th{color:#0072b2}"
    ".part th{padding-left:16px;font-weight:400}.part{color:#5f666e}"
    "pre{margin:0;padding:14px 16px;background:#f6f8fa;white-space:pre-wrap;tab-size:4;"
    "font:12.5px/1.5 ui-monospace,Consolas,'DejaVu Sans Mono',monospace}"
    "@media(max-width:700px){main{margin:0;padding:20px}}"
    "@media print{body{background:#fff}main{margin:0;padding:16px 0}}";

/* Every argument is escaped, so that nothing a user wrote can become markup. */
G_GNUC_PRINTF(2, 3)
static void
put(GString *out, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(out, markup);
}

static cairo_status_t
put_image(GString *out, const char *class, cairo_surface_t *image, const char *text)
{
  g_autoptr(GString) file = g_string_new(NULL);
  cairo_status_t status = cairo_surface_write_to_png_stream(image, ks_report_append, file);
  g_autofree char *encoded = g_base64_encode((const guchar *)file->str, file->len);

  put(out, "<img class=\"%s\" alt=\"%s\" src=\"data:image/png;base64,%s\">\n", class, text,
      encoded);
  return status;
}

static cairo_t *
start_drawing(double width, double height)
{
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width * SCALE, (int)height * SCALE);
  cairo_t *cr = ks_report_cairo_new(surface);

  cairo_surface_destroy(surface);
  cairo_scale(cr, SCALE, SCALE);
  cairo_set_source_rgb(cr, 1, 1, 1);
  cairo_paint(cr);
  return cr;
}

/* Takes `cr`. */
static cairo_status_t
put_drawing(GString *out, const char *class, cairo_t *cr, const char *text)
{
  cairo_status_t status = put_image(out, class, cairo_get_target(cr), text);

  cairo_destroy(cr);
  return status;
}

static cairo_status_t
put_chart(GString *out, const KsResult *result)
{
  g_autofree char *description = ks_chart_describe(result);
  cairo_t *cr = start_drawing(CHART_WIDTH, ks_chart_get_height(result));

  ks_chart_draw(result, &(KsCanvas){cr}, CHART_WIDTH);
  return put_drawing(out, "chart", cr, description);
}

static cairo_status_t
put_preview(GString *out, const KsPreview *preview, const char *title)
{
  double aspect = ks_preview_get_aspect(preview);
  double width = round(PREVIEW_SIDE * fmin(aspect, 1)), height = round(width / aspect);
  cairo_t *cr = start_drawing(width, height);

  ks_preview_draw(preview, &(KsCanvas){cr}, width, height);
  return put_drawing(out, "preview", cr, title);
}

static cairo_status_t
put_previews(GString *out, GPtrArray *previews)
{
  cairo_status_t status = CAIRO_STATUS_SUCCESS;

  if (previews->len == 0)
    return status;
  put(out, "<h2>%s</h2>\n<div class=\"%s\">", _("Data"), previews->len <= 2 ? "few" : "many");
  ks_foreach (KsBufferPreview, shown, previews) {
    g_autofree char *title = ks_buffer_preview_dup_title(shown);

    g_string_append(out, "<figure>");
    if (shown->preview != NULL && status == CAIRO_STATUS_SUCCESS)
      status = put_preview(out, shown->preview, title);
    put(out, "<figcaption><b>%s</b><span>%s</span></figcaption></figure>", title, shown->facts);
  }
  g_string_append(out, "</div>\n");
  return status;
}

static void
put_table(GString *out, const char *heading, const KsTable *table)
{
  if (table->rows->len == 0)
    return;
  put(out, "<h2>%s</h2>\n<table>\n", heading);
  if (*(const char *)table->columns->pdata[0] != '\0') {
    g_string_append(out, "<thead><tr><td></td>");
    ks_foreach (char, column, table->columns)
      put(out, "<th scope=\"col\">%s</th>", column);
    g_string_append(out, "</tr></thead>\n");
  }
  ks_foreach (KsTableRow, row, table->rows) {
    put(out, "<tr class=\"%s\"><th scope=\"row\">%s</th>", row->is_part ? "part" : "whole",
        row->title);
    for (char **cell = row->cells; *cell != NULL; cell++)
      put(out, "<td>%s</td>", *cell);
    g_string_append(out, "</tr>\n");
  }
  g_string_append(out, "</table>\n");
}

static void
put_listing(GString *out, const char *heading, const char *text)
{
  g_autoptr(GString) lines = g_string_new(text);

  /* Escaped, a carriage return would show as a character of its own. */
  g_string_replace(lines, "\r\n", "\n", 0);
  if (lines->len > 0)
    put(out, "<h2>%s</h2>\n<pre>\n%s</pre>\n", heading, lines->str);
}

cairo_status_t
ks_report_write_html(const KsReport *report, GString *out)
{
  const KsResult *result = report->result;
  g_autofree char *source = g_strdup_printf(_("Source: %s"), result->source_name);

  put(out,
      "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" "
      "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%s</title>\n",
      /* Translators: the code of your language, such as "de". */
      C_("language", "en"), report->heading);
  g_string_append_printf(out, "<style>%s</style>\n</head>\n<body>\n<main>\n", style);
  put(out, "<p class=\"heading\">%s</p>\n<h1>%s</h1>\n", report->heading, report->sentence);
  if (report->script_sentence != NULL)
    put(out, "<p><strong>%s</strong></p>\n", report->script_sentence);
  put(out, "<p class=\"dim\">%s</p>\n", report->byline);
  ks_foreach (char, warning, report->warnings)
    put(out, "<p class=\"warning\">%s</p>\n", warning);

  cairo_status_t chart = put_chart(out, result);
  ks_foreach (char, note, report->notes)
    put(out, "<p class=\"note\">%s</p>\n", note);

  cairo_status_t pictures = put_previews(out, report->previews);
  put_table(out, _("Figures"), report->figures);
  put(out, "<p class=\"dim\">%s</p>\n<p>%s</p>\n",
      _("Times are medians, with their quartiles in brackets."), report->checks);
  put_table(out, _("Machine"), report->machine);
  put_table(out, _("Sizes and Values"), report->settings);
  put(out, "<h2>%s</h2>\n", _("Method"));
  for (char **paragraph = report->method; *paragraph != NULL; paragraph++)
    put(out, "<p>%s</p>\n", *paragraph);
  put_listing(out, _("Printed by the Kernel"), result->printed);
  put_listing(out, source, result->source);
  g_string_append(out, "</main>\n</body>\n</html>\n");
  return chart != CAIRO_STATUS_SUCCESS ? chart : pictures;
}
