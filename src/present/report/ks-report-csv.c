/* Every sample, a row each. The headings and the figures' names are keys, and are not translated.
 */
#include "model/result/ks-script-timing.h"
#include "present/ks-csv.h"
#include "present/report/ks-report-private.h"

typedef struct {
  GString *out;
  const KsResult *result;
  const KsTiming *timing; /* NULL for the script */
} Rows;

static void
append_who(const Rows *rows)
{
  const KsTiming *timing = rows->timing;
  const KsScriptTiming *script = rows->result->script;

  if (timing == NULL) {
    g_string_append(rows->out, script->is_typed ? "typed,," : "script,,");
    ks_csv_add_text(rows->out, script->software != NULL ? script->software : "");
    return;
  }
  g_string_append(rows->out, timing == rows->result->device ? "device," : "baseline,");
  ks_csv_add_text(rows->out, timing->device->name);
  ks_csv_add_text(rows->out, timing->device->runtime);
  if (timing->threads > 0)
    g_string_append_printf(rows->out, "%u", timing->threads);
}

static void
append_row(const Rows *rows, const char *figure, const char *step, guint number, double seconds)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  ks_csv_add_text(rows->out, rows->result->title);
  append_who(rows);
  g_string_append_printf(rows->out, ",%s,", figure);
  ks_csv_add_text(rows->out, step);
  g_string_append_printf(rows->out, "%u,%s\r\n", number,
                         g_ascii_dtostr(digits, sizeof digits, seconds));
}

static void
append_samples(const Rows *rows, const char *figure, const char *step, const KsSamples *samples)
{
  for (guint i = 0; i < samples->values->len; i++)
    append_row(rows, figure, step, i + 1, g_array_index(samples->values, double, i));
}

static void
append_timing(const Rows *rows)
{
  const KsTiming *timing = rows->timing;

  append_samples(rows, "total", "", &timing->total);
  append_samples(rows, "kernel", "", &timing->kernel);
  append_samples(rows, "upload", "", &timing->upload);
  append_samples(rows, "launch", "", &timing->launch);
  append_samples(rows, "download", "", &timing->download);
  append_samples(rows, "in_turn", "", &timing->in_turn);
  append_samples(rows, "unpinned", "", &timing->unpinned);
  if (timing->first_run > 0)
    append_row(rows, "first_run", "", 1, timing->first_run);
  for (guint i = 0; i < timing->steps->len; i++) {
    const KsStepTime *step = timing->steps->pdata[i];
    g_autofree char *name = g_strdup_printf("%u %s", i + 1, step->kernel);

    append_samples(rows, "step", name, &step->time);
  }
}

cairo_status_t
ks_report_write_csv(const KsReport *report, GString *out)
{
  g_string_append(out, "title,role,device,runtime,threads,figure,step,sample,seconds\r\n");
  append_timing(&(Rows){out, report->result, report->result->device});
  ks_foreach (KsTiming, baseline, report->result->baselines)
    append_timing(&(Rows){out, report->result, baseline});
  if (report->result->script != NULL)
    append_samples(&(Rows){out, report->result}, "total", "", &report->result->script->total);
  return CAIRO_STATUS_SUCCESS;
}
