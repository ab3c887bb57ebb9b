#include "run/ks-spare.h"

#include "run/ks-build.h"

/* It holds some of the card's memory, which others may want. */
#define KEPT_SECONDS 300
#define POLL_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)

static GMutex lock;
static GCond changed;
static const KsDevice *kept_for; /* NULL if nobody keeps one */
static KsWorker *spare;          /* NULL while it opens */

static void
wait_briefly(void)
{
  g_cond_wait_until(&changed, &lock, g_get_monotonic_time() + POLL_MICROSECONDS);
}

static KsWorker *
open_worker(const KsDevice *device, GCancellable *cancellable)
{
  g_autoptr(KsWorker) worker = ks_worker_new(NULL, (const char *const *)device->environment, NULL);

  return worker != NULL && ks_build_open_device(worker, device, cancellable)
             ? g_steal_pointer(&worker)
             : NULL;
}

void
ks_spare_keep(const KsDevice *device, GCancellable *cancellable)
{
  g_autoptr(KsWorker) worker = NULL;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  double end = ks_now() + KEPT_SECONDS;

  if (kept_for != NULL)
    return;
  kept_for = device;
  g_mutex_unlock(&lock);
  worker = open_worker(device, cancellable);
  g_mutex_lock(&lock);

  spare = g_steal_pointer(&worker);
  g_cond_broadcast(&changed);
  while (spare != NULL && ks_now() < end && !g_cancellable_is_cancelled(cancellable))
    wait_briefly();
  worker = g_steal_pointer(&spare);
  kept_for = NULL;
}

static gboolean
is_kept_for(const KsDevice *device)
{
  return kept_for != NULL && device->host.name == NULL && g_str_equal(kept_for->id, device->id);
}

KsWorker *
ks_spare_take(const KsDevice *device, GCancellable *cancellable)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

  while (is_kept_for(device) && spare == NULL && !g_cancellable_is_cancelled(cancellable))
    wait_briefly();
  if (!is_kept_for(device) || spare == NULL)
    return NULL;
  g_debug("run: taking the spare worker");
  return g_steal_pointer(&spare);
}
