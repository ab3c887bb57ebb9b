#include "runner/backends/cuda/ks-events.h"

#include "runner/backends/cuda/ks-driver.h"

#include <math.h>

struct KsEvent {
  KsCuObject *start, *end;
  KsEvent *next_spare;
};

/* They are used again, so that making them is no part of a sample's time. */
static KsEvent *spares;
static guint n_in_use;
static const KsEvent *first; /* of an execution; it keeps its times until the next begins */

KsDriverStatus
ks_event_begin(KsEvent **event)
{
  KsDriverStatus status = KS_DRIVER_OK;

  if (spares == NULL) {
    spares = g_new0(KsEvent, 1);
    if ((status = ks_cu.EventCreate(&spares->start, 0)) == KS_DRIVER_OK)
      status = ks_cu.EventCreate(&spares->end, 0);
  }
  *event = spares;
  spares = spares->next_spare;
  first = n_in_use++ == 0 ? *event : first;
  return status == KS_DRIVER_OK ? ks_cu.EventRecord((*event)->start, ks_cu.stream) : status;
}

KsDriverStatus
ks_event_end(KsEvent *event)
{
  return ks_cu.EventRecord(event->end, ks_cu.stream);
}

KsDriverStatus
ks_event_await(KsEvent *mark)
{
  return ks_cu.StreamWaitEvent(ks_cu.stream, mark->start, 0);
}

KsDriverStatus
ks_event_read_stamps(KsEvent *event, KsStamps *stamps)
{
  float since_first = 0, lasted = 0; /* in milliseconds */
  KsDriverStatus status = ks_cu.EventElapsedTime(&lasted, event->start, event->end);

  if (status == KS_DRIVER_OK && event != first)
    status = ks_cu.EventElapsedTime(&since_first, first->start, event->start);
  /* A stamp of 0 is none. */
  stamps->queued = stamps->start = 1 + llround(1e6 * since_first);
  stamps->end = stamps->start + llround(1e6 * lasted);
  return status;
}

void
ks_event_release(KsEvent *event)
{
  event->next_spare = spares;
  spares = event;
  n_in_use--;
}
