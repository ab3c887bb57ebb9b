/* The viewer's masks: which lie over the panes, and the bar with their figures. */
#include "app/viewer/ks-viewer-private.h"

#include "app/kernel/ks-widgets.h"
#include "app/results/ks-table-grid.h"
#include "present/regions/ks-regions-text.h"

/* More than a table window shows, so that it says when there are further labels. */
#define MOST_ROWS 1000

/* A mask with less of the volume than this may well miss the middle slice. */
#define SMALL_SHARE 0.05

static KsMasked
copy_masked(const KsMasked *masked)
{
  return (KsMasked){ks_array_ref(masked->scan), ks_array_ref(masked->mask),
                    ks_array_ref_if_set(masked->reference), masked->volume};
}

static void
clear_masked(KsMasked *masked)
{
  g_clear_pointer(&masked->scan, ks_array_unref);
  g_clear_pointer(&masked->mask, ks_array_unref);
  g_clear_pointer(&masked->reference, ks_array_unref);
}

static void
free_masked(gpointer masked)
{
  clear_masked(masked);
  g_free(masked);
}

void
ks_viewer_clear_figures(KsViewer *self)
{
  ks_viewer_cancel(&self->measuring);
  clear_masked(&self->masked);
  g_clear_pointer(&self->regions, ks_regions_unref);
}

static void
measure_in_thread(GTask *task, gpointer source, gpointer masked, GCancellable *cancellable)
{
  GError *error = NULL;
  KsRegions *regions = ks_regions_new(masked, cancellable, &error);

  if (regions != NULL)
    g_task_return_pointer(task, regions, (GDestroyNotify)ks_regions_unref);
  else
    g_task_return_error(task, error);
}

static void
find_mask(KsViewer *self)
{
  KsView *view = &self->view;
  double count = (double)(view->grid.size[0] * view->grid.size[1] * view->grid.size[2]);
  guint64 voxels = self->regions->whole.voxels;
  KsView first = ks_view_of(self->content.subject.array);

  if (!self->is_untouched || memcmp(first.at, view->at, sizeof first.at) != 0 || voxels == 0 ||
      (double)voxels > SMALL_SHARE * count)
    return;
  ks_grid_locate(&view->grid, self->regions->inside, view->at);
  memcpy(view->probe, view->at, sizeof view->at);
  ks_viewer_refresh(self, FALSE);
}

static void
enable_tables(KsViewer *self)
{
  gboolean has_labels = self->regions != NULL && self->regions->labels->len > 0;

  gtk_widget_action_set_enabled(GTK_WIDGET(self), "viewer.by-label", has_labels);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "viewer.save-figures", has_labels);
}

static void
on_measured(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(KsViewer) self = data;
  g_autoptr(GError) error = NULL;
  KsRegions *regions = g_task_propagate_pointer(G_TASK(task), &error);

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  gtk_widget_set_sensitive(GTK_WIDGET(self->figures), TRUE);
  if (regions == NULL) {
    gtk_label_set_text(self->figures, error->message);
    return;
  }

  g_autofree char *figures = ks_regions_describe(regions);
  g_auto(GStrv) remarks = ks_regions_dup_remarks(regions);
  g_autofree char *joined = g_strjoinv(" ", remarks);
  const KsViewerContent *content = &self->content;
  g_autofree char *text = g_strdup_printf(
      _("%s inside the mask: %s"),
      self->pairing == KS_OVER_INPUT ? content->input.title : content->subject.title, figures);

  self->regions = regions;
  gtk_label_set_text(self->figures, text);
  ks_label_show_text(self->remarks, joined);
  gtk_widget_set_visible(self->by_label, regions->labels->len > 1);
  enable_tables(self);
  find_mask(self);
  self->is_untouched = FALSE;
}

static void
measure(KsViewer *self, const KsMasked *masked)
{
  gboolean follows = self->is_compact && masked->scan == self->masked.scan;

  ks_viewer_clear_figures(self);
  enable_tables(self);
  if (masked->mask == NULL)
    return;

  self->masked = copy_masked(masked);
  if (masked->mask->is_draft || masked->scan->is_draft) {
    gtk_label_set_text(self->figures, _("The figures come with the other slices."));
    gtk_widget_set_sensitive(GTK_WIDGET(self->figures), FALSE);
    return;
  }

  KsMasked copy = copy_masked(masked);
  self->measuring = g_cancellable_new();
  /* While a slider is dragged, figures that are greyed are calmer than none. */
  if (!follows)
    gtk_label_set_text(self->figures, _("Measuring…"));
  gtk_widget_set_sensitive(GTK_WIDGET(self->figures), FALSE);

  /* The callback holds the widget: a task may drop its source in its own thread. */
  g_autoptr(GTask) task = g_task_new(NULL, self->measuring, on_measured, g_object_ref(self));
  g_task_set_task_data(task, g_memdup2(&copy, sizeof copy), free_masked);
  g_task_run_in_thread(task, measure_in_thread);
}

static KsMasked
find_masked(KsViewer *self)
{
  const KsViewerContent *content = &self->content;
  const KsView *view = &self->view;
  KsMasked masked = {content->subject.array, self->opened[KS_OPENED_MASK].array,
                     self->opened[KS_OPENED_REFERENCE].array,
                     view->at[3] + view->at[4] * view->grid.size[3]};

  if (self->pairing == KS_OVER_INPUT) {
    masked.scan = content->input.array;
    masked.mask = content->subject.array;
    /* Against the CPU's output, Dice would say nothing of the segmentation. */
    if (masked.reference == NULL && content->is_expected)
      masked.reference = content->reference;
  }
  return masked;
}

static void
name_masks(KsViewer *self, const KsMasked *masked)
{
  const char *mask = self->pairing == KS_OVER_INPUT ? self->content.subject.title
                                                    : self->opened[KS_OPENED_MASK].name;
  const char *reference = self->opened[KS_OPENED_REFERENCE].name;
  g_autofree char *text =
      masked->reference != NULL
          ? g_strdup_printf(_("%s, with %s in white"), mask,
                            reference != NULL ? reference : _("the expected output"))
          : g_strdup(mask);

  gtk_label_set_text(self->mask_name, text);
}

void
ks_viewer_show_masks(KsViewer *self)
{
  KsMasked masked = find_masked(self);
  KsOverlay overlay = {masked.mask, masked.reference,
                       gtk_toggle_button_get_active(self->fill)      ? KS_OVERLAY_FILL
                       : gtk_toggle_button_get_active(self->outline) ? KS_OVERLAY_OUTLINE
                                                                     : KS_OVERLAY_HIDDEN};

  for (int i = 0; i < KS_PANE_DIFFERENCE; i++) {
    if (self->panes[i] != NULL)
      ks_pane_set_overlay(self->panes[i], &overlay);
  }
  gtk_widget_set_visible(self->mask_bar, masked.mask != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "viewer.open-reference", masked.mask != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "viewer.close-masks",
                                self->opened[KS_OPENED_MASK].array != NULL ||
                                    self->opened[KS_OPENED_REFERENCE].array != NULL);
  if (masked.mask != NULL)
    name_masks(self, &masked);
  if (masked.mask != self->masked.mask || masked.scan != self->masked.scan ||
      masked.reference != self->masked.reference || masked.volume != self->masked.volume)
    measure(self, &masked);
}

static void
show_table(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr(KsTable) table = ks_regions_to_table(KS_VIEWER(widget)->regions, MOST_ROWS);

  ks_table_present(table, _("Figures by Label"), widget);
}

static void
on_style_toggled(KsViewer *self)
{
  ks_viewer_refresh(self, FALSE);
}

void
ks_viewer_install_figures(GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action(widget_class, "viewer.by-label", NULL, show_table);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, mask_bar);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, mask_name);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, figures);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, remarks);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, by_label);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, fill);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, outline);
  gtk_widget_class_bind_template_callback(widget_class, on_style_toggled);
}
