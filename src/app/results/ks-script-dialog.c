#include "app/results/ks-script-dialog.h"

#include "app/kernel/ks-widgets.h"
#include "app/ks-compat.h"
#include "base/ks-file.h"
#include "base/ks-paths.h"
#include "run/script/ks-starting-script.h"

struct _KsScriptDialog {
  AdwWindow parent_instance;

  GtkCheckButton *is_typed;
  GtkEditable *path, *python, *time;
  GtkWidget *new_button;
  GtkLabel *message;

  KsWorkspace *workspace; /* NULL once it has closed */
  char *starting_text, *starting_name;
  gboolean start_is_complete;
};

G_DEFINE_FINAL_TYPE(KsScriptDialog, ks_script_dialog, ADW_TYPE_WINDOW)

static void
say(KsScriptDialog *self, const char *text, gboolean is_error)
{
  ks_label_show_text(self->message, text);
  ks_widget_set_css_class(self->message, "error", is_error);
}

static void
show_path(GtkEditable *entry, const char *path)
{
  g_autofree char *text = g_filename_display_name(path);

  gtk_editable_set_text(entry, text);
  gtk_editable_set_position(entry, -1);
}

static void
on_chosen(GObject *source, GAsyncResult *result, gpointer entry)
{
  g_autofree char *path = ks_choose_file_finish(result);

  if (path != NULL && KS_SCRIPT_DIALOG(source)->workspace != NULL)
    show_path(entry, path);
}

static GListModel *
filters_new(void)
{
  GListStore *filters = g_list_store_new(GTK_TYPE_FILE_FILTER);

  ks_filters_add(filters, "Python", (const char *[]){"py", NULL});
  return G_LIST_MODEL(filters);
}

static void
choose_script(KsScriptDialog *self)
{
  g_autoptr(GListModel) filters = filters_new();

  ks_choose_file(GTK_WIDGET(self), KS_FILE_OPEN, _("Choose Your Script"), filters, NULL, on_chosen,
                 self->path);
}

static void
choose_python(KsScriptDialog *self)
{
  ks_choose_file(GTK_WIDGET(self), KS_FILE_FOLDER, _("Choose a Python Environment"), NULL, NULL,
                 on_chosen, self->python);
}

/* The chooser has asked about any file of that name. It is not opened for editing, since some
 * desktops would run it. */
static void
on_place_chosen(GObject *source, GAsyncResult *result, gpointer data)
{
  KsScriptDialog *self = KS_SCRIPT_DIALOG(source);
  g_autofree char *path = ks_choose_file_finish(result);
  g_autoptr(GError) error = NULL;

  if (path == NULL || self->workspace == NULL)
    return;
  if (!ks_file_write(path, self->starting_text, -1, &error)) {
    say(self, error->message, TRUE);
    return;
  }
  show_path(self->path, path);
  say(self,
      self->start_is_complete
          ? _("Saved. Change it in your own editor if you need to, then press Compare.")
          : _("Saved. Put your code into it with your own editor, then press Compare."),
      FALSE);
}

static void
save_starting_file(KsScriptDialog *self)
{
  g_autoptr(GListModel) filters = filters_new();

  ks_choose_file(GTK_WIDGET(self), KS_FILE_SAVE, _("Save a Starting File"), filters,
                 self->starting_name, on_place_chosen, NULL);
}

static void
compare(KsScriptDialog *self)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *path = ks_path_expand_home(gtk_editable_get_text(self->path)),
                  *python = ks_path_expand_home(gtk_editable_get_text(self->python));
  gboolean is_typed = gtk_check_button_get_active(self->is_typed);
  g_autoptr(KsScript) script = is_typed
                                   ? ks_script_new_typed(gtk_editable_get_text(self->time), &error)
                                   : ks_script_new(path, python, &error);

  if (script == NULL) {
    say(self, error->message, TRUE);
    return;
  }
  if (!is_typed && self->workspace->settings != NULL)
    g_settings_set_string(self->workspace->settings, "python", gtk_editable_get_text(self->python));
  g_signal_emit_by_name(self, "chosen", script);
  gtk_window_close(GTK_WINDOW(self));
}

/* The first plan may still be on its way. */
static void
prepare_starting_file(KsScriptDialog *self, KsDocument *document)
{
  const KsExperiment *whole = ks_document_get_whole(document);
  const KsPlan *plan = ks_document_get_plan(document);
  g_autofree char *source = ks_experiment_dup_source_name(whole), *stem = ks_file_dup_stem(source);

  if (self->workspace == NULL)
    return;
  g_clear_pointer(&self->starting_name, g_free);
  if (whole->links != NULL || plan != NULL) {
    g_free(self->starting_text);
    self->starting_text = ks_starting_script_new(whole, plan, &self->start_is_complete);
  }
  self->starting_name = g_strconcat(*whole->native != '\0' ? whole->native : stem, ".py", NULL);
  gtk_widget_set_sensitive(self->new_button, self->starting_text != NULL);
}

KsScriptDialog *
ks_script_dialog_present(GtkWindow *parent, KsWorkspace *workspace)
{
  KsScriptDialog *self = g_object_new(KS_TYPE_SCRIPT_DIALOG, "transient-for", parent, NULL);
  const KsScript *last = ks_run_controller_get_script(workspace->run);
  g_autofree char *python =
      workspace->settings != NULL ? g_settings_get_string(workspace->settings, "python") : NULL;

  self->workspace = workspace;
  prepare_starting_file(self, workspace->document);
  g_signal_connect_object(workspace->document, "planned", G_CALLBACK(prepare_starting_file), self,
                          G_CONNECT_SWAPPED);
  if (last != NULL && last->path != NULL)
    show_path(self->path, last->path);
  if (python != NULL)
    gtk_editable_set_text(self->python, python);
  gtk_window_present(GTK_WINDOW(self));
  return self;
}

static void
ks_script_dialog_unrealize(GtkWidget *widget)
{
  KS_SCRIPT_DIALOG(widget)->workspace = NULL;
  GTK_WIDGET_CLASS(ks_script_dialog_parent_class)->unrealize(widget);
}

static void
ks_script_dialog_finalize(GObject *object)
{
  KsScriptDialog *self = KS_SCRIPT_DIALOG(object);

  g_free(self->starting_text);
  g_free(self->starting_name);
  G_OBJECT_CLASS(ks_script_dialog_parent_class)->finalize(object);
}

static void
ks_script_dialog_class_init(KsScriptDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_script_dialog_finalize;
  widget_class->unrealize = ks_script_dialog_unrealize;
  g_signal_new("chosen", KS_TYPE_SCRIPT_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-script-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, is_typed);
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, path);
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, python);
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, time);
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, new_button);
  gtk_widget_class_bind_template_child(widget_class, KsScriptDialog, message);
  gtk_widget_class_bind_template_callback(widget_class, choose_script);
  gtk_widget_class_bind_template_callback(widget_class, choose_python);
  gtk_widget_class_bind_template_callback(widget_class, save_starting_file);
  gtk_widget_class_bind_template_callback(widget_class, compare);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
ks_script_dialog_init(KsScriptDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
