#include "workspace/ks-workspace.h"

static void
offer_devices(KsWorkspace *self, gboolean is_scanning)
{
  g_autoptr(GPtrArray) devices = ks_devices_list_at(ks_scanner_get_devices(self->scanner), NULL);

  ks_foreach (KsRemote, remote, ks_remotes_get_all(self->remotes))
    g_ptr_array_extend_and_steal(devices,
                                 ks_devices_list_at(remote->devices, remote->computer->name));
  ks_device_choice_set_devices(self->choice, devices, is_scanning);
}

static void
on_scanner_changed(KsWorkspace *self)
{
  offer_devices(self, ks_scanner_is_scanning(self->scanner));
}

static void
on_remotes_changed(KsWorkspace *self)
{
  offer_devices(self, FALSE);
}

/* Whoever connects wants to work there, on the device of last time if that is one of its own. */
static void
on_connected(KsWorkspace *self, const KsRemote *remote)
{
  const KsExperiment *experiment = ks_document_get_whole(self->document);
  const KsDevice *chosen = ks_device_choice_get_device(self->choice);
  const KsDevice *best =
      ks_devices_best(remote->devices, experiment != NULL ? ks_experiment_get_language(experiment)
                                                          : KS_LANGUAGE_OPENCL);

  if (best != NULL && g_strcmp0(chosen->host.name, best->host.name) != 0)
    ks_device_choice_choose(self->choice, best);
}

static void
on_choice_changed(KsWorkspace *self)
{
  KsDevice *device = ks_device_choice_get_device(self->choice);
  const char *problem = ks_scanner_get_problem(self->scanner);

  if (device != NULL && !ks_device_choice_can_run(self->choice, device))
    ks_document_set_device(self->document, NULL, _("The chosen device cannot run this kernel."));
  else
    ks_document_set_device(self->document, device,
                           problem != NULL ? problem : _("Looking for devices…"));
}

static void
on_document_changed(KsWorkspace *self)
{
  const KsExperiment *experiment = ks_document_get_whole(self->document);

  if (experiment != NULL)
    ks_device_choice_set_language(self->choice, ks_experiment_get_language(experiment));
}

KsWorkspace *
ks_workspace_new(GSettings *settings)
{
  KsWorkspace *self = g_new0(KsWorkspace, 1);

  g_set_object(&self->settings, settings);
  self->queue = ks_job_queue_new();
  self->scanner = ks_scanner_new(self->queue);
  self->remotes = ks_remotes_new();
  self->choice = ks_device_choice_new(settings);
  self->document = ks_document_new(self->queue);
  self->log = ks_run_log_new();
  g_signal_connect_swapped(self->scanner, "changed", G_CALLBACK(on_scanner_changed), self);
  g_signal_connect_swapped(self->remotes, "changed", G_CALLBACK(on_remotes_changed), self);
  g_signal_connect_swapped(self->remotes, "connected", G_CALLBACK(on_connected), self);
  g_signal_connect_swapped(self->choice, "changed", G_CALLBACK(on_choice_changed), self);
  g_signal_connect_swapped(self->document, "changed", G_CALLBACK(on_document_changed), self);
  g_signal_connect_swapped(self->document, "built", G_CALLBACK(on_document_changed), self);
  self->live = ks_live_new(self);
  self->run = ks_run_controller_new(self);
  self->standby = ks_standby_new(self);
  ks_scanner_start(self->scanner);
  return self;
}

/* A task holds its owner until it ends, so letting go of that would not cancel it. */
void
ks_workspace_close(KsWorkspace *self)
{
  g_signal_handlers_disconnect_by_data(self->scanner, self);
  g_signal_handlers_disconnect_by_data(self->remotes, self);
  g_signal_handlers_disconnect_by_data(self->choice, self);
  g_signal_handlers_disconnect_by_data(self->document, self);
  g_object_run_dispose(G_OBJECT(self->live));
  g_object_run_dispose(G_OBJECT(self->run));
  g_object_run_dispose(G_OBJECT(self->standby));
  g_object_run_dispose(G_OBJECT(self->scanner));
  g_object_run_dispose(G_OBJECT(self->document));
  g_object_run_dispose(G_OBJECT(self->remotes));
  ks_job_queue_close(self->queue);
}

void
ks_workspace_free(KsWorkspace *self)
{
  ks_workspace_close(self);
  g_object_unref(self->live);
  g_object_unref(self->run);
  g_object_unref(self->standby);
  g_object_unref(self->log);
  g_object_unref(self->document);
  g_object_unref(self->choice);
  g_object_unref(self->remotes);
  g_object_unref(self->scanner);
  g_object_unref(self->queue);
  g_clear_object(&self->settings);
  g_free(self);
}

KsRunRequest *
ks_workspace_dup_request(KsWorkspace *self)
{
  KsRunRequest *request = g_new0(KsRunRequest, 1);

  request->experiment = ks_experiment_copy(ks_document_get_whole(self->document));
  request->inputs = ks_inputs_ref(ks_document_get_inputs(self->document));
  request->device = ks_device_ref(ks_device_choice_get_device(self->choice));
  request->devices =
      ks_devices_list_at(ks_device_choice_get_devices(self->choice), request->device->host.name);
  request->home_devices = ks_devices_list_at(ks_scanner_get_devices(self->scanner), NULL);
  request->skip = g_cancellable_new();
  return request;
}

void
ks_run_request_free(gpointer data)
{
  KsRunRequest *request = data;

  ks_experiment_free(request->experiment);
  ks_inputs_unref(request->inputs);
  ks_device_unref(request->device);
  g_ptr_array_unref(request->devices);
  g_ptr_array_unref(request->home_devices);
  g_object_unref(request->skip);
  g_clear_pointer(&request->script, ks_script_unref);
  g_free(request);
}
