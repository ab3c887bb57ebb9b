#include "workspace/ks-live.h"

#include "ipc/remote/ks-host.h"
#include "model/experiment/ks-examples.h"
#include "run/ks-watchdog.h"
#include "workspace/ks-job.h"
#include "workspace/ks-live-engine.h"
#include "workspace/ks-live-entries.h"
#include "workspace/ks-workspace.h"

/* Kernels that take longer than this are run only when asked. */
#define SLOW_SECONDS 1.5

/* A newer change waits this long for the run in hand, since stopping that costs the warm worker. */
#define PATIENCE_MS 4000

/* The rest of a draft is fetched once nothing has changed for this long. */
#define REST_MS 700

/* Then the card's memory goes back to the other programs. */
#define IDLE_SECONDS 600

struct _KsLive {
  GObject parent_instance;

  KsWorkspace *workspace; /* NULL once disposed */
  KsLiveEngine *engine;
  KsJob job;
  GPtrArray *entries;
  char *data_key;       /* the files that the entries are of */
  GHashTable *approved; /* sources, from ks_live_dup_source_key() */
  gboolean is_following, is_asked, insists;
  gboolean has_new_files; /* the same names may hold other data */
  gboolean was_timing;
  gboolean has_lost_link; /* that is the error, which a new link takes away */
  char *tried_key;        /* the last link's, when the last run started */
  char *phase;
  GError *error;
  guint patience, idle;
  KsPeek plane;
  gboolean is_peeking; /* in the last run to start */

  /* The thread reads these. */
  int watched, is_overtaken;
};

/* The data of a task. */
typedef struct {
  KsLive *self;
  GCancellable *cancellable;
  KsLiveEngine *engine;
  KsRunRequest *request;
  GPtrArray *entries; /* with only their links and wanted keys */
  char *data_key;
  gboolean is_asked;
  guint peeked;
  KsPeek peek;
  KsArray *earlier;
} Run;

/* From the thread to the main loop: a phase, or else an output. */
typedef struct {
  KsLive *self;
  GCancellable *cancellable;
  char *phase;
  KsLiveOutput output;
  gconstpointer link;
  char *key, *data_key;
  KsPeek peek;
} News;

static guint changed_signal, refused_signal;

G_DEFINE_FINAL_TYPE(KsLive, ks_live, G_TYPE_OBJECT)

static KsExperiment *
get_whole(KsLive *self)
{
  return ks_document_get_whole(self->workspace->document);
}

static const char *
get_wanted_key(KsLive *self)
{
  return self->entries->len > 0
             ? ((KsLiveEntry *)self->entries->pdata[self->entries->len - 1])->wanted_key
             : NULL;
}

static gboolean
is_approved(KsLive *self)
{
  ks_each_part (part, get_whole(self)) {
    g_autofree char *key = ks_live_dup_source_key(self->workspace->document, part);

    if (part->links == NULL && !(ks_experiment_is_built_in(part) && *part->prelude == '\0') &&
        !g_hash_table_contains(self->approved, key))
      return FALSE;
  }
  return TRUE;
}

/* What it would be if no run were under way. */
static KsLiveState
find_need(KsLive *self)
{
  gboolean is_stale = FALSE;
  double seconds = 0;

  ks_foreach (KsLiveEntry, entry, self->entries) {
    is_stale = is_stale || !ks_live_entry_is_current(entry);
    seconds += is_stale ? entry->seconds : 0;
  }
  if (self->entries->len == 0)
    return KS_LIVE_CURRENT;
  if (self->is_asked)
    return KS_LIVE_WORKING;
  if (self->error != NULL && !self->has_new_files &&
      g_strcmp0(self->tried_key, get_wanted_key(self)) == 0)
    return KS_LIVE_FAILED;
  if (!is_stale)
    return self->has_new_files && self->is_following ? KS_LIVE_WORKING : KS_LIVE_CURRENT;
  return !self->is_following      ? KS_LIVE_UNASKED
         : !is_approved(self)     ? KS_LIVE_EDITED
         : seconds > SLOW_SECONDS ? KS_LIVE_SLOW
                                  : KS_LIVE_WORKING;
}

static void
end_worker_in_thread(GTask *task, gpointer source, gpointer engine, GCancellable *cancellable)
{
  ks_live_engine_end_worker(engine);
  ks_live_engine_unref(engine);
  g_task_return_boolean(task, TRUE);
}

/* Takes the reference. A timed run waits until the device has been given back. */
static void
end_worker(KsLive *self, KsLiveEngine *engine)
{
  g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);

  ks_job_queue_wait_for(self->workspace->queue, task);
  g_task_set_task_data(task, engine, NULL);
  g_task_run_in_thread(task, end_worker_in_thread);
}

static void
on_idle(gpointer data)
{
  KsLive *self = data;

  self->idle = 0;
  end_worker(self, ks_live_engine_ref(self->engine));
}

static void
stop(KsLive *self)
{
  ks_job_cancel(&self->job);
  g_clear_handle_id(&self->patience, g_source_remove);
  g_clear_handle_id(&self->idle, g_source_remove);
  g_clear_pointer(&self->tried_key, g_free);
  g_clear_pointer(&self->phase, g_free);
  g_clear_error(&self->error);
}

static void reconsider(KsLive *self);

static void
lose_patience(gpointer data)
{
  KsLive *self = data;

  self->patience = 0;
  stop(self);
  reconsider(self);
}

static gboolean
can_start(KsLive *self)
{
  const KsWorkspace *workspace = self->workspace;

  return !ks_scanner_is_scanning(workspace->scanner) &&
         !ks_document_is_loading(workspace->document) &&
         (ks_device_choice_get_device(workspace->choice) == NULL ||
          !ks_document_is_binding_data(workspace->document));
}

static void
feed_document(KsLive *self)
{
  guint part = ks_document_get_selected(self->workspace->document);

  ks_document_set_previous(self->workspace->document,
                           part > 1 ? ((KsLiveEntry *)self->entries->pdata[part - 2])->output
                                    : NULL);
}

static KsLiveEntry *
get_watched(KsLive *self)
{
  return (guint)self->watched < self->entries->len ? self->entries->pdata[self->watched] : NULL;
}

static const char *
get_host(KsLive *self)
{
  const KsDevice *device = ks_device_choice_get_device(self->workspace->choice);

  return device != NULL ? device->host.name : NULL;
}

static gboolean
wants_peek(KsLive *self)
{
  return get_host(self) != NULL && !self->is_asked && get_watched(self) != NULL &&
         ks_live_entry_wants_peek(get_watched(self), &self->plane);
}

static gboolean
shows_draft(KsLive *self)
{
  return get_watched(self) != NULL && get_watched(self)->drafted.total > 0;
}

/* Called after anything that a run depends on. */
static void
reconsider(KsLive *self)
{
  if (self->workspace == NULL || get_whole(self) == NULL)
    return;
  ks_live_entries_update(self->entries, &self->data_key, self->workspace->document,
                         ks_device_choice_get_device(self->workspace->choice));
  feed_document(self);
  /* A whole output on its way would hold up the plane in view. */
  if (ks_job_is_pending(&self->job) && shows_draft(self) && wants_peek(self) &&
      !(self->is_peeking && self->job.running != NULL))
    stop(self);
  if (g_error_matches(self->error, KS_ERROR, KS_ERROR_LINK) && self->has_lost_link &&
      ks_host_check(get_host(self), NULL))
    g_clear_error(&self->error);

  gboolean is_overtaken = self->job.running != NULL && ks_job_is_pending(&self->job) &&
                          g_strcmp0(self->tried_key, get_wanted_key(self)) != 0;
  g_atomic_int_set(&self->is_overtaken, is_overtaken);
  if (!is_overtaken)
    g_clear_handle_id(&self->patience, g_source_remove);
  else if (self->patience == 0 && is_approved(self))
    self->patience = g_timeout_add_once(PATIENCE_MS, lose_patience, self);
  if (!ks_job_is_pending(&self->job) && find_need(self) == KS_LIVE_WORKING && can_start(self))
    ks_job_request(&self->job,
                   shows_draft(self) && !wants_peek(self) && !self->is_asked ? REST_MS : 0);
  g_signal_emit(self, changed_signal, 0);
}

static void
news_free(gpointer data)
{
  News *news = data;

  g_object_unref(news->self);
  g_object_unref(news->cancellable);
  g_clear_pointer(&news->output.result, ks_result_unref);
  g_clear_pointer(&news->output.output, ks_data_unref);
  g_free(news->phase);
  g_free(news->key);
  g_free(news->data_key);
  g_free(news);
}

static gboolean
deliver(gpointer data)
{
  News *news = data;
  KsLive *self = news->self;
  const KsLiveOutput *output = &news->output;
  KsLiveEntry *entry =
      output->index < self->entries->len ? self->entries->pdata[output->index] : NULL;

  if (g_cancellable_is_cancelled(news->cancellable))
    return G_SOURCE_REMOVE;
  if (news->phase != NULL) {
    ks_set_string(&self->phase, news->phase);
  } else if (entry != NULL && entry->link == news->link &&
             g_str_equal(news->data_key, self->data_key)) {
    ks_live_entry_forget(entry);
    entry->key = g_steal_pointer(&news->key);
    entry->result = g_steal_pointer(&news->output.result);
    entry->output = g_steal_pointer(&news->output.output);
    entry->seconds = output->seconds;
    if (entry->output != NULL && entry->output->array->is_draft)
      entry->drafted = news->peek;
    feed_document(self);
  }
  g_signal_emit(self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

static void
post(const Run *run, News news)
{
  news.self = g_object_ref(run->self);
  news.cancellable = g_object_ref(run->cancellable);
  g_idle_add_full(G_PRIORITY_DEFAULT, deliver, g_memdup2(&news, sizeof news), news_free);
}

static void
on_progress(KsRunStage stage, const char *phase, double fraction, gpointer run)
{
  post(run, (News){.phase = g_strdup(stage == KS_RUN_PREPARING ? phase : _("Running"))});
}

static gboolean
on_output(KsLiveOutput output, gpointer data)
{
  const Run *run = data;
  const KsLiveEntry *asked = run->entries->pdata[output.index];

  post(run, (News){.output = output,
                   .link = asked->link,
                   .key = g_strdup(asked->wanted_key),
                   .data_key = g_strdup(run->data_key),
                   .peek = run->peek});
  return !g_atomic_int_get(&run->self->is_overtaken) ||
         (int)output.index < g_atomic_int_get(&run->self->watched);
}

static void
run_free(gpointer data)
{
  Run *run = data;

  ks_run_request_free(run->request);
  g_ptr_array_unref(run->entries);
  g_clear_pointer(&run->earlier, ks_array_unref);
  g_free(run->data_key);
  g_free(run);
}

static void
run_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Run *run = data;
  GError *error = NULL;

  ks_live_engine_peek(run->engine, run->peeked, &run->peek, run->earlier);
  ks_live_engine_execute(run->engine, run->request, run->is_asked, on_output, cancellable, &error);
  g_clear_pointer(&run->engine, ks_live_engine_unref);
  if (error == NULL)
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void
start(GObject *owner, GTask *task)
{
  KsLive *self = KS_LIVE(owner);
  KsDevice *device = ks_device_choice_get_device(self->workspace->choice);

  /* The source may have been edited while this waited for a timed run. */
  if (find_need(self) != KS_LIVE_WORKING || !is_approved(self)) {
    self->is_asked = FALSE;
    g_task_return_boolean(task, FALSE);
    return;
  }

  gboolean is_asked = self->is_asked, insists = self->insists;
  self->is_peeking = wants_peek(self);
  self->is_asked = self->insists = self->has_new_files = FALSE;
  g_clear_handle_id(&self->idle, g_source_remove);
  g_atomic_int_set(&self->is_overtaken, FALSE);
  ks_set_string(&self->tried_key, get_wanted_key(self));
  g_clear_error(&self->error);
  if (device == NULL) {
    g_task_return_new_error(task, KS_ERROR, KS_ERROR_NO_DEVICE, "%s",
                            ks_scanner_get_problem(self->workspace->scanner));
    return;
  }

  Run *run = g_new(Run, 1);
  *run = (Run){self,
               g_task_get_cancellable(task),
               ks_live_engine_ref(self->engine),
               ks_workspace_dup_request(self->workspace),
               ks_live_entries_copy_wishes(self->entries),
               g_strdup(self->data_key),
               is_asked};
  if (self->is_peeking) {
    run->peeked = self->watched;
    run->peek = self->plane;
    run->earlier = ks_array_ref(get_watched(self)->output->array);
  }

  /* Nothing would check the vectorised kernel against the one that was written. */
  ks_device_unref(run->request->device);
  run->request->device = ks_device_ref(ks_device_get_plain(device));
  run->request->purpose = KS_PURPOSE_EXECUTE;
  run->request->ignores_watchdog = insists;
  run->request->on_progress = on_progress;
  run->request->data = run;
  g_task_set_task_data(task, run, run_free);
  g_task_run_in_thread(task, run_in_thread);
}

static void
finish(GObject *owner, GTask *task)
{
  KsLive *self = KS_LIVE(owner);
  const Run *run = g_task_get_task_data(task);
  GError *error = NULL;

  g_clear_pointer(&self->phase, g_free);
  g_clear_handle_id(&self->idle, g_source_remove);
  self->idle = g_timeout_add_once(IDLE_SECONDS * 1000, on_idle, self);
  if (!g_task_propagate_boolean(task, &error) && error != NULL) {
    g_clear_error(&self->error);
    self->error = error;
    self->has_lost_link = !ks_host_check(get_host(self), NULL);
    /* No more is started unasked on a card that was reset, or with a kernel that hangs. */
    if (ks_error_is_reset(error) || g_error_matches(error, KS_ERROR, KS_ERROR_TIMED_OUT))
      self->is_following = FALSE;
    if (run != NULL && run->is_asked &&
        g_error_matches(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY))
      g_signal_emit(self, refused_signal, 0, error);
  }
  reconsider(self);
}

void
ks_live_run(KsLive *self, gboolean insists)
{
  ks_document_trust(self->workspace->document);
  ks_each_part (part, get_whole(self))
    g_hash_table_add(self->approved, ks_live_dup_source_key(self->workspace->document, part));
  self->is_following = self->is_asked = TRUE;
  self->insists = insists;
  reconsider(self);
}

void
ks_live_follow(KsLive *self)
{
  self->is_following = TRUE;
  reconsider(self);
}

void
ks_live_cancel(KsLive *self)
{
  self->is_following = self->is_asked = FALSE;
  stop(self);
  reconsider(self);
}

void
ks_live_watch(KsLive *self, guint link)
{
  g_atomic_int_set(&self->watched, (int)link);
}

void
ks_live_look(KsLive *self, const KsPeek *plane)
{
  gboolean has_moved = memcmp(&self->plane, plane, sizeof *plane) != 0;

  self->plane = *plane;
  if (has_moved && self->workspace != NULL && shows_draft(self))
    reconsider(self);
}

KsLiveState
ks_live_get_state(KsLive *self)
{
  if (self->workspace == NULL || get_whole(self) == NULL)
    return KS_LIVE_UNASKED;
  return ks_job_is_pending(&self->job) && self->entries->len > 0 ? KS_LIVE_WORKING
                                                                 : find_need(self);
}

const char *
ks_live_get_phase(KsLive *self)
{
  if (ks_live_get_state(self) != KS_LIVE_WORKING)
    return NULL;
  return ks_job_queue_is_timing(self->workspace->queue)     ? _("Waiting for the timing to end")
         : ks_scanner_is_scanning(self->workspace->scanner) ? _("Looking for devices")
         : shows_draft(self)                                ? _("Fetching the other slices")
         : self->phase != NULL                              ? self->phase
                                                            : _("Preparing");
}

const GError *
ks_live_get_error(KsLive *self)
{
  return ks_live_get_state(self) == KS_LIVE_FAILED ? self->error : NULL;
}

KsResult *
ks_live_get_result(KsLive *self, guint link)
{
  return link < self->entries->len ? ((KsLiveEntry *)self->entries->pdata[link])->result : NULL;
}

gboolean
ks_live_is_current(KsLive *self, GDateTime *time)
{
  ks_foreach (KsLiveEntry, entry, self->entries) {
    if (entry->result != NULL && entry->result->time == time)
      return ks_live_entry_is_current(entry);
  }
  return FALSE;
}

static void
on_opened(KsLive *self)
{
  self->is_following = self->is_asked = FALSE;
  stop(self);
  g_ptr_array_set_size(self->entries, 0);
  g_hash_table_remove_all(self->approved);
  end_worker(self, self->engine);
  self->engine = ks_live_engine_new();
}

static void
on_loaded(KsLive *self)
{
  self->has_new_files = !self->was_timing;
  self->was_timing = FALSE;
  reconsider(self);
}

static void
on_queue_changed(KsLive *self)
{
  if (self->workspace != NULL && ks_job_queue_is_timing(self->workspace->queue) &&
      !self->was_timing) {
    self->was_timing = TRUE;
    end_worker(self, ks_live_engine_ref(self->engine));
  }
}

static void
ks_live_dispose(GObject *object)
{
  KsLive *self = KS_LIVE(object);

  if (self->workspace != NULL) {
    stop(self);
    end_worker(self, g_steal_pointer(&self->engine));
    g_ptr_array_set_size(self->entries, 0);
    self->workspace = NULL;
  }
  G_OBJECT_CLASS(ks_live_parent_class)->dispose(object);
}

static void
ks_live_finalize(GObject *object)
{
  KsLive *self = KS_LIVE(object);

  g_ptr_array_unref(self->entries);
  g_hash_table_unref(self->approved);
  g_free(self->data_key);
  G_OBJECT_CLASS(ks_live_parent_class)->finalize(object);
}

static void
ks_live_class_init(KsLiveClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = ks_live_dispose;
  G_OBJECT_CLASS(klass)->finalize = ks_live_finalize;
  changed_signal =
      g_signal_new("changed", KS_TYPE_LIVE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  refused_signal = g_signal_new("refused", KS_TYPE_LIVE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void
ks_live_init(KsLive *self)
{
  self->job = (KsJob){.owner = G_OBJECT(self), .start = start, .finish = finish};
  self->engine = ks_live_engine_new();
  self->entries = ks_live_entries_new();
  self->approved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

#define listen(source, signal, callback)                                                           \
  g_signal_connect_object(source, signal, G_CALLBACK(callback), self, G_CONNECT_SWAPPED)

KsLive *
ks_live_new(KsWorkspace *workspace)
{
  KsLive *self = g_object_new(KS_TYPE_LIVE, NULL);

  self->workspace = workspace;
  ks_job_give_way(&self->job, workspace->queue);
  listen(workspace->queue, "changed", on_queue_changed);
  listen(workspace->scanner, "changed", reconsider);
  listen(workspace->choice, "changed", reconsider);
  listen(workspace->document, "opened", on_opened);
  listen(workspace->document, "loaded", on_loaded);
  listen(workspace->document, "changed", reconsider);
  listen(workspace->document, "built", reconsider);
  listen(workspace->document, "planned", reconsider);
  return self;
}
