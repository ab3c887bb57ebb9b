#include "ipc/ks-worker.h"

#include "base/ks-paths.h"
#include "base/ks-platform.h"
#include "base/ks-shortage.h"
#include "base/ks-text.h"
#include "ipc/ks-process.h"
#include "ipc/remote/ks-remote-worker.h"

#define MESSAGE_LIMIT (64 * 1024 * 1024)
#define CHUNK (64 * 1024)

typedef struct {
  KsWorker *worker;
  GInputStream *stream;
  GString *text;
  gboolean reading, ended;
  char chunk[CHUNK];
} Pipe;

static int n_started;

struct KsWorker {
  guint number;           /* for the log */
  KsRemoteWorker *remote; /* in place of all the rest */
  KsProcess *process;
  GMainContext *context;             /* private, so that a call runs nobody else's sources */
  GCancellable *closing, *giving_up; /* for the pipes, and for the wait for its exit */
  char *scratch;
  Pipe messages, output;
  guint64 n_dropped;
  GSource *timer;
  double timeout;
  gboolean timed_out, waiting, exited;
  KsEnding ending;
  guint64 memory_kills; /* of the whole system, when it started */
};

static void
on_read(GObject *stream, GAsyncResult *result, gpointer data)
{
  Pipe *pipe = data;
  gssize size = g_input_stream_read_finish(G_INPUT_STREAM(stream), result, NULL);
  gboolean is_output = pipe == &pipe->worker->output;
  gssize room =
      (gssize)(is_output ? KS_WORKER_OUTPUT_LIMIT : MESSAGE_LIMIT) - (gssize)pipe->text->len;

  pipe->reading = FALSE;
  pipe->ended = size <= 0 || (!is_output && size > room);
  if (pipe->ended)
    return;
  g_string_append_len(pipe->text, pipe->chunk, MIN(size, room));
  pipe->worker->n_dropped += MAX(size - room, 0);
}

static void
keep_reading(Pipe *pipe)
{
  if (pipe->reading || pipe->ended)
    return;
  pipe->reading = TRUE;
  g_input_stream_read_async(pipe->stream, pipe->chunk, CHUNK, G_PRIORITY_DEFAULT,
                            pipe->worker->closing, on_read, pipe);
}

static gboolean
iterate(KsWorker *worker, gboolean may_block)
{
  keep_reading(&worker->messages);
  keep_reading(&worker->output);
  return g_main_context_iteration(worker->context, may_block);
}

static gboolean
on_timeout(gpointer data)
{
  ((KsWorker *)data)->timed_out = TRUE;
  return G_SOURCE_REMOVE;
}

static void
set_timer(KsWorker *worker, double seconds)
{
  if (worker->timer != NULL)
    g_source_destroy(worker->timer);
  g_clear_pointer(&worker->timer, g_source_unref);
  worker->timed_out = FALSE;
  worker->timeout = seconds;
  if (seconds > 0) {
    worker->timer = g_timeout_source_new((guint)MIN(seconds * 1000 + 1, G_MAXINT));
    g_source_set_callback(worker->timer, on_timeout, worker, NULL);
    g_source_attach(worker->timer, worker->context);
  }
}

static void
on_exited(GObject *source, GAsyncResult *result, gpointer data)
{
  KsWorker *worker = data;

  worker->waiting = FALSE;
  worker->exited = ks_process_wait_finish(worker->process, result);
}

static void
wait_for_exit(KsWorker *worker)
{
  set_timer(worker, KS_PROCESS_EXIT_SECONDS);
  while (worker->waiting && !worker->timed_out)
    iterate(worker, TRUE);
  set_timer(worker, 0);
}

static GStrv
change_environment(const char *const *changes)
{
  /* What a worker prints is taken for a kernel's output. */
  GStrv variables = g_environ_unsetenv(g_get_environ(), "G_MESSAGES_DEBUG");

  for (; changes != NULL && *changes != NULL; changes++) {
    g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);

    variables = parts[1] != NULL ? g_environ_setenv(variables, parts[0], parts[1], TRUE)
                                 : g_environ_unsetenv(variables, parts[0]);
  }
  return variables;
}

KsWorker *
ks_worker_new_program(const char *const *command, const char *const *environment, GError **error)
{
  g_auto(GStrv) variables = change_environment(environment);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autofree char *name = g_path_get_basename(command[0]);

  /* Only named here: see ks_channel_get_scratch(). */
  g_autofree char *uuid = g_uuid_string_random();
  g_autofree char *scratch =
      g_strconcat(g_get_tmp_dir(), G_DIR_SEPARATOR_S "kernelscope-", uuid, NULL);
  g_strv_builder_addv(builder, (const char **)command);
  g_strv_builder_add(builder, scratch);

  g_auto(GStrv) words = g_strv_builder_end(builder);
  KsProcess *process = ks_process_start((const char *const *)words, variables, error);
  if (process == NULL)
    return NULL;

  KsWorker *worker = g_new0(KsWorker, 1);

  worker->number = g_atomic_int_add(&n_started, 1) + 1;
  g_debug("worker %u: started %s", worker->number, name);
  worker->process = process;
  worker->context = g_main_context_new();
  worker->closing = g_cancellable_new();
  worker->giving_up = g_cancellable_new();
  worker->scratch = g_steal_pointer(&scratch);
  worker->messages = (Pipe){worker, process->messages, g_string_new(NULL)};
  worker->output = (Pipe){worker, process->output, g_string_new(NULL)};
  worker->waiting = TRUE;
  worker->memory_kills = ks_platform_count_memory_kills();

  g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(worker->context);
  ks_process_wait_async(process, worker->giving_up, on_exited, worker);
  return worker;
}

/* The user's OpenMP settings are meant for other programs. They could bind a whole worker to one
 * core, with its OpenCL runtime, and so make the CPU look slow. */
static GStrv
forget_openmp(const char *const *changes)
{
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  g_auto(GStrv) names = g_listenv();

  for (char **name = names; *name != NULL; name++) {
    if (g_str_has_prefix(*name, "OMP_") || g_str_has_prefix(*name, "GOMP_"))
      g_strv_builder_add(all, *name);
  }
  if (changes != NULL)
    g_strv_builder_addv(all, (const char **)changes);
  return g_strv_builder_end(all);
}

static KsWorker *
start(const char *name, const char *const *environment, GError **error)
{
  g_autofree char *folder = ks_path_get(KS_PATH_WORKER);
  g_autofree char *program = g_build_filename(folder, name, NULL);
  g_autoptr(GError) cause = NULL;
  g_auto(GStrv) changes = forget_openmp(environment);
  KsWorker *worker =
      ks_worker_new_program((const char *[]){program, NULL}, (const char *const *)changes, &cause);

  if (worker == NULL)
    return ks_fail_null(error, KS_ERROR_FAILED,
                        _("The helper process did not start: %s. Install Kernelscope again."),
                        cause->message);
  return worker;
}

KsWorker *
ks_worker_new(const char *host, const char *const *environment, GError **error)
{
  if (host == NULL)
    return start("kernelscope-worker", environment, error);

  g_autoptr(KsHost) link = ks_host_find(host, error);
  if (link == NULL)
    return NULL;

  KsWorker *worker = g_new0(KsWorker, 1);
  worker->number = g_atomic_int_add(&n_started, 1) + 1;
  worker->remote = ks_remote_worker_new(link, environment);
  return worker;
}

KsWorker *
ks_worker_new_decoder(GError **error)
{
  return start("kernelscope-decoder", NULL, error);
}

void
ks_worker_free(KsWorker *worker)
{
  g_debug("worker %u: ending", worker->number);
  if (worker->remote != NULL) {
    ks_remote_worker_free(worker->remote);
    g_free(worker);
    return;
  }
  g_main_context_push_thread_default(worker->context);
  ks_process_kill(worker->process);
  wait_for_exit(worker);
  /* Cancelling a wait that is over races with GLib's own thread, which is freeing its task. */
  if (worker->waiting)
    g_cancellable_cancel(worker->giving_up);
  g_cancellable_cancel(worker->closing);
  while (worker->messages.reading || worker->output.reading || worker->waiting)
    g_main_context_iteration(worker->context, TRUE);
  while (g_main_context_iteration(worker->context, FALSE))
    continue;
  g_main_context_pop_thread_default(worker->context);

  ks_path_remove_tree(worker->scratch);
  g_free(worker->scratch);
  g_string_free(worker->messages.text, TRUE);
  g_string_free(worker->output.text, TRUE);
  ks_process_free(worker->process);
  g_object_unref(worker->closing);
  g_object_unref(worker->giving_up);
  g_main_context_unref(worker->context);
  g_free(worker);
}

/* A failed write is not reported: the worker has died, and reading tells how. */
static void
send_request(KsWorker *worker, const char *op, json_t *args)
{
  g_autoptr(json_t) request = json_pack("{ss so*}", "op", op, "args", args);
  g_autofree char *line = ks_json_to_string(request, FALSE);

  g_output_stream_printf(worker->process->requests, NULL, NULL, NULL, "%s\n", line);
}

/* The next whole message, null for a damaged one, or NULL if none has come yet. */
static json_t *
take_message(KsWorker *worker)
{
  GString *text = worker->messages.text;
  const char *end = memchr(text->str, '\n', text->len);

  if (end == NULL)
    return NULL;

  json_t *message = json_loadb(text->str, end - text->str, 0, NULL);
  g_string_erase(text, 0, end + 1 - text->str);
  return message != NULL ? message : json_null();
}

/* What was printed before the reply or the end may still be in its pipe. The bound is for a flood.
 */
static void
drain_output(KsWorker *worker)
{
  for (int i = 0; i < 8 && iterate(worker, FALSE); i++)
    continue;
}

static gboolean
check_memory(KsWorker *worker, GError **error)
{
  if (worker->ending == KS_ENDING_KILLED && ks_platform_count_memory_kills() > worker->memory_kills)
    return ks_shortage_fail_memory(_("the system ended the helper process"), error);
  drain_output(worker);
  return worker->ending != KS_ENDING_GAVE_UP ||
         ks_shortage_check_words(worker->output.text->str, error);
}

static void
explain_silence(KsWorker *worker, GCancellable *cancellable, GError **error)
{
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return;
  if (worker->timed_out) {
    g_autofree char *limit = ks_format_seconds(worker->timeout);

    g_set_error(error, KS_ERROR, KS_ERROR_TIMED_OUT, _("There was no answer within %s."), limit);
    return;
  }

  wait_for_exit(worker);
  worker->ending = worker->exited ? ks_process_get_ending(worker->process) : KS_ENDING_NONE;
  if (!check_memory(worker, error))
    return;

  g_autofree char *how = worker->exited ? ks_process_describe_exit(worker->process) : NULL;
  g_set_error_literal(error, KS_ERROR, KS_ERROR_CRASHED,
                      how != NULL ? how : _("it stopped talking"));
}

static json_t *
await_reply(KsWorker *worker, KsEventFunc on_event, gpointer data, GCancellable *cancellable,
            GError **error)
{
  while (!g_cancellable_is_cancelled(cancellable)) {
    g_autoptr(json_t) message = take_message(worker);
    const json_t *event = json_object_get(message, "event");
    const json_t *failure = json_object_get(message, "error");

    if (message == NULL) {
      if (worker->messages.ended || worker->timed_out)
        break;
      iterate(worker, TRUE);
    } else if (event != NULL) {
      if (json_object_get(event, "timeout") != NULL)
        set_timer(worker, ks_json_get_number(event, "timeout"));
      if (on_event != NULL)
        on_event(event, data);
    } else if (failure != NULL) {
      return ks_fail_null(error, (int)ks_json_get_int(failure, "code"), "%s",
                          ks_json_get_text(failure, "message"));
    } else if (json_object_get(message, "reply") != NULL) {
      return json_incref(json_object_get(message, "reply"));
    } else {
      ks_process_kill(worker->process);
      return ks_fail_null(error, KS_ERROR_CRASHED, _("it sent a damaged message"));
    }
  }
  explain_silence(worker, cancellable, error);
  ks_process_kill(worker->process);
  return NULL;
}

/* Not a cancellable's source: GLib 2.74 leaks one that is cancelled while it is destroyed. */
static void
wake_up(GCancellable *cancellable, gpointer context)
{
  g_main_context_wakeup(context);
}

/* Neither arguments nor messages are logged: they can hold a path, and so a patient's name. */
static void
log_answer(const KsWorker *worker, const char *op, double seconds, const GError *error)
{
  if (error == NULL)
    g_debug("worker %u: %s answered in %.0f ms", worker->number, op, 1e3 * seconds);
  else
    g_debug("worker %u: %s failed in %.0f ms (%s)", worker->number, op, 1e3 * seconds,
            g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? "cancelled"
                                                                     : ks_error_get_key(error));
}

static json_t *
call_here(KsWorker *worker, const char *op, json_t *args, double timeout, KsEventFunc on_event,
          gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(worker->context);
  gulong waker = cancellable != NULL ? g_cancellable_connect(cancellable, G_CALLBACK(wake_up),
                                                             worker->context, NULL)
                                     : 0;

  g_string_truncate(worker->output.text, 0);
  worker->n_dropped = 0;
  send_request(worker, op, args);
  set_timer(worker, timeout);

  json_t *reply = await_reply(worker, on_event, data, cancellable, error);
  set_timer(worker, 0);
  g_cancellable_disconnect(cancellable, waker);
  drain_output(worker);
  return reply;
}

json_t *
ks_worker_call(KsWorker *worker, const char *op, json_t *args, double timeout, KsEventFunc on_event,
               gpointer data, GCancellable *cancellable, GError **error)
{
  double began = ks_now();
  GError *failure = NULL;

  g_debug("worker %u: request %s", worker->number, op);

  json_t *reply = worker->remote != NULL
                      ? ks_remote_worker_call(worker->remote, op, args, timeout, on_event, data,
                                              cancellable, &failure)
                      : call_here(worker, op, args, timeout, on_event, data, cancellable, &failure);
  log_answer(worker, op, ks_now() - began, failure);
  if (failure != NULL)
    g_propagate_error(error, failure);
  return reply;
}

KsTraffic
ks_worker_get_traffic(const KsWorker *worker)
{
  return worker->remote != NULL ? worker->remote->traffic : (KsTraffic){0};
}

KsEnding
ks_worker_get_ending(const KsWorker *worker)
{
  if (worker->remote == NULL)
    return worker->ending;

  gint64 ending = ks_json_get_int(ks_remote_worker_get_reply(worker->remote), "ending");
  return (KsEnding)MIN(ending, KS_ENDING_KILLED);
}

char *
ks_worker_dup_output(KsWorker *worker, guint64 *n_dropped)
{
  const json_t *reply = worker->remote != NULL ? ks_remote_worker_get_reply(worker->remote) : NULL;

  if (n_dropped != NULL)
    *n_dropped =
        worker->remote != NULL ? (guint64)ks_json_get_int(reply, "dropped") : worker->n_dropped;
  if (worker->remote != NULL)
    return ks_json_dup_shown(reply, "output", KS_WORKER_OUTPUT_LIMIT);
  return g_utf8_make_valid(worker->output.text->str, (gssize)worker->output.text->len);
}

const char *
ks_worker_get_scratch(KsWorker *worker)
{
  return worker->scratch;
}
