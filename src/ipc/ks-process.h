/* A worker's process, or ssh's, and its three pipes. Each platform's folder implements it. */
#pragma once

#include "ipc/ks-worker.h"

/* A process stuck inside a driver ignores even a kill, and must not take us with it. */
#define KS_PROCESS_EXIT_SECONDS 2

typedef struct {
  GOutputStream *requests;
  GInputStream *messages,
      *output; /* its stdout and stderr; on Windows, only a kill ends a blocking read */
  gpointer system;
} KsProcess;

/* `words` begins with the program's path, and `variables` is the whole environment. */
KsProcess *ks_process_start(const char *const *words, GStrv variables, GError **error);
void ks_process_free(KsProcess *process);

/* Afterwards the files that it was writing can be removed. */
void ks_process_kill(KsProcess *process);

void ks_process_wait_async(KsProcess *process, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer data);

/* FALSE if the wait was cancelled. */
gboolean ks_process_wait_finish(KsProcess *process, GAsyncResult *result);

KsEnding ks_process_get_ending(KsProcess *process);

/* How it ended, such as "Segmentation fault". */
char *ks_process_describe_exit(KsProcess *process);
