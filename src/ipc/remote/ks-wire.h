/* Messages with arrays over a pair of streams, on many channels at once, as ks-frames.h defines
 * them. It has threads of its own, pings, and ends when the other side falls silent. */
#pragma once

#include "array/ks-array.h"
#include "ipc/remote/ks-frames.h"

typedef struct KsWire KsWire;

typedef struct {
  KsFrameKind kind;
  guint32 channel;
  json_t *body;
  GPtrArray *arrays; /* KsArray: they keep those of the body alive */
  guint64 bytes;     /* of those, as they travelled */
} KsWireMessage;

void ks_wire_message_free(KsWireMessage *message);

typedef struct {
  /* Takes the message, and must not block. */
  void (*on_message)(KsWireMessage *message, gpointer data);
  /* Optional. With each ping. */
  void (*on_tick)(gpointer data);
  /* The last call. `cause` is NULL if the other side only fell silent or hung up. */
  void (*on_end)(const GError *cause, gpointer data);
} KsWireHandlers;

/* `handlers` is static, and is called in the wire's threads. A server's first frame must be its
 * hello, for which a client waits without a limit. */
KsWire *ks_wire_new(GInputStream *input, GOutputStream *output, KsSide side,
                    const KsWireHandlers *handlers, gpointer data);

/* Any thread may call these, and more than once. */
void ks_wire_end(KsWire *self);

/* Ends it, and waits for its threads. */
void ks_wire_free(KsWire *self);

/* Consumes `body`. It blocks only while arrays are sent, and adds their bytes to `sent`, which may
 * be NULL. One thread sends on a channel at a time; after a failure it may only close that. */
gboolean ks_wire_send(KsWire *self, KsFrameKind kind, guint32 channel, json_t *body, guint64 *sent,
                      GCancellable *cancellable, GError **error);

/* For a client: both sides drop arrays until the rest fit in `room` bytes. */
void ks_wire_trim(KsWire *self, guint64 room);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsWireMessage, ks_wire_message_free)
