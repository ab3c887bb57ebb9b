/* The CPU plays a WDDM card: it is given a watchdog, and a kernel that crashes plays the reset. */
#include "machine/scan/ks-scan.h"
#include "model/experiment/ks-examples.h"
#include "run/ks-watchdog.h"
#include "studies/all-devices/ks-ranking.h"
#include "studies/all-devices/ks-run-all-devices.h"
#include "studies/export/ks-capture.h"
#include "studies/sweep/ks-run-sweep.h"
#include "studies/tune/ks-tune.h"

/* Limits that every launch passes, and that none does. */
#define SHORT 1e-12
#define LONG 1e9

typedef struct {
  KsExperiment *experiment;
  KsRunRequest run;
} Fixture;

static void
set_up(Fixture *self, gconstpointer crashes_if)
{
  KsExperiment *experiment = self->experiment = ks_experiment_new();
  g_autofree char *source =
      g_strdup_printf("__kernel void count(__global int *out) {\n"
                      "  if (%s) ((volatile __global int *)out)[1L << 45] = 1;\n"
                      "  out[get_global_id(0)] = get_global_id(0);\n"
                      "}\n",
                      (const char *)crashes_if);

  ks_set_string(&experiment->source, source);
  ks_set_string(&ks_experiment_ensure_buffer(experiment, "out")->shape, "4096");
  ks_set_string(&((KsStep *)experiment->steps->pdata[0])->local, "64");
  self->run = (KsRunRequest){experiment, ks_inputs_new(), .purpose = KS_PURPOSE_TIME_BRIEFLY};
  self->run.devices = ks_scan_devices("cpu", KS_LANGUAGE_OPENCL, NULL, NULL, NULL);
  g_assert_nonnull(self->run.devices);
  self->run.device = ks_devices_find(self->run.devices, "pocl", KS_LANGUAGE_OPENCL, NULL);
  self->run.device->watchdog = SHORT;
}

static void
tear_down(Fixture *self, gconstpointer data)
{
  ks_experiment_free(self->experiment);
  ks_inputs_unref(self->run.inputs);
  g_ptr_array_unref(self->run.devices);
}

static GError *
run_for_error(Fixture *self)
{
  GError *error = NULL;
  g_autoptr(KsResult) result = ks_run(&self->run, NULL, &error);

  g_assert_true((result == NULL) == (error != NULL));
  return error;
}

/* The full size would crash, so the warning shows that it was never launched. */
static void
test_warning_comes_first(Fixture *self, gconstpointer data)
{
  g_autoptr(GError) warning = run_for_error(self);
  g_assert_error(warning, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);

  self->run.ignores_watchdog = TRUE;
  g_autoptr(GError) reset = run_for_error(self);
  g_assert_error(reset, KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET);
  g_assert_nonnull(strstr(reset->message, "repeated resets can crash"));
}

static void
test_every_purpose_is_warned(Fixture *self, gconstpointer data)
{
  g_autoptr(GError) once = NULL, export = NULL, ranking = NULL, tuning = NULL;

  g_assert_null(ks_capture_new(&self->run, NULL, &export));
  g_assert_error(export, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);
  g_assert_null(ks_run_all_devices(&self->run, NULL, NULL, &ranking));
  g_assert_error(ranking, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);
  g_assert_null(ks_tune(&(KsTuneRequest){self->run, LONG}, NULL, &tuning));
  g_assert_error(tuning, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);
  self->run.purpose = KS_PURPOSE_EXECUTE;
  once = run_for_error(self);
  g_assert_error(once, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);
}

/* The CPU is also called a GPU, with too little memory for the volume. */
static void
test_slabs_are_warned(Fixture *self, gconstpointer data)
{
  g_autoptr(KsExperiment) filter = ks_examples_open("median-3d");

  ks_settings_set(filter->parameters, "size", "128");
  self->run.experiment = filter;
  self->run.purpose = KS_PURPOSE_EXECUTE;
  self->run.device->kind = KS_DEVICE_GPU;
  self->run.device->memory = self->run.device->max_allocation = 4 << 20;

  g_autoptr(GError) warning = run_for_error(self);
  g_assert_error(warning, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);

  self->run.device->watchdog = LONG;
  g_autoptr(KsResult) result = ks_run(&self->run, NULL, NULL);
  g_assert_true(ks_result_has_notice(result, KS_NOTICE_OVERSIZED));
}

static void
follow_round(Fixture *self)
{
  g_autoptr(GString) source = g_string_new(self->experiment->source);

  g_string_replace(source, "int *out)", "int *out, int turn)", 1);
  ks_set_string(&self->experiment->source, source->str);
  ks_set_string(&self->experiment->repeat, "4");
  ks_step_set_arg(self->experiment->steps->pdata[0], "turn", "round");
}

static void
test_value_follows_round(Fixture *self, gconstpointer data)
{
  follow_round(self);

  g_autoptr(GError) error = run_for_error(self);
  g_assert_error(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY);
}

/* Only a pilot's last round crashes, so the reset shows that the pilot got that far. */
static void
test_pilot_makes_every_round(Fixture *self, gconstpointer data)
{
  follow_round(self);

  g_autoptr(GError) error = run_for_error(self);
  g_assert_error(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET);
}

/* The lead has no watchdog. */
static void
test_rival_is_warned(Fixture *self, gconstpointer data)
{
  g_autoptr(KsDevice) lead = ks_device_copy(self->run.device);

  ks_set_string(&lead->id, "lead");
  lead->watchdog = 0;
  self->run.device = lead;

  g_autoptr(KsRanking) ranking = ks_run_all_devices(&self->run, NULL, NULL, NULL);
  const KsTiming *rival = ranking->timings->pdata[ranking->timings->len - 1];
  g_assert_cmpint(rival->state, ==, KS_TIMING_FAILED);
  g_assert_nonnull(strstr(rival->problem, "Going by smaller sizes"));
}

static void
test_early_crash_is_no_reset(Fixture *self, gconstpointer data)
{
  self->run.device->watchdog = LONG;

  g_autoptr(GError) error = run_for_error(self);
  g_assert_error(error, KS_ERROR, KS_ERROR_CRASHED);
}

static void
test_reset_in_a_pilot(Fixture *self, gconstpointer data)
{
  g_autoptr(GError) error = run_for_error(self);

  g_assert_error(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET);
}

static void
test_overrun_is_no_reset(Fixture *self, gconstpointer data)
{
  ks_set_string(&self->experiment->source,
                "__kernel void past(__global int *out) { out[get_global_id(0) + 1] = 1; }");

  g_autoptr(GError) error = run_for_error(self);
  g_assert_error(error, KS_ERROR, KS_ERROR_OVERRUN);
}

static void
test_sweep_stops(Fixture *self, gconstpointer data)
{
  static const gsize all[] = {256, 4096, 8192, 16384};
  g_autoptr(GArray) sides =
      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *all), all, G_N_ELEMENTS(all));

  self->run.ignores_watchdog = TRUE;
  g_autoptr(KsSweep) sweep = ks_run_sweep(&(KsSweepRequest){self->run, LONG, sides}, NULL, NULL);
  g_assert_cmpint(sweep->end, ==, KS_SWEEP_WATCHDOG);
  g_assert_cmpuint(sweep->points->len, ==, 2);
}

static void
test_tuning_stops(Fixture *self, gconstpointer data)
{
  self->run.ignores_watchdog = TRUE;

  g_autoptr(KsTuning) tuning = ks_tune(&(KsTuneRequest){self->run, LONG}, NULL, NULL);
  g_assert_true(tuning->stopped);
  g_assert_cmpuint(((KsSearch *)tuning->searches->pdata[0])->candidates->len, ==, 1);
  g_assert_nonnull(strstr(tuning->notes->pdata[tuning->notes->len - 1], "probably reset"));
}

/* An extra run has zeros in the guard zones. */
static void
test_checks_stop(Fixture *self, gconstpointer data)
{
  guint n_resets = 0;

  self->run.ignores_watchdog = TRUE;
  self->run.purpose = KS_PURPOSE_TIME;

  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = ks_run(&self->run, NULL, &error);
  g_assert_no_error(error);
  ks_foreach (KsNotice, notice, result->notices)
    n_resets += g_str_equal(notice->code, "watchdog-reset");
  g_assert_cmpuint(n_resets, ==, 1);
  g_assert_cmpuint(result->baselines->len, ==, 0);
}

int
main(int argc, char **argv)
{
  g_setenv("LC_ALL", "C.UTF-8", TRUE);
  g_test_init(&argc, &argv, NULL);
  ks_init();
#define ADD(name, crashes_if, test)                                                                \
  g_test_add("/watchdog/" name, Fixture, crashes_if, set_up, test, tear_down)
  ADD("warning", "get_global_size(0) >= 4096", test_warning_comes_first);
  ADD("purposes", "get_global_size(0) >= 4096", test_every_purpose_is_warned);
  ADD("slabs", "0", test_slabs_are_warned);
  ADD("round", "get_global_size(0) >= 4096", test_value_follows_round);
  ADD("last-round", "get_global_size(0) < 4096 && turn == 3", test_pilot_makes_every_round);
  ADD("rival", "0", test_rival_is_warned);
  ADD("early-crash", "get_global_size(0) >= 4096", test_early_crash_is_no_reset);
  ADD("pilot", "1", test_reset_in_a_pilot);
  ADD("overrun", "0", test_overrun_is_no_reset);
  ADD("sweep", "get_global_size(0) >= 4096", test_sweep_stops);
  ADD("tuning", "get_local_size(0) != 64", test_tuning_stops);
  ADD("checks", "out[-1] == 0", test_checks_stop);
  return g_test_run();
}
