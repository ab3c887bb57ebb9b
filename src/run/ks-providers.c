#include "run/ks-providers.h"

#include "run/ks-native-request.h"
#include "source/widen/ks-vector-unit.h"

static void
opponent_free(gpointer data)
{
  ks_device_unref(((KsOpponent *)data)->device);
  g_free(data);
}

/* Consumes `device`. */
static void
add(GPtrArray *opponents, KsDevice *device, KsOpponentRoles roles)
{
  g_ptr_array_add(opponents, g_memdup2(&(KsOpponent){device, roles}, sizeof(KsOpponent)));
}

static void
provide_native(const KsRunRequest *request, KsOpponentRoles roles, GPtrArray *opponents)
{
  if (*request->experiment->native != '\0')
    add(opponents, ks_native_device_new(request->devices), roles);
}

KsDevice *
ks_providers_widen(KsDevice *device)
{
  return ks_device_new_widened(device, device->host.name != NULL ? device->host.vector_unit
                                                                 : ks_vector_unit_get_name());
}

/* Even without Clang, so that the result can say what is missing. */
static void
provide_widened(const KsRunRequest *request, KsOpponentRoles roles, GPtrArray *opponents)
{
  ks_foreach (KsDevice, device, request->devices) {
    if (device->route == KS_ROUTE_SCALAR) {
      add(opponents, ks_providers_widen(device), roles);
      return;
    }
  }
}

static void
provide_as_written(const KsRunRequest *request, KsOpponentRoles roles, GPtrArray *opponents)
{
  for (KsRoute route = KS_ROUTE_DRIVER; route <= KS_ROUTE_SCALAR; route++) {
    ks_foreach (KsDevice, device, request->devices) {
      if (device->kind == KS_DEVICE_CPU && device->route == route)
        add(opponents, ks_device_ref(device), roles);
    }
  }
}

/* What a CPU gains from its vector units, or else from its cores. */
static void
provide_itself(const KsRunRequest *request, KsOpponentRoles roles, GPtrArray *opponents)
{
  KsDevice *plain = ks_device_get_plain(request->device);

  add(opponents, ks_device_ref(plain),
      roles | (plain == request->device ? KS_OPPONENT_ONE_THREAD : 0));
}

/* What the user would do without the other computer. */
static void
provide_home(const KsRunRequest *request, GPtrArray *opponents)
{
  KsDevice *best =
      ks_devices_best(request->home_devices, ks_experiment_get_language(request->experiment));

  if (ks_native_is_reference(request->experiment) && (best == NULL || best->kind == KS_DEVICE_CPU))
    add(opponents, ks_native_device_new(request->home_devices), KS_OPPONENT_HOME);
  else if (best != NULL)
    add(opponents, ks_device_ref(best), KS_OPPONENT_HOME);
}

static const struct {
  void (*provide)(const KsRunRequest *request, KsOpponentRoles roles, GPtrArray *opponents);
  KsOpponentRoles roles;
  gboolean against_cpu, against_others;
} providers[] = {
    {provide_native, KS_OPPONENT_BASELINE, TRUE, TRUE},
    {provide_widened, KS_OPPONENT_BASELINE | KS_OPPONENT_TUNED, FALSE, TRUE},
    {provide_as_written, KS_OPPONENT_BASELINE | KS_OPPONENT_REFERENCE | KS_OPPONENT_TUNED, FALSE,
     TRUE},
    {provide_itself, KS_OPPONENT_BASELINE | KS_OPPONENT_REFERENCE, TRUE, FALSE},
};

GPtrArray *
ks_providers_list_opponents(const KsRunRequest *request)
{
  GPtrArray *opponents = g_ptr_array_new_with_free_func(opponent_free);
  gboolean is_cpu = request->device->kind == KS_DEVICE_CPU;
  /* So that a long chain does not wait for opponents that cannot win. */
  gboolean native_will_do =
      !is_cpu && request->link > 0 && ks_native_is_reference(request->experiment);

  for (gsize i = 0; i < (native_will_do ? 1 : G_N_ELEMENTS(providers)); i++) {
    if (is_cpu ? providers[i].against_cpu : providers[i].against_others)
      providers[i].provide(request, providers[i].roles, opponents);
  }
  if (request->device->host.name != NULL && request->home_devices != NULL)
    provide_home(request, opponents);
  return opponents;
}

GPtrArray *
ks_providers_cast_rivals(const KsRunRequest *request, GPtrArray *devices)
{
  GPtrArray *opponents = g_ptr_array_new_with_free_func(opponent_free);

  ks_foreach (KsDevice, device, devices) {
    gboolean runs_kernel = device->route != KS_ROUTE_NATIVE;

    /* A lead that could not be widened has taken the place of the kernel as written. */
    if (!g_str_equal(device->id, request->device->id))
      add(opponents, ks_device_ref(device),
          (runs_kernel && device->route != KS_ROUTE_WIDENED ? KS_OPPONENT_REFERENCE : 0) |
              (runs_kernel && device->kind == KS_DEVICE_CPU ? KS_OPPONENT_TUNED : 0));
  }
  return opponents;
}
