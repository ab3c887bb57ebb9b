/* GSubprocess goes through a helper program here, and can give its child no job object. */
#include "ipc/ks-process.h"

#include "ipc/windows/ks-pipe.h"

#include <gio/gwin32outputstream.h>

#ifndef PROC_THREAD_ATTRIBUTE_JOB_LIST
#define PROC_THREAD_ATTRIBUTE_JOB_LIST ProcThreadAttributeValue(13, FALSE, TRUE, FALSE)
#endif

#define REQUEST_CAPACITY (64 * 1024)
#define ABORTED 3 /* the status of abort() in Microsoft's C library */
#define FIRST_EXCEPTION 0x80000000

enum {
  INPUT_END,
  MESSAGES_END,
  OUTPUT_END,
  N_ENDS
};

typedef struct {
  HANDLE process;
  HANDLE job; /* we have its only handle, so the worker ends when we do, however that is */
} Child;

/* Each "NAME=VALUE" with its terminator, and then one more. */
static wchar_t *
join_variables(GStrv variables)
{
  GArray *block = g_array_new(TRUE, FALSE, sizeof(wchar_t));

  for (; *variables != NULL; variables++) {
    g_autofree wchar_t *wide = ks_win32_widen(*variables);

    g_array_append_vals(block, wide, wcslen(wide) + 1);
  }
  return (wchar_t *)g_array_free(block, FALSE);
}

static gboolean
make_job(Child *child, GError **error)
{
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                     JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};

  child->job = CreateJobObjectW(NULL, NULL);
  return (child->job != NULL &&
          SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits)) ||
         ks_win32_fail(error, KS_ERROR_FAILED) != NULL;
}

static gboolean
make_pipes(KsProcess *process, HANDLE *ends, GError **error)
{
  HANDLE writer = NULL;

  if (!CreatePipe(&ends[INPUT_END], &writer, NULL, REQUEST_CAPACITY))
    return ks_win32_fail(error, KS_ERROR_FAILED) != NULL;
  SetHandleInformation(ends[INPUT_END], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  process->requests = g_win32_output_stream_new(writer, TRUE);
  return (process->messages = ks_pipe_new(&ends[MESSAGES_END], error)) != NULL &&
         (process->output = ks_pipe_new(&ends[OUTPUT_END], error)) != NULL;
}

/* The child is in its job from its first moment. It inherits only its own pipes, and none that
 * other threads are making for their workers. */
static gboolean
create(Child *child, const char *command, GStrv variables, HANDLE *ends, GError **error)
{
  g_autofree wchar_t *line = ks_win32_widen(command);
  g_autofree wchar_t *block = join_variables(variables);
  SIZE_T size = 0;

  InitializeProcThreadAttributeList(NULL, 2, 0, &size);
  g_autofree gpointer attributes = g_malloc(size);
  if (!InitializeProcThreadAttributeList(attributes, 2, 0, &size))
    return ks_win32_fail(error, KS_ERROR_FAILED) != NULL;

  /* Without FORCEOFFFEEDBACK each worker would turn the pointer into an hourglass. */
  STARTUPINFOEXW startup = {{.cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK,
                             .hStdInput = ends[INPUT_END],
                             .hStdOutput = ends[MESSAGES_END],
                             .hStdError = ends[OUTPUT_END]},
                            attributes};
  PROCESS_INFORMATION started = {0};
  DWORD console = GetConsoleWindow() == NULL ? CREATE_NO_WINDOW : 0; /* or ssh would open one */
  if (UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, ends,
                                N_ENDS * sizeof *ends, NULL, NULL) &&
      UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &child->job,
                                sizeof child->job, NULL, NULL) &&
      CreateProcessW(NULL, line, NULL, NULL, TRUE,
                     EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | console, block,
                     NULL, &startup.StartupInfo, &started))
    CloseHandle(started.hThread);
  else
    ks_win32_fail(error, KS_ERROR_FAILED);
  DeleteProcThreadAttributeList(attributes);
  child->process = started.hProcess;
  return child->process != NULL;
}

/* Backslashes are doubled only before a quotation mark. Windows adds a missing ".exe". */
static char *
join_words(const char *const *words)
{
  g_autoptr(GRegex) inner = g_regex_new("(\\\\*)\"", 0, 0, NULL),
                    last = g_regex_new("(\\\\+)\\z", 0, 0, NULL);
  GString *line = g_string_new(NULL);

  for (; *words != NULL; words++) {
    g_autofree char *escaped = g_regex_replace(inner, *words, -1, 0, "\\1\\1\\\\\"", 0, NULL);
    g_autofree char *closed = g_regex_replace(last, escaped, -1, 0, "\\1\\1", 0, NULL);

    g_string_append_printf(line, "%s\"%s\"", line->len > 0 ? " " : "", closed);
  }
  return g_string_free(line, FALSE);
}

KsProcess *
ks_process_start(const char *const *words, GStrv variables, GError **error)
{
  g_autofree char *command = join_words(words);
  KsProcess *process = g_new0(KsProcess, 1);
  HANDLE ends[N_ENDS] = {NULL};

  process->system = g_new0(Child, 1);
  if (!make_job(process->system, error) || !make_pipes(process, ends, error) ||
      !create(process->system, command, variables, ends, error))
    g_clear_pointer(&process, ks_process_free);
  for (int i = 0; i < N_ENDS; i++)
    g_clear_pointer(&ends[i], CloseHandle);
  return process;
}

void
ks_process_free(KsProcess *process)
{
  Child *child = process->system;

  g_clear_object(&process->requests);
  g_clear_object(&process->messages);
  g_clear_object(&process->output);
  g_clear_pointer(&child->process, CloseHandle);
  g_clear_pointer(&child->job, CloseHandle);
  g_free(child);
  g_free(process);
}

void
ks_process_kill(KsProcess *process)
{
  const Child *child = process->system;

  TerminateJobObject(child->job, EXIT_FAILURE);
  WaitForSingleObject(child->process, KS_PROCESS_EXIT_SECONDS * 1000);
}

static void
finish_wait(GTask *task)
{
  g_task_return_boolean(task, TRUE); /* a cancelled task gives FALSE by itself */
}

void
ks_process_wait_async(KsProcess *process, GCancellable *cancellable, GAsyncReadyCallback callback,
                      gpointer data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);

  ks_win32_await(task, ((Child *)process->system)->process, finish_wait);
}

gboolean
ks_process_wait_finish(KsProcess *process, GAsyncResult *result)
{
  return g_task_propagate_boolean(G_TASK(result), NULL);
}

KsEnding
ks_process_get_ending(KsProcess *process)
{
  DWORD code = 0;

  GetExitCodeProcess(((Child *)process->system)->process, &code);
  return code >= FIRST_EXCEPTION ? KS_ENDING_FAULT : KS_ENDING_GAVE_UP;
}

char *
ks_process_describe_exit(KsProcess *process)
{
  DWORD code = 0;

  GetExitCodeProcess(((Child *)process->system)->process, &code);
  switch (code) {
  case STATUS_ACCESS_VIOLATION:
    return g_strdup(_("Access violation"));
  case STATUS_STACK_OVERFLOW:
    return g_strdup(_("Stack overflow"));
  case STATUS_ILLEGAL_INSTRUCTION:
    return g_strdup(_("Illegal instruction"));
  case STATUS_INTEGER_DIVIDE_BY_ZERO:
    return g_strdup(_("Division by zero"));
  case STATUS_DLL_NOT_FOUND:
    return g_strdup(_("A library is missing"));
  case ABORTED:
    return g_strdup(_("Aborted"));
  default:
    return code >= FIRST_EXCEPTION ? g_strdup_printf(_("exception 0x%08lX"), code)
                                   : g_strdup_printf(_("exit status %d"), (int)code);
  }
}
