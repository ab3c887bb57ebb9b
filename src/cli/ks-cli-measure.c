/* kernelscope-cli measure */
#include "cli/ks-cli-report.h"
#include "cli/ks-cli-request.h"
#include "cli/ks-interrupt.h"
#include "present/ks-peaks-text.h"
#include "studies/peaks/ks-measure.h"

#include <stdio.h>

typedef struct {
  const KsDevice *device;
  KsPeak n_printed;
} Table;

/* Rows appear as they are measured, so an interrupted command has shown what it had. */
static void
print_rows(const KsMeasurement *measurement, KsPeak end, gpointer data)
{
  Table *table = data;

  for (; table->n_printed < end && !ks_cli_wants_json(); table->n_printed++) {
    KsPeak peak = table->n_printed;
    g_autofree char *value = ks_peaks_dup_value(table->device, &measurement->peaks, peak);
    g_autofree char *plain = ks_peaks_dup_plain_text(&measurement->peaks, peak);
    g_autofree char *both = plain != NULL ? g_strdup_printf("%s (%s)", value, plain) : NULL;

    ks_cli_print_row(ks_peak_label(peak), both != NULL ? both : value);
    fflush(stdout);
  }
}

static KsExit
measure(const KsDevice *device)
{
  Table table = {device};
  gboolean failed = FALSE;

  if (!ks_cli_wants_json())
    ks_cli_print("%s (%s)\n", device->name, device->runtime);

  g_autoptr(KsMeasurement) measurement =
      ks_measure(device, print_rows, &table, ks_interrupt_catch());
  print_rows(measurement, KS_N_PEAKS, &table);
  for (KsPeak peak = 0; peak < KS_N_PEAKS; peak++) {
    const char *problem = measurement->problems[peak];

    if (problem != NULL) {
      g_autofree char *text = g_strdup_printf("%s: %s", ks_peak_label(peak), problem);

      ks_cli_warn(text);
      failed = TRUE;
    }
  }
  if (measurement->save_problem != NULL)
    ks_cli_warn(measurement->save_problem);

  g_autoptr(json_t) document = ks_measurement_to_json(measurement, device);
  if (ks_cli_wants_json())
    ks_cli_print_json(document);
  return failed || measurement->save_problem != NULL || measurement->cancelled ? KS_EXIT_FAILED
                                                                               : KS_EXIT_DONE;
}

KsExit
ks_cli_measure(GStrv *argv)
{
  g_autofree char *wanted = NULL;
  const GOptionEntry entries[] = {
      {"device", 0, 0, G_OPTION_ARG_FILENAME, &wanted,
       N_("gpu, cpu, or part of a device’s name (default: the best GPU)"), N_("TEXT")},
      KS_HOST_ENTRIES,
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GError) error = NULL;

  if (!ks_cli_parse(argv, "",
                    _("Measures what a device can do at most, and remembers it, so that each run "
                      "can say what limits it."),
                    entries, 0, &error))
    return ks_cli_fail(error);

  g_autoptr(GPtrArray) devices = NULL;
  const KsDevice *device = ks_cli_choose_device(wanted, KS_LANGUAGE_OPENCL, &devices, &error);
  return device != NULL ? measure(device) : ks_cli_fail(error);
}
