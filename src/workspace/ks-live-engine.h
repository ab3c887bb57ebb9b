/* The live picture's side in a thread: a warm worker, which one task uses at a time. */
#pragma once

#include "array/ks-peek.h"
#include "run/ks-request.h"

typedef struct KsLiveEngine KsLiveEngine;

/* A link that is up to date. */
typedef struct {
  guint index;
  KsResult *result; /* of a chain, as if it ended there */
  KsData *output;   /* may be NULL */
  double seconds;   /* that its kernels took */
} KsLiveOutput;

/* Called in the thread; it takes the result and the output. FALSE leaves out the later links. */
typedef gboolean (*KsLiveFunc)(KsLiveOutput output, gpointer data);

/* Reference counted. The last reference ends the worker, so drop that off the main loop. */
KsLiveEngine *ks_live_engine_new(void);
KsLiveEngine *ks_live_engine_ref(KsLiveEngine *self);
void ks_live_engine_unref(KsLiveEngine *self);

/* As ks_links_peek(). */
void ks_live_engine_peek(KsLiveEngine *self, guint index, const KsPeek *peek, KsArray *earlier);

/* All block. This is as ks_links_execute(), with the request's `data` for `on_output`. */
gboolean ks_live_engine_execute(KsLiveEngine *self, const KsRunRequest *request, gboolean rereads,
                                KsLiveFunc on_output, GCancellable *cancellable, GError **error);
void ks_live_engine_end_worker(KsLiveEngine *self);
