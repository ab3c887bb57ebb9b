/* Shared by the wire's two directions. */
#pragma once

#include "ipc/remote/ks-store.h"
#include "ipc/remote/ks-wire.h"

struct KsWire {
  GInputStream *input;
  GOutputStream *output;
  KsSide side;
  const KsWireHandlers *handlers;
  gpointer data;
  GCancellable *ending;
  GThread *reader, *writer, *ticker;

  GMutex lock; /* of the rest */
  GCond changed;
  KsStore *store;
  GQueue frames; /* waiting to be written */
  gsize queued;  /* their bytes */
  double heard;  /* 0 until the other side has spoken */
};

/* With the lock held. Consumes `body`. */
void ks_wire_queue(KsWire *self, KsFrameKind kind, guint32 channel, json_t *body);

/* The reader's thread. */
gpointer ks_wire_read(gpointer data);
