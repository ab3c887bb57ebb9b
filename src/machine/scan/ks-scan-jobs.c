#include "machine/scan/ks-scan-jobs.h"

#include "ipc/ks-worker.h"
#include "machine/facts/ks-facts.h"
#include "machine/system/ks-system.h"
#include "machine/system/ks-tools.h"

/* An idle server with eight cards can take over ten seconds to wake them. */
#define DEFAULT_TIMEOUT 20.0
#define TEST_TIMEOUT_FACTOR 3
#define MAX_OUTPUT_CHARACTERS 1000

struct KsJobs {
  GAsyncQueue *answers;
  GCancellable *stop, *cancellable;
  gulong handler;
  guint n_pending;
};

/* Belongs to a thread that may outlive the scan. */
typedef struct {
  GAsyncQueue *answers;
  GCancellable *stop;
  json_t *part;
  const char *op;
  json_t *args;
  GStrv environment;
} Job;

typedef struct {
  json_t *part; /* only the scan's own thread touches this */
  json_t *found;
} Answer;

static void
answer_free(gpointer answer)
{
  json_decref(((Answer *)answer)->found);
  g_free(answer);
}

static double
get_timeout(void)
{
  const char *text = g_getenv("KERNELSCOPE_DRIVER_TIMEOUT");
  double seconds = text != NULL ? g_ascii_strtod(text, NULL) : 0;

  return seconds > 0 ? seconds : DEFAULT_TIMEOUT;
}

static json_t *
describe_failure(const GError *error)
{
  int code = error->domain == KS_ERROR ? error->code : KS_ERROR_FAILED;
  KsState state = code == KS_ERROR_CRASHED                              ? KS_STATE_CRASHED
                  : code == KS_ERROR_TIMED_OUT                          ? KS_STATE_TIMED_OUT
                  : code == KS_ERROR_FILE || code == KS_ERROR_NO_LOADER ? KS_STATE_MISSING
                                                                        : KS_STATE_FAILED;

  /* A cancelled job has found nothing out. */
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return json_object();
  return json_pack("{ss so}", "state", ks_state_key(state), "detail", ks_json_text(error->message));
}

static void
note_event(const json_t *event, gpointer notes)
{
  json_object_update_new(notes, json_deep_copy(event));
}

/* Drivers print why they give up, and return a code that says nothing. */
static void
note_output(json_t *part, KsWorker *worker)
{
  g_autofree char *output = g_strstrip(ks_worker_dup_output(worker, NULL));
  glong extra = g_utf8_strlen(output, -1) - MAX_OUTPUT_CHARACTERS;

  if (*output != '\0')
    json_object_set_new(part, "output",
                        ks_json_text(g_utf8_offset_to_pointer(output, MAX(extra, 0))));
}

static gpointer
run_job(gpointer data)
{
  g_autofree Job *job = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(KsWorker) worker = NULL;
  g_autoptr(json_t) notes = json_object();
  gboolean is_test = g_str_has_prefix(job->op, "test-");
  Answer *answer = g_new0(Answer, 1);

  if (g_str_equal(job->op, KS_JOB_PCI))
    answer->found = ks_system_read_pci(&error);
  else if (g_str_equal(job->op, KS_JOB_TOOLS))
    answer->found = ks_system_find_tools(&error);
  else if ((worker = ks_worker_new(NULL, (const char *const *)job->environment, &error)) != NULL)
    answer->found = ks_worker_call(worker, job->op, json_incref(job->args),
                                   get_timeout() * (is_test ? TEST_TIMEOUT_FACTOR : 1), note_event,
                                   notes, job->stop, &error);

  if (answer->found != NULL) {
    json_object_set_new(answer->found, "state", json_string(ks_state_key(KS_STATE_OK)));
  } else {
    answer->found = describe_failure(error);
    json_object_update_new(answer->found, g_steal_pointer(&notes));
  }
  if (worker != NULL)
    note_output(answer->found, worker);
  answer->part = job->part;

  /* A GPU driver is slow to let go, so a worker that holds no context ends after its answer. */
  if (is_test)
    g_clear_pointer(&worker, ks_worker_free);
  g_async_queue_push(job->answers, answer);
  g_async_queue_unref(job->answers);
  g_object_unref(job->stop);
  json_decref(job->args);
  g_strfreev(job->environment);
  return NULL;
}

static void
on_cancelled(GCancellable *cancellable, gpointer stop)
{
  g_cancellable_cancel(stop);
}

KsJobs *
ks_jobs_new(GCancellable *cancellable)
{
  KsJobs *jobs = g_new0(KsJobs, 1);

  jobs->answers = g_async_queue_new_full(answer_free);
  jobs->stop = g_cancellable_new();
  jobs->cancellable = cancellable;
  if (cancellable != NULL)
    jobs->handler = g_cancellable_connect(cancellable, G_CALLBACK(on_cancelled), jobs->stop, NULL);
  return jobs;
}

void
ks_jobs_free(KsJobs *jobs)
{
  g_cancellable_disconnect(jobs->cancellable, jobs->handler);
  g_cancellable_cancel(jobs->stop);
  g_object_unref(jobs->stop);
  g_async_queue_unref(jobs->answers);
  g_free(jobs);
}

void
ks_jobs_start(KsJobs *jobs, json_t *part, const char *op, json_t *args, GStrv environment)
{
  Job *job = g_new(Job, 1);

  *job = (Job){
      g_async_queue_ref(jobs->answers), g_object_ref(jobs->stop), part, op, args, environment};
  json_object_set_new(part, "state", json_string(ks_state_key(KS_STATE_PENDING)));
  jobs->n_pending++;
  g_thread_unref(g_thread_new("scan", run_job, job));
}

gboolean
ks_jobs_are_pending(const KsJobs *jobs)
{
  return jobs->n_pending > 0;
}

json_t *
ks_jobs_wait(KsJobs *jobs, double deadline)
{
  guint64 microseconds = (guint64)(MAX(deadline - ks_now(), 0) * G_USEC_PER_SEC);
  g_autofree Answer *answer = deadline > 0 ? g_async_queue_timeout_pop(jobs->answers, microseconds)
                                           : g_async_queue_pop(jobs->answers);

  if (answer == NULL)
    return NULL;
  jobs->n_pending--;
  json_object_update_new(answer->part, answer->found);
  return answer->part;
}
