/* A worker on another computer, behind the calls of ks-worker.h. Its time limits are kept there, so
 * that a slow network is never blamed on a kernel. */
#pragma once

#include "ipc/ks-worker.h"
#include "ipc/remote/ks-host.h"

/* The one request that is no sign of use. */
#define KS_OP_READINGS "readings"

typedef struct {
  KsHost *host;
  json_t *environment;
  guint32 channel; /* 0 once it has been closed */
  GAsyncQueue *inbox;
  KsWireMessage *reply; /* the last, or NULL */
  KsTraffic traffic;
} KsRemoteWorker;

KsRemoteWorker *ks_remote_worker_new(KsHost *host, const char *const *environment);
void ks_remote_worker_free(KsRemoteWorker *self);
json_t *ks_remote_worker_call(KsRemoteWorker *self, const char *op, json_t *args, double timeout,
                              KsEventFunc on_event, gpointer data, GCancellable *cancellable,
                              GError **error);

/* Of the last reply, as ks-frames.c lists it; NULL if there was none. */
#define ks_remote_worker_get_reply(self) ((self)->reply != NULL ? (self)->reply->body : NULL)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsRemoteWorker, ks_remote_worker_free)
