#include "workspace/ks-standby.h"

#include "run/ks-spare.h"
#include "workspace/ks-workspace.h"

struct _KsStandby {
  GObject parent_instance;

  KsWorkspace *workspace;
  KsJob job;
  gboolean is_wanted;
  KsDevice *device; /* that the job was last asked for; NULL if it was cancelled */
  guint idle;
};

G_DEFINE_FINAL_TYPE(KsStandby, ks_standby, G_TYPE_OBJECT)

static void
keep_in_thread(GTask *task, gpointer source, gpointer device, GCancellable *cancellable)
{
  ks_spare_keep(device, cancellable);
  g_task_return_boolean(task, TRUE);
}

static void
start(GObject *owner, GTask *task)
{
  g_task_set_task_data(task, ks_device_ref(KS_STANDBY(owner)->device),
                       (GDestroyNotify)ks_device_unref);
  g_task_run_in_thread(task, keep_in_thread);
}

/* One that was taken is replaced after the run, but not one that waited in vain. */
static void
finish(GObject *owner, GTask *task)
{
  KsStandby *self = KS_STANDBY(owner);

  if (ks_job_queue_is_busy(self->workspace->queue))
    g_clear_pointer(&self->device, ks_device_unref);
}

/* While there is work, it neither opens, which would disturb the times, nor closes. */
static void
update(gpointer data)
{
  KsStandby *self = data;
  KsDevice *device = ks_device_choice_get_device(self->workspace->choice);

  self->idle = 0;
  if (!self->is_wanted || device == NULL || device->kind != KS_DEVICE_GPU ||
      device->host.name != NULL)
    device = NULL;
  if (device == self->device || ks_job_queue_is_busy(self->workspace->queue))
    return;
  g_clear_pointer(&self->device, ks_device_unref);
  self->device = device != NULL ? ks_device_ref(device) : NULL;
  if (device != NULL)
    ks_job_request(&self->job, 0);
  else
    ks_job_cancel(&self->job);
}

/* The click that leaves the page may be about to ask for a run. */
static void
reconsider(KsStandby *self)
{
  if (self->idle == 0 && self->workspace != NULL)
    self->idle = g_idle_add_once(update, self);
}

void
ks_standby_set_wanted(KsStandby *self, gboolean is_wanted)
{
  self->is_wanted = is_wanted;
  reconsider(self);
}

static void
ks_standby_dispose(GObject *object)
{
  KsStandby *self = KS_STANDBY(object);

  self->workspace = NULL;
  ks_job_cancel(&self->job);
  g_clear_handle_id(&self->idle, g_source_remove);
  g_clear_pointer(&self->device, ks_device_unref);
  G_OBJECT_CLASS(ks_standby_parent_class)->dispose(object);
}

static void
ks_standby_class_init(KsStandbyClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = ks_standby_dispose;
}

static void
ks_standby_init(KsStandby *self)
{
  self->job = (KsJob){G_OBJECT(self), start, finish};
}

KsStandby *
ks_standby_new(KsWorkspace *workspace)
{
  KsStandby *self = g_object_new(KS_TYPE_STANDBY, NULL);

  self->workspace = workspace;
  g_signal_connect_object(workspace->queue, "changed", G_CALLBACK(reconsider), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(workspace->choice, "changed", G_CALLBACK(reconsider), self,
                          G_CONNECT_SWAPPED);
  return self;
}
