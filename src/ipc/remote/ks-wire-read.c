/* What the wire receives. It comes from another computer, so nothing in it is believed. */
#include "ipc/remote/ks-cargo.h"
#include "ipc/remote/ks-wire-private.h"

#define MOST_BEFORE_GREETING 65536
#define MOST_ARRAYS 512 /* on their way to messages, over all channels */

/* What has come for a channel's next message. */
typedef struct {
  GPtrArray *arrays;
  char *id;   /* of the last of them, until that is whole */
  gsize done; /* of its bytes */
  guint64 bytes;
} Inbox;

typedef struct {
  KsWire *wire;
  GHashTable *inboxes;
  gboolean has_hello;
  GError *error;
} Reader;

static void
inbox_free(gpointer data)
{
  Inbox *inbox = data;

  g_ptr_array_unref(inbox->arrays);
  g_free(inbox->id);
  g_free(inbox);
}

static gboolean
refuse(Reader *reader)
{
  return ks_fail(&reader->error, KS_ERROR_LINK, "%s", _("It sent a damaged message."));
}

static gboolean
read_all(Reader *reader, gpointer bytes, gsize size)
{
  KsWire *wire = reader->wire;

  for (gsize done = 0; done < size;) {
    gssize count =
        g_input_stream_read(wire->input, (char *)bytes + done, size - done, wire->ending, NULL);

    if (count <= 0)
      return FALSE;
    done += count;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wire->lock);
    wire->heard = reader->has_hello ? ks_now() : 0;
  }
  return TRUE;
}

static gboolean
skip_to_greeting(Reader *reader)
{
  g_autoptr(GString) text = g_string_new(NULL);
  gsize length = strlen(KS_GREETING);

  for (char byte; text->len < MOST_BEFORE_GREETING;) {
    if (!read_all(reader, &byte, 1))
      return FALSE;
    g_string_append_c(text, byte);
    if (text->len >= length && memcmp(text->str + text->len - length, KS_GREETING, length) == 0)
      return TRUE;
  }
  return refuse(reader);
}

static gboolean
has_room(const Reader *reader)
{
  GHashTableIter iter;
  gpointer inbox;
  guint count = 0;

  for (g_hash_table_iter_init(&iter, reader->inboxes); g_hash_table_iter_next(&iter, NULL, &inbox);)
    count += ((Inbox *)inbox)->arrays->len;
  return count < MOST_ARRAYS;
}

static gboolean
begin_array(Reader *reader, KsFrameKind kind, Inbox *inbox, const json_t *body)
{
  const char *id = ks_json_get_text(body, "id");
  gsize bytes = ks_json_get_int(body, "bytes");
  KsArray *array = NULL;

  if (!has_room(reader))
    return refuse(reader);
  if (kind == KS_FRAME_SAME_ARRAY) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->wire->lock);

    if ((array = ks_store_find(reader->wire->store, id)) == NULL)
      return refuse(reader);
    g_ptr_array_add(inbox->arrays, ks_array_ref(array));
    return TRUE;
  }
  if ((array = ks_array_new(KS_UINT8, &(KsShape){1, {bytes}}, &reader->error)) == NULL)
    return FALSE;
  g_ptr_array_add(inbox->arrays, array);
  inbox->id = bytes > 0 ? g_strdup(id) : NULL;
  inbox->done = 0;
  return TRUE;
}

static gboolean
read_piece(Reader *reader, KsFrameKind kind, Inbox *inbox, gsize length)
{
  if (inbox->id == NULL)
    return refuse(reader);

  KsArray *array = inbox->arrays->pdata[inbox->arrays->len - 1];
  guint8 *piece = (guint8 *)array->data + inbox->done;
  gsize size = MIN(KS_PIECE_BYTES, array->count - inbox->done);
  g_autofree guint8 *packed = kind == KS_FRAME_PACKED_PIECE ? g_malloc(length + 1) : NULL;

  if (packed == NULL && length != size)
    return refuse(reader);
  ks_shared_claim(array->shared, inbox->done,
                  inbox->done % KS_SHARED_PIECE == 0 ? KS_SHARED_PIECE : 0);
  if (!read_all(reader, packed != NULL ? packed : piece, length))
    return FALSE;
  if (packed != NULL && !ks_cargo_unpack(packed, length, piece, size))
    return refuse(reader);
  inbox->bytes += length;
  if ((inbox->done += size) == array->count) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->wire->lock);

    ks_store_add(reader->wire->store, inbox->id, array, TRUE);
    g_clear_pointer(&inbox->id, g_free);
  }
  return TRUE;
}

static void
forget(KsWire *wire, json_t *body)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wire->lock);

  ks_store_forget(wire->store, ks_json_get_text(body, "id"));
  if (wire->side == KS_SIDE_SERVER)
    ks_wire_queue(wire, KS_FRAME_FORGET, 0, json_incref(body));
}

static Inbox *
ensure_inbox(Reader *reader, guint32 channel)
{
  Inbox *inbox = g_hash_table_lookup(reader->inboxes, GUINT_TO_POINTER(channel));

  if (inbox == NULL) {
    inbox = g_memdup2(&(Inbox){ks_array_list_new()}, sizeof *inbox);
    g_hash_table_insert(reader->inboxes, GUINT_TO_POINTER(channel), inbox);
  }
  return inbox;
}

static gboolean
read_frame(Reader *reader)
{
  KsWire *wire = reader->wire;
  guint32 head[3];

  if (!read_all(reader, head, sizeof head))
    return FALSE;

  guint32 kind = GUINT32_FROM_LE(head[0]), channel = GUINT32_FROM_LE(head[1]),
          length = GUINT32_FROM_LE(head[2]);
  if (!ks_frame_is_allowed(kind, length,
                           wire->side == KS_SIDE_CLIENT ? KS_SIDE_SERVER : KS_SIDE_CLIENT) ||
      reader->has_hello == (kind == KS_FRAME_HELLO))
    return refuse(reader);
  reader->has_hello = TRUE;
  if (ks_frame_is_binary(kind))
    return read_piece(reader, kind, ensure_inbox(reader, channel), length);

  g_autofree char *text = g_malloc(length + 1);
  if (!read_all(reader, text, length))
    return FALSE;

  g_autoptr(json_t) body = ks_frame_parse(kind, text, length);
  if (body == NULL)
    return refuse(reader);
  if (kind == KS_FRAME_FORGET)
    forget(wire, body);
  if (kind == KS_FRAME_FORGET || kind == KS_FRAME_PING)
    return TRUE;

  /* Only closing may cut an array short. */
  Inbox *inbox = ensure_inbox(reader, channel);
  if (inbox->id != NULL && kind != KS_FRAME_CLOSE)
    return refuse(reader);
  if (kind == KS_FRAME_ARRAY || kind == KS_FRAME_SAME_ARRAY)
    return begin_array(reader, kind, inbox, body);
  if (!ks_cargo_load(body, inbox->arrays))
    return refuse(reader);

  KsWireMessage message = {kind, channel, g_steal_pointer(&body), g_ptr_array_ref(inbox->arrays),
                           inbox->bytes};
  g_hash_table_remove(reader->inboxes, GUINT_TO_POINTER(channel));
  wire->handlers->on_message(g_memdup2(&message, sizeof message), wire->data);
  return TRUE;
}

gpointer
ks_wire_read(gpointer data)
{
  KsWire *wire = data;
  Reader reader = {wire, g_hash_table_new_full(NULL, NULL, NULL, inbox_free),
                   .has_hello = wire->side == KS_SIDE_SERVER};

  if (reader.has_hello || skip_to_greeting(&reader)) {
    while (read_frame(&reader))
      continue;
  }
  ks_wire_end(wire);
  g_hash_table_unref(reader.inboxes);
  wire->handlers->on_end(reader.error, wire->data);
  g_clear_error(&reader.error);
  return NULL;
}
