#include "run/ks-slabs.h"

#include "base/ks-platform.h"
#include "model/experiment/ks-examples.h"
#include "run/ks-execute-request.h"
#include "run/ks-native-request.h"

/* Below this for a slab, a driver's overhead outweighs the copying. */
#define LEAST_BYTES ((guint64)1 << 20)

/* Margins that are so many times thinner than a slab may be quicker sent twice than handed on. */
#define THIN_MARGINS 12

/* For data that is too large, a slab's share of the device's memory, of which there are several. */
#define OVERSIZED_SHARE 16
#define OVERSIZED_BYTES ((guint64)256 << 20)

/* Every slab starts at an even plane, since a kernel may round pairs of rows alike. */
static json_t *
describe(KsPrepared *const *links, KsDeviceRun *const *runs, guint count, gsize step)
{
  gsize planes = links[0]->plan->planes, reach = 0;
  g_autoptr(json_t) parts = json_array();

  for (guint i = 0; i < count; i++)
    reach += links[i]->plan->reach;
  step = MAX(step + step % 2, 2);

  gsize window = step + 2 * reach + planes % 2;
  for (guint i = 0; i < count; i++) {
    const KsRunRequest *request = &links[i]->request;
    g_autoptr(KsPlan) slab = window < planes && links[i]->plan->planes == planes
                                 ? ks_plan_new_slab(links[i]->plan, window, request->experiment,
                                                    request->inputs, request->device)
                                 : NULL;

    if (slab == NULL)
      return NULL;
    json_array_append_new(parts,
                          ks_execute_request_describe_slab(slab, ks_device_run_get_link(runs[i])));
  }
  return json_pack("{sI sI sI sI sO}", "planes", (json_int_t)planes, "window", (json_int_t)window,
                   "step", (json_int_t)step, "reach", (json_int_t)reach, "links", parts);
}

/* The same slabs, each with its own margins and in one queue. That lets kernels overlap; but where
 * a transfer sets the pace, a queue for it alone is usually better. */
static void
offer_apart(json_t *offers, json_t *offer)
{
  gint64 step = ks_json_get_int(offer, "step");

  if ((ks_json_get_int(offer, "window") - step) * THIN_MARGINS > step)
    return;

  json_t *apart = json_copy(offer);
  json_object_set_new(apart, "apart", json_true());
  json_array_append_new(offers, apart);
}

json_t *
ks_slabs_offer(KsPrepared *const *links, KsDeviceRun *const *runs, guint count)
{
  static const guint numbers[] = {4, 8, 16};
  const KsPlan *first = links[0]->plan;
  json_t *offers = json_array();

  if (first->planes == 0 || links[0]->slabs != NULL ||
      links[0]->request.device->kind != KS_DEVICE_GPU)
    return offers;
  for (gsize i = 0; i < G_N_ELEMENTS(numbers) && first->lead->bytes / numbers[i] >= LEAST_BYTES;
       i++) {
    json_t *offer = describe(links, runs, count, (first->planes + numbers[i] - 1) / numbers[i]);

    if (offer == NULL)
      continue;
    json_array_append_new(offers, offer);
    offer_apart(offers, offer);
  }
  return offers;
}

gboolean
ks_slabs_are_declared(KsPrepared *const *links, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (*links[i]->request.experiment->reach == '\0')
      return FALSE;
  }
  return TRUE;
}

KsDevice *
ks_slabs_dup_roomy(const KsDevice *device)
{
  KsDevice *roomy = ks_device_copy(device);

  roomy->memory = roomy->max_allocation = ks_platform_count_spare_memory();
  return roomy;
}

double
ks_slabs_get_share(const KsPrepared *self)
{
  return self->slabs != NULL
             ? ks_json_get_number(self->slabs, "window") / (double)self->plan->planes
             : 1;
}

gboolean
ks_slabs_plan_oversized(KsPrepared *self, KsProgram *program)
{
  const KsRunRequest *request = &self->request;

  /* Nothing could show that a user's reach is wrong, in a run that no CPU repeats. */
  if (request->device->kind != KS_DEVICE_GPU || *request->experiment->reach == '\0' ||
      !ks_experiment_is_built_in(request->experiment) || request->purpose == KS_PURPOSE_CAPTURE)
    return FALSE;

  g_autoptr(KsDevice) roomy = ks_slabs_dup_roomy(request->device);
  self->plan = ks_plan_new(request->experiment, program, request->inputs, roomy);
  if (!ks_plan_check(self->plan, NULL) || self->plan->planes == 0)
    return FALSE;

  /* The reach follows the parameters, and not an argument that was set apart from them. */
  g_autofree char *changed = ks_native_dup_ignored(request->experiment, self->plan, NULL);
  if (changed != NULL)
    return FALSE;

  gsize window = MIN(request->device->memory / OVERSIZED_SHARE, OVERSIZED_BYTES) /
                 (ks_plan_count_bytes(self->plan) / self->plan->planes);
  self->slabs = describe(&self, &self->device_run, 1,
                         MAX(window, 3 * self->plan->reach) - 2 * self->plan->reach);
  return self->slabs != NULL;
}
