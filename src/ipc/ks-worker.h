/* The parent's end of a worker process; ks-channel.h is the other. Calls block, so the window
 * makes them in a thread. One thread uses a worker at a time.
 *
 * Each message is a line of JSON. A request is {"op", "args"}. The worker answers with any number
 * of {"event"} lines, then one {"reply"} or {"error": {"code", "message"}}. */
#pragma once

#include "base/ks-json.h"

/* How much of what a worker prints is kept. */
#define KS_WORKER_OUTPUT_LIMIT (64 * 1024)

/* For a sound worker to take its next step, on a busy computer. */
#define KS_ANSWER_SECONDS 2.0

/* A worker with this variable set runs under Oclgrind, which logs to that file in its scratch. */
#define KS_SIMULATION_VARIABLE "KERNELSCOPE_SIMULATION"
#define KS_SIMULATION_LOG "oclgrind.log"

typedef struct KsWorker KsWorker;

typedef enum {
  KS_ENDING_NONE,    /* it has not ended by itself */
  KS_ENDING_FAULT,   /* the processor refused an address or an instruction */
  KS_ENDING_GAVE_UP, /* it aborted or exited */
  KS_ENDING_KILLED,  /* from outside, or by a limit */
} KsEnding;

/* Runs in the calling thread. An event with a "timeout" key also restarts the call's clock with
 * that many seconds, where 0 is no limit. */
typedef void (*KsEventFunc)(const json_t *event, gpointer data);

/* What the network has added to a worker's calls. */
typedef struct {
  double seconds;
  guint64 bytes; /* of arrays */
} KsTraffic;

/* `host` names a computer that is connected, or is NULL for this one; a lost link to it gives
 * KS_ERROR_LINK. In `environment`, which may be NULL, "NAME=VALUE" sets a variable and "NAME"
 * removes one. */
KsWorker *ks_worker_new(const char *host, const char *const *environment, GError **error);

/* The kind that answers "load" and "save", and nothing else. */
KsWorker *ks_worker_new_decoder(GError **error);

/* Any program that answers likewise. The name of its scratch folder follows `command`. */
KsWorker *ks_worker_new_program(const char *const *command, const char *const *environment,
                                GError **error);

/* Kills the process, and waits briefly so that it has let go of its device. */
void ks_worker_free(KsWorker *worker);

/* Consumes `args`, which may be NULL. A `timeout` of 0 is no limit. After KS_ERROR_CRASHED,
 * KS_ERROR_TIMED_OUT or cancelling, the process is gone; the first one's message is only how it
 * ended, for the caller to put in a sentence. One that died for lack of memory gives
 * KS_ERROR_MEMORY. Open a reply's arrays before the next call. */
json_t *ks_worker_call(KsWorker *worker, const char *op, json_t *args, double timeout,
                       KsEventFunc on_event, gpointer data, GCancellable *cancellable,
                       GError **error);

/* How it ended in the last call. */
KsEnding ks_worker_get_ending(const KsWorker *worker);

/* What drivers and kernels printed during the last call, as valid UTF-8. `n_dropped` gets the
 * number of bytes past the limit. */
char *ks_worker_dup_output(KsWorker *worker, guint64 *n_dropped);

KsTraffic ks_worker_get_traffic(const KsWorker *worker);

/* On this computer, the folder of ks_channel_get_scratch(), which lasts until the worker is freed.
 */
const char *ks_worker_get_scratch(KsWorker *worker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsWorker, ks_worker_free)
