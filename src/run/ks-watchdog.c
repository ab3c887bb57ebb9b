#include "run/ks-watchdog.h"

#include "base/ks-text.h"
#include "plan/ks-plan.h"
#include "run/ks-device-run.h"

#include <math.h>

/* Each pilot run has about this many times the elements of the one before, and the full run of the
 * last. Two show whether the time grows faster than the size. */
#define PILOT_GROWTH 8
#define N_PILOTS 2

/* Our clock starts a little after the card does. */
#define NEARLY 0.9

G_DEFINE_QUARK(ks - watchdog - error - quark, ks_watchdog_error)

gboolean
ks_error_is_reset(const GError *error)
{
  return g_error_matches(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET);
}

static const char *
get_advice(void)
{
  return _("Use smaller data, split the work into rounds, or use a card in TCC mode, which has no "
           "such limit.");
}

void
ks_watchdog_explain(const KsDevice *device, double busy_seconds, GError **error)
{
  gboolean is_fault = g_error_matches(*error, KS_ERROR, KS_ERROR_OVERRUN) ||
                      g_error_matches(*error, KS_ERROR, KS_ERROR_CRASHED) ||
                      g_error_matches(*error, KS_ERROR, KS_ERROR_OPENCL);

  if (!is_fault || device->watchdog <= 0 || busy_seconds < NEARLY * device->watchdog)
    return;

  g_autoptr(GError) cause = g_steal_pointer(error);
  g_autofree char *busy = ks_format_seconds(busy_seconds);
  g_autofree char *limit = ks_format_seconds(device->watchdog);
  g_set_error(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET,
              _("Windows probably reset %s: the kernel failed after %s, and Windows allows a card "
                "that can draw the desktop %s. The screen may have flickered. Kernelscope has "
                "stopped, because repeated resets crash Windows. %s\n\nIf the screen did not "
                "flicker, the fault may be the kernel’s own: %s"),
              device->name, busy, limit, get_advice(), cause->message);
}

double
ks_watchdog_get_longest_launch(const KsPlan *plan, const KsTiming *timing)
{
  double longest = 0;

  for (guint i = 0; i < MIN(plan->steps->len, timing->steps->len); i++) {
    const KsPlanStep *step = plan->steps->pdata[i];
    const KsStepTime *time = timing->steps->pdata[i];

    longest =
        MAX(longest, time->time.median / (step->when == KS_WHEN_EACH_ROUND ? plan->repeat : 1));
  }
  return longest;
}

static void
ignore_progress(const char *phase, double fraction, gpointer data)
{
}

/* The longest launch; 0 on failure. */
static double
run_pilot(KsResized *pilot, KsDevice *device, GCancellable *cancellable, GError **error)
{
  g_auto(KsDeviceRun) trial = {
      pilot->experiment,           device,        .cancellable = cancellable,
      .progress = ignore_progress, .brief = TRUE, .kernel_only = TRUE};
  g_autoptr(GPtrArray) before = ks_array_list_new();

  if (!ks_plan_check(pilot->plan, error))
    return 0;
  pilot->plan->repeat = 1;
  ks_foreach (KsPlanBuffer, buffer, pilot->plan->buffers) {
    g_autofree char *loss = NULL;
    KsArray *values = NULL;

    if (buffer->fill != KS_FILL_ZEROS &&
        (values = ks_fill_make(buffer, &loss, cancellable, error)) == NULL)
      return 0;
    g_ptr_array_add(before, values);
  }

  g_autoptr(KsProgram) program = ks_device_run_build(&trial, error);
  if (program == NULL || !ks_device_run_execute(&trial, pilot->plan, before, error) ||
      !ks_device_run_sample(&trial, error))
    return 0;
  return ks_watchdog_get_longest_launch(pilot->plan, trial.timing);
}

static double
count_at(const KsResizer *resizer, gsize side)
{
  KsShape size = ks_resizer_predict(resizer, side);

  return (double)ks_shape_count(&size);
}

/* The longest launch at the full size; 0 if no pilot ran. */
static double
forecast(const KsResizer *resizer, KsDevice *device, GCancellable *cancellable, GError **error)
{
  gsize own = ks_resizer_get_side(resizer);
  double seconds = 0, count = 0, exponent = 1;

  for (int left = N_PILOTS; left > 0; left--) {
    double shrink = pow(PILOT_GROWTH, (double)left / ks_resizer_count_axes(resizer));
    gsize side = MAX((gsize)round((double)own / shrink), 1);
    g_auto(KsResized) pilot = {0};

    /* A pilot must not cause what it is there to prevent, even if its time grows as a square. */
    if ((count > 0 && seconds * pow(count_at(resizer, side) / count, 2) > device->watchdog &&
         seconds * count_at(resizer, own) / count > device->watchdog) ||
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
  return count > 0 ? seconds * pow(count_at(resizer, own) / count, exponent) : 0;
}

gboolean
ks_watchdog_check(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                  KsDevice *device, GCancellable *cancellable, GError **error)
{
  g_autoptr(KsResizer) resizer =
      device->watchdog > 0 ? ks_resizer_new(experiment, program, inputs, device, NULL) : NULL;
  g_autoptr(GError) cause = NULL;
  double seconds = resizer != NULL ? forecast(resizer, device, cancellable, &cause) : 0;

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
  g_set_error(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY,
              _("Going by smaller sizes, one launch will take about %s on %s. After %s Windows may "
                "reset the card, which blanks the screen and can end other programs that use it. "
                "%s"),
              expected, device->name, limit, get_advice());
  return FALSE;
}
