#include "studies/cohort/ks-cluster-job.h"

#include "base/ks-folder.h"
#include "ipc/remote/ks-remote-worker.h"
#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-examples.h"
#include "model/experiment/ks-experiment-save.h"
#include "source/ks-include-expander.h"
#include "studies/cohort/ks-case-data.h"

#include <glib/gstdio.h>

#define VERSION 1

void
ks_cluster_job_free(KsClusterJob *self)
{
  g_free(self->id);
  g_free(self->host);
  g_free(self->title);
  g_date_time_unref(self->time);
  json_decref(self->rows);
  g_free(self);
}

/* For NULL, the folder. */
static char *
locate(const char *id)
{
  return g_build_filename(g_get_user_data_dir(), "kernelscope", "submitted", id, NULL);
}

static gboolean
save(const KsClusterJob *self, GError **error)
{
  g_autofree char *folder = locate(NULL), *path = locate(self->id);
  g_autoptr(json_t) record = json_pack(
      "{si so so sI sI sO si}", "version", VERSION, "host", ks_json_text(self->host), "title",
      ks_json_text(self->title), "number", (json_int_t)self->number, "time",
      (json_int_t)g_date_time_to_unix(self->time), "rows", self->rows, "tasks", (int)self->n_tasks);
  g_autofree char *text = ks_json_to_string(record, FALSE);

  g_mkdir_with_parents(folder, 0700);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static KsClusterJob *
load(const char *path)
{
  g_autofree char *text = NULL;
  g_autoptr(json_t) record =
      g_file_get_contents(path, &text, NULL, NULL) ? json_loads(text, 0, NULL) : NULL;
  GDateTime *time = ks_json_get_int(record, "version") == VERSION &&
                            json_is_array(json_object_get(record, "rows"))
                        ? g_date_time_new_from_unix_local(ks_json_get_int(record, "time"))
                        : NULL;

  if (time == NULL)
    return NULL;

  KsClusterJob self = {g_path_get_basename(path),
                       g_strdup(ks_json_get_text(record, "host")),
                       g_strdup(ks_json_get_text(record, "title")),
                       ks_json_get_int(record, "number"),
                       time,
                       json_incref(json_object_get(record, "rows")),
                       ks_json_get_int(record, "tasks")};
  return g_memdup2(&self, sizeof self);
}

static int
compare_times(gconstpointer a, gconstpointer b)
{
  const KsClusterJob *first = *(KsClusterJob *const *)a, *second = *(KsClusterJob *const *)b;
  int order = g_date_time_compare(second->time, first->time);

  return order != 0 ? order : (second->number > first->number) - (second->number < first->number);
}

GPtrArray *
ks_cluster_jobs_list(void)
{
  g_autofree char *folder = locate(NULL);
  g_autoptr(GPtrArray) paths = ks_folder_list_entries(folder, NULL);
  GPtrArray *jobs = g_ptr_array_new_with_free_func((GDestroyNotify)ks_cluster_job_free);

  for (guint i = 0; paths != NULL && i < paths->len; i++) {
    KsClusterJob *job = load(paths->pdata[i]);

    if (job != NULL)
      g_ptr_array_add(jobs, job);
  }
  g_ptr_array_sort(jobs, compare_times);
  return jobs;
}

void
ks_cluster_job_forget(const KsClusterJob *self)
{
  g_autofree char *path = locate(self->id);

  g_remove(path);
}

/* On the login node, where nothing is run but the scheduler's commands. */
static KsRemoteWorker *
log_in(const KsComputer *computer, GCancellable *cancellable, GError **error)
{
  KsComputer login = *computer;

  login.is_cluster = FALSE;

  g_autoptr(KsHost) host = ks_host_connect(&login, NULL, NULL, cancellable, error);
  return host != NULL ? ks_remote_worker_new(host, NULL) : NULL;
}

static gboolean
check_files(const KsExperiment *part, GError **error)
{
  ks_foreach (KsBuffer, buffer, part->buffers) {
    if (buffer->fill == KS_FILL_FILE && *buffer->path != '\0' && !ks_path_is_fed(buffer->path))
      return ks_fail(error, KS_ERROR_USAGE,
                     _("%s is read from a file on this computer, which a job cannot reach. Give it "
                       "a folder on the cluster too."),
                     buffer->name);
  }
  return TRUE;
}

/* Its source goes whole, under a name that says nothing of where it was. */
static gboolean
pack_source(KsExperiment *part, const char *folder, json_t *files, GError **error)
{
  g_autoptr(KsExpandedSource) expanded = ks_expand_includes(part, error);
  g_autofree char *name =
      g_strdup_printf("kernel-%u.%s", (guint)json_object_size(files) + 1,
                      ks_experiment_get_language(part) == KS_LANGUAGE_CUDA ? "cu" : "cl");

  if (expanded == NULL)
    return FALSE;
  json_object_set_new(files, name, ks_json_text(expanded->text + expanded->after_macros));
  g_free(part->source_path);
  part->source_path = g_build_filename(folder, name, NULL);
  ks_set_string(&part->prelude, "");
  ks_set_string(&part->build_options, expanded->options);
  g_ptr_array_set_size(part->include_folders, 0);
  return TRUE;
}

static json_t *
pack(const KsExperiment *given, GStrv varied, GError **error)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_copy(given);
  g_autoptr(json_t) files = json_object();
  g_autofree char *folder = locate(NULL); /* any will do: the paths become relative */

  ks_case_put(NULL, &(KsCohort){.varied = varied}, experiment);
  ks_each_part (part, experiment) {
    gboolean has_name = part != experiment && ks_experiment_is_built_in(part);

    if (!check_files(part, error) ||
        (part->links == NULL && !has_name && !pack_source(part, folder, files, error)))
      return NULL;
  }

  g_autofree char *text = ks_experiment_to_text(experiment, folder);
  json_object_set_new(files, "job.ksexp", ks_json_text(text));
  return g_steal_pointer(&files);
}

static gboolean
take_state(KsClusterJob *self, const json_t *reply, GError **error)
{
  if (!json_is_array(json_object_get(reply, "rows")))
    return ks_fail(error, KS_ERROR_LINK, _("The link to %s has ended. %s"), self->host,
                   _("It sent a damaged message."));
  json_decref(self->rows);
  self->rows = json_incref(json_object_get(reply, "rows"));
  self->n_tasks = (guint)CLAMP(ks_json_get_int(reply, "tasks"), 0, G_MAXINT);
  return TRUE;
}

KsClusterJob *
ks_cluster_job_submit(const KsComputer *computer, const KsExperiment *experiment, GStrv varied,
                      GStrv words, gboolean only_lists, GCancellable *cancellable, GError **error)
{
  g_autoptr(json_t) files = pack(experiment, varied, error);
  g_autoptr(KsRemoteWorker) login = files != NULL ? log_in(computer, cancellable, error) : NULL;

  if (login == NULL)
    return NULL;

  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  ks_computer_add_slurm_options(computer, builder);

  g_auto(GStrv) slurm = g_strv_builder_end(builder);
  g_autoptr(KsClusterJob) self = g_new(KsClusterJob, 1);
  *self = (KsClusterJob){g_uuid_string_random(), g_strdup(computer->name),
                         ks_experiment_dup_source_name(experiment),
                         .time = g_date_time_new_now_local()};

  g_autoptr(json_t) reply = ks_remote_worker_call(
      login, "submit-job",
      json_pack("{ss sO so so sb}", "id", self->id, "files", files, "words",
                ks_json_strv((const char *const *)words), "slurm",
                ks_json_strv((const char *const *)slurm), "only_lists", only_lists),
      0, NULL, NULL, cancellable, error);
  self->number = ks_json_get_int(reply, "number");
  return reply != NULL && take_state(self, reply, error) && (only_lists || save(self, error))
             ? g_steal_pointer(&self)
             : NULL;
}

gboolean
ks_cluster_job_fetch(KsClusterJob *self, gboolean stops, GCancellable *cancellable, GError **error)
{
  if (self->n_tasks == 0)
    return TRUE;

  g_autoptr(KsComputer) computer = ks_computers_dup(self->host, error);
  g_autoptr(KsRemoteWorker) login = computer != NULL ? log_in(computer, cancellable, error) : NULL;
  if (login == NULL)
    return FALSE;

  g_autoptr(json_t) question =
      json_pack("{ss sI sb}", "id", self->id, "number", (json_int_t)self->number, "stops", stops);
  g_autoptr(json_t) reply = ks_remote_worker_call(login, "fetch-job", json_incref(question), 0,
                                                  NULL, NULL, cancellable, error);
  if (reply == NULL || !take_state(self, reply, error) || !save(self, error))
    return FALSE;
  if (self->n_tasks == 0)
    json_decref(ks_remote_worker_call(login, "remove-job", json_incref(question), 0, NULL, NULL,
                                      cancellable, NULL));
  return TRUE;
}
