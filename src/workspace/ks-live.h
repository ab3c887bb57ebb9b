/* The live picture. Once the user has asked for a run, a warm worker executes the open experiment
 * after each change, untimed. Its links are numbered from 0; what is no chain has one. Emits
 * "changed" when one of the answers below may have, and "refused" with a KS_WATCHDOG_LIKELY error
 * if that has stopped a run that the user asked for. */
#pragma once

#include "array/ks-peek.h"
#include "model/result/ks-result.h"
#include "workspace/ks-job.h"

#define KS_TYPE_LIVE (ks_live_get_type())
G_DECLARE_FINAL_TYPE(KsLive, ks_live, KS, LIVE, GObject)

typedef enum {
  KS_LIVE_CURRENT, /* every result is that of the form as it is */
  KS_LIVE_WORKING,
  KS_LIVE_FAILED,
  /* In the rest, it waits to be asked. */
  KS_LIVE_UNASKED,
  KS_LIVE_EDITED, /* a source is not one that the user has run */
  KS_LIVE_SLOW,
} KsLiveState;

/* Run dispose on it before the workspace goes. */
KsLive *ks_live_new(KsWorkspace *workspace);

/* The user's asking: trusts the sources as they are, runs them, and follows later changes. With
 * `insists`, the user has overruled KS_WATCHDOG_LIKELY. */
void ks_live_run(KsLive *self, gboolean insists);

/* Follows changes from now on, as far as the sources are built in or have been run. */
void ks_live_follow(KsLive *self);

/* Stops, until it is asked again. */
void ks_live_cancel(KsLive *self);

/* The link that is in view. A newer change does not wait for those after it. */
void ks_live_watch(KsLive *self, guint link);

/* The plane of its output that is in view. From another computer, that comes first, as a draft. */
void ks_live_look(KsLive *self, const KsPeek *plane);

KsLiveState ks_live_get_state(KsLive *self);

/* While it is working, what it does; after a failure, why. Otherwise NULL. */
const char *ks_live_get_phase(KsLive *self);
const GError *ks_live_get_error(KsLive *self);

/* The last one with the present data, or NULL. */
KsResult *ks_live_get_result(KsLive *self, guint link);

/* Whether the result of that time is one of those, and of the form as it is. */
gboolean ks_live_is_current(KsLive *self, GDateTime *time);
