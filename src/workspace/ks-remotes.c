#include "workspace/ks-remotes.h"

#include "machine/facts/ks-facts.h"
#include "machine/scan/ks-scan-host.h"
#include "machine/tree/ks-tree.h"

#include <math.h>

struct _KsRemotes {
  GObject parent_instance;

  GPtrArray *all;
  guint ticker;
};

/* The data of a task. */
typedef struct {
  KsComputer *computer;
  KsHost *host;
  int is_queued;
} Attempt;

static guint changed_signal, ticked_signal, connected_signal;

G_DEFINE_FINAL_TYPE(KsRemotes, ks_remotes, G_TYPE_OBJECT)

/* `node` is taken, and may be NULL for a bare row. */
static void
set_state(KsRemote *remote, KsRemoteState state, KsNode *node, const char *summary)
{
  static const KsStatus statuses[] = {KS_STATUS_NEUTRAL, KS_STATUS_CHECKING, KS_STATUS_CHECKING,
                                      KS_STATUS_READY, KS_STATUS_WARNING};
  const char *words[] = {_("Not connected"), _("Connecting…"), _("In the queue"), _("Connected"),
                         _("Not connected")};
  g_autofree char *text = g_strdup(summary);

  g_clear_pointer(&remote->node, ks_node_unref);
  remote->node = node != NULL ? node : ks_tree_new_root(remote->computer->name);
  remote->state = state;
  remote->since = ks_now();
  ks_node_set_status(remote->node, statuses[state], words[state], text);
}

static void
hang_up(KsRemote *remote)
{
  g_cancellable_cancel(remote->connecting);
  g_clear_object(&remote->connecting);
  ks_host_disconnect(remote->computer->name);
  g_ptr_array_set_size(remote->devices, 0);
  set_state(remote, KS_REMOTE_APART, NULL,
            _("Connect to see its devices, and to run kernels there."));
}

static void
remote_free(gpointer data)
{
  KsRemote *remote = data;

  hang_up(remote);
  ks_computer_free(remote->computer);
  ks_node_unref(remote->node);
  g_ptr_array_unref(remote->devices);
  g_free(remote);
}

static KsRemote *
append(KsRemotes *self, const KsComputer *computer)
{
  KsRemote *remote = g_new0(KsRemote, 1);

  remote->computer = ks_computer_copy(computer);
  remote->devices = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);
  hang_up(remote);
  g_ptr_array_add(self->all, remote);
  return remote;
}

GPtrArray *
ks_remotes_get_all(KsRemotes *self)
{
  return self->all;
}

KsRemote *
ks_remotes_find(KsRemotes *self, const char *name)
{
  ks_foreach (KsRemote, remote, self->all) {
    if (g_strcmp0(remote->computer->name, name) == 0)
      return remote;
  }
  return NULL;
}

static gboolean
follow_link(KsRemote *remote)
{
  const Attempt *attempt = remote->connecting != NULL
                               ? g_object_get_data(G_OBJECT(remote->connecting), "attempt")
                               : NULL;
  g_autoptr(GError) error = NULL;

  if (remote->state == KS_REMOTE_CONNECTING && attempt != NULL &&
      g_atomic_int_get(&attempt->is_queued))
    set_state(remote, KS_REMOTE_QUEUED, NULL, _("Waiting for Slurm to grant the job."));
  else if (remote->state == KS_REMOTE_CONNECTED && !ks_host_check(remote->computer->name, &error))
    set_state(remote, KS_REMOTE_FAILED, NULL, error->message);
  else
    return FALSE;
  return TRUE;
}

static gboolean
tick(gpointer data)
{
  KsRemotes *self = data;
  gboolean has_changed = FALSE, is_in_use = FALSE;

  ks_foreach (KsRemote, remote, self->all) {
    has_changed |= follow_link(remote);
    is_in_use |= remote->state != KS_REMOTE_APART && remote->state != KS_REMOTE_FAILED;
  }
  if (!is_in_use)
    self->ticker = 0;
  g_signal_emit(self, has_changed ? changed_signal : ticked_signal, 0);
  return is_in_use;
}

static void
attempt_free(gpointer data)
{
  Attempt *attempt = data;

  ks_computer_free(attempt->computer);
  g_clear_pointer(&attempt->host, ks_host_unref);
  g_free(attempt);
}

static void
on_queued(gpointer attempt)
{
  g_atomic_int_set(&((Attempt *)attempt)->is_queued, TRUE);
}

static void
free_facts(gpointer facts)
{
  json_decref(facts);
}

static void
connect_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Attempt *attempt = g_object_get_data(G_OBJECT(cancellable), "attempt");
  GError *error = NULL;

  if (attempt->host == NULL)
    attempt->host = ks_host_connect(attempt->computer, on_queued, attempt, cancellable, &error);

  json_t *facts =
      attempt->host != NULL ? ks_scan_host(attempt->host, TRUE, cancellable, &error) : NULL;
  if (facts != NULL)
    g_task_return_pointer(task, facts, free_facts);
  else
    g_task_return_error(task, error);
}

static void
take_facts(KsRemote *remote, const json_t *facts, const json_t *hello)
{
  g_autoptr(GPtrArray) devices = ks_facts_list_devices(facts, NULL);
  KsNode *node = ks_tree_build(facts);
  g_autofree char *summary =
      g_strjoin(" ", node->summary,
                ks_json_get_bool(hello, "has_slurm") && !remote->computer->is_cluster
                    ? _("It has Slurm. If this is a login node, press Edit and make it a cluster.")
                    : NULL,
                NULL);

  ks_node_add_detail(node, _("System"), _("Node"), ks_json_get_text(hello, "node"));
  g_ptr_array_set_size(remote->devices, 0);
  if (devices != NULL)
    g_ptr_array_extend_and_steal(remote->devices, g_steal_pointer(&devices));
  set_state(remote, KS_REMOTE_CONNECTED, node, summary);
}

static void
on_connected(GObject *source, GAsyncResult *outcome, gpointer data)
{
  KsRemotes *self = KS_REMOTES(source);
  GCancellable *cancellable = g_task_get_cancellable(G_TASK(outcome));
  const Attempt *attempt = g_object_get_data(G_OBJECT(cancellable), "attempt");
  KsRemote *remote = ks_remotes_find(self, attempt->computer->name);
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) facts = g_task_propagate_pointer(G_TASK(outcome), &error);

  if (g_cancellable_is_cancelled(cancellable))
    return;

  gboolean is_new = remote->devices->len == 0;
  if (facts != NULL) {
    ks_host_publish(attempt->host);
    take_facts(remote, facts, ks_host_get_hello(attempt->host));
  } else {
    set_state(remote, KS_REMOTE_FAILED, NULL, error->message);
  }
  g_clear_object(&remote->connecting);
  g_signal_emit(self, changed_signal, 0);
  if (facts != NULL && is_new)
    g_signal_emit(self, connected_signal, 0, remote);
}

void
ks_remotes_connect(KsRemotes *self, const char *name)
{
  KsRemote *remote = ks_remotes_find(self, name);

  if (remote == NULL || remote->connecting != NULL)
    return;

  Attempt attempt = {ks_computer_copy(remote->computer), ks_host_find(name, NULL)};
  remote->connecting = g_cancellable_new();
  g_object_set_data_full(G_OBJECT(remote->connecting), "attempt",
                         g_memdup2(&attempt, sizeof attempt), attempt_free);
  if (attempt.host == NULL)
    set_state(remote, KS_REMOTE_CONNECTING, NULL, _("Logging in, and looking for its devices."));
  if (self->ticker == 0)
    self->ticker = g_timeout_add(1000, tick, self);

  g_autoptr(GTask) task = g_task_new(self, remote->connecting, on_connected, NULL);
  g_task_run_in_thread(task, connect_in_thread);
  g_signal_emit(self, changed_signal, 0);
}

void
ks_remotes_disconnect(KsRemotes *self, const char *name)
{
  KsRemote *remote = ks_remotes_find(self, name);

  if (remote != NULL)
    hang_up(remote);
  g_signal_emit(self, changed_signal, 0);
}

gboolean
ks_remotes_add(KsRemotes *self, const KsComputer *computer, GError **error)
{
  if (!ks_computers_save(computer, error))
    return FALSE;
  g_ptr_array_remove(self->all, ks_remotes_find(self, computer->name));
  append(self, computer);
  ks_remotes_connect(self, computer->name);
  return TRUE;
}

gboolean
ks_remotes_remove(KsRemotes *self, const char *name, GError **error)
{
  if (!ks_computers_remove(name, error))
    return FALSE;
  g_ptr_array_remove(self->all, ks_remotes_find(self, name));
  g_signal_emit(self, changed_signal, 0);
  return TRUE;
}

char *
ks_remote_dup_news(const KsRemote *remote)
{
  const char *name = remote->computer->name;
  g_autoptr(KsHost) host = ks_host_find(name, NULL);

  if (remote->state == KS_REMOTE_FAILED)
    return g_strdup(remote->node->summary);
  if (remote->state == KS_REMOTE_CONNECTING)
    return g_strdup_printf(_("Connecting to %s…"), name);
  if (remote->state == KS_REMOTE_QUEUED)
    return g_strdup_printf(_("Waiting in the queue of %s: %.0f min so far."), name,
                           floor((ks_now() - remote->since) / 60));
  if (host != NULL && remote->computer->is_cluster)
    return g_strdup_printf(_("Time left on %s: %.0f min."), name,
                           ceil(fmax(ks_host_get_seconds_left(host), 0) / 60));
  return NULL;
}

static void
ks_remotes_dispose(GObject *object)
{
  KsRemotes *self = KS_REMOTES(object);

  g_clear_handle_id(&self->ticker, g_source_remove);
  g_ptr_array_set_size(self->all, 0);
  G_OBJECT_CLASS(ks_remotes_parent_class)->dispose(object);
}

static void
ks_remotes_finalize(GObject *object)
{
  g_ptr_array_unref(KS_REMOTES(object)->all);
  G_OBJECT_CLASS(ks_remotes_parent_class)->finalize(object);
}

static void
ks_remotes_class_init(KsRemotesClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = ks_remotes_dispose;
  G_OBJECT_CLASS(klass)->finalize = ks_remotes_finalize;
  changed_signal = g_signal_new("changed", KS_TYPE_REMOTES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
  ticked_signal = g_signal_new("ticked", KS_TYPE_REMOTES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  connected_signal = g_signal_new("connected", KS_TYPE_REMOTES, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
ks_remotes_init(KsRemotes *self)
{
  self->all = g_ptr_array_new_with_free_func(remote_free);
}

/* If the file cannot be read, adding a computer says why, and leaves the file alone. */
KsRemotes *
ks_remotes_new(void)
{
  KsRemotes *self = g_object_new(KS_TYPE_REMOTES, NULL);
  g_autoptr(GPtrArray) saved = ks_computers_load(NULL);

  for (guint i = 0; saved != NULL && i < saved->len; i++)
    append(self, saved->pdata[i]);
  return self;
}
