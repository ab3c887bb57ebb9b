/* The actions on other computers, and the bar that tells of the one in use. */
#include "app/devices/ks-feedback.h"
#include "app/hosts/ks-computer-dialog.h"
#include "app/hosts/ks-jobs-window.h"
#include "app/kernel/ks-widgets.h"
#include "app/ks-window-private.h"
#include "studies/cohort/ks-cluster-job.h"

#define name_in(parameter) g_variant_get_string(parameter, NULL)

static void
activate_add(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_computer_dialog_open(self, KS_WINDOW(self)->workspace->remotes, NULL);
}

static void
activate_edit(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  KsRemotes *remotes = KS_WINDOW(self)->workspace->remotes;
  const KsRemote *remote = ks_remotes_find(remotes, name_in(parameter));

  if (remote != NULL)
    ks_computer_dialog_open(self, remotes, remote->computer);
}

/* One that the command line has added may not have been agreed to yet. */
static void
activate_connect(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  KsRemotes *remotes = KS_WINDOW(self)->workspace->remotes;
  const KsRemote *remote = ks_remotes_find(remotes, name_in(parameter));

  if (remote != NULL && !remote->computer->allows_data)
    activate_edit(action, parameter, self);
  else
    ks_remotes_connect(remotes, name_in(parameter));
}

static void
activate_disconnect(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_remotes_disconnect(KS_WINDOW(self)->workspace->remotes, name_in(parameter));
}

static void
activate_remove(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *name = g_variant_dup_string(parameter, NULL);
  g_autoptr(GError) error = NULL;

  if (!ks_remotes_remove(KS_WINDOW(self)->workspace->remotes, name, &error))
    ks_feedback_error(self, _("Could Not Remove the Computer"), error);
}

static void
activate_jobs(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_jobs_window_open(self);
}

/* The chosen device's computer; or else a cluster, whose time runs whether it is used or not. */
static const KsRemote *
find_subject(KsWindow *self)
{
  const KsDevice *device = ks_device_choice_get_device(self->workspace->choice);
  const KsRemote *found =
      ks_remotes_find(self->workspace->remotes, device != NULL ? device->host.name : NULL);

  ks_foreach (KsRemote, remote, ks_remotes_get_all(self->workspace->remotes)) {
    if (found == NULL && remote->computer->is_cluster &&
        (remote->state == KS_REMOTE_QUEUED || remote->state == KS_REMOTE_CONNECTED))
      found = remote;
  }
  return found;
}

static void
update_bar(KsWindow *self)
{
  const KsRemote *remote = find_subject(self);
  g_autofree char *news = remote != NULL ? ks_remote_dup_news(remote) : NULL;

  gtk_widget_set_visible(self->host_bar, news != NULL);
  if (news == NULL || g_str_equal(news, gtk_label_get_text(self->host_news)))
    return;

  gboolean has_failed = remote->state == KS_REMOTE_FAILED;
  gtk_label_set_text(self->host_news, news);
  ks_widget_set_css_class(self->host_bar, "calm", !has_failed);
  gtk_button_set_label(self->host_button, has_failed ? _("Reconnect") : _("Disconnect"));
  gtk_actionable_set_action_target(GTK_ACTIONABLE(self->host_button), "s", remote->computer->name);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->host_button),
                                 has_failed ? "win.connect" : "win.disconnect");
}

static void
mention_jobs(KsWindow *self)
{
  g_autoptr(GPtrArray) jobs = ks_cluster_jobs_list();
  gboolean any_open = FALSE;

  ks_foreach (KsClusterJob, job, jobs)
    any_open |= job->n_tasks > 0;
  if (any_open)
    adw_toast_overlay_add_toast(
        self->toasts,
        g_object_new(ADW_TYPE_TOAST, "title", _("A cohort was left on a cluster."), "button-label",
                     _("Show"), "action-name", "win.cluster-jobs", "timeout", 15, NULL));
}

void
ks_window_init_hosts(KsWindow *self)
{
  static const GActionEntry actions[] = {
      {"add-computer", activate_add},
      {"edit-computer", activate_edit, "s"},
      {"connect", activate_connect, "s"},
      {"disconnect", activate_disconnect, "s"},
      {"remove-computer", activate_remove, "s"},
      {"cluster-jobs", activate_jobs},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  ks_listen(self->workspace->remotes, "changed", update_bar, self);
  ks_listen(self->workspace->remotes, "ticked", update_bar, self);
  ks_listen(self->workspace->choice, "changed", update_bar, self);
  mention_jobs(self);
}
