#include "app/studies/ks-study-window.h"

#include "app/ks-compat.h"
#include "app/ks-notify.h"
#include "app/ks-window.h"
#include "app/results/ks-saving.h"
#include "run/ks-watchdog.h"

struct _KsStudyWindow {
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkWidget *export_button, *progress, *scroller, *error_page;
  GMenu *export_menu;
  GtkLabel *phase, *banner, *error_text;
  GtkProgressBar *bar;
  AdwClamp *holder;

  const KsStudy *study;
  gpointer job, update;
  KsRunRequest *request;
  GCancellable *cancellable;
  double started;
  gboolean is_running, closed;
};

G_DEFINE_FINAL_TYPE(KsStudyWindow, ks_study_window, ADW_TYPE_WINDOW)

/* From the thread to the main loop: an update, or else progress. */
typedef struct {
  KsStudyWindow *window;
  gpointer update;
  char *phase;
  double fraction;
} Post;

static void
post_free(gpointer data)
{
  Post *post = data;

  g_clear_pointer(&post->update, post->window->study->free_update);
  g_object_unref(post->window);
  g_free(post->phase);
  g_free(post);
}

static gboolean
deliver(gpointer data)
{
  Post *post = data;
  KsStudyWindow *self = post->window;

  if (self->closed)
    return G_SOURCE_REMOVE;

  if (post->update != NULL) {
    gpointer previous = self->update;

    self->update = post->update;
    post->update = previous;
    self->study->show(adw_clamp_get_child(self->holder), self->update);
    gtk_widget_set_visible(self->scroller, TRUE);
    gtk_widget_set_vexpand(self->progress, FALSE);
  } else if (!g_cancellable_is_cancelled(self->cancellable)) {
    gtk_label_set_text(self->phase, post->phase);
    gtk_progress_bar_set_fraction(self->bar, CLAMP(post->fraction, 0, 1));
  }
  return G_SOURCE_REMOVE;
}

static void
send_post(KsStudyWindow *self, Post post)
{
  post.window = g_object_ref(self);
  g_idle_add_full(G_PRIORITY_DEFAULT, deliver, g_memdup2(&post, sizeof post), post_free);
}

void
ks_study_window_post_progress(KsStudyWindow *self, const char *phase, double fraction)
{
  send_post(self, (Post){.phase = g_strdup(phase), .fraction = fraction});
}

void
ks_study_window_post_update(KsStudyWindow *self, gpointer update)
{
  send_post(self, (Post){.update = update});
}

static void
run_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  KsStudyWindow *self = data;
  GError *error = NULL;

  if (self->study->run(self, self->job, cancellable, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void
show_end(KsStudyWindow *self, const GError *error)
{
  gboolean cancelled = g_cancellable_is_cancelled(self->cancellable);
  g_autofree char *cause =
      error != NULL ? g_strchomp(g_utf8_make_valid(error->message, -1)) : g_strdup("");

  if (cancelled && self->update == NULL) {
    gtk_window_destroy(GTK_WINDOW(self));
    return;
  }
  gtk_widget_set_visible(self->progress, FALSE);
  gtk_widget_set_sensitive(self->export_button, self->update != NULL);
  gtk_label_set_text(self->error_text, cause);
  gtk_widget_set_visible(self->error_page, self->update == NULL);
  gtk_label_set_text(self->banner, !cancelled ? cause
                                   : self->study->cancelled != NULL
                                       ? _(self->study->cancelled)
                                       : _("Cancelled. This is what had been measured by then."));
  gtk_widget_set_visible(GTK_WIDGET(self->banner),
                         self->update != NULL && (cancelled || error != NULL));
  if (!cancelled)
    ks_notify_ended(GTK_WIDGET(self), self->started, gtk_window_get_title(GTK_WINDOW(self)),
                    error == NULL ? _("Finished.") : _("Stopped by an error."));
}

static void start(KsStudyWindow *self);

static void
end(KsStudyWindow *self)
{
  if (self->study->free_job != NULL)
    g_clear_pointer(&self->job, self->study->free_job);
}

static void
on_watchdog_answer(GObject *source, GAsyncResult *answer, gpointer data)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(source);

  if (g_strcmp0(ks_alert_finish(answer), "run") != 0 || self->closed) {
    end(self);
    return;
  }
  self->request->ignores_watchdog = TRUE;
  gtk_widget_set_visible(self->error_page, FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->banner), FALSE);
  gtk_widget_set_visible(self->progress, TRUE);
  start(self);
}

static void
on_finished(GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr(KsStudyWindow) self = g_task_get_task_data(G_TASK(outcome));
  g_autoptr(GError) error = NULL;

  self->is_running = FALSE;
  g_task_propagate_boolean(G_TASK(outcome), &error);
  if (!self->closed && g_error_matches(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY))
    ks_ask_about_watchdog(GTK_WIDGET(self), error, on_watchdog_answer, NULL);
  else
    end(self);
  if (!self->closed)
    show_end(self, error);
}

static void
take_turn(GTask *task)
{
  g_task_run_in_thread(task, run_in_thread);
}

static void
start(KsStudyWindow *self)
{
  KsWindow *main_window = KS_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self)));

  /* The task owns no widget, since its thread may be the last to let go of it. */
  g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_finished, NULL);

  self->started = ks_now();
  self->is_running = TRUE;
  g_task_set_task_data(task, g_object_ref(self), NULL);
  ks_job_queue_add(ks_window_get_workspace(main_window)->queue, task, NULL, take_turn);
}

static void
cancel(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(widget);

  g_cancellable_cancel(self->cancellable);
  gtk_label_set_text(self->phase, _("Stopping"));
  gtk_widget_action_set_enabled(widget, action, FALSE);
}

static gboolean
save_update(GObject *owner, const char *path, GError **error)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(owner);

  return self->study->save(self->update, path, error);
}

static void
export_as(GtkWidget *widget, const char *action, GVariant *extension)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(widget);
  g_autofree char *name = g_strdup_printf("%s - %s", adw_window_title_get_subtitle(self->heading),
                                          adw_window_title_get_title(self->heading));

  ks_save_with(self->scroller, name, g_variant_get_string(extension, NULL), save_update,
               G_OBJECT(self));
}

static void
fill_export_menu(KsStudyWindow *self)
{
  static const struct {
    const char *extension, *label;
  } known[] = {
      {"png", N_("_PNG Picture…")}, {"svg", N_("_SVG Drawing…")}, {"pdf", N_("PDF _Document…")},
      {"csv", N_("_CSV Table…")},   {"json", N_("_JSON Data…")},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
    g_autofree char *action = g_strconcat("study.export::", known[i].extension, NULL);

    if (g_strv_contains(self->study->formats, known[i].extension))
      g_menu_append(self->export_menu, _(known[i].label), action);
  }
  gtk_widget_set_visible(self->export_button, self->study->save != NULL);
}

KsStudyWindow *
ks_study_window_open(GtkWidget *parent, const char *title, const char *subject, GtkWidget *content,
                     const KsStudy *study, gpointer job, KsRunRequest *request)
{
  KsWindow *main_window = KS_WINDOW(gtk_widget_get_root(parent));
  KsStudyWindow *self =
      g_object_new(KS_TYPE_STUDY_WINDOW, "title", title, "transient-for", main_window, NULL);

  self->study = study;
  self->job = job;
  self->request = request;
  adw_window_title_set_title(self->heading, title);
  adw_window_title_set_subtitle(self->heading, subject);
  adw_clamp_set_child(self->holder, content);
  fill_export_menu(self);
  if (study->failure != NULL)
    adw_status_page_set_title(ADW_STATUS_PAGE(self->error_page), _(study->failure));
  gtk_window_set_default_size(GTK_WINDOW(self),
                              CLAMP(gtk_widget_get_width(GTK_WIDGET(main_window)), 800, 1180),
                              CLAMP(gtk_widget_get_height(GTK_WIDGET(main_window)), 560, 800));
  gtk_window_present(GTK_WINDOW(self));

  /* Not "destroy-with-parent", which waits for the main window's last reference: ours. */
  g_signal_connect_object(main_window, "unrealize", G_CALLBACK(gtk_window_destroy), self,
                          G_CONNECT_SWAPPED);
  start(self);
  return self;
}

static void
on_close_answer(GObject *source, GAsyncResult *answer, gpointer data)
{
  if (g_strcmp0(ks_alert_finish(answer), "stop") == 0 && !KS_STUDY_WINDOW(source)->closed)
    gtk_window_destroy(GTK_WINDOW(source));
}

static gboolean
ks_study_window_close_request(GtkWindow *window)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(window);
  const KsResponse responses[] = {{"go-on", _("_Go On")},
                                  {"stop", _("_Stop"), ADW_RESPONSE_DESTRUCTIVE}};

  if (!self->is_running || self->study->stopping == NULL ||
      g_cancellable_is_cancelled(self->cancellable))
    return FALSE;
  ks_alert(GTK_WIDGET(self), _("Stop Now?"), _(self->study->stopping), responses,
           G_N_ELEMENTS(responses), on_close_answer, NULL);
  return TRUE;
}

/* Not dispose: a destroyed window is disposed only once the study has let go of it. */
static void
ks_study_window_unrealize(GtkWidget *widget)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(widget);

  self->closed = TRUE;
  g_cancellable_cancel(self->cancellable);
  GTK_WIDGET_CLASS(ks_study_window_parent_class)->unrealize(widget);
}

static void
ks_study_window_finalize(GObject *object)
{
  KsStudyWindow *self = KS_STUDY_WINDOW(object);

  end(self);
  g_clear_pointer(&self->update, self->study->free_update);
  g_object_unref(self->cancellable);
  G_OBJECT_CLASS(ks_study_window_parent_class)->finalize(object);
}

static void
ks_study_window_class_init(KsStudyWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_study_window_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = ks_study_window_close_request;
  widget_class->unrealize = ks_study_window_unrealize;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/studies/ks-study-window.ui");
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, heading);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, export_button);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, export_menu);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, progress);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, phase);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, bar);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, banner);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, scroller);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, holder);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, error_page);
  gtk_widget_class_bind_template_child(widget_class, KsStudyWindow, error_text);
  gtk_widget_class_install_action(widget_class, "study.cancel", NULL, cancel);
  gtk_widget_class_install_action(widget_class, "study.export", "s", export_as);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                      NULL);
}

static void
ks_study_window_init(KsStudyWindow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->cancellable = g_cancellable_new();
}
