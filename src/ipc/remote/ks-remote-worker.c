#include "ipc/remote/ks-remote-worker.h"

#define POLL_MICROSECONDS 20000

KsRemoteWorker *
ks_remote_worker_new(KsHost *host, const char *const *environment)
{
  KsRemoteWorker *self = g_new0(KsRemoteWorker, 1);
  g_autofree char *language = g_strconcat("LANGUAGE=", g_get_language_names()[0], NULL);

  self->host = ks_host_ref(host);
  self->environment = ks_json_strv(environment != NULL ? environment : (const char *[]){NULL});
  json_array_append_new(self->environment, ks_json_text(language));
  self->inbox = g_async_queue_new_full((GDestroyNotify)ks_wire_message_free);
  self->channel = ks_host_open_channel(host, self->inbox);
  return self;
}

static void
close_channel(KsRemoteWorker *self)
{
  if (self->channel != 0)
    ks_host_close_channel(self->host, self->channel);
  self->channel = 0;
}

void
ks_remote_worker_free(KsRemoteWorker *self)
{
  close_channel(self);
  g_clear_pointer(&self->reply, ks_wire_message_free);
  g_async_queue_unref(self->inbox);
  json_decref(self->environment);
  ks_host_unref(self->host);
  g_free(self);
}

static gboolean
await_reply(KsRemoteWorker *self, gboolean is_use, KsEventFunc on_event, gpointer data,
            GCancellable *cancellable, GError **error)
{
  while (self->reply == NULL) {
    g_autoptr(KsWireMessage) message = g_async_queue_timeout_pop(self->inbox, POLL_MICROSECONDS);

    if (is_use)
      ks_host_touch(self->host);
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        (message == NULL && !ks_host_check_link(self->host, error)))
      return FALSE;
    if (message == NULL)
      continue;
    if (message->kind == KS_FRAME_CLOSE)
      return ks_fail(error, KS_ERROR_LINK, _("%s has too many of your workers running."),
                     ks_host_get_computer(self->host)->name);
    if (message->kind == KS_FRAME_REPLY)
      self->reply = g_steal_pointer(&message);
    else if (on_event != NULL)
      on_event(json_object_get(message->body, "event"), data);
  }
  return TRUE;
}

/* A folder may be named after a patient, and means nothing there. */
static json_t *
make_call(const KsRemoteWorker *self, const char *op, json_t *args, double timeout)
{
  g_autoptr(json_t) given = args;
  json_t *sent = given != NULL ? json_copy(given) : NULL;

  json_object_del(sent, "folder");
  return json_pack("{ss so* sf sO}", "op", op, "args", sent, "timeout", timeout, "environment",
                   self->environment);
}

json_t *
ks_remote_worker_call(KsRemoteWorker *self, const char *op, json_t *args, double timeout,
                      KsEventFunc on_event, gpointer data, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr(json_t) call = make_call(self, op, args, timeout);
  g_autoptr(GError) cause = NULL;
  double began = ks_now();

  g_clear_pointer(&self->reply, ks_wire_message_free);
  if (self->channel == 0)
    return ks_host_check_link(self->host, error)
               ? ks_fail_null(error, KS_ERROR_CRASHED, "%s", _("it stopped talking"))
               : NULL;
  if (!ks_wire_send(ks_host_get_wire(self->host), KS_FRAME_CALL, self->channel,
                    g_steal_pointer(&call), &self->traffic.bytes, cancellable, &cause) ||
      !await_reply(self, !g_str_equal(op, KS_OP_READINGS), on_event, data, cancellable, &cause)) {
    close_channel(self);
    if (cause->domain != KS_ERROR || ks_host_check_link(self->host, error))
      g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }

  const json_t *reply = self->reply->body;
  double seconds = ks_now() - began - ks_json_get_number(reply, "seconds");
  self->traffic.bytes += self->reply->bytes;
  self->traffic.seconds += MAX(seconds, 0);
  if (json_object_get(reply, "value") != NULL)
    return json_incref(json_object_get(reply, "value"));
  return ks_fail_null(error, (int)MIN(ks_json_get_int(reply, "code"), KS_ERROR_LINK), "%s",
                      ks_json_get_text(reply, "message"));
}
