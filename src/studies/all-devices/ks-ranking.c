#include "studies/all-devices/ks-ranking.h"

#include "base/ks-locale.h"
#include "base/ks-text.h"
#include "model/result/ks-result-json.h"
#include "model/result/ks-verdict.h"

static int
compare_speed(gconstpointer first, gconstpointer second)
{
  const KsTiming *a = *(KsTiming *const *)first, *b = *(KsTiming *const *)second;

  if (a->state != b->state)
    return (int)a->state - (int)b->state;
  return (a->total.median > b->total.median) - (a->total.median < b->total.median);
}

KsLineup *
ks_lineup_new(const KsResult *result, GPtrArray *failed)
{
  KsLineup *lineup = g_new0(KsLineup, 1);

  lineup->title = g_strdup(result->title);
  lineup->setup = g_strdup(result->setup);
  lineup->lead = result->device;
  lineup->complete = !result->pending;
  lineup->timings = g_ptr_array_new_with_free_func((GDestroyNotify)ks_timing_unref);
  lineup->notes = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(lineup->timings, ks_timing_ref(result->device));
  ks_foreach (KsTiming, timing, result->baselines)
    g_ptr_array_add(lineup->timings, ks_timing_ref(timing));
  ks_foreach (KsTiming, timing, failed)
    g_ptr_array_add(lineup->timings, ks_timing_ref(timing));
  g_ptr_array_sort(lineup->timings, compare_speed);

  const KsComparison *mismatch = ks_comparisons_find_mismatch(result->comparisons);
  lineup->misses_reference = mismatch != NULL;
  if (mismatch != NULL)
    g_ptr_array_add(lineup->notes, ks_comparison_describe(mismatch));
  ks_foreach (KsNotice, notice, result->notices) {
    lineup->changed_nothing |= g_str_equal(notice->code, "nothing-changed");
    if (notice->severity != KS_SEVERITY_NOTE)
      g_ptr_array_add(lineup->notes, g_strdup(notice->text));
  }
  return lineup;
}

void
ks_lineup_free(KsLineup *lineup)
{
  g_free(lineup->title);
  g_free(lineup->setup);
  g_ptr_array_unref(lineup->timings);
  g_ptr_array_unref(lineup->notes);
  g_free(lineup);
}

gboolean
ks_lineup_is_verified(const KsLineup *lineup, const KsTiming *timing)
{
  if (lineup->changed_nothing || lineup->misses_reference)
    return FALSE;
  ks_foreach (KsTiming, other, lineup->timings) {
    if ((timing == lineup->lead || timing == other) && other->comparisons->len > 0 &&
        ks_comparisons_find_mismatch(other->comparisons) == NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean
ks_lineup_differs(const KsLineup *lineup)
{
  ks_foreach (KsTiming, timing, lineup->timings) {
    if (ks_comparisons_find_mismatch(timing->comparisons) != NULL)
      return TRUE;
  }
  return lineup->misses_reference;
}

const char *
ks_lineup_get_status(const KsLineup *lineup, const KsTiming *timing, gboolean translated)
{
  gboolean differs = ks_comparisons_find_mismatch(timing->comparisons) != NULL ||
                     (timing == lineup->lead && lineup->misses_reference);
  /* Translators: what became of a device's outputs. */
  const char *status = timing->state == KS_TIMING_FAILED       ? N_("failed")
                       : timing->state != KS_TIMING_DONE       ? N_("stopped")
                       : differs                               ? N_("differ")
                       : ks_lineup_is_verified(lineup, timing) ? N_("match")
                                                               : N_("unverified");

  return translated ? _(status) : status;
}

/* Two CPU runtimes, or two drivers of one card, share a label. */
static char *
dup_name(const KsTiming *timing)
{
  g_autofree char *label = ks_timing_dup_label(timing);

  return g_strdup_printf("%s (%s)", label, timing->device->runtime);
}

static char *
say(const KsLineup *lineup)
{
  const KsTiming *best = NULL, *next = NULL;

  if (ks_lineup_differs(lineup))
    return g_strdup(_("The outputs differ, so no device is named the fastest."));
  ks_foreach (KsTiming, timing, lineup->timings) {
    if (next == NULL && ks_lineup_is_verified(lineup, timing))
      *(best == NULL ? &best : &next) = timing;
  }
  if (next == NULL) {
    g_autofree char *time = ks_format_seconds(lineup->lead->total.median);
    g_autofree char *name = dup_name(lineup->lead);

    return g_strdup_printf(_("%s on %s; no other device has verified it."), time, name);
  }

  g_autofree char *first = dup_name(best), *second = dup_name(next);
  g_autofree char *gap = ks_format_ratio(next->total.median / best->total.median);
  if (ks_samples_rank(&best->total, &next->total) == KS_OUTCOME_EVEN)
    return g_strdup_printf(_("%s and %s tie for fastest, within noise."), first, second);
  return g_strdup_printf(_("Fastest: %s, %s× faster than %s."), first, gap, second);
}

static void
describe_timing(KsSheet *sheet, const KsLineup *lineup, const KsTiming *timing)
{
  const KsComparison *mismatch = ks_comparisons_find_mismatch(timing->comparisons);
  g_autofree char *name = dup_name(timing), *lead = dup_name(lineup->lead);
  g_autofree char *how = mismatch != NULL ? ks_comparison_describe(mismatch) : NULL;
  g_autofree char *total = ks_sheet_dup_time(timing, FALSE);
  g_autofree char *kernel = ks_sheet_dup_time(timing, TRUE);
  g_autofree char *first_run = ks_format_seconds(timing->first_run);

  ks_sheet_add_row(sheet, (const char *[]){name, total, kernel,
                                           timing->state == KS_TIMING_DONE ? first_run : "–",
                                           ks_lineup_get_status(lineup, timing, TRUE), NULL});
  if (timing->problem != NULL)
    ks_sheet_remark(sheet, "%s: %.*s", name, (int)strcspn(timing->problem, "\n"), timing->problem);
  if (how != NULL)
    ks_sheet_remark(sheet, _("%s differs from %s. %s"), name, lead, how);
}

KsSheet *
ks_lineup_describe(const KsLineup *lineup)
{
  KsSheet *sheet = ks_sheet_new();
  g_autofree char *lead = dup_name(lineup->lead);

  sheet->heading = g_strdup_printf(_("%s on all devices"), lineup->title);
  sheet->sentence = say(lineup);
  sheet->method =
      g_strdup(_("Shorter is faster. Bars are medians, and whiskers span the quartiles. "
                 "A whole run includes transfers, which a CPU does not need."));
  ks_sheet_add_row(sheet, (const char *[]){_("Device"), _("Whole run"), _("Kernel"), _("First run"),
                                           _("Outputs"), NULL});
  ks_foreach (KsTiming, timing, lineup->timings)
    describe_timing(sheet, lineup, timing);
  ks_foreach (char, note, lineup->notes)
    ks_sheet_remark(sheet, "%s", note);
  ks_sheet_remark(sheet,
                  _("Every device gets the same data (%.*s), and its outputs are compared "
                    "with those of %s."),
                  (int)strcspn(lineup->setup, "\n"), lineup->setup, lead);
  if (!lineup->complete)
    ks_sheet_remark(sheet, _("Not every device has been timed."));
  return sheet;
}

json_t *
ks_lineup_to_json(const KsLineup *lineup)
{
  KS_USE_PLAIN_NUMBERS();
  g_autoptr(KsSheet) sheet = ks_lineup_describe(lineup);
  json_t *remarks = json_array(), *devices = json_array();

  ks_foreach (char, remark, sheet->remarks)
    json_array_append_new(remarks, ks_json_text(remark));
  ks_foreach (KsTiming, timing, lineup->timings) {
    json_t *device = ks_timing_to_json(timing);

    json_object_set_new(device, "outputs",
                        json_string(ks_lineup_get_status(lineup, timing, FALSE)));
    json_object_set_new(device, "is_lead", json_boolean(timing == lineup->lead));
    json_array_append_new(devices, device);
  }
  return json_pack("{ss si so sb so so so so}", "format", "kernelscope-all-devices", "version",
                   KS_LINEUP_VERSION, "title", ks_json_text(lineup->title), "complete",
                   lineup->complete, "sentence", ks_json_text(sheet->sentence), "remarks", remarks,
                   "setup", ks_json_text(lineup->setup), "devices", devices);
}

char *
ks_lineup_to_csv(const KsLineup *lineup)
{
  GString *csv = g_string_new("device,runtime,kind,outputs,total_s,total_q1_s,total_q3_s,kernel_s,"
                              "kernel_q1_s,kernel_q3_s,first_run_s,problem\n");

  ks_foreach (KsTiming, timing, lineup->timings) {
    ks_csv_add_text(csv, timing->device->name);
    ks_csv_add_text(csv, timing->device->runtime);
    ks_csv_add_text(csv, ks_device_kind_key(timing->device->kind));
    ks_csv_add_text(csv, ks_lineup_get_status(lineup, timing, FALSE));
    ks_csv_add_timing(csv, timing);
    ks_csv_add_number(csv, timing->first_run);
    ks_csv_add_text(csv, timing->problem);
    ks_csv_end_row(csv);
  }
  return g_string_free(csv, FALSE);
}
