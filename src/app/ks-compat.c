#include "app/ks-compat.h"

#include "base/ks-base.h"
#include "base/ks-config.h"

static GtkWindow *
window_of(GtkWidget *widget)
{
  return GTK_WINDOW(gtk_widget_get_root(widget));
}

static void
add_path(GStrvBuilder *paths, GFile *file)
{
  g_autofree char *path = file != NULL ? g_file_get_path(file) : NULL;

  if (path != NULL)
    g_strv_builder_add(paths, path);
}

/* Ends a ks_choose_file(), and takes the task. `chosen` is a GFile, a list of them, or NULL. */
static void
return_files(GTask *task, gpointer chosen)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

  for (guint i = 0; G_IS_LIST_MODEL(chosen) && i < g_list_model_get_n_items(chosen); i++) {
    g_autoptr(GFile) file = g_list_model_get_item(chosen, i);

    add_path(paths, file);
  }
  if (G_IS_FILE(chosen))
    add_path(paths, chosen);
  g_task_return_pointer(task, g_strv_builder_end(paths), (GDestroyNotify)g_strfreev);
  g_object_unref(task);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static const struct {
  void (*start)(GtkFileDialog *, GtkWindow *, GCancellable *, GAsyncReadyCallback, gpointer);
  GFile *(*finish)(GtkFileDialog *, GAsyncResult *, GError **);
} file_actions[] = {
    [KS_FILE_OPEN] = {gtk_file_dialog_open, gtk_file_dialog_open_finish},
    [KS_FILE_SAVE] = {gtk_file_dialog_save, gtk_file_dialog_save_finish},
    [KS_FILE_FOLDER] = {gtk_file_dialog_select_folder, gtk_file_dialog_select_folder_finish},
    [KS_FILE_SEVERAL] = {gtk_file_dialog_open_multiple},
};

static void
on_file_chosen(GObject *dialog, GAsyncResult *result, gpointer task)
{
  int action = GPOINTER_TO_INT(g_task_get_task_data(task));
  g_autoptr(GObject) chosen =
      action == KS_FILE_SEVERAL
          ? G_OBJECT(gtk_file_dialog_open_multiple_finish(GTK_FILE_DIALOG(dialog), result, NULL))
          : G_OBJECT(file_actions[action].finish(GTK_FILE_DIALOG(dialog), result, NULL));

  return_files(task, chosen);
}

static void
show_file_dialog(GTask *task, KsFileAction action, const char *title, GListModel *filters,
                 GFile *folder, const char *name)
{
  g_autoptr(GtkFileDialog) dialog = gtk_file_dialog_new();

  gtk_file_dialog_set_title(dialog, title);
  gtk_file_dialog_set_filters(dialog, filters);
  if (folder != NULL)
    gtk_file_dialog_set_initial_folder(dialog, folder);
  if (name != NULL)
    gtk_file_dialog_set_initial_name(dialog, name);
  g_task_set_task_data(task, GINT_TO_POINTER(action), NULL);
  file_actions[action].start(dialog, window_of(g_task_get_source_object(task)), NULL,
                             on_file_chosen, task);
}

void
ks_widget_get_color(GtkWidget *widget, GdkRGBA *color)
{
  gtk_widget_get_color(widget, color);
}

#else

static void
on_file_chosen(GtkFileChooser *dialog, int response, GTask *task)
{
  g_autoptr(GListModel) files =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(dialog) : NULL;

  g_object_unref(dialog);
  return_files(task, files);
}

static void
show_file_dialog(GTask *task, KsFileAction action, const char *title, GListModel *filters,
                 GFile *folder, const char *name)
{
  static const GtkFileChooserAction actions[] = {
      [KS_FILE_OPEN] = GTK_FILE_CHOOSER_ACTION_OPEN,
      [KS_FILE_SAVE] = GTK_FILE_CHOOSER_ACTION_SAVE,
      [KS_FILE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
      [KS_FILE_SEVERAL] = GTK_FILE_CHOOSER_ACTION_OPEN,
  };
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
      title, window_of(g_task_get_source_object(task)), actions[action], NULL, NULL);

  for (guint i = 0; filters != NULL && i < g_list_model_get_n_items(filters); i++) {
    g_autoptr(GtkFileFilter) filter = g_list_model_get_item(filters, i);

    gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(dialog), filter);
  }
  if (folder != NULL)
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
  if (name != NULL)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
  gtk_file_chooser_set_select_multiple(GTK_FILE_CHOOSER(dialog), action == KS_FILE_SEVERAL);
  g_signal_connect(dialog, "response", G_CALLBACK(on_file_chosen), task);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void
ks_widget_get_color(GtkWidget *widget, GdkRGBA *color)
{
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), color);
}

#endif

void
ks_choose_file(GtkWidget *parent, KsFileAction action, const char *title, GListModel *filters,
               const char *initial, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr(GFile) folder = NULL;
  g_autofree char *name = NULL;

  if (initial != NULL && g_path_is_absolute(initial)) {
    g_autoptr(GFile) file = g_file_new_for_path(initial);

    folder = g_file_get_parent(file);
  }
  if (initial != NULL && action == KS_FILE_SAVE)
    name = g_filename_display_basename(initial);
  show_file_dialog(g_task_new(parent, NULL, callback, data), action, title, filters, folder, name);
}

GStrv
ks_choose_files_finish(GAsyncResult *result)
{
  return g_task_propagate_pointer(G_TASK(result), NULL);
}

char *
ks_choose_file_finish(GAsyncResult *result)
{
  g_auto(GStrv) paths = ks_choose_files_finish(result);

  return g_strdup(paths[0]);
}

void
ks_filters_add(GListStore *filters, const char *name, const char *const *extensions)
{
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

  gtk_file_filter_set_name(filter, name);
  if (extensions == NULL || *extensions == NULL)
    gtk_file_filter_add_pattern(filter, "*");
  for (; extensions != NULL && *extensions != NULL; extensions++)
    gtk_file_filter_add_suffix(filter, *extensions + (**extensions == '.'));
  g_list_store_append(filters, filter);
}

/* The old and new dialogs differ in name, and in how they are shown. */
#if ADW_CHECK_VERSION(1, 5, 0)
#define TYPE_ALERT ADW_TYPE_ALERT_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_DIALOG
#define alert_add_response adw_alert_dialog_add_response
#define alert_set_response_appearance adw_alert_dialog_set_response_appearance

static void
present(gpointer dialog, GtkWidget *parent)
{
  adw_dialog_present(dialog, parent);
}
#else
#define TYPE_ALERT ADW_TYPE_MESSAGE_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_WINDOW
#define alert_add_response adw_message_dialog_add_response
#define alert_set_response_appearance adw_message_dialog_set_response_appearance

static void
present(gpointer dialog, GtkWidget *parent)
{
  gtk_window_set_transient_for(dialog, window_of(parent));
  gtk_window_present(dialog);
}
#endif

static void
on_response(GObject *dialog, const char *response, GTask *task)
{
  g_signal_handlers_disconnect_by_data(dialog, task);
  g_task_set_task_data(task, g_strdup(response), g_free);
  g_task_return_boolean(task, TRUE);
}

void
ks_alert(GtkWidget *parent, const char *heading, const char *body, const KsResponse *responses,
         gsize n_responses, GAsyncReadyCallback callback, gpointer data)
{
  gpointer dialog =
      g_object_new(TYPE_ALERT, "heading", heading, "body", body != NULL ? body : "",
                   "close-response", responses[0].id, "default-response", responses[0].id, NULL);

  for (gsize i = 0; i < n_responses; i++) {
    alert_add_response(dialog, responses[i].id, responses[i].label);
    alert_set_response_appearance(dialog, responses[i].id, responses[i].appearance);
    if (responses[i].appearance == ADW_RESPONSE_SUGGESTED)
      g_object_set(dialog, "default-response", responses[i].id, NULL);
  }
  if (callback != NULL) {
    GTask *task = g_task_new(parent, NULL, callback, data);

    g_object_set_data_full(dialog, "ks-task", task, g_object_unref);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), task);
  }
  present(dialog, parent);
}

const char *
ks_alert_finish(GAsyncResult *result)
{
  return g_task_get_task_data(G_TASK(result));
}

void
ks_show_about(GtkWidget *parent)
{
  present(g_object_new(
              TYPE_ABOUT, "application-name", "Kernelscope", "application-icon", KS_APP_ID,
              "version", KS_VERSION, "license-type", GTK_LICENSE_MIT_X11, "comments",
              _("Run an OpenCL or CUDA kernel on your data, and see how much faster the GPU is."),
              NULL),
          parent);
}

static gboolean
leave_closed_menu(gpointer window)
{
  GtkWidget *focus = gtk_window_get_focus(window);
  GtkWidget *menu = focus != NULL ? gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER_MENU) : NULL;

  if (menu != NULL && !gtk_widget_get_visible(menu))
    gtk_widget_grab_focus(gtk_widget_get_parent(menu));
  return G_SOURCE_REMOVE;
}

static void
on_focus_moved(GtkWindow *window)
{
  g_idle_add_full(G_PRIORITY_DEFAULT, leave_closed_menu, g_object_ref(window), g_object_unref);
}

void
ks_keep_focus_out_of_closed_menus(GtkWindow *window)
{
  g_signal_connect(window, "notify::focus-widget", G_CALLBACK(on_focus_moved), NULL);
}
