#include "app/ks-notify.h"

#include "base/ks-base.h"

#define LONG_SECONDS 5
#define ID "work-ended"

static gboolean
is_watched(void)
{
  GListModel *windows = gtk_window_get_toplevels();

  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);

    if (gtk_window_is_active(window))
      return TRUE;
  }
  return FALSE;
}

/* Windows needs no session bus. Elsewhere there may be none, as over ssh. */
static gboolean
can_notify(GApplication *application)
{
#ifdef G_OS_WIN32
  return TRUE;
#else
  return g_application_get_dbus_connection(application) != NULL;
#endif
}

static void
withdraw(GtkWindow *window, GParamSpec *spec, GApplication *application)
{
  g_signal_handlers_disconnect_by_func(window, withdraw, application);
  g_application_withdraw_notification(application, ID);
}

void
ks_notify_ended(GtkWidget *widget, double started, const char *title, const char *body)
{
  GApplication *application = g_application_get_default();

  if (ks_now() - started < LONG_SECONDS || is_watched() || !can_notify(application))
    return;

  g_autoptr(GNotification) notification = g_notification_new(title);
  g_notification_set_body(notification, body);
  g_application_send_notification(application, ID, notification);
  g_signal_connect(gtk_widget_get_root(widget), "notify::is-active", G_CALLBACK(withdraw),
                   application);
}
