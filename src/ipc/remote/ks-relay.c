#include "ipc/remote/ks-relay.h"

#include "base/ks-config.h"
#include "base/ks-paths.h"
#include "ipc/ks-worker.h"
#include "ipc/remote/ks-wire.h"

#define MOST_CHANNELS 128

typedef struct {
  KsWire *wire;
  const KsRelayOp *ops;

  GMutex lock;
  GCond changed;
  GHashTable *channels;
  guint n_threads, n_closing;
  gboolean has_ended;
} Relay;

typedef struct {
  Relay *relay;
  guint32 number;
  GAsyncQueue *calls; /* KsWireMessage; the last is the one that closes it */
  GCancellable *closing;
  KsWorker *worker;
  GData *kept;
} Channel;

static void
pass_event(const json_t *event, gpointer data)
{
  const Channel *channel = data;

  ks_wire_send(channel->relay->wire, KS_FRAME_EVENT, channel->number,
               json_pack("{sO}", "event", event), NULL, NULL, NULL);
}

/* The client does not wait for a worker to let go of its device, so the next one does. */
static void
await_closings(Channel *channel)
{
  Relay *relay = channel->relay;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->lock);

  while (relay->n_closing > 0 && !g_cancellable_is_cancelled(channel->closing))
    g_cond_wait(&relay->changed, &relay->lock);
}

static json_t *
run(Channel *channel, const json_t *call, GError **error)
{
  const char *name = ks_json_get_text(call, "op");
  json_t *args = json_object_get(call, "args");

  for (const KsRelayOp *op = channel->relay->ops; op->name != NULL; op++) {
    if (g_str_equal(op->name, name))
      return op->run(args, &channel->kept, channel->closing, error);
  }
  if (channel->worker == NULL) {
    g_auto(GStrv) environment = ks_json_dup_strv(call, "environment");

    await_closings(channel);
    if ((channel->worker = ks_worker_new(NULL, (const char *const *)environment, error)) == NULL)
      return NULL;
  }
  return ks_worker_call(channel->worker, name, json_incref(args),
                        ks_json_get_number(call, "timeout"), pass_event, channel, channel->closing,
                        error);
}

static void
answer(Channel *channel, const json_t *call)
{
  g_autoptr(GError) error = NULL;
  double began = ks_now();
  g_autoptr(json_t) value = run(channel, call, &error);
  KsWorker *worker = channel->worker;
  guint64 dropped = 0;
  g_autofree char *output = worker != NULL ? ks_worker_dup_output(worker, &dropped) : g_strdup("");
  g_autoptr(json_t) reply = json_pack(
      "{si ss sI sf}", "ending", worker != NULL ? ks_worker_get_ending(worker) : KS_ENDING_NONE,
      "output", output, "dropped", (json_int_t)dropped, "seconds", ks_now() - began);

  if (value != NULL) {
    json_t *whole = json_copy(reply);

    json_object_set(whole, "value", value);
    if (ks_wire_send(channel->relay->wire, KS_FRAME_REPLY, channel->number, whole, NULL,
                     channel->closing, &error))
      return;
  }
  if (g_cancellable_is_cancelled(channel->closing))
    return;
  json_object_update_new(reply, json_pack("{si so}", "code",
                                          error->domain == KS_ERROR ? error->code : KS_ERROR_FAILED,
                                          "message", ks_json_text(error->message)));
  ks_wire_send(channel->relay->wire, KS_FRAME_REPLY, channel->number, g_steal_pointer(&reply), NULL,
               NULL, NULL);
}

static gpointer
serve_channel(gpointer data)
{
  g_autofree Channel *channel = data;
  Relay *relay = channel->relay;

  for (;;) {
    g_autoptr(KsWireMessage) message = g_async_queue_pop(channel->calls);

    if (message->kind == KS_FRAME_CLOSE)
      break;
    answer(channel, message->body);
  }
  g_clear_pointer(&channel->worker, ks_worker_free);
  g_datalist_clear(&channel->kept);
  ks_wire_send(relay->wire, KS_FRAME_CLOSE, channel->number, json_object(), NULL, NULL, NULL);

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->lock);
  g_async_queue_unref(channel->calls);
  g_object_unref(channel->closing);
  relay->n_threads--;
  relay->n_closing--;
  g_cond_broadcast(&relay->changed);
  return NULL;
}

/* With the lock held; the channel must then leave the table. */
static gboolean
close_channel(gpointer number, gpointer data, gpointer unused)
{
  Channel *channel = data;
  KsWireMessage last = {KS_FRAME_CLOSE, .arrays = ks_array_list_new()};

  channel->relay->n_closing++;
  g_cancellable_cancel(channel->closing);
  g_async_queue_push(channel->calls, g_memdup2(&last, sizeof last));
  g_cond_broadcast(&channel->relay->changed);
  return TRUE;
}

static Channel *
open_channel(Relay *relay, guint32 number)
{
  Channel *channel = g_new(Channel, 1);

  *channel = (Channel){relay, number, g_async_queue_new(), g_cancellable_new()};
  g_hash_table_insert(relay->channels, GUINT_TO_POINTER(number), channel);
  relay->n_threads++;
  g_thread_unref(g_thread_new("channel", serve_channel, channel));
  return channel;
}

static void
on_message(KsWireMessage *given, gpointer data)
{
  g_autoptr(KsWireMessage) message = given;
  Relay *relay = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->lock);
  gpointer number = GUINT_TO_POINTER(message->channel);
  Channel *channel = g_hash_table_lookup(relay->channels, number);

  if (channel == NULL && message->kind == KS_FRAME_CALL && relay->n_threads < MOST_CHANNELS)
    channel = open_channel(relay, message->channel);
  if (channel == NULL) {
    ks_wire_send(relay->wire, KS_FRAME_CLOSE, message->channel, json_object(), NULL, NULL, NULL);
  } else if (message->kind == KS_FRAME_CALL) {
    g_async_queue_push(channel->calls, g_steal_pointer(&message));
  } else {
    g_hash_table_remove(relay->channels, number);
    close_channel(number, channel, NULL);
  }
}

static void
on_end(const GError *cause, gpointer data)
{
  Relay *relay = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->lock);

  if (cause != NULL)
    g_printerr("%s\n", cause->message);
  g_hash_table_foreach_remove(relay->channels, close_channel, NULL);
  relay->has_ended = TRUE;
  g_cond_broadcast(&relay->changed);
}

const char *const ks_driver_cache_variables[] = {"POCL_CACHE_DIR",        "CUDA_CACHE_PATH",
                                                 "NEO_CACHE_DIR",         "AMD_COMGR_CACHE_DIR",
                                                 "MESA_SHADER_CACHE_DIR", NULL};

static char *
redirect_caches(void)
{
  char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);

  for (gsize i = 0; folder != NULL && ks_driver_cache_variables[i] != NULL; i++)
    g_setenv(ks_driver_cache_variables[i], folder, TRUE);
  return folder;
}

void
ks_relay_serve(GInputStream *input, GOutputStream *output, const KsRelayOp *ops, json_t *about)
{
  static const KsWireHandlers handlers = {on_message, NULL, on_end};
  g_autofree char *caches = redirect_caches();
  Relay relay = {.ops = ops, .channels = g_hash_table_new(NULL, NULL)};
  json_t *hello = json_pack("{si ss sI}", "protocol", KS_PROTOCOL, "version", KS_VERSION, "memory",
                            (json_int_t)ks_platform_count_spare_memory());

  json_object_update(hello, about);
  g_mutex_init(&relay.lock);
  g_cond_init(&relay.changed);
  g_mutex_lock(&relay.lock);
  relay.wire = ks_wire_new(input, output, KS_SIDE_SERVER, &handlers, &relay);
  ks_wire_send(relay.wire, KS_FRAME_HELLO, 0, hello, NULL, NULL, NULL);
  while (!relay.has_ended || relay.n_threads > 0)
    g_cond_wait(&relay.changed, &relay.lock);
  g_mutex_unlock(&relay.lock);

  ks_wire_free(relay.wire);
  g_hash_table_unref(relay.channels);
  g_cond_clear(&relay.changed);
  g_mutex_clear(&relay.lock);
  if (caches != NULL)
    ks_path_remove_tree(caches);
}
