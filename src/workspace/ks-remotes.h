/* The other computers, their links and their devices. None is connected until the user asks. Emits
 * "changed" when any of them has, "ticked" each second while one is in use, and "connected" with a
 * KsRemote once its devices are there. */
#pragma once

#include "ipc/remote/ks-computers.h"
#include "machine/tree/ks-node.h"

#define KS_TYPE_REMOTES (ks_remotes_get_type())
G_DECLARE_FINAL_TYPE(KsRemotes, ks_remotes, KS, REMOTES, GObject)

typedef enum {
  KS_REMOTE_APART,
  KS_REMOTE_CONNECTING,
  KS_REMOTE_QUEUED,
  KS_REMOTE_CONNECTED,
  KS_REMOTE_FAILED, /* it could not connect, or the link has ended */
} KsRemoteState;

typedef struct {
  KsComputer *computer;
  KsRemoteState state;
  double since;       /* from ks_now() */
  KsNode *node;       /* its row, with its tree while it is connected */
  GPtrArray *devices; /* KsDevice; they outlast a lost link, so that the choice does */

  /*< private >*/
  GCancellable *connecting;
} KsRemote;

/* Running dispose on it ends all links. */
KsRemotes *ks_remotes_new(void);

/* KsRemote */
GPtrArray *ks_remotes_get_all(KsRemotes *self);

/* NULL for NULL, or an unknown name. */
KsRemote *ks_remotes_find(KsRemotes *self, const char *name);

/* Saves it, in place of any of its name, and connects. */
gboolean ks_remotes_add(KsRemotes *self, const KsComputer *computer, GError **error);
gboolean ks_remotes_remove(KsRemotes *self, const char *name, GError **error);

/* One that is connected is only scanned again. */
void ks_remotes_connect(KsRemotes *self, const char *name);
void ks_remotes_disconnect(KsRemotes *self, const char *name);

/* What the user must know of it now, such as a cluster's time left; otherwise NULL. */
char *ks_remote_dup_news(const KsRemote *remote);
