#include "app/devices/ks-snapshot-files.h"

#include "app/devices/ks-feedback.h"
#include "app/ks-compat.h"
#include "machine/facts/ks-snapshot.h"

/* Opens a file if it has `on_opened`, and else saves one. */
typedef struct {
  GtkWidget *parent;
  char *path;
  json_t *facts;
  KsSnapshotFunc on_opened;
  GError *error;
} Job;

static Job *
job_new(GtkWidget *parent, const char *path, json_t *facts, KsSnapshotFunc on_opened)
{
  Job job = {g_object_ref(parent), g_strdup(path), json_incref(facts), on_opened};

  return g_memdup2(&job, sizeof job);
}

static void
job_free(Job *job)
{
  g_object_unref(job->parent);
  g_free(job->path);
  json_decref(job->facts);
  g_clear_error(&job->error);
  g_free(job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

static void
work_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  if (job->on_opened != NULL)
    job->facts = ks_snapshot_open(job->path, &job->error);
  else
    ks_snapshot_save(job->facts, job->path, &job->error);
  g_task_return_boolean(task, TRUE);
}

static void
on_done(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(Job) job = data;
  g_autofree char *name = g_filename_display_basename(job->path);
  g_autofree char *saved = g_strdup_printf(_("Saved “%s”"), name);

  g_application_release(g_application_get_default());
  if (gtk_widget_get_root(job->parent) == NULL)
    return;
  if (job->error != NULL)
    ks_feedback_error(job->parent,
                      job->on_opened != NULL ? _("Could Not Open the Snapshot")
                                             : _("Could Not Save the Snapshot"),
                      job->error);
  else if (job->on_opened != NULL)
    job->on_opened(job->parent, job->facts, name);
  else
    ks_feedback_toast(job->parent, saved);
}

static void
start(Job *job)
{
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_done, job);

  g_application_hold(g_application_get_default());
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, work_in_thread);
}

static void
on_chosen(GObject *source, GAsyncResult *choice, gpointer data)
{
  g_autoptr(Job) job = data;

  job->path = ks_choose_file_finish(choice);
  if (job->path != NULL)
    start(g_steal_pointer(&job));
}

static void
ask(Job *job, KsFileAction action, const char *title, const char *initial)
{
  g_autoptr(GListStore) filters = g_list_store_new(GTK_TYPE_FILE_FILTER);

  ks_filters_add(filters, _("Snapshots"), (const char *const[]){KS_SNAPSHOT_SUFFIX, NULL});
  ks_filters_add(filters, _("All Files"), (const char *const[]){NULL});
  ks_choose_file(job->parent, action, title, G_LIST_MODEL(filters), initial, on_chosen, job);
}

void
ks_snapshot_files_save(GtkWidget *parent, json_t *facts)
{
  ask(job_new(parent, NULL, facts, NULL), KS_FILE_SAVE, _("Save a Snapshot"),
      "devices" KS_SNAPSHOT_SUFFIX);
}

void
ks_snapshot_files_open(GtkWidget *parent, const char *path, KsSnapshotFunc on_opened)
{
  Job *job = job_new(parent, path, NULL, on_opened);

  if (path != NULL)
    start(job);
  else
    ask(job, KS_FILE_OPEN, _("Open a Snapshot"), NULL);
}
