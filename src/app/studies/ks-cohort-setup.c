#include "app/studies/ks-cohort-setup.h"

#include "app/hosts/ks-job-setup.h"
#include "app/kernel/ks-widgets.h"
#include "app/ks-compat.h"
#include "app/studies/ks-case-list.h"
#include "app/studies/ks-cohort-study.h"
#include "formats/ks-writables.h"
#include "model/experiment/ks-chain.h"
#include "present/studies/ks-cohort-text.h"
#include "studies/cohort/ks-case-data.h"
#include "studies/cohort/ks-find-cases.h"
#include "workspace/ks-workspace.h"

#define USUAL_FORMAT ".nii.gz"

struct _KsCohortSetup {
  AdwWindow parent_instance;

  GtkWidget *start_button, *cluster_button;
  GtkListBox *rows;
  AdwActionRow *target_row;
  AdwExpanderRow *more_row;
  GtkDropDown *format;
  GtkEditable *series;
  GtkLabel *message;
  KsCaseList *list;

  KsRunRequest *request;
  GPtrArray *folders;    /* KsSetting: each input's name, and its folder or "" */
  GPtrArray *extensions; /* of the formats on offer */
  GStrv files;           /* the cases, if they are not a folder's */
  GPtrArray *extras;     /* GtkCheckButton for each further output, with its name as data */
  GPtrArray *helpers;    /* likewise for each further GPU, with its KsDevice */
  char *target;          /* NULL until the user chooses one */
  GCancellable *searching;
  KsCohort *cohort;
};

G_DEFINE_FINAL_TYPE(KsCohortSetup, ks_cohort_setup, ADW_TYPE_WINDOW)

typedef struct {
  GStrv each, saves;
} Question;

static void
question_free(gpointer data)
{
  g_strfreev(((Question *)data)->each);
  g_strfreev(((Question *)data)->saves);
  g_free(data);
}

static void
search_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Question *question = data;
  GError *error = NULL;
  KsCohort *cohort = ks_find_cases((const char *const *)question->each,
                                   (const char *const *)question->saves, NULL, cancellable, &error);
  guint n_existing = 0;

  if (cohort == NULL) {
    g_task_return_error(task, error);
    return;
  }
  ks_foreach (KsCase, each, cohort->cases)
    n_existing += g_file_test(each->outputs[0], G_FILE_TEST_EXISTS);
  g_object_set_data(G_OBJECT(task), "existing", GUINT_TO_POINTER(n_existing));
  g_task_return_pointer(task, cohort, (GDestroyNotify)ks_cohort_free);
}

static void
on_found(GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(KsCohort) cohort = g_task_propagate_pointer(G_TASK(outcome), &error);
  guint n_existing = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(outcome), "existing"));
  KsCohortSetup *self = data; /* gone, if this was cancelled */

  if (g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(outcome))))
    return;
  ks_widget_set_css_class(self->message, "error", cohort == NULL);
  if (cohort == NULL) {
    gtk_label_set_text(self->message, error->message);
    return;
  }

  g_autoptr(KsSheet) sheet = ks_cohort_presenter.describe(cohort);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, _("Cases: %u."), cohort->cases->len);
  ks_foreach (char, remark, cohort->remarks)
    g_string_append_printf(text, " %s", remark);
  if (n_existing > 0) {
    g_string_append_c(text, ' ');
    g_string_append_printf(
        text, _("Outputs that exist: %u. Each is replaced unless it is up to date."), n_existing);
  }
  gtk_label_set_text(self->message, text->str);
  ks_case_list_show(self->list, sheet->table);
  gtk_widget_set_visible(GTK_WIDGET(self->list), TRUE);
  gtk_widget_set_sensitive(self->start_button, ks_cohort_count(cohort, KS_CASE_WAITING) > 0);
  self->cohort = g_steal_pointer(&cohort);
}

static void
stop_search(KsCohortSetup *self)
{
  g_cancellable_cancel(self->searching);
  g_clear_object(&self->searching);
  g_clear_pointer(&self->cohort, ks_cohort_free);
}

static void
show_folder(AdwActionRow *row, const char *path)
{
  g_autofree char *name = g_filename_display_basename(path), *whole = g_filename_display_name(path);

  adw_action_row_set_subtitle(row, name);
  gtk_widget_set_tooltip_text(GTK_WIDGET(row), whole);
}

/* The last output, and each further one in a subfolder of its name. */
static GStrv
list_saves(KsCohortSetup *self, const char *target)
{
  g_autoptr(GStrvBuilder) saves = g_strv_builder_new();
  g_autofree char *file =
      g_strconcat(G_DIR_SEPARATOR_S KS_CASE_MARK,
                  self->extensions->pdata[gtk_drop_down_get_selected(self->format)], NULL);
  g_autofree char *last = g_strconcat("=", target, file, NULL);

  g_strv_builder_add(saves, last);
  ks_foreach (GtkCheckButton, check, self->extras) {
    const char *name = g_object_get_data(G_OBJECT(check), "choice");
    g_autofree char *folder = g_strdelimit(g_strdup(name), ":", '-');
    g_autofree char *save = g_strconcat(name, "=", target, G_DIR_SEPARATOR_S, folder, file, NULL);

    if (gtk_check_button_get_active(check))
      g_strv_builder_add(saves, save);
  }
  return g_strv_builder_end(saves);
}

static GStrv
list_inputs(KsCohortSetup *self)
{
  g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();

  ks_foreach (KsSetting, input, self->folders) {
    char *folder[] = {*input->value != '\0' ? input->value : NULL, NULL};

    for (GStrv path = self->files != NULL && input == self->folders->pdata[0] ? self->files
                                                                              : folder;
         *path != NULL; path++) {
      g_autofree char *each = g_strconcat(input->name, "=", *path, NULL);

      g_strv_builder_add(inputs, each);
    }
  }
  return g_strv_builder_end(inputs);
}

static void
search(KsCohortSetup *self)
{
  const KsSetting *cases = self->folders->len > 0 ? self->folders->pdata[0] : NULL;

  if (cases == NULL || *cases->value == '\0')
    return;

  g_autofree char *target =
      self->target != NULL ? g_strdup(self->target)
                           : g_strconcat(cases->value, "-", C_("folder name", "outputs"), NULL);
  Question question = {list_inputs(self), list_saves(self, target)};

  stop_search(self);
  show_folder(self->target_row, target);
  gtk_label_set_text(self->message, _("Reading…"));
  gtk_widget_set_visible(GTK_WIDGET(self->list), FALSE);
  gtk_widget_set_sensitive(self->start_button, FALSE);

  g_autoptr(GTask) task = g_task_new(NULL, self->searching = g_cancellable_new(), on_found, self);
  g_task_set_task_data(task, g_memdup2(&question, sizeof question), question_free);
  g_task_run_in_thread(task, search_in_thread);
}

static void
on_folder_chosen(GObject *row, GAsyncResult *result, gpointer data)
{
  g_autofree char *path = ks_choose_file_finish(result);
  GtkWidget *root = gtk_widget_get_ancestor(GTK_WIDGET(row), KS_TYPE_COHORT_SETUP);

  if (path == NULL || root == NULL)
    return;

  KsCohortSetup *self = KS_COHORT_SETUP(root);
  guint index = gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row));
  ks_set_string(index < self->folders->len ? &((KsSetting *)self->folders->pdata[index])->value
                                           : &self->target,
                path);
  if (index == 0)
    g_clear_pointer(&self->files, g_strfreev);
  show_folder(ADW_ACTION_ROW(row), path);
  search(self);
}

static void
on_files_chosen(GObject *row, GAsyncResult *result, gpointer data)
{
  g_auto(GStrv) paths = ks_choose_files_finish(result);
  GtkWidget *root = gtk_widget_get_ancestor(GTK_WIDGET(row), KS_TYPE_COHORT_SETUP);

  if (paths[0] == NULL || root == NULL)
    return;

  KsCohortSetup *self = KS_COHORT_SETUP(root);
  g_autofree char *folder = g_path_get_dirname(paths[0]);
  ks_set_string(&((KsSetting *)self->folders->pdata[0])->value, folder);
  g_strfreev(self->files);
  self->files = g_steal_pointer(&paths);
  show_folder(ADW_ACTION_ROW(row), folder);
  search(self);
}

static void
choose_files(AdwPreferencesRow *row)
{
  ks_choose_file(GTK_WIDGET(row), KS_FILE_SEVERAL, adw_preferences_row_get_title(row), NULL, NULL,
                 on_files_chosen, NULL);
}

static void
choose_folder(AdwPreferencesRow *row)
{
  ks_choose_file(GTK_WIDGET(row), KS_FILE_FOLDER, adw_preferences_row_get_title(row), NULL, NULL,
                 on_folder_chosen, NULL);
}

static void
on_change_target(KsCohortSetup *self)
{
  choose_folder(ADW_PREFERENCES_ROW(self->target_row));
}

/* The main window keeps the last choices, so that a stopped run is easily taken up again. */
typedef struct {
  GPtrArray *folders;
  char *target, *series;
  guint format;
  GStrv files;
} Choices;

static void
choices_free(gpointer data)
{
  Choices *choices = data;

  g_ptr_array_unref(choices->folders);
  g_free(choices->target);
  g_free(choices->series);
  g_strfreev(choices->files);
  g_free(choices);
}

static void
remember(KsCohortSetup *self, GtkWidget *parent)
{
  Choices choices = {ks_settings_new(), g_strdup(self->target),
                     g_strdup(gtk_editable_get_text(self->series)),
                     gtk_drop_down_get_selected(self->format), g_strdupv(self->files)};

  ks_settings_merge(choices.folders, self->folders);
  g_object_set_data_full(G_OBJECT(parent), "cohort-choices", g_memdup2(&choices, sizeof choices),
                         choices_free);
}

static void
recall(KsCohortSetup *self, GtkWidget *parent)
{
  const Choices *choices = g_object_get_data(G_OBJECT(parent), "cohort-choices");

  if (choices == NULL)
    return;
  gtk_drop_down_set_selected(self->format, choices->format);
  gtk_editable_set_text(self->series, choices->series);
  self->target = g_strdup(choices->target);
  self->files = g_strdupv(choices->files);
  for (guint i = 0; i < self->folders->len; i++) {
    KsSetting *input = self->folders->pdata[i];
    const KsSetting *last = ks_settings_find(choices->folders, input->name);

    if (last != NULL && *last->value != '\0') {
      ks_set_string(&input->value, last->value);
      show_folder(ADW_ACTION_ROW(gtk_list_box_get_row_at_index(self->rows, (int)i)), input->value);
    }
  }
  search(self);
}

static void
on_start(KsCohortSetup *self)
{
  GtkWidget *parent = GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self)));
  g_autofree char *series = g_strstrip(g_strdup(gtk_editable_get_text(self->series)));
  KsRunRequest *request = g_steal_pointer(&self->request);
  KsCohort *cohort = g_steal_pointer(&self->cohort);
  g_autoptr(GPtrArray) helpers = g_ptr_array_new();

  ks_foreach (GtkCheckButton, check, self->helpers) {
    if (gtk_check_button_get_active(check))
      g_ptr_array_add(helpers, g_object_get_data(G_OBJECT(check), "choice"));
  }
  remember(self, parent);
  gtk_window_destroy(GTK_WINDOW(self));
  ks_cohort_study_open(parent, request, cohort, *series != '\0' ? series : NULL, helpers);
}

static void
on_cluster(KsCohortSetup *self)
{
  ks_job_setup_open(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self))),
                    self->request->experiment, self->folders);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void
add_button(AdwActionRow *row, const char *text, const char *label, GCallback on_clicked)
{
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "label", text, "valign", GTK_ALIGN_CENTER, NULL);

  ks_widget_set_label(button, label);
  g_signal_connect_swapped(button, "clicked", on_clicked, row);
  adw_action_row_add_suffix(row, button);
}

static GObject *
add_option(KsCohortSetup *self, GPtrArray *options, const char *format, const char *subject)
{
  g_autofree char *title = g_strdup_printf(format, subject);
  GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", title,
                                   "activatable-widget", check, NULL);

  ks_widget_set_label(check, title);
  adw_action_row_add_prefix(row, check);
  adw_expander_row_add_row(self->more_row, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(self->more_row), TRUE);
  g_ptr_array_add(options, check);
  return G_OBJECT(check);
}

/* The last output is always saved. */
static void
add_options(KsCohortSetup *self, const KsResult *shown)
{
  const KsRunRequest *request = self->request;
  const KsResultBuffer *last =
      shown != NULL ? ks_case_find_output(shown, request->experiment, "", NULL) : NULL;
  g_autoptr(GPtrArray) gpus = ks_devices_list_other_gpus(
      request->devices, request->device, ks_experiment_get_language(request->experiment));

  for (guint i = 0; last != NULL && i < shown->buffers->len; i++) {
    const KsResultBuffer *buffer = shown->buffers->pdata[i];

    if (buffer == last || buffer->after == NULL)
      continue;

    GObject *check = add_option(self, self->extras, _("Also save %s"), buffer->name);
    g_object_set_data_full(check, "choice", g_strdup(buffer->name), g_free);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(search), self);
  }
  ks_foreach (KsDevice, gpu, gpus) {
    g_autofree char *label = ks_devices_dup_label(request->devices, gpu);

    g_object_set_data(add_option(self, self->helpers, _("Also use %s"), label), "choice", gpu);
  }
}

static void
add_input(KsCohortSetup *self, const char *name)
{
  gboolean is_first = self->folders->len == 0;
  g_autofree char *title = g_strdup_printf(_("Cases for %s"), name);
  g_autofree char *label = g_strdup_printf(_("Choose a folder for %s"), name);
  AdwActionRow *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", title, "subtitle",
                   is_first ? _("A folder with a file or a subfolder for each case")
                            : _("The same for all, unless you choose a folder to pair by name"),
                   NULL);

  add_button(row, _("Folder…"), label, G_CALLBACK(choose_folder));
  if (is_first)
    add_button(row, _("Files…"), _("Choose files as the cases"), G_CALLBACK(choose_files));
  gtk_list_box_insert(self->rows, GTK_WIDGET(row), (int)self->folders->len);
  ks_settings_set(self->folders, name, "");
}

static void
add_chain_inputs(KsCohortSetup *self, const KsExperiment *chain)
{
  add_input(self, KS_SCAN);
  for (guint i = 0; i < chain->links->len; i++) {
    ks_foreach (KsBuffer, buffer, ((KsExperiment *)chain->links->pdata[i])->buffers) {
      g_autofree char *name = g_strdup_printf("%u:%s", i + 1, buffer->name);

      if (buffer->fill == KS_FILL_FILE && !ks_path_is_fed(buffer->path))
        add_input(self, name);
    }
  }
}

/* The one that the others' sizes follow comes first. */
static void
add_kernel_inputs(KsCohortSetup *self, const KsPlan *plan)
{
  for (int leads = 1; leads >= 0; leads--) {
    ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
      if ((buffer == plan->lead) == leads &&
          (buffer->fill == KS_FILL_FILE || ks_plan_expects_file(plan, buffer)))
        add_input(self, buffer->name);
    }
  }
}

void
ks_cohort_setup_open(GtkWidget *parent, KsRunRequest *request, const KsPlan *plan,
                     const KsResult *shown)
{
  KsCohortSetup *self = g_object_new(KS_TYPE_COHORT_SETUP, "transient-for", parent, NULL);
  g_autoptr(GPtrArray) clusters = ks_job_setup_list_clusters();

  self->request = request;
  if (request->experiment->links != NULL)
    add_chain_inputs(self, request->experiment);
  else if (plan != NULL)
    add_kernel_inputs(self, plan);
  if (self->folders->len == 0)
    gtk_label_set_text(self->message,
                       _("This kernel has no input for a file, or has not been built."));
  gtk_widget_set_visible(GTK_WIDGET(self->rows), self->folders->len > 0);
  gtk_widget_set_visible(self->cluster_button, clusters->len > 0 && self->folders->len > 0);
  add_options(self, shown);
  recall(self, parent);
  gtk_window_present(GTK_WINDOW(self));
}

static void
ks_cohort_setup_dispose(GObject *object)
{
  stop_search(KS_COHORT_SETUP(object));
  g_ptr_array_set_size(KS_COHORT_SETUP(object)->folders, 0);
  G_OBJECT_CLASS(ks_cohort_setup_parent_class)->dispose(object);
}

static void
ks_cohort_setup_finalize(GObject *object)
{
  KsCohortSetup *self = KS_COHORT_SETUP(object);

  g_clear_pointer(&self->request, ks_run_request_free);
  g_ptr_array_unref(self->folders);
  g_ptr_array_unref(self->extensions);
  g_ptr_array_unref(self->extras);
  g_ptr_array_unref(self->helpers);
  g_strfreev(self->files);
  g_free(self->target);
  G_OBJECT_CLASS(ks_cohort_setup_parent_class)->finalize(object);
}

static void
ks_cohort_setup_class_init(KsCohortSetupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_cohort_setup_dispose;
  G_OBJECT_CLASS(klass)->finalize = ks_cohort_setup_finalize;
  g_type_ensure(KS_TYPE_CASE_LIST);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/studies/ks-cohort-setup.ui");
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, start_button);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, cluster_button);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, rows);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, target_row);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, more_row);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, format);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, series);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, message);
  gtk_widget_class_bind_template_child(widget_class, KsCohortSetup, list);
  gtk_widget_class_bind_template_callback(widget_class, search);
  gtk_widget_class_bind_template_callback(widget_class, on_change_target);
  gtk_widget_class_bind_template_callback(widget_class, on_start);
  gtk_widget_class_bind_template_callback(widget_class, on_cluster);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
ks_cohort_setup_init(KsCohortSetup *self)
{
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
  guint usual = 0;

  self->folders = ks_settings_new();
  self->extensions = g_ptr_array_new();
  self->extras = g_ptr_array_new();
  self->helpers = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  for (const KsWritable *writable = ks_writables_list(); writable->extension != NULL; writable++) {
    if (writable->label == NULL)
      continue;
    usual = g_str_equal(writable->extension, USUAL_FORMAT) ? self->extensions->len : usual;
    gtk_string_list_append(labels, _(writable->label));
    g_ptr_array_add(self->extensions, (gpointer)writable->extension);
  }
  gtk_drop_down_set_model(self->format, G_LIST_MODEL(labels));
  gtk_drop_down_set_selected(self->format, usual);
}
