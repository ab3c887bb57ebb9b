/* A launch's times. CUDA gives only the time between two events, so one is queued on either side.
 */
#pragma once

#include "runner/ks-backend.h"

KsDriverStatus ks_event_begin(KsEvent **event);
KsDriverStatus ks_event_end(KsEvent *event);
/* For its beginning, which is all that a mark has. */
KsDriverStatus ks_event_await(KsEvent *mark);
KsDriverStatus ks_event_read_stamps(KsEvent *event, KsStamps *stamps);
void ks_event_release(KsEvent *event);
