#include "present/ks-result-tables.h"

#include "base/ks-text.h"
#include "present/charts/ks-figures.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "run/ks-timing-names.h"

#define MAX_SETTINGS 1000
#define MAX_SETTING_LENGTH 1000

typedef struct {
  KsTable *text;
  GPtrArray *timings;
  KsLanguage language;
  const KsScriptTiming *script; /* has a last column, unless it is NULL */
} Table;

/* A cell's text, or NULL if the timing has none. `which` is an offset in KsTiming, or a step. */
typedef char *(*CellFunc)(const Table *table, const KsTiming *timing, gsize which);

#define FIELD(name) G_STRUCT_OFFSET(KsTiming, name)

char *
ks_samples_to_string(const KsSamples *samples)
{
  g_autofree char *median = ks_format_seconds(samples->median);
  g_autofree char *q1 = ks_format_seconds(samples->q1);
  g_autofree char *q3 = ks_format_seconds(samples->q3);

  if (samples->values->len < 2)
    return samples->values->len == 0 ? NULL : g_steal_pointer(&median);
  return g_strdup_printf(_("%s (%s to %s)"), median, q1, q3);
}

static char *
samples_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  return ks_samples_to_string(G_STRUCT_MEMBER_P(timing, offset));
}

static char *
transfer_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  return ks_timing_is_cpu(timing) ? NULL : samples_cell(table, timing, offset);
}

static char *
headline_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  g_autofree char *at_least = ks_format_seconds(ks_timing_get_bound(timing));

  if (timing->state == KS_TIMING_DONE)
    return samples_cell(table, timing, offset);
  if (timing->state == KS_TIMING_FAILED)
    return g_strdup(_("failed"));
  return ks_timing_get_bound(timing) > 0 ? g_strdup_printf(_("at least %s"), at_least)
                                         : g_strdup(_("stopped early"));
}

static char *
seconds_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  double seconds = G_STRUCT_MEMBER(double, timing, offset);

  return seconds > 0 ? ks_format_seconds(seconds) : NULL;
}

static char *
moved_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  guint64 bytes = G_STRUCT_MEMBER(guint64, timing, offset);
  double seconds = offset == FIELD(bytes_up) ? timing->upload.median : timing->download.median;
  g_autofree char *size = ks_format_bytes(bytes);

  if (ks_timing_is_cpu(timing) || bytes == 0 || seconds == 0)
    return NULL;
  return g_strdup_printf(_("%s at %.3g GB/s"), size, (double)bytes / seconds / 1e9);
}

static char *
count_cell(const Table *table, const KsTiming *timing, gsize unused)
{
  return timing->total.values->len > 0 ? ks_format_count(timing->total.values->len) : NULL;
}

static char *
runtime_cell(const Table *table, const KsTiming *timing, gsize unused)
{
  return ks_timing_dup_detail(timing);
}

static char *
format_work_size(const gsize *size, guint n_axes)
{
  KsShape shape = {n_axes};

  for (guint axis = 0; axis < n_axes; axis++)
    shape.size[n_axes - 1 - axis] = size[axis];
  return ks_shape_to_string(&shape);
}

static char *
work_size_cell(const Table *table, const KsTiming *timing, gsize index)
{
  if (index >= timing->steps->len)
    return NULL;

  const KsStepTime *step = g_ptr_array_index(timing->steps, index);
  g_autofree char *global = format_work_size(step->global, step->n_axes);
  g_autofree char *local = format_work_size(step->local, step->n_axes);

  if (step->local[0] == 0)
    return g_strdup_printf(_("%s, grouped by the driver"), global);
  return g_strdup_printf(table->language == KS_LANGUAGE_CUDA ? _("%s threads in blocks of %s")
                                                             : _("%s in groups of %s"),
                         global, local);
}

static char *
memory_cell(const Table *table, const KsTiming *timing, gsize index)
{
  return index < timing->steps->len
             ? ks_step_time_dup_memory(timing->steps->pdata[index], table->language)
             : NULL;
}

static char *
step_time_cell(const Table *table, const KsTiming *timing, gsize index)
{
  const KsStepTime *step =
      index < timing->steps->len ? g_ptr_array_index(timing->steps, index) : NULL;

  return step != NULL ? ks_samples_to_string(&step->time) : NULL;
}

static char *
step_share_cell(const Table *table, const KsTiming *timing, gsize index)
{
  double share = index < timing->steps->len
                     ? ks_timing_get_step_share(timing, timing->steps->pdata[index])
                     : 0;

  return share > 0 ? ks_figures_format_share(share) : NULL;
}

/* Names the runtime too where the label alone would head two columns. */
static char *
dup_column_title(const KsTiming *timing, GPtrArray *timings)
{
  g_autofree char *label = ks_timing_dup_label(timing);

  ks_foreach (KsTiming, other, timings) {
    g_autofree char *theirs = ks_timing_dup_label(other);

    if (other != timing && g_str_equal(theirs, label))
      return g_strdup_printf("%s, %s", label, timing->device->runtime);
  }
  return g_steal_pointer(&label);
}

static Table
table_new(const KsResult *result)
{
  Table table = {ks_table_new(), g_ptr_array_new(), ks_result_get_language(result)};

  g_ptr_array_add(table.timings, result->device);
  g_ptr_array_extend(table.timings, result->baselines, NULL, NULL);
  ks_foreach (KsTiming, timing, table.timings)
    g_ptr_array_add(table.text->columns, dup_column_title(timing, table.timings));
  return table;
}

static KsTable *
table_finish(Table *table)
{
  g_ptr_array_unref(table->timings);
  return table->text;
}

/* A script has only the call's time. */
static char *
dup_script_cell(const KsScriptTiming *script, CellFunc cell)
{
  if (cell == headline_cell)
    return ks_samples_to_string(&script->total);
  if (cell == count_cell && !script->is_typed)
    return ks_format_count(script->total.values->len);
  return cell == runtime_cell ? g_strdup(script->software) : NULL;
}

static void
add_row(Table *table, const char *title, gboolean is_part, CellFunc cell, gsize which)
{
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

  ks_foreach (KsTiming, timing, table->timings)
    g_ptr_array_add(cells, cell(table, timing, which));
  if (table->script != NULL)
    g_ptr_array_add(cells, dup_script_cell(table->script, cell));
  ks_table_add(table->text, title, is_part, (const char *const *)cells->pdata);
}

static void
add_steps(Table *table, GPtrArray *steps)
{
  for (guint i = 0; i < steps->len; i++) {
    const KsStepTime *step = g_ptr_array_index(steps, i);
    g_autofree char *title = g_strdup_printf(_("Work size of %s"), step->kernel);

    add_row(table, title, FALSE, work_size_cell, i);
    add_row(table, _("Memory"), TRUE, memory_cell, i);
    if (steps->len > 1) {
      add_row(table, _("Kernel time"), TRUE, step_time_cell, i);
      add_row(table, _("Share"), TRUE, step_share_cell, i);
    }
  }
}

static void
fill_table(Table *table, const KsResult *result)
{
  add_row(table, _("Runtime"), FALSE, runtime_cell, 0);
  add_row(table, ks_figures_headline(result), FALSE, headline_cell, FIELD(total));
  if (result->device->n_slabs > 0)
    add_row(table, _("Without overlap"), FALSE, transfer_cell, FIELD(in_turn));
  add_row(table, _("Upload"), TRUE, transfer_cell, FIELD(upload));
  add_row(table, _("Kernel and launch"), TRUE, transfer_cell, FIELD(launch));
  add_row(table, _("Download"), TRUE, transfer_cell, FIELD(download));
  add_row(table, _("From ordinary memory"), FALSE, transfer_cell, FIELD(unpinned));
  add_row(table, _("Kernel"), FALSE, samples_cell, FIELD(kernel));
  add_row(table, _("First run"), FALSE, seconds_cell, FIELD(first_run));
  add_row(table, _("Context"), TRUE, seconds_cell, FIELD(context));
  add_row(table, _("Compiling"), TRUE, seconds_cell, FIELD(build));
  add_row(table, _("Preparing memory"), TRUE, seconds_cell, FIELD(pinning));
  add_row(table, _("First execution"), TRUE, seconds_cell, FIELD(first_execution));
  add_row(table, _("Uploaded"), FALSE, moved_cell, FIELD(bytes_up));
  add_row(table, _("Downloaded"), FALSE, moved_cell, FIELD(bytes_down));
  add_row(table, _("Samples"), FALSE, count_cell, 0);
  add_steps(table, result->device->steps);
}

KsTable *
ks_result_tabulate_figures(const KsResult *result)
{
  Table table = table_new(result);

  if (result->script != NULL && result->script->state == KS_TIMING_DONE) {
    table.script = result->script;
    g_ptr_array_add(table.text->columns, g_strdup(ks_script_get_label(result)));
  }
  fill_table(&table, result);
  return table_finish(&table);
}

static char *
device_text_cell(const Table *table, const KsTiming *timing, gsize offset)
{
  return g_strdup(G_STRUCT_MEMBER(char *, timing->device, offset));
}

static char *
units_cell(const Table *table, const KsTiming *timing, gsize unused)
{
  return timing->device->compute_units > 0 ? ks_format_count(timing->device->compute_units) : NULL;
}

static char *
device_memory_cell(const Table *table, const KsTiming *timing, gsize unused)
{
  return timing->device->memory > 0 ? ks_format_bytes(timing->device->memory) : NULL;
}

KsTable *
ks_result_tabulate_machine(const KsResult *result)
{
  Table table = table_new(result);

  add_row(&table, _("Device"), FALSE, device_text_cell, G_STRUCT_OFFSET(KsDevice, name));
  add_row(&table, _("Runtime"), FALSE, device_text_cell, G_STRUCT_OFFSET(KsDevice, runtime));
  add_row(&table, _("Driver"), FALSE, device_text_cell, G_STRUCT_OFFSET(KsDevice, driver_version));
  add_row(&table, _("Compute units"), FALSE, units_cell, 0);
  add_row(&table, _("Memory"), FALSE, device_memory_cell, 0);
  return table_finish(&table);
}

static void
add_settings(KsTable *settings, const char *text)
{
  g_auto(GStrv) lines = g_strsplit(text != NULL ? text : "", "\n", -1);

  for (char **line = lines; *line != NULL && settings->rows->len < MAX_SETTINGS; line++) {
    g_autofree char *start =
        g_utf8_substring(*line, 0, MIN(g_utf8_strlen(*line, -1), MAX_SETTING_LENGTH));
    g_auto(GStrv) halves = g_strsplit(start, ": ", 2);

    if (halves[0] != NULL)
      ks_table_add(settings, halves[0], FALSE,
                   (const char *[]){halves[1] != NULL ? halves[1] : ""});
  }
}

KsTable *
ks_result_tabulate_settings(const KsResult *result)
{
  KsTable *settings = ks_table_new();

  g_ptr_array_add(settings->columns, g_strdup(""));
  add_settings(settings, result->setup);
  add_settings(settings, result->options);
  return settings;
}

static void
append_comparisons(GString *text, const char *against, GPtrArray *comparisons)
{
  ks_foreach (KsComparison, comparison, comparisons) {
    g_autofree char *description = ks_comparison_describe_with_values(comparison);

    g_string_append_printf(text, _("Against %s — %s"), against, description);
    g_string_append_c(text, '\n');
  }
}

char *
ks_result_describe_checks(const KsResult *result)
{
  GString *text = g_string_new(NULL);

  append_comparisons(text, _("your reference"), result->comparisons);
  ks_foreach (KsTiming, baseline, result->baselines)
    append_comparisons(text, baseline->device->runtime, baseline->comparisons);
  if (result->script != NULL)
    append_comparisons(text, _("your script"), result->script->comparisons);
  if (text->len > 0)
    g_string_append_printf(text,
                           _("The tolerance is %g of an output’s magnitude for floating-point "
                             "values; integers must be equal."),
                           result->tolerance);
  return g_string_free(text, FALSE);
}

char *
ks_result_dup_time(const KsResult *result)
{
  g_autoptr(GDateTime) local = g_date_time_to_local(result->time);

  return g_date_time_format(local, "%F %T");
}
