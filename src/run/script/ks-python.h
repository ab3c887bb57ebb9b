/* The user's script in a Python process, which is a worker that runs caller.py. Calls block, and
 * their errors are sentences about the script. */
#pragma once

#include "ipc/ks-worker.h"
#include "run/script/ks-script.h"

typedef struct {
  const KsScript *script;
  json_t *values;  /* see ks-script-values.h */
  json_t *outputs; /* the shape of each, by its name */
  double timeout;  /* the user's, for one call */
  double leeway;   /* seconds on top of that, for copying */
  GCancellable *cancellable;

  KsWorker *worker;
  GString *printed; /* gets what it prints, unless it is NULL */
} KsPython;

/* Starts the process and imports the script. */
gboolean ks_python_start(KsPython *self, GError **error);

/* As ks_worker_call(). */
json_t *ks_python_call(KsPython *self, const char *op, json_t *args, GError **error);

/* Ends the process, and frees the values and the outputs. */
void ks_python_clear(KsPython *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsPython, ks_python_clear)
