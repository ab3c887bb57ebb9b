#include "app/examples/ks-examples-page.h"
#include "app/ks-compat.h"
#include "app/ks-shortcuts.h"
#include "app/ks-window-private.h"
#include "workspace/ks-settings.h"

G_DEFINE_FINAL_TYPE(KsWindow, ks_window, ADW_TYPE_APPLICATION_WINDOW)

KsWorkspace *
ks_window_get_workspace(KsWindow *self)
{
  return self->workspace;
}

const KsExperiment *
ks_window_get_experiment(KsWindow *self)
{
  return ks_document_get_whole(self->workspace->document);
}

void
ks_window_enable(KsWindow *self, const char *action, gboolean enabled)
{
  g_simple_action_set_enabled(
      G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)), enabled);
}

void
ks_window_toast(KsWindow *self, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

static void
update_title(KsWindow *self)
{
  g_autofree char *name = ks_document_saver_dup_name(self->saver);
  g_autofree char *title = g_strdup_printf(
      "%s%s – Kernelscope", ks_document_saver_is_modified(self->saver) ? "• " : "", name);

  gtk_window_set_title(GTK_WINDOW(self), title);
}

static void
update_device_bar(KsWindow *self, gboolean has_kernel)
{
  KsDeviceChoice *choice = self->workspace->choice;
  g_autofree char *advice = has_kernel && !ks_scanner_is_scanning(self->workspace->scanner)
                                ? ks_device_choice_dup_advice(choice)
                                : NULL;
  const KsDevice *stand_in = ks_device_choice_get_stand_in(choice);

  gtk_widget_set_visible(self->device_bar, advice != NULL);
  if (advice == NULL)
    return;

  g_autofree char *offer = stand_in != NULL ? g_strdup_printf(_("Use %s"), stand_in->name) : NULL;
  gtk_label_set_text(self->device_advice, advice);
  gtk_widget_set_visible(GTK_WIDGET(self->stand_in_button), offer != NULL);
  if (offer != NULL)
    gtk_button_set_label(self->stand_in_button,
                         stand_in == ks_device_choice_get_device(choice) ? _("OK") : offer);
}

static void
accept_stand_in(KsWindow *self)
{
  ks_device_choice_accept_stand_in(self->workspace->choice);
}

static void
update_actions(KsWindow *self)
{
  gboolean has_kernel = ks_window_get_experiment(self) != NULL;

  if (self->closed)
    return;
  ks_window_enable(self, "save", has_kernel);
  ks_window_enable(self, "save-as",
                   has_kernel &&
                       ks_document_get_experiment(self->workspace->document)->links == NULL);
  ks_window_enable(self, "save-experiment-as", has_kernel);
  ks_window_update_run(self);
  ks_window_update_studies(self);
  gtk_widget_set_visible(self->start_bar, !has_kernel);
  update_device_bar(self, has_kernel);
  if (has_kernel)
    update_title(self);
}

static void
activate_show(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *page = g_action_get_name(G_ACTION(action)) + strlen("show-");

  adw_view_stack_set_visible_child_name(KS_WINDOW(self)->pages, page);
}

static void
activate_present(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_view_stack_set_visible_child_name(KS_WINDOW(self)->pages, "results");
  gtk_widget_activate_action(GTK_WIDGET(KS_WINDOW(self)->results_page), "results.present", NULL);
}

static void
activate_about(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_show_about(self);
}

static void
activate_shortcuts(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ks_shortcuts_present(self);
}

static void
on_page_changed(KsWindow *self)
{
  if (!self->closed)
    ks_standby_set_wanted(
        self->workspace->standby,
        g_strcmp0(adw_view_stack_get_visible_child_name(self->pages), "examples") == 0);
}

void
ks_window_finish(KsWindow *self)
{
  self->closed = TRUE;
  g_object_run_dispose(G_OBJECT(self->recovery));
  g_object_run_dispose(G_OBJECT(self->saver));
  if (self->workspace->settings != NULL)
    ks_window_remember_state(self);
  ks_workspace_close(self->workspace);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void
ks_window_finalize(GObject *object)
{
  KsWindow *self = KS_WINDOW(object);

  g_clear_object(&self->recovery);
  g_clear_object(&self->saver);
  ks_workspace_free(self->workspace);
  G_OBJECT_CLASS(ks_window_parent_class)->finalize(object);
}

static void
ks_window_class_init(KsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_window_finalize;

  g_type_ensure(KS_TYPE_DEVICE_CHOOSER);
  g_type_ensure(KS_TYPE_DEVICES_PAGE);
  g_type_ensure(KS_TYPE_EXAMPLES_PAGE);
  g_type_ensure(KS_TYPE_KERNEL_PAGE);
  g_type_ensure(KS_TYPE_RESULTS_PAGE);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/kernelscope/Kernelscope/ks-window.ui");
  gtk_widget_class_bind_template_child(widget_class, KsWindow, pages);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, toasts);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, devices_page);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, kernel_page);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, results_page);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, chooser);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, time_button);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, start_bar);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, recent_menu);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, device_bar);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, device_advice);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, stand_in_button);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, host_bar);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, host_news);
  gtk_widget_class_bind_template_child(widget_class, KsWindow, host_button);
  gtk_widget_class_bind_template_callback(widget_class, accept_stand_in);
}

static void
show_workspace(KsWindow *self, KsWorkspace *workspace)
{
  ks_device_chooser_set_workspace(self->chooser, workspace);
  ks_devices_page_set_workspace(self->devices_page, workspace);
  ks_kernel_page_set_workspace(self->kernel_page, workspace);
  ks_results_page_set_log(self->results_page, workspace->log);
  ks_listen(workspace->queue, "changed", update_actions, self);
  ks_listen(workspace->scanner, "changed", update_actions, self);
  ks_listen(workspace->choice, "changed", update_actions, self);
  ks_listen(workspace->document, "changed", update_actions, self);
  ks_listen(workspace->run, "changed", update_actions, self);
  update_actions(self);
}

static void
ks_window_init(KsWindow *self)
{
  static const GActionEntry actions[] = {
      {"about", activate_about},         {"show-devices", activate_show},
      {"show-examples", activate_show},  {"show-kernel", activate_show},
      {"show-results", activate_show},   {"present", activate_present},
      {"shortcuts", activate_shortcuts},
  };
  g_autoptr(GError) error = NULL;
  g_autoptr(GSettings) settings = ks_settings_open(&error);

  self->workspace = ks_workspace_new(settings);
  gtk_widget_init_template(GTK_WIDGET(self));
  ks_keep_focus_out_of_closed_menus(GTK_WINDOW(self));
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  g_signal_connect_object(self->pages, "notify::visible-child", G_CALLBACK(on_page_changed), self,
                          G_CONNECT_SWAPPED);
  ks_window_init_run(self);
  ks_window_init_files(self);
  ks_window_init_studies(self);
  ks_window_init_hosts(self);
  show_workspace(self, self->workspace);
  if (settings != NULL)
    ks_window_restore_state(self);
  else
    adw_toast_overlay_add_toast(
        self->toasts, g_object_new(ADW_TYPE_TOAST, "title", error->message, "timeout", 0, NULL));
}

KsWindow *
ks_window_new(GtkApplication *application)
{
  return g_object_new(KS_TYPE_WINDOW, "application", application, NULL);
}
