/* Loads a file and makes a whole run, with any bytes for what the workers say. A line "[]" ends one
 * worker's part. This file takes the place of ks-process.c, so no process is started. */
#include "ipc/ks-process.h"
#include "ks-fuzz-machine.h"
#include "ks-fuzz.h"
#include "model/result/ks-result-json.h"
#include "present/ks-result-document.h"
#include "run/ks-run.h"

#define NEXT_WORKER "\n[]\n"
#define MAX_ARRAY (1 << 17)

static const char *script, *script_end;

KsProcess *
ks_process_start(const char *const *words, GStrv variables, GError **error)
{
  const char *end = memmem(script, script_end - script, NEXT_WORKER, strlen(NEXT_WORKER));
  gssize size = (end != NULL ? end + 1 : script_end) - script;
  KsProcess process = {g_memory_output_stream_new_resizable(),
                       g_memory_input_stream_new_from_data(script, size, NULL),
                       g_memory_input_stream_new()};

  script = end != NULL ? end + strlen(NEXT_WORKER) : script_end;
  return g_memdup2(&process, sizeof process);
}

void
ks_process_free(KsProcess *process)
{
  g_object_unref(process->requests);
  g_object_unref(process->messages);
  g_object_unref(process->output);
  g_free(process);
}

void
ks_process_kill(KsProcess *process)
{
}

void
ks_process_wait_async(KsProcess *process, GCancellable *cancellable, GAsyncReadyCallback callback,
                      gpointer data)
{
  g_autoptr(GTask) task = g_task_new(NULL, NULL, callback, data);

  g_task_return_boolean(task, TRUE);
}

gboolean
ks_process_wait_finish(KsProcess *process, GAsyncResult *result)
{
  return TRUE;
}

KsEnding
ks_process_get_ending(KsProcess *process)
{
  return KS_ENDING_FAULT;
}

char *
ks_process_describe_exit(KsProcess *process)
{
  return g_strdup("the input ended");
}

/* The linker puts this in place of ks_shared_open(), so that no file is opened. */
KsShared *open_pattern(const char *name, gsize size,
                       GError **error) __asm__("__wrap_ks_shared_open");

KsShared *
open_pattern(const char *name, gsize size, GError **error)
{
  KsShared *shared = size <= MAX_ARRAY ? ks_shared_new(size, error)
                                       : ks_fail_null(error, KS_ERROR_MEMORY, "too large");

  if (shared != NULL)
    memset(ks_shared_get_data(shared), *name, size);
  return shared;
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_new();
  g_autoptr(KsInputs) inputs = ks_inputs_new();
  g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);
  g_autoptr(GError) error = NULL;
  KsBuffer *input = ks_experiment_ensure_buffer(experiment, "in");

  script = (const char *)bytes;
  script_end = script + size;
  input->fill = KS_FILL_FILE;
  ks_set_string(&input->path, "input.npy");
  ks_set_string(&experiment->native, size % 2 == 0 ? "vector-add" : "");
  g_ptr_array_add(devices, ks_fuzz_device_new(KS_DEVICE_GPU));
  g_ptr_array_add(devices, ks_fuzz_device_new(KS_DEVICE_CPU));

  g_autoptr(KsResult) result =
      ks_run(&(KsRunRequest){experiment, inputs, devices->pdata[0], devices}, NULL, &error);
  g_assert_true((result == NULL) == (error != NULL));
  if (result != NULL)
    json_decref(ks_result_document_new(result));
  return 0;
}
