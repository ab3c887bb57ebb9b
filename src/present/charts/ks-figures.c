#include "present/charts/ks-figures.h"

#include "base/ks-text.h"
#include "model/result/ks-verdict.h"
#include "present/charts/ks-chart.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "run/ks-timing-names.h"

enum {
  TOTAL,
  KERNEL,
  FIRST_RUN,
  N_OWN_FIGURES
};

static KsSamples
exactly(double seconds)
{
  return (KsSamples){.median = seconds, .q1 = seconds, .q3 = seconds};
}

static KsBar
measured_bar(const KsTiming *timing, int figure)
{
  KsSamples time = figure == TOTAL    ? timing->total
                   : figure == KERNEL ? timing->kernel
                                      : exactly(timing->first_run);

  return (KsBar){.time = time,
                 .text = time.median > 0 ? ks_format_seconds(time.median)
                                         : g_strdup(_("not measured"))};
}

static KsBar
baseline_bar(const KsResult *result, const KsTiming *baseline, int figure)
{
  if (baseline == NULL)
    return (KsBar){.text = g_strdup(ks_result_awaits_baselines(result) ? _("being timed…")
                                                                       : _("not measured"))};
  if (baseline->state == KS_TIMING_DONE)
    return measured_bar(baseline, figure);
  if (ks_timing_get_bound(baseline) == 0)
    return (KsBar){.text = g_strdup(_("stopped early"))};

  g_autofree char *time = ks_format_seconds(ks_timing_get_bound(baseline));
  return (KsBar){exactly(ks_timing_get_bound(baseline)), TRUE,
                 g_strdup_printf(_("at least %s"), time)};
}

char *
ks_figures_format_share(double share)
{
  if (share > 0 && share < 0.01)
    return g_strdup(_("under 1%"));
  if (share > 0.99 && share < 1)
    return g_strdup(_("over 99%"));
  return g_strdup_printf(_("%.0f%%"), share * 100);
}

static KsPart
make_part(const char *title, double seconds, double share)
{
  g_autofree char *time = ks_format_seconds(seconds), *percent = ks_figures_format_share(share);

  return (KsPart){title, share, g_strdup_printf("%s · %s", time, percent)};
}

static void
add_split(KsFigures *self, const KsTiming *device)
{
  const char *titles[] = {_("Upload"), _("Kernel and launch"), _("Download")};
  double times[] = {device->upload.median, device->launch.median, device->download.median};
  double sum = times[0] + times[1] + times[2];

  if (ks_timing_is_cpu(device) || sum == 0)
    return;
  self->overlaps = device->n_slabs > 0;
  if (self->overlaps)
    sum = device->total.median;
  self->split_title = self->overlaps
                          ? g_strdup_printf(_("Where the time goes on %s, overlapped in %u slabs"),
                                            self->names[0], device->n_slabs)
                          : g_strdup_printf(_("Where the time goes on %s"), self->names[0]);
  for (int i = 0; i < KS_N_PARTS; i++)
    self->parts[i] = make_part(titles[i], times[i], MIN(times[i] / sum, 1));
}

static void
add_steps(KsFigures *self, const KsTiming *device)
{
  if (device->steps->len < 2 || device->kernel.median == 0)
    return;
  self->steps_title =
      g_strdup_printf(_("Each step’s share of the kernel time on %s"), self->names[0]);
  self->steps = g_new(KsPart, device->steps->len);
  ks_foreach (KsStepTime, step, device->steps)
    self->steps[self->n_steps++] =
        make_part(step->kernel, step->time.median, ks_timing_get_step_share(device, step));
}

const char *
ks_figures_headline(const KsResult *result)
{
  return ks_timing_is_cpu(result->device) ? _("Whole run") : _("With transfers");
}

/* It follows the headline. In that figure, a slow script would flatten the fair comparison. */
static void
add_script(KsFigures *self, const KsResult *result)
{
  const KsScriptTiming *script = result->script;
  KsFigure *figure = &self->figures[TOTAL + 1];

  if (script == NULL || script->state != KS_TIMING_DONE)
    return;
  memmove(figure + 1, figure, (self->n_figures++ - 1) * sizeof *figure);
  self->names[KS_CONTENDER_SCRIPT] = g_strdup(ks_script_get_label(result));
  *figure = (KsFigure){
      script->is_typed ? _("Against your time") : _("Against your script"),
      script->is_typed                                        ? _("measured elsewhere")
      : ks_script_get_outcome(result) == KS_OUTCOME_DIFFERENT ? _("outputs differ")
                                                              : _("its call alone"),
      {measured_bar(result->device, TOTAL),
       {script->total, FALSE, ks_format_seconds(script->total.median), KS_CONTENDER_SCRIPT}}};
  if (ks_script_get_speedup(result) > 0)
    figure->rank = ks_samples_describe_rank(&result->device->total, &script->total, FALSE);
}

KsFigures *
ks_figures_new(const KsResult *result)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  const KsTiming *baseline = verdict->baseline;
  gboolean on_cpu = ks_timing_is_cpu(result->device);
  KsFigures *self = g_new0(KsFigures, 1);

  self->names[0] = ks_timing_dup_label(result->device);
  self->details[0] = ks_timing_dup_detail(result->device);
  self->names[1] = baseline != NULL ? ks_timing_dup_label(baseline)
                                    : g_strdup(on_cpu ? _("Baseline") : _("CPU"));
  self->details[1] = baseline != NULL ? ks_timing_dup_detail(baseline) : NULL;

  self->figures[TOTAL] =
      (KsFigure){ks_figures_headline(result),
                 on_cpu ? _("launch and kernel") : _("upload, kernel and download")};
  self->figures[KERNEL] = (KsFigure){_("Kernel"), _("the computation alone")};
  self->figures[FIRST_RUN] = (KsFigure){_("First run"), _("with set-up and compiling, timed once")};
  self->n_figures = N_OWN_FIGURES;
  for (int i = 0; i < N_OWN_FIGURES; i++) {
    KsBar *bars = self->figures[i].bars;

    bars[0] = measured_bar(result->device, i);
    bars[1] = baseline_bar(result, baseline, i);
    bars[1].side = KS_CONTENDER_BASELINE;
    if (verdict->speedup > 0 && bars[0].time.median > 0 && bars[1].time.median > 0)
      self->figures[i].rank =
          ks_samples_describe_rank(&bars[0].time, &bars[1].time, verdict->is_upper_bound);
  }
  add_script(self, result);
  add_split(self, result->device);
  add_steps(self, result->device);
  return self;
}

void
ks_figures_free(KsFigures *figures)
{
  for (int side = 0; side < KS_N_CONTENDERS; side++) {
    g_free(figures->names[side]);
    g_free(figures->details[side]);
  }
  for (int i = 0; i < figures->n_figures; i++) {
    g_free(figures->figures[i].bars[0].text);
    g_free(figures->figures[i].bars[1].text);
    g_free(figures->figures[i].rank);
  }
  for (int i = 0; i < KS_N_PARTS; i++)
    g_free(figures->parts[i].text);
  for (guint i = 0; i < figures->n_steps; i++)
    g_free(figures->steps[i].text);
  g_free(figures->steps);
  g_free(figures->steps_title);
  g_free(figures->split_title);
  g_free(figures);
}

static void
describe_bar(GString *text, const char *name, const KsBar *bar)
{
  g_autofree char *q1 = ks_format_seconds(bar->time.q1);
  g_autofree char *q3 = ks_format_seconds(bar->time.q3);

  g_string_append_printf(text, " %s %s", name, bar->text);
  if (bar->time.q3 > bar->time.q1)
    g_string_append_printf(text, _(", quartiles %s to %s"), q1, q3);
  g_string_append_c(text, '.');
}

static void
describe_parts(GString *text, const char *title, const KsPart *parts, guint count)
{
  if (title == NULL)
    return;
  g_string_append_printf(text, "\n%s:", title);
  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, " %s %s.", parts[i].title, parts[i].text);
}

char *
ks_chart_describe(const KsResult *result)
{
  g_autoptr(KsFigures) self = ks_figures_new(result);
  GString *text = g_string_new(_("Bar chart of times."));

  for (const KsFigure *figure = self->figures; figure < self->figures + self->n_figures; figure++) {
    g_string_append_printf(text, "\n%s", figure->title);
    if (figure->rank != NULL)
      g_string_append_printf(text, ", %s", figure->rank);
    g_string_append_c(text, ':');
    for (int side = 0; side < 2; side++)
      describe_bar(text, self->names[figure->bars[side].side], &figure->bars[side]);
  }
  describe_parts(text, self->split_title, self->parts, KS_N_PARTS);
  describe_parts(text, self->steps_title, self->steps, self->n_steps);
  return g_string_free(text, FALSE);
}

char *
ks_chart_describe_method(const KsResult *result)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  const KsTiming *baseline = verdict->baseline;
  guint own = result->device->total.values->len;
  g_autofree char *counts =
      baseline != NULL && baseline->state == KS_TIMING_DONE
          ? g_strdup_printf(_("n = %u and %u"), own, baseline->total.values->len)
          : g_strdup_printf(_("n = %u"), own);
  GString *text = g_string_new(NULL);

  g_string_printf(text,
                  _("Bars are medians after a warm-up (%s) and whiskers are quartiles; shorter is "
                    "faster. Each figure has its own linear scale."),
                  counts);
  if (!ks_timing_is_cpu(result->device))
    g_string_append_printf(text, " %s",
                           ks_result_has_notice(result, KS_NOTICE_OVERSIZED)
                               ? _("The data is too large for the device, and goes through it in "
                                   "slabs from ordinary memory; the CPU is charged no copies.")
                               : _("Transfers use pinned memory; the CPU is charged no copies."));
  if (result->script != NULL && result->script->state == KS_TIMING_DONE &&
      result->script->software != NULL)
    g_string_append_printf(g_string_append_c(text, ' '), _("Your script ran in %s (n = %u)."),
                           result->script->software, result->script->total.values->len);
  return g_string_free(text, FALSE);
}
