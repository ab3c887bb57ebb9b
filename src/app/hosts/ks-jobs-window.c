#include "app/hosts/ks-jobs-window.h"

#include "app/studies/ks-cohort-study.h"

#include <adwaita.h>

static void
open_table(GtkWidget *row, gboolean stops)
{
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(row));
  GtkWidget *parent = GTK_WIDGET(gtk_window_get_transient_for(window));
  KsClusterJob *job = g_object_steal_data(G_OBJECT(row), "job");

  gtk_window_destroy(window);
  ks_cohort_study_open_job(parent, job, stops);
}

static void
on_show(GtkWidget *row)
{
  open_table(row, FALSE);
}

static void
on_stop(GtkWidget *row)
{
  open_table(row, TRUE);
}

static void
on_forget(GtkWidget *row)
{
  ks_cluster_job_forget(g_object_get_data(G_OBJECT(row), "job"));
  gtk_list_box_remove(GTK_LIST_BOX(gtk_widget_get_parent(row)), row);
}

static void
add_button(AdwActionRow *row, const char *label, GCallback on_clicked)
{
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "label", label, "valign", GTK_ALIGN_CENTER, NULL);

  g_signal_connect_swapped(button, "clicked", on_clicked, row);
  adw_action_row_add_suffix(row, button);
}

/* Takes the job. */
static GtkWidget *
make_row(KsClusterJob *job)
{
  g_autofree char *time = g_date_time_format(job->time, "%x %R");
  g_autofree char *subtitle =
      g_strdup_printf("%s · %" G_GINT64_FORMAT " · %s", job->host, job->number, time);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", job->title,
                                   "subtitle", subtitle, NULL);

  g_object_set_data_full(G_OBJECT(row), "job", job, (GDestroyNotify)ks_cluster_job_free);
  add_button(row, _("Show Table"), G_CALLBACK(on_show));
  if (job->n_tasks > 0)
    add_button(row, _("Stop"), G_CALLBACK(on_stop));
  else
    add_button(row, _("Remove"), G_CALLBACK(on_forget));
  return GTK_WIDGET(row);
}

void
ks_jobs_window_open(GtkWindow *parent)
{
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/hosts/jobs.ui");
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  g_autoptr(GPtrArray) jobs = ks_cluster_jobs_list();

  while (jobs->len > 0)
    gtk_list_box_append(GTK_LIST_BOX(gtk_builder_get_object(builder, "list")),
                        make_row(g_ptr_array_steal_index(jobs, 0)));
  gtk_window_set_transient_for(window, parent);
  gtk_window_present(window);
}
