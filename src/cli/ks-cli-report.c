#include "cli/ks-cli-report.h"

#include "base/ks-text.h"
#include "cli/ks-cli.h"
#include "present/charts/ks-figures.h"
#include "present/ks-bottleneck.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "run/ks-timing-names.h"

#define LABEL_WIDTH 18

/* printf counts bytes, and a translated label is rarely ASCII. */
void
ks_cli_print_row(const char *label, const char *text)
{
  ks_cli_print("  %s%*s %s\n", label, (int)MAX(LABEL_WIDTH - g_utf8_strlen(label, -1), 0), "",
               text);
}

static void
print_samples(const char *label, const KsSamples *samples)
{
  g_autofree char *median = ks_format_seconds(samples->median);
  g_autofree char *q1 = ks_format_seconds(samples->q1), *q3 = ks_format_seconds(samples->q3);
  guint count = samples->values->len;
  g_autofree char *text =
      g_strdup_printf(ngettext("%s (%s to %s, %u sample)", "%s (%s to %s, %u samples)", count),
                      median, q1, q3, count);

  if (count > 0)
    ks_cli_print_row(label, text);
}

static void
print_steps(const KsTiming *timing)
{
  for (guint i = 0; timing->steps->len > 1 && i < timing->steps->len; i++) {
    const KsStepTime *step = timing->steps->pdata[i];
    g_autofree char *label = g_strdup_printf("  %u. %s", i + 1, step->kernel);
    g_autofree char *time = ks_format_seconds(step->time.median);
    g_autofree char *share = ks_figures_format_share(ks_timing_get_step_share(timing, step));
    g_autofree char *text = g_strdup_printf("%s · %s", time, share);

    ks_cli_print_row(label, text);
  }
}

static void
print_timing(const KsTiming *timing, KsLanguage language)
{
  g_autofree char *label = ks_timing_dup_label(timing), *detail = ks_timing_dup_detail(timing);
  g_autofree char *first_run = ks_format_seconds(timing->first_run);

  ks_cli_print("\n%s (%s)\n", label, detail);
  if (timing->state != KS_TIMING_DONE) {
    ks_cli_print("  %s\n", timing->problem != NULL ? timing->problem : "");
    return;
  }
  print_samples(timing->threads > 0 ? _("Whole run") : _("With transfers"), &timing->total);
  print_samples(_("Without overlap"), &timing->in_turn);
  print_samples(_("Upload"), &timing->upload);
  print_samples(_("Download"), &timing->download);
  print_samples(_("Kernel"), &timing->kernel);
  print_steps(timing);
  ks_cli_print_row(_("First run"), first_run);
  ks_foreach (KsStepTime, step, timing->steps) {
    g_autofree char *title = g_strdup_printf(_("Memory of %s"), step->kernel);
    g_autofree char *memory = ks_step_time_dup_memory(step, language);

    if (memory != NULL)
      ks_cli_print_row(title, memory);
  }
}

static void
print_comparisons(GPtrArray *comparisons, gboolean with_reference)
{
  ks_foreach (KsComparison, comparison, comparisons) {
    g_autofree char *text = ks_comparison_describe_with_values(comparison);

    ks_cli_print(with_reference ? _("  Against your reference, %s\n") : "  %s\n", text);
  }
}

static void
print_script(const KsScriptTiming *script)
{
  if (script->software != NULL && script->state == KS_TIMING_DONE) {
    ks_cli_print("\n%s (%s)\n", _("Your script"), script->software);
    print_samples(_("Whole run"), &script->total);
    print_comparisons(script->comparisons, FALSE);
  }
  if (script->printed != NULL && *script->printed != '\0')
    ks_cli_print("\n%s\n%s\n", _("Printed by your script"), script->printed);
}

static void
print_limit(const KsResult *result)
{
  g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(result);

  ks_cli_print("\n%s\n%s\n", bottleneck->sentence,
               bottleneck->kind == KS_BOTTLENECK_UNMEASURED
                   ? _("Run “kernelscope-cli measure” on it once, then run this again.")
                   : bottleneck->advice);
  for (KsBottleneckKind kind = 0; kind < KS_N_SHARES; kind++) {
    if (bottleneck->shares[kind].text != NULL)
      ks_cli_print_row(bottleneck->shares[kind].label, bottleneck->shares[kind].text);
  }
}

static void
print_printed(const KsResult *result)
{
  if (*result->printed != '\0')
    ks_cli_print("%s\n", result->printed);
  if (result->printed_dropped > 0) {
    g_autofree char *amount = ks_format_bytes(result->printed_dropped);

    ks_cli_print(_("[The kernel printed %s more, which is not shown.]\n\n"), amount);
  }
}

static void
print_setup(const KsResult *result)
{
  g_autoptr(GString) setup = g_string_new(result->setup);
  g_string_replace(setup, "\n", "\n  ", 0);
  ks_cli_print("\n%s\n  %s\n", _("It ran with:"), setup->str);
}

void
ks_cli_print_untimed(const KsResult *result)
{
  g_autofree char *label = ks_timing_dup_label(result->device);

  print_printed(result);
  ks_cli_print(result->comparisons->len > 0
                   ? _("Executed once on %s. Nothing was timed.\n")
                   : _("Executed once on %s. Nothing was timed or compared.\n"),
               label);
  print_comparisons(result->comparisons, TRUE);
  print_setup(result);
}

void
ks_cli_print_result(const KsResult *result, const KsVerdict *verdict)
{
  g_autofree char *sentence = ks_verdict_dup_sentence(verdict);
  g_autofree char *second = ks_script_dup_sentence(result);
  g_auto(GStrv) remarks = ks_verdict_dup_remarks(verdict);

  print_printed(result);
  ks_cli_print("%s\n", sentence);
  if (second != NULL)
    ks_cli_print("%s\n", second);
  for (char **remark = remarks; *remark != NULL; remark++)
    ks_cli_print("%s\n", *remark);
  print_limit(result);
  print_timing(result->device, ks_result_get_language(result));
  print_comparisons(result->comparisons, TRUE);
  ks_foreach (KsTiming, baseline, result->baselines) {
    print_timing(baseline, ks_result_get_language(result));
    print_comparisons(baseline->comparisons, FALSE);
  }
  if (result->script != NULL)
    print_script(result->script);

  print_setup(result);
}
