#include "present/studies/ks-cohort-text.h"

#include "base/ks-text.h"
#include "present/ks-csv.h"
#include "present/ks-verdict-text.h"
#include "present/regions/ks-regions-text.h"
#include "present/slices/ks-grid.h"
#include "studies/cohort/ks-run-cohort.h"

#include <math.h>

/* Below this ratio to the CPU's estimate, the GPU was hardly worth having. */
#define SMALL_GAIN 1.25

static const char *const figures[] = {"voxels", "millilitres", "square_millimetres", "mean", "sd"};

json_t *
ks_case_measure_mask(KsArray *input, KsArray *output, const char *name)
{
  KsMaskGuess guess = ks_mask_guess(output, name);
  KsGrid grid = ks_grid_of(input);
  /* A mask whose sample happens to be empty is one too. */
  gboolean is_mask =
      guess == KS_MASK_LIKELY || (guess == KS_MASK_POSSIBLE && output->dtype == KS_UINT8 &&
                                  ks_array_summarize(output)->max <= 1);
  g_autoptr(KsRegions) regions = is_mask && grid.size[3] * grid.size[4] == 1 &&
                                         ks_mask_check(output, name, input, NULL) &&
                                         ks_mask_check_values(output, name, NULL)
                                     ? ks_regions_new(&(KsMasked){input, output}, NULL, NULL)
                                     : NULL;
  g_autoptr(json_t) all = regions != NULL ? ks_regions_to_json(regions) : NULL;
  g_autofree char *text = regions != NULL ? ks_regions_describe(regions) : NULL;
  json_t *mask = regions != NULL ? json_pack("{ss}", "text", text) : NULL;

  for (gsize i = 0; mask != NULL && i < G_N_ELEMENTS(figures); i++)
    json_object_set(mask, figures[i], json_object_get(all, figures[i]));
  return mask;
}

char *
ks_case_describe(const KsCase *self)
{
  const char *states[] = {_("Waiting"), _("Done"), _("Done before")};
  GString *text = g_string_new(self->state == KS_CASE_FAILED ? self->cause : states[self->state]);

  if (self->mask != NULL)
    g_string_append_printf(text, " · %s", ks_json_get_text(self->mask, "text"));
  if (self->warnings != NULL && self->state != KS_CASE_FAILED)
    g_string_append_printf(text, " · %s", self->warnings);
  return g_strdelimit(g_string_free(text, FALSE), "\n", ' ');
}

char *
ks_cohort_describe_progress(const KsCohort *cohort)
{
  guint waiting = ks_cohort_count(cohort, KS_CASE_WAITING),
        done = ks_cohort_count(cohort, KS_CASE_DONE);
  guint total = cohort->cases->len;
  double left = cohort->seconds / MAX(done, 1) * waiting;

  /* The first cases end together, and wait for the build. */
  if (done <= cohort->n_lanes || waiting == 0)
    return g_strdup_printf(_("%u of %u"), total - waiting, total);
  return g_strdup_printf(left < 90 ? _("%u of %u, about %.0f s left")
                                   : _("%u of %u, about %.0f min left"),
                         total - waiting, total, ceil(left < 90 ? left : left / 60));
}

static double
count_a_minute(const KsCohort *cohort)
{
  return cohort->seconds > 0 ? 60 * ks_cohort_count(cohort, KS_CASE_DONE) / cohort->seconds : 0;
}

static char *
dup_sentence(const KsCohort *cohort)
{
  const char *words[] = {_("Not run: %u."), _("Done: %u."), _("Done before: %u."),
                         _("Failed: %u.")};
  static const KsCaseState order[] = {KS_CASE_DONE, KS_CASE_SKIPPED, KS_CASE_FAILED,
                                      KS_CASE_WAITING};
  GString *text = g_string_new(NULL);

  if (ks_cohort_differs(cohort))
    g_string_append(text, _("The first case differs from the CPU’s, so none was saved."));
  for (gsize i = 0; !ks_cohort_differs(cohort) && i < G_N_ELEMENTS(order); i++) {
    guint count = ks_cohort_count(cohort, order[i]);

    if (count > 0) {
      g_string_append(text, text->len > 0 ? " " : "");
      g_string_append_printf(text, words[order[i]], count);
    }
  }
  return g_string_free(text, FALSE);
}

static void
remark_on_speed(KsSheet *sheet, const KsCohort *cohort)
{
  const char *paces[] = {_("Reading the files set the pace."),
                         _("The device set the pace, with the copies and conversions for it."),
                         _("Writing and measuring the outputs set the pace.")};
  double cpu = ks_cohort_estimate_cpu(cohort);
  KsCaseStage pace = ks_cohort_find_pace(cohort);
  g_autofree char *rate = ks_format_ratio(count_a_minute(cohort)),
                  *seconds = ks_format_seconds(cohort->seconds),
                  *check = ks_format_seconds(cohort->check_seconds),
                  *estimate = ks_format_seconds(cpu);

  ks_sheet_remark(sheet, _("Cases a minute: %s. They took %s, after %s for the check."), rate,
                  seconds, check);
  ks_sheet_remark(sheet, "%s",
                  pace == KS_CASE_RUNNING && cohort->check->device->device->host.name != NULL
                      ? _("The device and the network to it set the pace.")
                      : paces[pace]);
  if (cpu > 0)
    ks_sheet_remark(sheet, _("On the CPU they would take about %s, reading and writing included."),
                    estimate);
  if (cpu > 0 && cpu < SMALL_GAIN * cohort->seconds)
    ks_sheet_remark(sheet, "%s", _("So the GPU gained little or nothing."));
}

static KsSheet *
describe(gconstpointer study)
{
  const KsCohort *cohort = study;
  KsSheet *sheet = ks_sheet_new();

  sheet->sentence = dup_sentence(cohort);
  if (cohort->seconds > 0 && ks_cohort_count(cohort, KS_CASE_DONE) > 0)
    remark_on_speed(sheet, cohort);
  if (cohort->check != NULL) {
    g_autoptr(KsVerdict) verdict = ks_verdict_new(cohort->check);
    g_autofree char *sentence = ks_verdict_dup_sentence(verdict);

    ks_sheet_remark(sheet, _("One case alone on %s, without its files: %s"),
                    cohort->check->device->device->name, sentence);
  }
  ks_foreach (char, remark, cohort->remarks)
    ks_sheet_remark(sheet, "%s", remark);

  sheet->table->corner = _("Case");
  ks_table_add_columns(sheet->table, (const char *[]){_("Size"), _("Output"), _("State"), NULL});
  ks_foreach (KsCase, each, cohort->cases) {
    g_autofree char *size = ks_format_bytes(each->bytes), *state = ks_case_describe(each);
    g_autofree char *output =
        each->outputs[0] != NULL ? g_filename_display_basename(each->outputs[0]) : NULL;

    ks_table_add(sheet->table, each->name, FALSE, (const char *[]){size, output, state});
  }
  return sheet;
}

/* Its keys are the table's columns too. */
static json_t *
case_to_json(const KsCase *self)
{
  json_t *row =
      json_pack("{so ss so so so}", "case", ks_json_text(self->name), "state",
                ks_case_state_key(self->state), "cause", ks_json_text(self->cause), "warnings",
                ks_json_text(self->warnings), "series", ks_json_text(self->series));

  for (KsCaseStage stage = 0; stage < KS_N_CASE_STAGES; stage++) {
    g_autofree char *key = g_strconcat(ks_case_stage_key(stage), "_seconds", NULL);

    json_object_set_new(row, key, ks_json_known(self->seconds[stage]));
  }
  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++) {
    json_t *figure = json_object_get(self->mask, figures[i]);

    json_object_set(row, figures[i], figure != NULL ? figure : json_null());
  }

  g_autofree char *output =
      self->outputs[0] != NULL ? g_filename_display_basename(self->outputs[0]) : NULL;
  json_object_update_new(row, json_pack("{so sI so}", "device", ks_json_text(self->device), "bytes",
                                        (json_int_t)self->bytes, "output", ks_json_text(output)));
  return row;
}

static json_t *
to_json(gconstpointer study)
{
  const KsCohort *cohort = study;
  g_autoptr(KsSheet) sheet = describe(cohort);
  g_autoptr(KsVerdict) verdict = cohort->check != NULL ? ks_verdict_new(cohort->check) : NULL;
  gboolean has_run = cohort->seconds > 0 && ks_cohort_count(cohort, KS_CASE_DONE) > 0;
  json_t *cases = json_array(), *remarks = json_array();

  ks_foreach (KsCase, each, cohort->cases)
    json_array_append_new(cases, case_to_json(each));
  ks_foreach (char, remark, sheet->remarks)
    json_array_append_new(remarks, ks_json_text(remark));
  return json_pack("{ss si ss so ss? so so so ss? si si so so}", "format", "kernelscope-cohort",
                   "version", 1, "sentence", sheet->sentence, "remarks", remarks, "check",
                   verdict != NULL ? ks_outcome_key(verdict->outcome) : NULL, "check_seconds",
                   ks_json_known(cohort->check_seconds), "seconds", ks_json_known(cohort->seconds),
                   "cases_a_minute", ks_json_known(count_a_minute(cohort)), "pace",
                   has_run ? ks_case_stage_key(ks_cohort_find_pace(cohort)) : NULL, "cases_in_hand",
                   cohort->n_lanes, "workers", cohort->n_workers, "estimated_cpu_seconds",
                   ks_json_known(ks_cohort_estimate_cpu(cohort)), "cases", cases);
}

static char *
to_csv(gconstpointer study)
{
  const KsCohort *cohort = study;
  GString *csv = g_string_new(NULL);

  ks_foreach (KsCase, each, cohort->cases) {
    g_autoptr(json_t) row = case_to_json(each);

    if (csv->len == 0)
      ks_csv_add_keys(csv, row);
    ks_csv_add_values(csv, row);
  }
  return g_string_free(csv, FALSE);
}

const KsStudyPresenter ks_cohort_presenter = {describe, .to_json = to_json, .to_csv = to_csv};

static json_t *
read_mask(const json_t *row)
{
  double millilitres = ks_json_get_number(row, "millilitres");
  g_autofree char *count = ks_format_count(ks_json_get_int(row, "voxels"));
  g_autofree char *text = isnan(millilitres)
                              ? g_strdup_printf(_("%s voxels"), count)
                              : g_strdup_printf(_("%s voxels · %.4g mL"), count, millilitres);
  double mean = ks_json_get_number(row, "mean"), sd = ks_json_get_number(row, "sd");
  g_autofree char *shown_mean = g_strdup_printf("%.4g", mean),
                  *shown_sd = g_strdup_printf("%.4g", sd);
  g_autofree char *values =
      isnan(mean + sd) ? NULL : g_strdup_printf(_("mean %s · SD %s"), shown_mean, shown_sd);
  g_autofree char *whole = g_strjoin(" · ", text, values, NULL);
  json_t *mask = json_pack("{ss}", "text", whole);

  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++) {
    if (json_is_number(json_object_get(row, figures[i])))
      json_object_set(mask, figures[i], json_object_get(row, figures[i]));
  }
  return mask;
}

KsCohort *
ks_cohort_from_job(const KsClusterJob *job)
{
  KsCohort *cohort = ks_cohort_new();
  g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, job->number);
  const json_t *row;
  size_t i;

  json_array_foreach (job->rows, i, row) {
    KsCase own = {g_strdup(ks_json_get_text(row, "case")),
                  g_new0(char *, 1),
                  g_new0(char *, 2),
                  MAX(ks_json_get_int(row, "bytes"), 0),
                  .cause = ks_json_dup_text(row, "cause"),
                  .warnings = ks_json_dup_text(row, "warnings"),
                  .series = ks_json_dup_text(row, "series"),
                  .device = ks_json_dup_text(row, "device"),
                  .mask = json_is_integer(json_object_get(row, "voxels")) ? read_mask(row) : NULL};

    own.outputs[0] = ks_json_dup_text(row, "output");
    for (KsCaseState state = KS_CASE_DONE; state <= KS_CASE_FAILED; state++)
      own.state =
          g_str_equal(ks_json_get_text(row, "state"), ks_case_state_key(state)) ? state : own.state;
    for (KsCaseStage stage = 0; stage < KS_N_CASE_STAGES; stage++) {
      g_autofree char *key = g_strconcat(ks_case_stage_key(stage), "_seconds", NULL);

      own.seconds[stage] = fmax(ks_json_get_number(row, key), 0);
    }
    g_ptr_array_add(cohort->cases, g_memdup2(&own, sizeof own));
  }
  if (job->n_tasks > 0)
    g_ptr_array_add(cohort->remarks,
                    g_strdup_printf(_("Job %s on %s goes on without this computer. Its tasks that "
                                      "wait or run: %u."),
                                    number, job->host, job->n_tasks));
  return cohort;
}
