/* A link to another computer, on which ks-relay.h answers. Devices name their computer, and find
 * its link here. Only ks_host_connect() ever connects. Any thread may call any of these. */
#pragma once

#include "ipc/remote/ks-computers.h"
#include "ipc/remote/ks-wire.h"

typedef struct KsHost KsHost;

/* Blocks, for as long as the user takes to log in and Slurm to grant the job. `on_queued` may be
 * NULL, and is called in the same thread if Slurm makes it wait. */
KsHost *ks_host_connect(const KsComputer *computer, void (*on_queued)(gpointer data), gpointer data,
                        GCancellable *cancellable, GError **error);
KsHost *ks_host_ref(KsHost *self);
void ks_host_unref(KsHost *self);

/* Makes it the link of its name, in place of any other. */
void ks_host_publish(KsHost *self);

/* Ends the link of that name, and all that runs there. */
void ks_host_disconnect(const char *name);

/* Fails with KS_ERROR_LINK if there is none, or it has ended. */
KsHost *ks_host_find(const char *name, GError **error);

/* The same as a check, which NULL passes: that is this computer. */
gboolean ks_host_check(const char *name, GError **error);

const KsComputer *ks_host_get_computer(const KsHost *self);

/* The server's first message; see ks-frames.c. */
const json_t *ks_host_get_hello(const KsHost *self);

/* Of a cluster's allocation; otherwise NaN. */
double ks_host_get_seconds_left(const KsHost *self);

/* For ks-remote-worker.c. `inbox` gets the channel's KsWireMessage items. */
guint32 ks_host_open_channel(KsHost *self, GAsyncQueue *inbox);
void ks_host_close_channel(KsHost *self, guint32 channel);
KsWire *ks_host_get_wire(const KsHost *self);
gboolean ks_host_check_link(KsHost *self, GError **error);

/* Says that it is being used, and makes room for more arrays. */
void ks_host_touch(KsHost *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsHost, ks_host_unref)
