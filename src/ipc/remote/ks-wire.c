/* The wire's life, and what it sends. */
#include "ipc/remote/ks-cargo.h"
#include "ipc/remote/ks-wire-private.h"

/* Little is queued, so that other channels, and a cancel, do not wait long behind an array. */
#define MOST_QUEUED (4 * KS_PIECE_BYTES)
#define POLL_MICROSECONDS 20000

typedef struct {
  guint32 head[3];
  GBytes *payload;
} Frame;

static void
frame_free(gpointer data)
{
  g_bytes_unref(((Frame *)data)->payload);
  g_free(data);
}

void
ks_wire_message_free(KsWireMessage *message)
{
  json_decref(message->body);
  g_ptr_array_unref(message->arrays);
  g_free(message);
}

/* Takes the payload. */
static void
queue_bytes(KsWire *self, KsFrameKind kind, guint32 channel, GBytes *payload)
{
  gsize size = g_bytes_get_size(payload);
  Frame frame = {{GUINT32_TO_LE(kind), GUINT32_TO_LE(channel), GUINT32_TO_LE(size)}, payload};

  g_queue_push_tail(&self->frames, g_memdup2(&frame, sizeof frame));
  self->queued += size;
  g_cond_broadcast(&self->changed);
}

void
ks_wire_queue(KsWire *self, KsFrameKind kind, guint32 channel, json_t *body)
{
  char *text = ks_json_to_string(body, FALSE);

  json_decref(body);
  queue_bytes(self, kind, channel, g_bytes_new_take(text, strlen(text)));
}

static Frame *
await_frame(KsWire *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  while (self->frames.length == 0 && !g_cancellable_is_cancelled(self->ending))
    g_cond_wait(&self->changed, &self->lock);

  Frame *frame = g_queue_pop_head(&self->frames);
  self->queued -= frame != NULL ? g_bytes_get_size(frame->payload) : 0;
  g_cond_broadcast(&self->changed);
  return frame;
}

/* After a failure it only stops: the reader gets to the end by itself, and may learn why. */
static gpointer
write_frames(gpointer data)
{
  KsWire *self = data;
  gboolean is_open = self->side == KS_SIDE_CLIENT ||
                     g_output_stream_write_all(self->output, KS_GREETING, strlen(KS_GREETING), NULL,
                                               self->ending, NULL);

  for (Frame *frame; is_open && (frame = await_frame(self)) != NULL;) {
    GOutputVector parts[] = {
        {frame->head, sizeof frame->head},
        {g_bytes_get_data(frame->payload, NULL), g_bytes_get_size(frame->payload)}};

    is_open = g_output_stream_writev_all(self->output, parts, G_N_ELEMENTS(parts), NULL,
                                         self->ending, NULL);
    frame_free(frame);
  }
  return NULL;
}

/* FALSE once the wire has ended, or should. */
static gboolean
await_ping(KsWire *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  double due = ks_now() + KS_PING_SECONDS;

  while (!g_cancellable_is_cancelled(self->ending) && ks_now() < due) {
    if (self->heard > 0 && ks_now() - self->heard > KS_SILENCE_SECONDS)
      return FALSE;
    g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + G_USEC_PER_SEC / 2);
  }
  if (self->frames.length == 0)
    ks_wire_queue(self, KS_FRAME_PING, 0, json_object());
  return !g_cancellable_is_cancelled(self->ending);
}

static gpointer
tick(gpointer data)
{
  KsWire *self = data;

  while (await_ping(self)) {
    if (self->handlers->on_tick != NULL)
      self->handlers->on_tick(self->data);
  }
  ks_wire_end(self);
  return NULL;
}

KsWire *
ks_wire_new(GInputStream *input, GOutputStream *output, KsSide side, const KsWireHandlers *handlers,
            gpointer data)
{
  KsWire *self = g_new(KsWire, 1);

  *self = (KsWire){g_object_ref(input),
                   g_object_ref(output),
                   side,
                   handlers,
                   data,
                   g_cancellable_new(),
                   .store = ks_store_new(),
                   .heard = side == KS_SIDE_SERVER ? ks_now() : 0};
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  self->writer = g_thread_new("wire-writer", write_frames, self);
  self->ticker = g_thread_new("wire-ticker", tick, self);
  self->reader = g_thread_new("wire-reader", ks_wire_read, self);
  return self;
}

void
ks_wire_end(KsWire *self)
{
  g_cancellable_cancel(self->ending);

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_cond_broadcast(&self->changed);
}

void
ks_wire_free(KsWire *self)
{
  ks_wire_end(self);
  g_thread_join(self->reader);
  g_thread_join(self->writer);
  g_thread_join(self->ticker);
  g_queue_clear_full(&self->frames, frame_free);
  ks_store_free(self->store);
  g_object_unref(self->ending);
  g_object_unref(self->input);
  g_object_unref(self->output);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
  g_free(self);
}

/* With the lock held. */
static gboolean
await_room(KsWire *self, GCancellable *cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled(cancellable, error)) {
    if (g_cancellable_is_cancelled(self->ending))
      return ks_fail(error, KS_ERROR_LINK, "%s", _("The link was lost."));
    if (self->queued < MOST_QUEUED)
      return TRUE;
    g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + POLL_MICROSECONDS);
  }
  return FALSE;
}

/* Whether it has to be sent. */
static gboolean
announce(KsWire *self, guint32 channel, const char *id, KsArray *array)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  gboolean is_new = !ks_store_is_shared(self->store, id);

  ks_wire_queue(self, is_new ? KS_FRAME_ARRAY : KS_FRAME_SAME_ARRAY, channel,
                json_pack("{ss sI}", "id", id, "bytes", (json_int_t)ks_array_bytes(array)));
  return is_new;
}

static gboolean
send_array(KsWire *self, guint32 channel, KsArray *array, guint64 *sent, GCancellable *cancellable,
           GError **error)
{
  g_autofree char *id = ks_cargo_dup_id(array);
  gsize total = announce(self, channel, id, array) ? ks_array_bytes(array) : 0;

  for (gsize done = 0; done < total; done += KS_PIECE_BYTES) {
    const guint8 *piece = (const guint8 *)array->data + done;
    gsize size = MIN(KS_PIECE_BYTES, total - done);
    g_autoptr(GBytes) packed = ks_cargo_pack(piece, size);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

    if (!await_room(self, cancellable, error))
      return FALSE;
    *sent += packed != NULL ? g_bytes_get_size(packed) : size;
    if (packed != NULL)
      queue_bytes(self, KS_FRAME_PACKED_PIECE, channel, g_steal_pointer(&packed));
    else
      queue_bytes(self, KS_FRAME_PIECE, channel,
                  g_bytes_new_with_free_func(piece, size, (GDestroyNotify)ks_array_unref,
                                             ks_array_ref(array)));
    if (done + size == total)
      ks_store_add(self->store, id, array, FALSE);
  }
  return TRUE;
}

gboolean
ks_wire_send(KsWire *self, KsFrameKind kind, guint32 channel, json_t *body, guint64 *sent,
             GCancellable *cancellable, GError **error)
{
  g_autoptr(GPtrArray) arrays = ks_array_list_new();
  g_autoptr(json_t) given = body, plain = ks_cargo_unload(given, arrays, error);
  guint64 ignored = 0;

  if (plain == NULL)
    return FALSE;
  ks_foreach (KsArray, array, arrays) {
    if (!send_array(self, channel, array, sent != NULL ? sent : &ignored, cancellable, error))
      return FALSE;
  }

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  ks_wire_queue(self, kind, channel, g_steal_pointer(&plain));
  return TRUE;
}

void
ks_wire_trim(KsWire *self, guint64 room)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  for (char *id; (id = ks_store_give_up(self->store, room)) != NULL; g_free(id))
    ks_wire_queue(self, KS_FRAME_FORGET, 0, json_pack("{ss}", "id", id));
}
