/* A cohort as a job array. Its folder has the experiment, the cases, and each task's table. */
#include "base/ks-paths.h"
#include "base/ks-platform.h"
#include "cli/ks-cli.h"
#include "cli/linux/ks-slurm.h"
#include "ipc/remote/ks-relay.h"

/* Each task checks its own first case, so it should have several. */
#define LEAST_CASES_EACH 4
#define MOST_TASKS 16
#define MOST_SAID 600

#define SCRIPT                                                                                     \
  "#!/bin/sh\n"                                                                                    \
  "folder=$1 count=$2\n"                                                                           \
  "shift 2\n"                                                                                      \
  "exec \"$@\" --json --part \"$SLURM_ARRAY_TASK_ID/$count\" \\\n"                                 \
  "  >\"$folder/$SLURM_ARRAY_TASK_ID.json\" 2>\"$folder/$SLURM_ARRAY_TASK_ID.log\"\n"

static guint
count_tasks(const json_t *rows)
{
  return CLAMP(json_array_size(rows) / LEAST_CASES_EACH, 1, MOST_TASKS);
}

static char *
dup_folder(const json_t *args, GError **error)
{
  const char *id = ks_json_get_text(args, "id");

  return g_uuid_string_is_valid(id)
             ? g_build_filename(g_get_user_data_dir(), "kernelscope", "jobs", id, NULL)
             : ks_fail_null(error, KS_ERROR_FAILED, _("The helper process got a damaged request."));
}

static gboolean
put(const char *folder, const char *name, const char *text, GError **error)
{
  g_autofree char *bare = g_path_get_basename(name), *path = g_build_filename(folder, bare, NULL);

  return g_file_set_contents(path, text, -1, error);
}

/* "" if there is no such file. */
static char *
get(const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = NULL;

  return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static const char *
skip_name(const char *said)
{
  return g_str_has_prefix(said, KS_CLI_PREFIX) ? said + strlen(KS_CLI_PREFIX) : said;
}

/* Its output, or else what it complained of. */
static char *
run(GStrvBuilder *builder, GError **error)
{
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *output = NULL, *complaint = NULL;
  int status = 0;

  if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                    &status, error))
    return NULL;
  return status == 0 ? g_steal_pointer(&output)
                     : ks_fail_null(error, KS_ERROR_FAILED, "%s", skip_name(g_strstrip(complaint)));
}

static void
add_list(GStrvBuilder *words, const json_t *args, const char *key)
{
  g_auto(GStrv) list = ks_json_dup_strv(args, key);

  g_strv_builder_addv(words, (const char **)list);
}

static void
add_batch(GStrvBuilder *words, const json_t *args, const char *folder)
{
  g_autofree char *program = ks_platform_program_path();
  g_autofree char *experiment = g_build_filename(folder, "job.ksexp", NULL);

  g_strv_builder_add_many(words, program, "batch", experiment, NULL);
  add_list(words, args, "words");
}

static json_t *
submit(const json_t *args, const char *folder, GError **error)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  const char *name;
  json_t *text;

  g_mkdir_with_parents(folder, 0700);
  json_object_foreach (json_object_get(args, "files"), name, text) {
    if (!put(folder, name, ks_json_get_text(json_object_get(args, "files"), name), error))
      return NULL;
  }
  add_batch(words, args, folder);
  g_strv_builder_add_many(words, "--list", "--json", NULL);

  g_autofree char *listed = run(words, error);
  g_autoptr(json_t) cohort = listed != NULL ? json_loads(listed, 0, NULL) : NULL;
  json_t *rows = json_object_get(cohort, "cases");
  if (listed == NULL || !put(folder, "cases.json", listed, error) ||
      !put(folder, "task.sh", SCRIPT, error))
    return NULL;
  if (ks_json_get_bool(args, "only_lists"))
    return json_pack("{sO*}", "rows", rows);

  g_autofree char *count = g_strdup_printf("%u", count_tasks(rows));
  g_autofree char *array = g_strconcat("--array=1-", count, NULL);
  g_autofree char *script = g_build_filename(folder, "task.sh", NULL);
  g_strv_builder_add_many(words, "sbatch", "--parsable", "--output=/dev/null", array, NULL);
  add_list(words, args, "slurm");
  g_strv_builder_add_many(words, script, folder, count, "env", NULL);
  for (const char *const *variable = ks_driver_cache_variables; *variable != NULL; variable++) {
    g_autofree char *setting = g_strconcat(*variable, "=", folder, "/caches", NULL);

    g_strv_builder_add(words, setting);
  }
  add_batch(words, args, folder);

  g_autofree char *number = run(words, error);
  return number != NULL ? json_pack("{sO* sI si}", "rows", rows, "number",
                                    (json_int_t)g_ascii_strtoll(number, NULL, 10), "tasks",
                                    (int)count_tasks(rows))
                        : NULL;
}

json_t *
ks_op_submit_job(const json_t *args, GData **kept, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = dup_folder(args, error);
  json_t *reply = folder != NULL ? submit(args, folder, error) : NULL;

  if (folder != NULL && ks_json_get_int(reply, "number") == 0)
    ks_path_remove_tree(folder);
  return reply;
}

/* A line for each that waits or runs. All the user's are asked for, since Slurm forgets a job that
 * has ended, and then fails for its number. */
static char *
list_active_tasks(GError **error)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();

  g_strv_builder_add_many(words, "squeue", "--noheader", "--array", "--user", g_get_user_name(),
                          "--format=%F %K", NULL);
  return run(words, error);
}

/* Of a task that has ended without doing a case. */
static char *
explain_task(const char *folder, guint task, const json_t *table)
{
  g_autofree char *name = g_strdup_printf("%u.log", task), *log = g_strchomp(get(folder, name));
  const char *last = strrchr(log, '\n') != NULL ? strrchr(log, '\n') + 1 : log;

  if (g_str_equal(ks_json_get_text(table, "check"), "different"))
    return g_strdup(ks_json_get_text(table, "sentence"));
  if (table != NULL)
    return g_strndup(skip_name(strlen(log) < MOST_SAID ? log : last), MOST_SAID);
  return g_strdup(
      _("Its task was ended, as at the time limit. Submit it again to go on from there."));
}

static void
merge_task(json_t *rows, const char *folder, guint task)
{
  g_autofree char *name = g_strdup_printf("%u.json", task), *text = get(folder, name);
  g_autoptr(json_t) table = json_loads(text, 0, NULL);
  g_autofree char *cause = explain_task(folder, task, table), *stopped = get(folder, "stopped");

  for (gsize i = task - 1; i < json_array_size(rows); i += count_tasks(rows)) {
    json_t *row = json_array_get(rows, i), *own;
    size_t place;

    json_array_foreach (json_object_get(table, "cases"), place, own) {
      if (json_equal(json_object_get(own, "case"), json_object_get(row, "case")))
        json_object_update(row, own);
    }
    if (g_str_equal(ks_json_get_text(row, "state"), "waiting"))
      json_object_update_new(
          row, *stopped != '\0'
                   ? json_pack("{ss}", "warnings", _("The job was stopped."))
                   : json_pack("{ss so}", "state", "failed", "cause", ks_json_text(cause)));
  }
}

json_t *
ks_op_fetch_job(const json_t *args, GData **kept, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = dup_folder(args, error);
  g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, ks_json_get_int(args, "number"));
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();

  if (folder == NULL)
    return NULL;
  g_strv_builder_add_many(words, "scancel", "--name=kernelscope", number, NULL);
  if (ks_json_get_bool(args, "stops")) {
    (void)put(folder, "stopped", "yes", NULL);
    g_free(run(words, NULL));
  }

  g_autofree char *active = list_active_tasks(error), *listed = get(folder, "cases.json");
  g_autoptr(json_t) cohort = json_loads(listed, 0, NULL);
  json_t *rows = json_object_get(cohort, "cases");
  if (active == NULL)
    return NULL;
  if (rows == NULL)
    return ks_fail_null(error, KS_ERROR_FILE, _("The job’s folder on the cluster is gone."));

  g_auto(GStrv) lines = g_strsplit(active, "\n", -1);
  int n_active = 0;
  for (guint task = 1; task <= count_tasks(rows); task++) {
    g_autofree char *line = g_strdup_printf("%s %u", number, task);

    if (g_strv_contains((const char *const *)lines, line))
      n_active++;
    else
      merge_task(rows, folder, task);
  }
  return json_pack("{sO si}", "rows", rows, "tasks", n_active);
}

json_t *
ks_op_remove_job(const json_t *args, GData **kept, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = dup_folder(args, error);

  if (folder == NULL)
    return NULL;
  ks_path_remove_tree(folder);
  return json_object();
}
