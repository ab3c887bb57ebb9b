#include "machine/scan/ks-monitor.h"

/* Takes samples: the system's sensors, with NVML's readings laid over them. */
#include "ipc/remote/ks-remote-worker.h"
#include "machine/system/ks-system.h"

#include <math.h>

#define VENDOR_NVIDIA 0x10de
#define OPEN_TIMEOUT 20.0 /* idle cards are slow to wake */
#define READ_TIMEOUT 5.0
#define FIRST_INTERVAL (G_USEC_PER_SEC / 4)

struct KsMonitor {
  char *host, *address;
  KsWorker *worker;
  gboolean lacks_nvml;
  json_t *lost;    /* as keys, the readings that crashed or hung a worker */
  json_t *offered; /* the names of the worker's readings */
  json_t *totals;  /* the sensors' last answer */
  double totals_time;
};

KsMonitor *
ks_monitor_new(const char *host, const char *address)
{
  KsMonitor *monitor = g_new0(KsMonitor, 1);

  monitor->host = g_strdup(host);
  monitor->address = g_strdup(address);
  monitor->lost = json_object();
  return monitor;
}

void
ks_monitor_free(KsMonitor *monitor)
{
  g_clear_pointer(&monitor->worker, ks_worker_free);
  json_decref(monitor->lost);
  json_decref(monitor->offered);
  json_decref(monitor->totals);
  g_free(monitor->host);
  g_free(monitor->address);
  g_free(monitor);
}

static gboolean
open_nvml(KsMonitor *monitor, GCancellable *cancellable)
{
  g_autoptr(json_t) reply = NULL;

  if (monitor->worker != NULL)
    return TRUE;
  if (monitor->lacks_nvml || g_cancellable_is_cancelled(cancellable))
    return FALSE;

  monitor->worker = ks_worker_new(NULL, NULL, NULL);
  if (monitor->worker != NULL)
    reply = ks_worker_call(monitor->worker, "open-nvml",
                           json_pack("{so}", "address", ks_json_text(monitor->address)),
                           OPEN_TIMEOUT, NULL, NULL, cancellable, NULL);
  if (reply == NULL) {
    g_clear_pointer(&monitor->worker, ks_worker_free);
    monitor->lacks_nvml = TRUE;
  } else if (monitor->offered == NULL) {
    monitor->offered = json_incref(json_object_get(reply, "readings"));
  }
  return reply != NULL;
}

/* A request for each reading, so that one that kills the worker is known, and not asked again. */
static void
add_nvml(KsMonitor *monitor, json_t *sample, GCancellable *cancellable)
{
  const json_t *item;
  size_t i;

  if (!open_nvml(monitor, cancellable))
    return;
  json_array_foreach (monitor->offered, i, item) {
    const char *name = json_string_value(item);

    if (json_object_get(monitor->lost, name) != NULL || !open_nvml(monitor, cancellable))
      continue;

    json_t *reply = ks_worker_call(monitor->worker, "read-nvml", json_pack("{ss}", "reading", name),
                                   READ_TIMEOUT, NULL, NULL, cancellable, NULL);
    if (reply != NULL) {
      json_object_update_new(sample, reply);
    } else {
      json_object_set_new(monitor->lost, name, json_true());
      g_clear_pointer(&monitor->worker, ks_worker_free);
    }
  }
}

/* NaN if either total is unknown, or the counter started again. */
static double
get_rate(const json_t *before, const json_t *after, const char *key, double seconds)
{
  double growth = ks_json_get_number(after, key) - ks_json_get_number(before, key);

  return growth >= 0 ? growth / seconds : NAN;
}

/* Intel's drivers keep totals only, whose growth gives the load and the power. */
static json_t *
read_sensors(KsMonitor *monitor)
{
  g_autoptr(json_t) before = monitor->totals;
  double then = monitor->totals_time;

  monitor->totals = ks_system_read_sensors(monitor->address);
  monitor->totals_time = ks_now();

  json_t *sample = json_copy(monitor->totals);
  double idle = get_rate(before, sample, "idle_seconds", monitor->totals_time - then);
  double watts = get_rate(before, sample, "energy_joules", monitor->totals_time - then);

  if (isfinite(idle))
    json_object_set_new(sample, "load_percent", json_real(round(100 * (1 - MIN(idle, 1)))));
  if (isfinite(watts) && json_object_get(sample, "power_watts") == NULL)
    json_object_set_new(sample, "power_watts", json_real(watts));
  json_object_del(sample, "idle_seconds");
  json_object_del(sample, "energy_joules");
  json_object_del(sample, "vendor_id");
  return sample;
}

static json_t *
ask_host(KsMonitor *monitor, GCancellable *cancellable)
{
  json_t *sample = NULL;

  if (monitor->worker == NULL)
    monitor->worker = ks_worker_new(monitor->host, NULL, NULL);
  if (monitor->worker != NULL)
    sample = ks_worker_call(monitor->worker, KS_OP_READINGS,
                            json_pack("{so}", "address", ks_json_text(monitor->address)), 0, NULL,
                            NULL, cancellable, NULL);
  if (sample == NULL)
    g_clear_pointer(&monitor->worker, ks_worker_free);
  return sample != NULL ? sample : json_object();
}

json_t *
ks_op_readings(const json_t *args, GData **kept, GCancellable *cancellable, GError **error)
{
  if (g_datalist_get_data(kept, "monitor") == NULL)
    g_datalist_set_data_full(kept, "monitor",
                             ks_monitor_new(NULL, ks_json_get_text(args, "address")),
                             (GDestroyNotify)ks_monitor_free);
  return ks_monitor_sample(g_datalist_get_data(kept, "monitor"), cancellable);
}

json_t *
ks_monitor_sample(KsMonitor *monitor, GCancellable *cancellable)
{
  if (monitor->host != NULL)
    return ask_host(monitor, cancellable);

  gboolean is_first = monitor->totals == NULL;
  json_t *sample = read_sensors(monitor);
  double vendor = ks_json_get_number(monitor->totals, "vendor_id");

  if (is_first && (json_object_get(monitor->totals, "idle_seconds") != NULL ||
                   json_object_get(monitor->totals, "energy_joules") != NULL)) {
    json_decref(sample);
    g_usleep(FIRST_INTERVAL);
    sample = read_sensors(monitor);
  }
  /* Starting NVML for another maker's card would wake a laptop's sleeping NVIDIA card. */
  if (isnan(vendor) || vendor == VENDOR_NVIDIA)
    add_nvml(monitor, sample, cancellable);
  return sample;
}
