#include "workspace/ks-live-engine.h"

#include "run/chain/ks-chain-result.h"

struct KsLiveEngine {
  GMutex lock;
  KsLinks *links;

  /* Of the execution in hand. */
  const KsRunRequest *request;
  KsLiveFunc on_output;
};

KsLiveEngine *
ks_live_engine_new(void)
{
  KsLiveEngine *self = g_atomic_rc_box_new0(KsLiveEngine);

  g_mutex_init(&self->lock);
  self->links = ks_links_new();
  return self;
}

KsLiveEngine *
ks_live_engine_ref(KsLiveEngine *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear(gpointer data)
{
  KsLiveEngine *self = data;

  ks_links_free(self->links);
  g_mutex_clear(&self->lock);
}

void
ks_live_engine_unref(KsLiveEngine *self)
{
  g_atomic_rc_box_release_full(self, clear);
}

static gboolean
on_link(KsLinks *links, guint index, gpointer data)
{
  const KsLiveEngine *self = data;
  const KsExperiment *experiment = self->request->experiment;
  const KsLinkRun *run = ks_links_get_runs(links)->pdata[index];
  KsLiveOutput output = {index, ks_chain_result_new(experiment, links, index),
                         run->output != NULL ? ks_data_ref(run->output) : NULL,
                         run->prepared->outputs->seconds};

  return self->on_output(output, self->request->data);
}

void
ks_live_engine_peek(KsLiveEngine *self, guint index, const KsPeek *peek, KsArray *earlier)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  ks_links_peek(self->links, index, peek, earlier);
}

gboolean
ks_live_engine_execute(KsLiveEngine *self, const KsRunRequest *request, gboolean rereads,
                       KsLiveFunc on_output, GCancellable *cancellable, GError **error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  self->request = request;
  self->on_output = on_output;
  return ks_links_execute(self->links, request, rereads, on_link, self, cancellable, error);
}

void
ks_live_engine_end_worker(KsLiveEngine *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  ks_links_end_worker(self->links);
}
