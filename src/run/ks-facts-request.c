#include "run/ks-facts-request.h"

#include "ipc/ks-worker.h"

#define READING_TIMEOUT 60.0

KsProgram *
ks_program_read_with_facts(const json_t *described, const KsExpandedSource *expanded,
                           const char *folder, GCancellable *cancellable)
{
  if (json_array_size(json_object_get(described, "kernels")) == 0)
    return ks_program_from_json(described);

  g_autoptr(GError) error = NULL;
  g_autoptr(KsWorker) worker = ks_worker_new(NULL, NULL, &error);
  g_autoptr(json_t) reply = NULL;
  if (worker != NULL)
    reply = ks_worker_call(worker, "read-kernels",
                           json_pack("{so so so sO}", "source", ks_json_text(expanded->text),
                                     "options", ks_json_text(expanded->options), "folder",
                                     ks_json_path(folder), "program", described),
                           READING_TIMEOUT, NULL, NULL, cancellable, &error);

  const json_t *read = json_object_get(reply, "program");
  KsProgram *program = ks_program_from_json(read != NULL ? read : described);
  program->why_no_facts =
      error != NULL ? g_strdup(error->message) : ks_json_dup_text(reply, "obstacle");
  return program;
}
