#include "run/checks/ks-watchdog-forecast.h"

#include "base/ks-text.h"
#include "run/ks-slabs.h"

#include <math.h>

/* Each pilot run has about this many times the elements of the one before, and the full run of the
 * last. Two show whether the time grows faster than the size. */
#define PILOT_GROWTH 8
#define N_PILOTS 2

static gboolean
rounds_differ(const KsPlan *plan)
{
  ks_foreach (KsPlanStep, step, plan->steps) {
    if (step->by_round != NULL)
      return TRUE;
    ks_foreach (KsPlanArg, arg, step->args) {
      if (arg->by_round != NULL)
        return TRUE;
    }
  }
  return FALSE;
}

/* The longest launch; 0 on failure. */
static double
run_pilot(KsResized *pilot, KsDevice *device, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsDeviceRun) device_run = ks_device_run_new(device, 0, NULL, NULL, cancellable);
  g_autoptr(GPtrArray) before = NULL;
  g_autoptr(KsProgram) program = ks_device_run_build(device_run, pilot->experiment, error);
  g_autoptr(KsOutputs) outputs = NULL;

  if (program == NULL || !ks_program_check(program, error))
    return 0;

  /* The resizer's program may be another compiler's, which has other names for CUDA's symbols. */
  ks_plan_free(pilot->plan);
  pilot->plan = ks_plan_new(pilot->experiment, program, pilot->inputs, device);
  /* The limit is on each launch, so one round will do, unless a later one may be longer. */
  if (!rounds_differ(pilot->plan))
    pilot->plan->repeat = 1;
  if (!ks_plan_check(pilot->plan, error) ||
      (before = ks_plan_make_data(pilot->plan, cancellable, error)) == NULL ||
      (outputs = ks_device_run_execute(device_run, pilot->plan, before, pilot->experiment->timeout,
                                       error)) == NULL ||
      !ks_device_run_sample(device_run, KS_SAMPLE_BRIEFLY | KS_SAMPLE_KERNEL_ONLY, error))
    return 0;
  return ks_device_run_get_timing(device_run)->longest_launch.median;
}

/* The longest launch on `share` of the data; 0 if no pilot ran. */
static double
forecast(const KsResizer *resizer, double share, KsDevice *device, GCancellable *cancellable,
         GError **error)
{
  gsize own = ks_resizer_get_side(resizer);
  double full = share * ks_resizer_count_at(resizer, own);
  double seconds = 0, count = 0, exponent = 1;

  for (int left = N_PILOTS; left > 0; left--) {
    double shrink = pow(pow(PILOT_GROWTH, left) / share, 1.0 / ks_resizer_count_axes(resizer));
    gsize side = MAX((gsize)round((double)own / shrink), 1);
    g_auto(KsResized) pilot = {0};

    /* A pilot must not cause what it is there to prevent, even if its time grows as a square. */
    if ((count > 0 &&
         seconds * pow(ks_resizer_count_at(resizer, side) / count, 2) > device->watchdog &&
         seconds * full / count > device->watchdog) ||
        !ks_resizer_make(resizer, side, &pilot, error))
      break;

    double now = run_pilot(&pilot, device, cancellable, error);
    double elements = (double)ks_shape_count(&pilot.size);
    if (now <= 0)
      break;
    if (count > 0 && elements > count)
      exponent = CLAMP(log(now / seconds) / log(elements / count), 1, 2);
    seconds = now;
    count = elements;
  }
  return count > 0 ? seconds * pow(full / count, exponent) : 0;
}

gboolean
ks_watchdog_check(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                  KsDevice *device, double share, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsDevice) planned_for = share < 1 ? ks_slabs_dup_roomy(device) : ks_device_ref(device);
  g_autoptr(KsResizer) resizer =
      device->watchdog > 0 ? ks_resizer_new(experiment, program, inputs, planned_for, NULL) : NULL;
  g_autoptr(GError) cause = NULL;
  double seconds = resizer != NULL ? forecast(resizer, share, device, cancellable, &cause) : 0;

  /* Any other failure of a pilot is the full run's to meet and explain. */
  if (ks_error_is_reset(cause)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (seconds <= device->watchdog)
    return TRUE;

  g_autofree char *expected = ks_format_seconds(seconds);
  g_autofree char *limit = ks_format_seconds(device->watchdog);
  g_set_error(
      error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY,
      _("Going by smaller sizes, one launch will take about %s on %s. After %s the system may "
        "reset the card, which blanks the screen and can end other programs that use it. "
        "%s"),
      expected, device->name, limit, ks_watchdog_get_advice());
  return FALSE;
}
