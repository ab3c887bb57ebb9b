#include "app/hosts/ks-job-setup.h"

#include "app/kernel/ks-widgets.h"
#include "app/studies/ks-case-list.h"
#include "app/studies/ks-cohort-study.h"
#include "present/studies/ks-cohort-text.h"

struct _KsJobSetup {
  AdwWindow parent_instance;

  GtkButton *go_button;
  GtkListBox *rows;
  GtkDropDown *cluster;
  GtkEditable *output, *series;
  GtkLabel *message;
  KsCaseList *list;

  KsExperiment *experiment;
  GPtrArray *clusters; /* KsComputer */
  GPtrArray *folders;  /* GtkEntry, each named after its input */
  GCancellable *asking;
  gboolean has_listed; /* the cases of the form as it is, so that they can be submitted */
};

/* The data of a task. */
typedef struct {
  KsComputer *computer;
  KsExperiment *experiment;
  GStrv varied, words;
  gboolean only_lists;
} Order;

G_DEFINE_FINAL_TYPE(KsJobSetup, ks_job_setup, ADW_TYPE_WINDOW)

static void
order_free(gpointer data)
{
  Order *order = data;

  ks_computer_free(order->computer);
  ks_experiment_free(order->experiment);
  g_strfreev(order->varied);
  g_strfreev(order->words);
  g_free(order);
}

static void
say(KsJobSetup *self, const char *text, gboolean is_error)
{
  gtk_label_set_text(self->message, text);
  ks_widget_set_css_class(self->message, "error", is_error);
}

static void
on_changed(KsJobSetup *self)
{
  self->has_listed = FALSE;
  gtk_button_set_label(self->go_button, _("_Show Cases"));
  gtk_widget_set_visible(GTK_WIDGET(self->list), FALSE);
  say(self, _("These paths are on the cluster, from your home folder there."), FALSE);
}

static void
submit_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Order *order = data;
  GError *error = NULL;
  KsClusterJob *job = ks_cluster_job_submit(order->computer, order->experiment, order->varied,
                                            order->words, order->only_lists,
                                            /* What Slurm has been given must get its record. */
                                            order->only_lists ? cancellable : NULL, &error);

  if (job != NULL)
    g_task_return_pointer(task, job, (GDestroyNotify)ks_cluster_job_free);
  else
    g_task_return_error(task, error);
}

static void
show_cases(KsJobSetup *self, const KsClusterJob *job)
{
  g_autoptr(KsCohort) cohort = ks_cohort_from_job(job);
  g_autoptr(KsSheet) sheet = ks_cohort_presenter.describe(cohort);
  g_autofree char *count = g_strdup_printf(_("Cases: %u."), cohort->cases->len);

  self->has_listed = TRUE;
  gtk_button_set_label(self->go_button, _("_Submit"));
  say(self, count, FALSE);
  ks_case_list_show(self->list, sheet->table);
  gtk_widget_set_visible(GTK_WIDGET(self->list), TRUE);
}

static void
on_answer(GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(KsClusterJob) job = g_task_propagate_pointer(G_TASK(outcome), &error);
  KsJobSetup *self = data; /* gone, if this was cancelled */

  if (g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(outcome))))
    return;

  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(self));
  gtk_widget_set_sensitive(GTK_WIDGET(self->go_button), TRUE);
  gtk_widget_set_sensitive(GTK_WIDGET(self->rows), TRUE);
  if (job == NULL) {
    say(self, error->message, TRUE);
  } else if (!self->has_listed) {
    show_cases(self, job);
  } else {
    gtk_window_destroy(GTK_WINDOW(self));
    ks_cohort_study_open_job(GTK_WIDGET(parent), g_steal_pointer(&job), FALSE);
  }
}

/* FALSE if the field is empty. */
static gboolean
add_word(GStrvBuilder *words, const char *start, GtkEditable *field)
{
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(field)));
  g_autofree char *word = g_strconcat(start, text, NULL);

  if (*text != '\0')
    g_strv_builder_add(words, word);
  return *text != '\0';
}

static void
on_go(KsJobSetup *self)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new(), varied = g_strv_builder_new();

  ks_foreach (GtkWidget, field, self->folders) {
    g_autofree char *start = g_strconcat("--each=", gtk_widget_get_name(field), "=", NULL);

    if (add_word(words, start, GTK_EDITABLE(field))) {
      g_strv_builder_add(varied, gtk_widget_get_name(field));
    } else if (field == self->folders->pdata[0]) {
      say(self, _("Give the folder of cases."), TRUE);
      return;
    }
  }
  add_word(words, "--output=", self->output);
  add_word(words, "--series=", self->series);

  Order order = {ks_computer_copy(self->clusters->pdata[gtk_drop_down_get_selected(self->cluster)]),
                 ks_experiment_copy(self->experiment), g_strv_builder_end(varied),
                 g_strv_builder_end(words), !self->has_listed};
  g_autoptr(GTask) task = g_task_new(NULL, self->asking, on_answer, self);
  say(self, _("Asking the cluster"), FALSE);
  gtk_widget_set_sensitive(GTK_WIDGET(self->go_button), FALSE);
  gtk_widget_set_sensitive(GTK_WIDGET(self->rows), FALSE);
  g_task_set_task_data(task, g_memdup2(&order, sizeof order), order_free);
  g_task_run_in_thread(task, submit_in_thread);
}

GPtrArray *
ks_job_setup_list_clusters(void)
{
  g_autoptr(GPtrArray) all = ks_computers_load(NULL);
  GPtrArray *clusters = g_ptr_array_new_with_free_func((GDestroyNotify)ks_computer_free);

  for (guint i = 0; all != NULL && i < all->len; i++) {
    if (((KsComputer *)all->pdata[i])->is_cluster)
      g_ptr_array_add(clusters, ks_computer_copy(all->pdata[i]));
  }
  return clusters;
}

static void
add_input(KsJobSetup *self, const char *name)
{
  g_autofree char *title = g_strdup_printf(_("Cases for %s"), name);
  GtkWidget *field = g_object_new(GTK_TYPE_ENTRY, "name", name, "valign", GTK_ALIGN_CENTER,
                                  "width-chars", 30, "activates-default", TRUE, NULL);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", title, NULL);

  ks_widget_set_label(field, title);
  g_signal_connect_swapped(field, "changed", G_CALLBACK(on_changed), self);
  adw_action_row_add_suffix(row, field);
  g_ptr_array_add(self->folders, field);
  gtk_list_box_insert(self->rows, GTK_WIDGET(row), (int)self->folders->len);
}

void
ks_job_setup_open(GtkWidget *parent, const KsExperiment *experiment, GPtrArray *inputs)
{
  KsJobSetup *self = g_object_new(KS_TYPE_JOB_SETUP, "transient-for", parent, NULL);
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  self->experiment = ks_experiment_copy(experiment);
  ks_foreach (KsComputer, cluster, self->clusters)
    gtk_string_list_append(names, cluster->name);
  gtk_drop_down_set_model(self->cluster, G_LIST_MODEL(names));
  ks_foreach (KsSetting, input, inputs)
    add_input(self, input->name);
  gtk_widget_set_sensitive(GTK_WIDGET(self->go_button), self->clusters->len > 0);
  gtk_editable_set_text(self->output, "outputs/" KS_CASE_MARK ".nii.gz");
  gtk_window_present(GTK_WINDOW(self));
}

static void
ks_job_setup_dispose(GObject *object)
{
  g_cancellable_cancel(KS_JOB_SETUP(object)->asking);
  G_OBJECT_CLASS(ks_job_setup_parent_class)->dispose(object);
}

static void
ks_job_setup_finalize(GObject *object)
{
  KsJobSetup *self = KS_JOB_SETUP(object);

  ks_experiment_free(self->experiment);
  g_ptr_array_unref(self->clusters);
  g_ptr_array_unref(self->folders);
  g_object_unref(self->asking);
  G_OBJECT_CLASS(ks_job_setup_parent_class)->finalize(object);
}

static void
ks_job_setup_class_init(KsJobSetupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_job_setup_dispose;
  G_OBJECT_CLASS(klass)->finalize = ks_job_setup_finalize;
  g_type_ensure(KS_TYPE_CASE_LIST);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/kernelscope/Kernelscope/hosts/ks-job-setup.ui");
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, go_button);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, rows);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, cluster);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, output);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, series);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, message);
  gtk_widget_class_bind_template_child(widget_class, KsJobSetup, list);
  gtk_widget_class_bind_template_callback(widget_class, on_go);
  gtk_widget_class_bind_template_callback(widget_class, on_changed);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
ks_job_setup_init(KsJobSetup *self)
{
  self->clusters = ks_job_setup_list_clusters();
  self->folders = g_ptr_array_new();
  self->asking = g_cancellable_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
