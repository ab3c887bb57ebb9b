/* The window's part in running and in timing: their buttons, and what is shown and asked as it
 * goes. */
#include "app/kernel/ks-widgets.h"
#include "app/ks-compat.h"
#include "app/ks-notify.h"
#include "app/ks-window-private.h"
#include "app/results/ks-saving.h"
#include "app/results/ks-script-dialog.h"
#include "app/viewer/ks-viewer-window.h"
#include "model/result/ks-verdict.h"
#include "present/ks-verdict-text.h"
#include "run/ks-watchdog.h"

void
ks_window_time(KsWindow *self)
{
  self->run_asked = ks_now();
  ks_run_controller_start(self->workspace->run);
  adw_view_stack_set_visible_child_name(self->pages, "results");
}

/* One button for both, so that it keeps the keyboard focus. */
static void
update_time_button(KsWindow *self, gboolean busy)
{
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->time_button),
                                 busy ? "win.cancel" : "win.time");
  gtk_button_set_label(GTK_BUTTON(self->time_button), busy ? _("Cancel") : _("Time It"));
  gtk_widget_set_tooltip_text(self->time_button, busy ? _("Stop the timing (Shift+F5)")
                                                      : _("Time it against the CPU (Ctrl+F5)"));
  ks_widget_set_css_class(self->time_button, "suggested-action", !busy);
}

void
ks_window_update_run(KsWindow *self)
{
  KsRunController *run = self->workspace->run;
  gboolean busy = ks_run_controller_is_busy(run);
  const KsExperiment *whole = ks_window_get_experiment(self);
  gboolean can_run = whole != NULL && (whole->links == NULL || whole->links->len > 0);

  ks_window_enable(self, "run", can_run && !busy);
  ks_window_enable(self, "time", can_run && !busy);
  ks_window_enable(self, "compare-script", can_run && !busy);
  gtk_widget_set_visible(self->time_button, whole != NULL);
  ks_window_enable(self, "cancel", busy);
  ks_window_enable(self, "skip", ks_run_controller_can_skip(run));
  update_time_button(self, busy);
  ks_results_page_set_edited(self->results_page, ks_run_controller_is_outdated(run));
}

void
ks_ask_about_watchdog(GtkWidget *parent, const GError *warning, GAsyncReadyCallback callback,
                      gpointer data)
{
  const KsResponse responses[] = {{"cancel", _("_Cancel")},
                                  {"run", _("_Run Anyway"), ADW_RESPONSE_DESTRUCTIVE}};

  ks_alert(parent, _("The System May Reset the Card"), warning->message, responses,
           G_N_ELEMENTS(responses), callback, data);
}

static void
on_watchdog_answer(GObject *window, GAsyncResult *answer, gpointer data)
{
  KsWindow *self = KS_WINDOW(window);

  if (g_strcmp0(ks_alert_finish(answer), "run") == 0 && !self->closed &&
      !ks_run_controller_is_busy(self->workspace->run)) {
    self->run_asked = ks_now();
    ks_run_controller_insist(self->workspace->run);
  }
}

static void
on_live_answer(GObject *window, GAsyncResult *answer, gpointer data)
{
  if (g_strcmp0(ks_alert_finish(answer), "run") == 0 && !KS_WINDOW(window)->closed)
    ks_live_run(KS_WINDOW(window)->workspace->live, TRUE);
}

static void
on_live_refused(KsWindow *self, const GError *warning)
{
  ks_ask_about_watchdog(GTK_WIDGET(self), warning, on_live_answer, NULL);
}

gboolean
ks_window_is_current(KsWindow *self, GDateTime *time)
{
  return ks_results_page_is_current(self->results_page, time) ||
         ks_live_is_current(self->workspace->live, time);
}

static void
notify(KsWindow *self, const KsResult *result, const GError *error)
{
  g_autoptr(KsVerdict) verdict = result != NULL ? ks_verdict_new(result) : NULL;
  g_autofree char *sentence = result != NULL ? ks_verdict_dup_sentence(verdict) : NULL;

  /* An error's own text may name files, and a notification can show on a locked screen. */
  ks_notify_ended(GTK_WIDGET(self), self->run_asked,
                  result != NULL ? _("The Run Has Finished") : ks_results_page_name_error(error),
                  result != NULL ? sentence : _("The window says what to do next."));
}

static void
protect_files(KsWindow *self)
{
  ks_saving_protect(ks_window_get_experiment(self),
                    ks_document_get_inputs(self->workspace->document));
}

static void
on_ended(KsWindow *self, KsResult *result, const GError *error)
{
  if (result != NULL)
    ks_results_page_show_result(self->results_page, result);
  else
    ks_results_page_show_error(self->results_page, error);
  ks_kernel_page_show_failure(self->kernel_page, error);
  notify(self, result, error);
  if (g_error_matches(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY))
    ks_ask_about_watchdog(GTK_WIDGET(self), error, on_watchdog_answer, NULL);

  /* The pickers are at the argument. */
  if (ks_error_needs_choice(error)) {
    adw_view_stack_set_visible_child_name(self->pages, "kernel");
    ks_window_toast(self, _("Choose which data to use, then run again."));
  }
}

static void
activate_run(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KsWindow *self = data;

  ks_live_run(self->workspace->live, FALSE);
  adw_view_stack_set_visible_child_name(self->pages, "kernel");
}

static void
activate_time(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_window_time(self);
}

static void
on_script_chosen(KsWindow *self, KsScript *script)
{
  self->run_asked = ks_now();
  ks_run_controller_compare(self->workspace->run, script);
  adw_view_stack_set_visible_child_name(self->pages, "results");
}

static void
activate_compare(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_listen(ks_script_dialog_present(self, KS_WINDOW(self)->workspace), "chosen", on_script_chosen,
            self);
}

static void
activate_cancel(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_run_controller_cancel(KS_WINDOW(self)->workspace->run);
}

static void
activate_skip(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_run_controller_skip(KS_WINDOW(self)->workspace->run);
}

void
ks_window_init_run(KsWindow *self)
{
  static const GActionEntry actions[] = {{"run", activate_run},
                                         {"time", activate_time},
                                         {"compare-script", activate_compare},
                                         {"cancel", activate_cancel},
                                         {"skip", activate_skip}};
  KsRunController *run = self->workspace->run;

  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  ks_listen(run, "progress", ks_results_page_show_progress, self->results_page);
  ks_listen(run, "device-done", ks_results_page_show_result, self->results_page);
  ks_listen(run, "cancelled", ks_results_page_show_cancelled, self->results_page);
  ks_listen(run, "started", protect_files, self);
  ks_listen(run, "ended", on_ended, self);
  ks_listen(self->results_page, "changed", ks_viewer_check_age, self);
  ks_listen(self->workspace->live, "refused", on_live_refused, self);
  ks_listen(self->workspace->document, "loaded", protect_files, self);
}
