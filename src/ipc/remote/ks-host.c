#include "ipc/remote/ks-host.h"

#include "base/ks-config.h"
#include "ipc/remote/ks-ssh.h"

#include <math.h>

/* Then a cluster gets its allocation back, and any other computer drops its copy of the data. */
#define IDLE_SECONDS 600

/* Of the spare memory of whichever side has less. */
#define STORE_SHARE 0.2
#define LARGEST_STORE ((double)(4LL << 30))

#define MOST_PRINTED 4096
#define POLL_MICROSECONDS 50000

struct KsHost {
  KsComputer *computer;
  KsProcess *ssh;
  KsWire *wire;
  GThread *listener; /* to ssh's stderr */
  GCancellable *closing;
  json_t *hello; /* set once, before anyone else has this */
  double ends;
  guint64 room;

  GMutex lock; /* of the rest */
  GCond changed;
  GString *printed;
  gboolean has_ended, is_silent;
  char *why; /* it has ended, where that is more than a lost link */
  GHashTable *inboxes;
  guint32 n_channels;
  double used;
};

static GMutex registry_lock;
static GHashTable *registry;

static gpointer
listen_to_ssh(gpointer data)
{
  KsHost *self = data;
  char chunk[1024];
  gssize size = 1;

  while (size > 0) {
    size = g_input_stream_read(self->ssh->output, chunk, sizeof chunk, self->closing, NULL);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_string_append_len(self->printed, chunk, MAX(size, 0));
    if (self->printed->len > MOST_PRINTED)
      g_string_erase(self->printed, 0, (gssize)(self->printed->len - MOST_PRINTED));
    self->is_silent = size <= 0;
    g_cond_broadcast(&self->changed);
  }
  return NULL;
}

static void
on_message(KsWireMessage *given, gpointer data)
{
  g_autoptr(KsWireMessage) message = given;
  KsHost *self = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  GAsyncQueue *inbox = g_hash_table_lookup(self->inboxes, GUINT_TO_POINTER(message->channel));

  if (message->kind == KS_FRAME_HELLO) {
    self->hello = json_incref(message->body);
    g_cond_broadcast(&self->changed);
  } else if (inbox != NULL) {
    g_async_queue_push(inbox, g_steal_pointer(&message));
  }
}

static void
end(KsHost *self, const char *why)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  if (!self->has_ended)
    ks_set_string(&self->why, why);
  self->has_ended = TRUE;
  g_cond_broadcast(&self->changed);
  /* Before the greeting, ssh is ending by itself, and has yet to say why. */
  if (self->hello != NULL || why != NULL)
    ks_process_kill(self->ssh);
}

static double
get_idle_seconds(void)
{
  const char *text = g_getenv("KERNELSCOPE_IDLE_SECONDS");

  return text != NULL ? g_ascii_strtod(text, NULL) : IDLE_SECONDS;
}

static void
on_tick(gpointer data)
{
  KsHost *self = data;

  g_mutex_lock(&self->lock);
  gboolean is_idle = self->used > 0 && ks_now() - self->used > get_idle_seconds();
  g_mutex_unlock(&self->lock);

  if (is_idle && self->computer->is_cluster)
    end(self, _("It was idle, so its allocation was given back."));
  else if (is_idle)
    ks_wire_trim(self->wire, 0);
}

static void
on_end(const GError *cause, gpointer data)
{
  end(data, cause != NULL ? cause->message : NULL);
}

static void
clear(gpointer data)
{
  KsHost *self = data;

  ks_process_kill(self->ssh);
  g_cancellable_cancel(self->closing);
  ks_wire_free(self->wire);
  g_thread_join(self->listener);
  ks_process_free(self->ssh);
  g_object_unref(self->closing);
  ks_computer_free(self->computer);
  json_decref(self->hello);
  g_string_free(self->printed, TRUE);
  g_free(self->why);
  g_hash_table_unref(self->inboxes);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
}

KsHost *
ks_host_ref(KsHost *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
ks_host_unref(KsHost *self)
{
  g_atomic_rc_box_release_full(self, clear);
}

static char *
dup_printed(const KsHost *self)
{
  g_autoptr(json_t) holder = json_pack("{so}", "text", ks_json_text(self->printed->str));

  return g_strstrip(ks_json_dup_shown(holder, "text", MOST_PRINTED));
}

static gboolean
await_hello(KsHost *self, void (*on_queued)(gpointer), gpointer data, GCancellable *cancellable,
            GError **error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  double last_words = INFINITY;

  while (self->hello == NULL && !(self->has_ended && (self->is_silent || ks_now() > last_words))) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    if (self->has_ended)
      last_words = MIN(last_words, ks_now() + KS_ANSWER_SECONDS);
    if (on_queued != NULL && strstr(self->printed->str, "queued and waiting") != NULL) {
      on_queued(data);
      on_queued = NULL;
    }
    g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + POLL_MICROSECONDS);
  }

  g_autofree char *printed = dup_printed(self);
  if (self->hello == NULL)
    ks_ssh_explain(self->computer, self->why != NULL ? self->why : printed, error);
  return self->hello != NULL;
}

static gboolean
check_version(const KsHost *self, GError **error)
{
  g_autofree char *version = ks_json_dup_shown(self->hello, "version", 40);
  g_autofree char *advice = ks_ssh_dup_install_advice(self->computer);

  return (ks_json_get_int(self->hello, "protocol") == KS_PROTOCOL &&
          g_str_equal(version, KS_VERSION)) ||
         ks_fail(error, KS_ERROR_VERSION,
                 _("%s has another build of Kernelscope (%s) than this computer (%s). %s"),
                 self->computer->name, version, KS_VERSION, advice);
}

KsHost *
ks_host_connect(const KsComputer *computer, void (*on_queued)(gpointer data), gpointer data,
                GCancellable *cancellable, GError **error)
{
  static const KsWireHandlers handlers = {on_message, on_tick, on_end};
  KsProcess *ssh = ks_ssh_start(computer, error);

  if (ssh == NULL)
    return NULL;

  g_autoptr(KsHost) self = g_atomic_rc_box_new(KsHost);
  *self = (KsHost){
      ks_computer_copy(computer), ssh, .closing = g_cancellable_new(),
      .printed = g_string_new(NULL),
      .inboxes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_async_queue_unref)};
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  self->listener = g_thread_new("ssh", listen_to_ssh, self);
  self->wire = ks_wire_new(ssh->messages, ssh->requests, KS_SIDE_CLIENT, &handlers, self);
  if (!await_hello(self, on_queued, data, cancellable, error) || !check_version(self, error))
    return NULL;

  double spare = fmin((double)ks_json_get_int(self->hello, "memory"),
                      (double)ks_platform_count_spare_memory());
  self->room = (guint64)fmin(STORE_SHARE * spare, LARGEST_STORE);
  self->ends = computer->is_cluster
                   ? ks_now() + fmin(ks_json_get_number(self->hello, "seconds_left"),
                                     60.0 * computer->minutes)
                   : NAN;
  ks_host_touch(self);
  return g_steal_pointer(&self);
}

/* Takes `host`, which may be NULL. */
static void
replace(const char *name, KsHost *host)
{
  g_autofree char *old_name = NULL;
  g_autoptr(KsHost) old = NULL;

  g_mutex_lock(&registry_lock);
  if (registry == NULL)
    registry = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_steal_extended(registry, name, (gpointer *)&old_name, (gpointer *)&old);
  if (host != NULL)
    g_hash_table_insert(registry, g_strdup(name), host);
  g_mutex_unlock(&registry_lock);
  if (old != NULL && old != host)
    end(old, _("It was disconnected."));
}

void
ks_host_publish(KsHost *self)
{
  replace(self->computer->name, ks_host_ref(self));
}

void
ks_host_disconnect(const char *name)
{
  replace(name, NULL);
}

gboolean
ks_host_check_link(KsHost *self, GError **error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  const char *name = self->computer->name;

  if (!self->has_ended)
    return TRUE;
  if (self->why != NULL)
    return ks_fail(error, KS_ERROR_LINK, _("The link to %s has ended. %s"), name, self->why);
  if (ks_host_get_seconds_left(self) <= KS_SILENCE_SECONDS)
    return ks_fail(error, KS_ERROR_LINK, _("The time that Slurm granted on %s is up."), name);
  return ks_fail(error, KS_ERROR_LINK, _("The link to %s was lost. Your work is still here."),
                 name);
}

KsHost *
ks_host_find(const char *name, GError **error)
{
  g_mutex_lock(&registry_lock);
  g_autoptr(KsHost) host = registry != NULL ? g_hash_table_lookup(registry, name) : NULL;
  if (host != NULL)
    ks_host_ref(host);
  g_mutex_unlock(&registry_lock);

  if (host == NULL)
    return ks_fail_null(error, KS_ERROR_LINK, _("%s is not connected."), name);
  return ks_host_check_link(host, error) ? g_steal_pointer(&host) : NULL;
}

gboolean
ks_host_check(const char *name, GError **error)
{
  g_autoptr(KsHost) host = name != NULL ? ks_host_find(name, error) : NULL;

  return name == NULL || host != NULL;
}

const KsComputer *
ks_host_get_computer(const KsHost *self)
{
  return self->computer;
}

const json_t *
ks_host_get_hello(const KsHost *self)
{
  return self->hello;
}

double
ks_host_get_seconds_left(const KsHost *self)
{
  return self->ends - ks_now();
}

KsWire *
ks_host_get_wire(const KsHost *self)
{
  return self->wire;
}

guint32
ks_host_open_channel(KsHost *self, GAsyncQueue *inbox)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  g_hash_table_insert(self->inboxes, GUINT_TO_POINTER(++self->n_channels),
                      g_async_queue_ref(inbox));
  return self->n_channels;
}

void
ks_host_close_channel(KsHost *self, guint32 channel)
{
  g_mutex_lock(&self->lock);
  g_hash_table_remove(self->inboxes, GUINT_TO_POINTER(channel));
  g_mutex_unlock(&self->lock);
  ks_wire_send(self->wire, KS_FRAME_CLOSE, channel, json_object(), NULL, NULL, NULL);
}

void
ks_host_touch(KsHost *self)
{
  g_mutex_lock(&self->lock);
  self->used = ks_now();
  g_mutex_unlock(&self->lock);
  ks_wire_trim(self->wire, self->room);
}
