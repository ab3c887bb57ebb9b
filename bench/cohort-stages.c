/* A cohort's time after its check, beside that of each stage alone on all cores.
 * Usage: cohort-stages CHAIN scan=FOLDER =PATTERN */
#include "base/ks-parallel.h"
#include "formats/ks-data-save.h"
#include "machine/scan/ks-scan.h"
#include "model/experiment/ks-experiment-file.h"
#include "present/studies/ks-cohort-text.h"
#include "studies/cohort/ks-case-data.h"
#include "studies/cohort/ks-find-cases.h"
#include "studies/cohort/ks-stations.h"

typedef struct {
  KsExperiment *experiment;
  KsInputs *inputs;
  KsArray *scan, *mask;
} Held;

static KsCohortRequest request;
static KsCohort *cohort;
static KsStations *stations;
static Held *held;

static gboolean
read_case(gsize i, gpointer unused)
{
  held[i] = (Held){ks_experiment_copy(request.run.experiment), ks_inputs_new()};
  ks_case_put(cohort->cases->pdata[i], cohort, held[i].experiment);
  return ks_case_read(cohort->cases->pdata[i], cohort, held[i].experiment, held[i].inputs, NULL,
                      NULL, NULL);
}

static gboolean
run_case(gsize i, gpointer unused)
{
  g_autoptr(KsResult) result = ks_stations_execute(stations, cohort->cases->pdata[i],
                                                   held[i].experiment, held[i].inputs, NULL);

  if (result == NULL)
    return FALSE;
  held[i].scan = ks_array_ref(((KsResultBuffer *)result->buffers->pdata[0])->before);
  held[i].mask = ks_array_ref(ks_case_find_output(result, held[i].experiment, "", NULL)->after);
  return TRUE;
}

static gboolean
write_case(gsize i, gpointer unused)
{
  json_decref(ks_case_measure_mask(held[i].scan, held[i].mask, "mask"));
  return ks_data_save(held[i].mask, ((KsCase *)cohort->cases->pdata[i])->outputs[0], NULL, NULL);
}

int
main(int argc, char **argv)
{
  static const KsPartFunc stages[] = {read_case, run_case, write_case};
  g_autoptr(GError) error = NULL;
  double slowest = 0;

  ks_init();
  if (argc != 4)
    g_error("Usage: cohort-stages CHAIN scan=FOLDER =PATTERN");
  request = (KsCohortRequest){{.inputs = ks_inputs_new()}, .measure = ks_case_measure_mask};
  if ((request.run.experiment = ks_experiment_open(argv[1], &error)) == NULL ||
      (request.run.devices = ks_scan_devices(NULL, KS_LANGUAGE_OPENCL, NULL, NULL, &error)) ==
          NULL ||
      (request.run.device =
           ks_devices_find(request.run.devices, NULL, KS_LANGUAGE_OPENCL, &error)) == NULL ||
      (cohort = ks_find_cases((const char *[]){argv[2], NULL}, (const char *[]){argv[3], NULL},
                              NULL, NULL, &error)) == NULL ||
      !ks_run_cohort(&request, cohort, NULL, &error))
    g_error("%s", error->message);
  if (ks_cohort_count(cohort, KS_CASE_DONE) < cohort->cases->len)
    g_error("Some cases failed or were done before.");

  held = g_new0(Held, cohort->cases->len);
  for (KsCaseStage stage = 0; stage < KS_N_CASE_STAGES; stage++) {
    double start = ks_now();

    if (stage == KS_CASE_RUNNING)
      stations = ks_stations_new(&request, cohort->check, NULL);
    if (!ks_parallel_for(cohort->cases->len, stages[stage], NULL))
      g_error("A case failed.");

    double seconds = ks_now() - start;
    slowest = MAX(slowest, seconds);
    g_print("%s %.2f s, ", ks_case_stage_key(stage), seconds);
    g_clear_pointer(&stations, ks_stations_free);
  }
  g_print("together %.2f s: %.2f times the slowest\n", cohort->seconds, cohort->seconds / slowest);
  return 0;
}
