#include "studies/cohort/ks-stations.h"

#include "model/experiment/ks-examples.h"
#include "run/chain/ks-chain-result.h"
#include "run/checks/ks-rerun-checks.h"
#include "studies/cohort/ks-check-cohort.h"

typedef struct {
  KsStations *all;
  KsDevice *device;
  char *name;
  KsLinks *links;
  GThread *starter;
} Station;

struct KsStations {
  const KsRunRequest *request;
  GCancellable *cancellable;
  GPtrArray *list;
  GAsyncQueue *idle;
  int is_stopped;
};

static KsRunRequest
make_request(const Station *station, KsExperiment *experiment, KsInputs *inputs)
{
  const KsRunRequest *whole = station->all->request;

  return (KsRunRequest){experiment,
                        inputs,
                        station->device,
                        whole->devices,
                        KS_PURPOSE_EXECUTE,
                        whole->names_options,
                        .ignores_watchdog = whole->ignores_watchdog};
}

/* A failure comes again with the first case. */
static gpointer
start(gpointer data)
{
  Station *station = data;
  KsRunRequest request = make_request(station, station->all->request->experiment, NULL);

  ks_links_start(station->links, &request, station->all->cancellable);
  g_async_queue_push(station->all->idle, station);
  return NULL;
}

static void
station_free(gpointer data)
{
  Station *station = data;

  g_thread_join(station->starter);
  ks_links_free(station->links);
  g_free(station->name);
  g_free(station);
}

/* A widened kernel can hide a wild index, and only the first case is compared with the kernel as
 * written. The check may also have fallen back on that. */
static KsDevice *
choose_route(KsDevice *device, const KsExperiment *experiment, const KsResult *check)
{
  return check->device->device->route == KS_ROUTE_WIDENED &&
                 ks_experiment_is_all_built_in(experiment)
             ? device
             : ks_device_get_plain(device);
}

KsStations *
ks_stations_new(const KsCohortRequest *request, const KsResult *check, GCancellable *cancellable)
{
  KsStations *self = g_new(KsStations, 1);

  *self = (KsStations){&request->run, cancellable, g_ptr_array_new_with_free_func(station_free),
                       g_async_queue_new()};
  for (guint i = 0; i < ks_cohort_request_count_devices(request); i++) {
    KsDevice *device = ks_cohort_request_get_device(request, i);
    Station *station = g_new(Station, 1);

    *station = (Station){self, choose_route(device, request->run.experiment, check),
                         ks_devices_dup_label(request->run.devices, device), ks_links_new()};
    station->starter = g_thread_new("station", start, station);
    g_ptr_array_add(self->list, station);
  }
  return self;
}

void
ks_stations_free(KsStations *self)
{
  g_ptr_array_unref(self->list);
  g_async_queue_unref(self->idle);
  g_free(self);
}

static KsResult *
execute(Station *station, KsExperiment *experiment, KsInputs *inputs, GError **error)
{
  KsRunRequest request = make_request(station, experiment, inputs);
  GPtrArray *runs = ks_links_get_runs(station->links);

  if (!ks_links_execute(station->links, &request, FALSE, NULL, NULL, station->all->cancellable,
                        error))
    return NULL;
  ks_foreach (KsLinkRun, run, runs) {
    if (run->is_new)
      ks_rerun_checks(run->prepared, NULL);
  }
  return ks_chain_result_new(experiment, station->links, runs->len - 1);
}

KsResult *
ks_stations_execute(KsStations *self, KsCase *own, KsExperiment *experiment, KsInputs *inputs,
                    GError **error)
{
  Station *station = g_async_queue_pop(self->idle);
  double begun = ks_now();
  GError *cause = NULL;
  /* No more goes to a card that was reset. */
  KsResult *result = !g_atomic_int_get(&self->is_stopped)
                         ? execute(station, experiment, inputs, &cause)
                         : ks_fail_null(&cause, KS_ERROR_NO_DEVICE, "%s", _("Stopping"));

  own->seconds[KS_CASE_RUNNING] = ks_now() - begun;
  ks_set_string(&own->device, station->name);
  if (cause != NULL && ks_error_ends_cohort(cause))
    g_atomic_int_set(&self->is_stopped, TRUE);
  g_async_queue_push(self->idle, station);
  if (cause != NULL)
    g_propagate_error(error, cause);
  return result;
}
