#include "workspace/ks-run-controller.h"

#include "workspace/ks-workspace.h"

struct _KsRunController {
  GObject parent_instance;

  KsWorkspace *workspace;
  GTask *task; /* NULL if there is no run, or it was cancelled; it has a request once started */
  KsRunStage stage;
  gboolean insists;
  KsScript *script;  /* the last that was asked for, or NULL */
  gboolean compares; /* the last run was asked for with it */

  /* Of the document, when the last run started. */
  guint revision;
  KsSavedState *work;
};

enum {
  PROGRESS,
  STARTED,
  DEVICE_DONE,
  ENDED,
  CANCELLED,
  CHANGED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(KsRunController, ks_run_controller, G_TYPE_OBJECT)

/* From the thread to the main loop: a pending result, or else progress. */
typedef struct {
  GTask *task;
  KsResult *pending;
  KsRunStage stage;
  char *phase;
  double fraction;
} Update;

static void
update_free(gpointer data)
{
  Update *update = data;

  g_object_unref(update->task);
  g_clear_pointer(&update->pending, ks_result_unref);
  g_free(update->phase);
  g_free(update);
}

static gboolean
deliver(gpointer data)
{
  const Update *update = data;
  KsRunController *self = g_task_get_source_object(update->task);

  if (update->task != self->task)
    return G_SOURCE_REMOVE;

  if (update->pending != NULL) {
    g_signal_emit(self, signals[DEVICE_DONE], 0, update->pending);
    return G_SOURCE_REMOVE;
  }
  g_signal_emit(self, signals[PROGRESS], 0, update->stage, update->phase, update->fraction);
  if (self->stage != update->stage) {
    self->stage = update->stage;
    g_signal_emit(self, signals[CHANGED], 0);
  }
  return G_SOURCE_REMOVE;
}

static void
post(GTask *task, Update update)
{
  update.task = g_object_ref(task);
  g_idle_add_full(G_PRIORITY_DEFAULT, deliver, g_memdup2(&update, sizeof update), update_free);
}

static void
on_progress(KsRunStage stage, const char *phase, double fraction, gpointer task)
{
  post(task, (Update){.stage = stage, .phase = g_strdup(phase), .fraction = fraction});
}

static void
on_device_done(KsResult *pending, gpointer task)
{
  post(task, (Update){.pending = ks_result_ref(pending)});
}

static void
run_in_thread(GTask *task, gpointer source, gpointer request, GCancellable *cancellable)
{
  GError *error = NULL;
  KsResult *result = ks_run(request, cancellable, &error);

  if (result != NULL)
    g_task_return_pointer(task, result, (GDestroyNotify)ks_result_unref);
  else
    g_task_return_error(task, error);
}

static void
on_finished(GObject *source, GAsyncResult *outcome, gpointer data)
{
  KsRunController *self = KS_RUN_CONTROLLER(source);
  g_autoptr(GError) error = NULL;
  g_autoptr(KsResult) result = g_task_propagate_pointer(G_TASK(outcome), &error);

  if (G_TASK(outcome) != self->task)
    return;

  g_clear_object(&self->task);
  if (result != NULL)
    ks_run_log_add(self->workspace->log, result, self->work);
  g_signal_emit(self, signals[ENDED], 0, result, error);
  g_signal_emit(self, signals[CHANGED], 0);
}

static gboolean
is_ready(GTask *task)
{
  const KsWorkspace *workspace = KS_RUN_CONTROLLER(g_task_get_source_object(task))->workspace;

  return !ks_scanner_is_scanning(workspace->scanner) &&
         (ks_device_choice_get_device(workspace->choice) == NULL ||
          !ks_document_is_binding_data(workspace->document));
}

static void
start(GTask *task)
{
  KsRunController *self = g_task_get_source_object(task);
  KsWorkspace *workspace = self->workspace;

  if (ks_device_choice_get_device(workspace->choice) == NULL) {
    g_task_return_new_error(task, KS_ERROR, KS_ERROR_NO_DEVICE, "%s",
                            ks_scanner_get_problem(workspace->scanner));
    return;
  }

  KsRunRequest *request = ks_workspace_dup_request(workspace);
  /* The warning was about the experiment as it was. */
  request->ignores_watchdog = self->insists && !ks_run_controller_is_outdated(self);
  request->on_progress = on_progress;
  request->on_device_done = on_device_done;
  request->data = task;
  request->script = self->compares ? ks_script_ref(self->script) : NULL;
  self->revision = ks_document_get_revision(workspace->document);
  g_clear_pointer(&self->work, ks_saved_state_free);
  self->work = ks_document_dup_state(workspace->document);

  g_task_set_task_data(task, request, ks_run_request_free);
  g_signal_emit(self, signals[STARTED], 0);
  g_signal_emit(self, signals[CHANGED], 0);
  g_task_run_in_thread(task, run_in_thread);
}

/* Called after anything that a waiting run depends on. */
static void
reconsider(KsRunController *self)
{
  if (!ks_run_controller_is_waiting(self))
    return;

  const KsWorkspace *workspace = self->workspace;
  const char *phase = ks_job_queue_is_behind(workspace->queue, self->task)
                          ? _("Waiting for the study to end")
                      : ks_scanner_is_scanning(workspace->scanner) ? _("Looking for devices")
                                                                   : _("Preparing");

  ks_job_queue_poll(workspace->queue);
  g_signal_emit(self, signals[PROGRESS], 0, KS_RUN_PREPARING, phase, -1.0);
}

static void
enqueue(KsRunController *self, gboolean insists)
{
  g_autoptr(GCancellable) cancellable = g_cancellable_new();

  ks_run_controller_cancel(self);
  ks_document_trust(self->workspace->document);
  self->task = g_task_new(self, cancellable, on_finished, NULL);
  self->stage = KS_RUN_PREPARING;
  self->insists = insists;
  ks_job_queue_add(self->workspace->queue, self->task, is_ready, start);
  g_signal_emit(self, signals[CHANGED], 0);
}

void
ks_run_controller_start(KsRunController *self)
{
  self->compares = FALSE;
  enqueue(self, FALSE);
}

void
ks_run_controller_compare(KsRunController *self, KsScript *script)
{
  g_clear_pointer(&self->script, ks_script_unref);
  self->script = ks_script_ref(script);
  self->compares = TRUE;
  enqueue(self, FALSE);
}

const KsScript *
ks_run_controller_get_script(KsRunController *self)
{
  return self->script;
}

void
ks_run_controller_insist(KsRunController *self)
{
  enqueue(self, TRUE);
}

static void
abandon(KsRunController *self)
{
  g_autoptr(GTask) task = g_steal_pointer(&self->task);

  if (task != NULL)
    g_cancellable_cancel(g_task_get_cancellable(task));
}

void
ks_run_controller_cancel(KsRunController *self)
{
  if (self->task == NULL)
    return;
  abandon(self);
  g_signal_emit(self, signals[CANCELLED], 0);
  g_signal_emit(self, signals[CHANGED], 0);
}

static GCancellable *
get_skip(KsRunController *self)
{
  const KsRunRequest *request = g_task_get_task_data(self->task);

  return request->skip;
}

void
ks_run_controller_skip(KsRunController *self)
{
  g_return_if_fail(ks_run_controller_can_skip(self));

  g_cancellable_cancel(get_skip(self));
  g_signal_emit(self, signals[CHANGED], 0);
}

gboolean
ks_run_controller_is_busy(KsRunController *self)
{
  return self->task != NULL;
}

gboolean
ks_run_controller_is_waiting(KsRunController *self)
{
  return self->task != NULL && g_task_get_task_data(self->task) == NULL;
}

gboolean
ks_run_controller_can_skip(KsRunController *self)
{
  return self->task != NULL && self->stage == KS_RUN_BASELINE &&
         !g_cancellable_is_cancelled(get_skip(self));
}

gboolean
ks_run_controller_is_outdated(KsRunController *self)
{
  return self->revision != ks_document_get_revision(self->workspace->document);
}

static void
ks_run_controller_dispose(GObject *object)
{
  KsRunController *self = KS_RUN_CONTROLLER(object);

  abandon(self);
  g_clear_pointer(&self->script, ks_script_unref);
  g_clear_pointer(&self->work, ks_saved_state_free);
  G_OBJECT_CLASS(ks_run_controller_parent_class)->dispose(object);
}

#define add_signal(name, ...)                                                                      \
  g_signal_new(name, KS_TYPE_RUN_CONTROLLER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,  \
               __VA_ARGS__)

static void
ks_run_controller_class_init(KsRunControllerClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = ks_run_controller_dispose;
  signals[PROGRESS] = add_signal("progress", 3, G_TYPE_INT, G_TYPE_STRING, G_TYPE_DOUBLE);
  signals[STARTED] = add_signal("started", 0);
  signals[DEVICE_DONE] = add_signal("device-done", 1, G_TYPE_POINTER);
  signals[ENDED] = add_signal("ended", 2, G_TYPE_POINTER, G_TYPE_ERROR);
  signals[CANCELLED] = add_signal("cancelled", 0);
  signals[CHANGED] = add_signal("changed", 0);
}

static void
ks_run_controller_init(KsRunController *self)
{
}

static void
depend_on(KsRunController *self, gpointer source, const char *signal)
{
  g_signal_connect_object(source, signal, G_CALLBACK(reconsider), self, G_CONNECT_SWAPPED);
}

KsRunController *
ks_run_controller_new(KsWorkspace *workspace)
{
  KsRunController *self = g_object_new(KS_TYPE_RUN_CONTROLLER, NULL);

  self->workspace = workspace;
  depend_on(self, workspace->queue, "changed");
  depend_on(self, workspace->scanner, "changed");
  depend_on(self, workspace->document, "built");
  depend_on(self, workspace->document, "planned");
  return self;
}
