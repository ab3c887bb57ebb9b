#include "run/checks/ks-rounding.h"

#include "run/checks/ks-compare-buffer.h"
#include "run/ks-providers.h"

#include <math.h>

/* Each shaking is followed by its opposite, so one of the two pushes a value over its edge. */
#define MOST_SHAKINGS 8

typedef struct {
  KsPrepared *prepared;
  GCancellable *stop;
  KsDeviceRun *device_run;
  GPtrArray *before;
  KsOutputs *still;
} Shaker;

static KsOutputs *
execute(Shaker *self, guint shaking)
{
  ks_device_run_shake(self->device_run, shaking);
  return ks_device_run_execute(self->device_run, self->prepared->plan, self->before,
                               self->prepared->request.experiment->timeout, NULL);
}

static gboolean
start(Shaker *self)
{
  KsPrepared *prepared = self->prepared;
  g_autoptr(KsDevice) widened = NULL;

  ks_foreach (KsDevice, device, prepared->request.devices) {
    if (widened == NULL && device->route == KS_ROUTE_SCALAR)
      widened = ks_providers_widen(device);
  }
  if (widened == NULL)
    return FALSE;

  g_debug("run: trying other rounding");
  ks_prepared_report(_("Trying other rounding"), 1, prepared);
  self->device_run = ks_device_run_new(widened, KS_DEVICE_RUN_SHAKEN, NULL, NULL, self->stop);
  if (!ks_device_run_widen(self->device_run, prepared->request.experiment, prepared->plan, NULL))
    return FALSE;
  /* A single execution has worked in its inputs. */
  self->before = prepared->request.purpose == KS_PURPOSE_EXECUTE
                     ? ks_plan_make_data(prepared->plan, self->stop, NULL)
                     : g_ptr_array_ref(prepared->before);
  return self->before != NULL && (self->still = execute(self, 0)) != NULL;
}

static void
add_movement(KsArray *movement, const KsArray *still, const KsArray *shaken)
{
  double was[KS_BLOCK], now[KS_BLOCK];
  float *most = movement->data;

  for (gsize start = 0; start < still->count; start += KS_BLOCK) {
    gsize count = ks_array_read_block(still, start, was);

    ks_array_read_block(shaken, start, now);
    for (gsize i = 0; i < count; i++)
      most[start + i] = isnan(was[i]) != isnan(now[i])
                            ? INFINITY
                            : fmaxf(most[start + i], (float)fabs(now[i] - was[i]));
  }
}

static gboolean
shake(Shaker *self)
{
  GPtrArray *movements = self->prepared->movements;
  g_autoptr(KsOutputs) shaken =
      self->still != NULL || start(self) ? execute(self, ++self->prepared->n_shakings) : NULL;

  for (guint i = 0; shaken != NULL && i < shaken->after->len; i++) {
    const KsArray *still = self->still->after->pdata[i];

    if (still == NULL || shaken->after->pdata[i] == NULL)
      continue;
    if (movements->pdata[i] == NULL &&
        (movements->pdata[i] = ks_array_new(KS_FLOAT32, &still->shape, NULL)) == NULL)
      return FALSE;
    add_movement(movements->pdata[i], still, shaken->after->pdata[i]);
  }
  return shaken != NULL;
}

/* Where most values differ, or most that do stood still, there is no edge to find. */
static gboolean
is_promising(const KsPrepared *prepared, const KsComparison *comparison)
{
  return !comparison->matches && prepared->plan->tolerance > 0 &&
         prepared->n_shakings < MOST_SHAKINGS &&
         comparison->n_different + comparison->n_sensitive <= comparison->count / 2 &&
         (prepared->n_shakings < 2 ||
          comparison->n_different <=
              MAX(comparison->n_sensitive, 4 - MIN(prepared->n_shakings, 4)));
}

KsComparison *
ks_compare_output(KsPrepared *prepared, guint index, const KsArray *actual, const KsArray *expected,
                  GCancellable *stop)
{
  const KsPlan *plan = prepared->plan;
  Shaker self = {prepared, stop};
  KsComparison *comparison;

  if (prepared->movements == NULL)
    g_ptr_array_set_size(prepared->movements = ks_array_list_new(), (int)plan->buffers->len);
  for (;;) {
    comparison = ks_compare_buffer(plan->buffers->pdata[index], actual, expected, plan->tolerance,
                                   prepared->movements->pdata[index]);
    if (!is_promising(prepared, comparison))
      break;
    ks_comparison_free(comparison);
    for (int i = 0; i < 2 && prepared->n_shakings < MOST_SHAKINGS; i++) {
      if (!shake(&self))
        prepared->n_shakings = MOST_SHAKINGS;
    }
  }
  g_clear_pointer(&self.device_run, ks_device_run_unref);
  g_clear_pointer(&self.still, ks_outputs_free);
  g_clear_pointer(&self.before, g_ptr_array_unref);

  /* That many are no exception. */
  if (comparison->n_sensitive <= comparison->count / 2)
    return comparison;
  ks_comparison_free(comparison);
  return ks_compare_buffer(plan->buffers->pdata[index], actual, expected, plan->tolerance, NULL);
}
