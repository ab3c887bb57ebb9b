#include "present/report/ks-report.h"

#include "base/ks-file.h"
#include "base/ks-locale.h"
#include "base/ks-version-guard.h"
#include "model/result/ks-result-json.h"
#include "present/charts/ks-chart.h"
#include "present/ks-result-tables.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "present/report/ks-report-private.h"

#define EVERYTHING (KS_KEEP_PREVIEWS | KS_KEEP_BURNED_IN | KS_KEEP_HASHES)

typedef struct {
  const char *suffix;
  cairo_status_t (*write)(const KsReport *report, GString *out); /* NULL for the result itself */
  KsKeep uses;
} Format;

static const Format formats[] = {
    {KS_RESULT_SUFFIX, NULL, EVERYTHING},
    {".html", ks_report_write_html, EVERYTHING},
    {".pdf", ks_report_write_pdf, EVERYTHING},
    {".csv", ks_report_write_csv, 0},
};

cairo_status_t
ks_report_append(void *out, const unsigned char *data, unsigned int length)
{
  g_string_append_len(out, (const char *)data, length);
  return CAIRO_STATUS_SUCCESS;
}

cairo_t *
ks_report_cairo_new(cairo_surface_t *surface)
{
  cairo_t *cr = cairo_create(surface);

  ks_canvas_unhint(cr);
  return cr;
}

static GStrv
dup_method(const KsResult *result)
{
  g_autoptr(GStrvBuilder) paragraphs = g_strv_builder_new();
  g_autofree char *chart = ks_chart_describe_method(result);

  g_strv_builder_add_many(
      paragraphs, chart,
      _("The headline is wall time for one execution, with any uploads and downloads. “Kernel” is "
        "the computation alone. “First run” is taken once, in a fresh process, and adds setting "
        "up and compiling."),
      _("One device is timed at a time. Buffers that a kernel changes are restored between "
        "samples, outside the timing. Two times count as different only if their quartile ranges "
        "are apart and their medians differ by more than five percent. No speedup is claimed "
        "unless the outputs match."),
      NULL);
  return g_strv_builder_end(paragraphs);
}

static void
report_init(KsReport *report, const KsResult *result)
{
  g_autofree char *date = g_date_time_format(result->time, "%F %R (UTC%:z)");

  report->result = result;
  report->verdict = ks_verdict_new(result);
  report->heading = ks_result_dup_heading(result);
  report->byline = g_strjoin(" · ", date, result->software, NULL);
  report->sentence = ks_verdict_dup_sentence(report->verdict);
  report->script_sentence = ks_script_dup_sentence(result);
  report->remarks = ks_verdict_dup_remarks(report->verdict);
  report->warnings = g_ptr_array_new();
  report->notes = g_ptr_array_new();
  for (char **remark = report->remarks; *remark != NULL; remark++)
    g_ptr_array_add(report->notes, *remark);
  ks_foreach (KsNotice, notice, result->notices)
    g_ptr_array_add(notice->severity == KS_SEVERITY_NOTE ? report->notes : report->warnings,
                    notice->text);
  report->bottleneck = ks_bottleneck_new(result);
  if (report->bottleneck->kind != KS_BOTTLENECK_UNMEASURED)
    g_ptr_array_add(report->notes, report->bottleneck->sentence);
  report->previews = ks_buffer_previews_list(result);
  ks_buffer_previews_load(report->previews);
  report->figures = ks_result_tabulate_figures(result);
  report->machine = ks_result_tabulate_machine(result);
  report->settings = ks_result_tabulate_settings(result);
  ks_foreach (KsBufferPreview, shown, report->previews) {
    g_autofree char *hash = ks_buffer_preview_dup_hash(shown);
    g_autofree char *title = g_strdup_printf(_("SHA-256 of %s"), shown->name);

    ks_table_add(report->settings, title, FALSE, (const char *[]){*hash != '\0' ? hash : NULL});
  }
  report->checks = ks_result_describe_checks(result);
  report->method = dup_method(result);
}

static void
report_clear(KsReport *report)
{
  g_free(report->verdict);
  g_free(report->sentence);
  g_free(report->script_sentence);
  g_strfreev(report->remarks);
  ks_bottleneck_free(report->bottleneck);
  g_free(report->heading);
  g_free(report->byline);
  g_ptr_array_unref(report->warnings);
  g_ptr_array_unref(report->notes);
  g_ptr_array_unref(report->previews);
  ks_table_free(report->figures);
  ks_table_free(report->machine);
  ks_table_free(report->settings);
  g_free(report->checks);
  g_strfreev(report->method);
}

static const Format *
find_format(const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown(path, -1), *name = g_filename_display_basename(path);

  if (!ks_version_guard(path, KS_RESULT_FORMAT, KS_RESULT_VERSION, error))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    if (g_str_has_suffix(lower, formats[i].suffix))
      return &formats[i];
  }
  return ks_fail_null(
      error, KS_ERROR_USAGE,
      _("A report cannot be saved as “%s”. End the name in .html, .pdf, .csv or .ksresult."), name);
}

gboolean
ks_report_check_path(const char *path, GError **error)
{
  return find_format(path, error) != NULL;
}

/* Reports are made from the saved form, so they hold nothing that it leaves out; and a file that
 * could not be opened again is never written. */
static gboolean
export_as(const Format *format, KsResult *result, const char *path, KsKeep previews, GError **error)
{
  KS_USE_PLAIN_NUMBERS();
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(json_t) document =
      ks_saved_document_new(result, format->uses & (previews | KS_KEEP_HASHES));
  g_autoptr(KsResult) saved = ks_result_from_json(document, _("The result"), error);
  g_autoptr(GString) out = g_string_new(NULL);
  cairo_status_t status = CAIRO_STATUS_SUCCESS;

  if (saved == NULL)
    return FALSE;
  if (format->write == NULL) {
    g_autofree char *text = ks_json_to_string(document, TRUE);

    g_string_printf(out, "%s\n", text);
  } else {
    KsReport report;

    report_init(&report, saved);
    status = format->write(&report, out);
    report_clear(&report);
  }
  if (status != CAIRO_STATUS_SUCCESS)
    return ks_fail(error, KS_ERROR_FAILED, _("%s could not be drawn: %s. Try another format."),
                   name, cairo_status_to_string(status));
  return ks_file_write(path, out->str, (gssize)out->len, error);
}

gboolean
ks_report_export(KsResult *result, const char *path, KsKeep previews, GError **error)
{
  const Format *format = find_format(path, error);

  return format != NULL && export_as(format, result, path, previews, error);
}
