#include "app/viewer/ks-viewer-private.h"

#include "array/ks-axes-text.h"

G_DEFINE_FINAL_TYPE(KsViewer, ks_viewer, ADW_TYPE_BIN)

static void
show_heading(KsViewer *self)
{
  const char *title = self->content.title;
  const KsArray *subject = self->content.subject.array;
  g_autofree char *sides = ks_array_dup_sides_text(subject);
  g_autofree char *size = ks_array_dup_size_text(subject, sides);
  g_autofree char *steps = ks_array_dup_steps_text(subject, 3);
  g_autofree char *named = g_strjoin(" · ", title, self->content.data_names, NULL);
  g_autoptr(GString) subtitle = g_string_new(size);

  if (steps != NULL && (self->view.grid.has_unit || subject->geometry.spacing[0] == 0))
    g_string_append_printf(subtitle, " · %s %s", _("spacing"), steps);
  adw_window_title_set_title(self->heading, named);
  adw_window_title_set_subtitle(self->heading, subtitle->str);
}

static KsViewed
copy_viewed(const KsViewed *viewed)
{
  return (KsViewed){ks_array_ref_if_set(viewed->array), g_strdup(viewed->title),
                    g_strdup(viewed->key)};
}

static void
clear_viewed(KsViewed *viewed)
{
  g_clear_pointer(&viewed->array, ks_array_unref);
  g_clear_pointer(&viewed->title, g_free);
  g_clear_pointer(&viewed->key, g_free);
}

static void
clear_content(KsViewerContent *content)
{
  g_clear_pointer(&content->title, g_free);
  g_clear_pointer(&content->name, g_free);
  g_clear_pointer(&content->data_names, g_free);
  g_clear_pointer(&content->file_name, g_free);
  clear_viewed(&content->subject);
  clear_viewed(&content->input);
  g_clear_pointer(&content->reference, ks_array_unref);
  g_clear_pointer(&content->run_time, g_date_time_unref);
}

static void
set_content(KsViewer *self, const KsViewerContent *content)
{
  clear_content(&self->content);
  self->content = (KsViewerContent){
      g_strdup(content->title),
      g_strdup(content->name),
      copy_viewed(&content->subject),
      copy_viewed(&content->input),
      ks_array_ref_if_set(content->reference),
      content->is_expected,
      content->starts_on_reference,
      content->run_time != NULL ? g_date_time_ref(content->run_time) : NULL,
      g_strdup(content->data_names),
      g_strdup(content->file_name != NULL ? content->file_name : content->name),
  };
}

static const KsArray *
get_scan(const KsViewerContent *content)
{
  return content->input.array != NULL ? content->input.array : content->subject.array;
}

/* A mask that differs from the user's own reference is best seen over the scan, with its Dice. */
static KsPairing
choose_pairing(const KsViewerContent *content, const KsGrid *grid)
{
  if ((content->is_expected || !content->starts_on_reference) &&
      ks_mask_guess(content->subject.array, content->name) == KS_MASK_LIKELY &&
      !ks_grid_is_line(grid))
    return KS_OVER_INPUT;
  return content->starts_on_reference ? KS_WITH_REFERENCE : KS_WITH_INPUT;
}

void
ks_viewer_show(KsViewer *self, const KsViewerContent *content)
{
  KsGrid grid = ks_grid_of(content->subject.array);
  gboolean keeps_view =
      self->content.subject.array != NULL && ks_grid_equal(&grid, &self->view.grid);
  gboolean keeps_pairing = keeps_view &&
                           g_str_equal(content->subject.key, self->content.subject.key) &&
                           g_str_equal(content->title, self->content.title);

  /* One patient's mask must not come to lie over the next one's scan. */
  if (!keeps_view || !ks_scans_look_alike(get_scan(content), get_scan(&self->content)))
    ks_viewer_close_mask_files(self);
  set_content(self, content);
  if (!keeps_view) {
    ks_viewer_remove_panes(self);
    ks_viewer_reset_view(self);
  }
  show_heading(self);
  ks_viewer_list_exports(self);
  gtk_widget_set_sensitive(GTK_WIDGET(self->save), !content->subject.array->is_draft);
  ks_viewer_pair(self, keeps_pairing ? self->pairing : choose_pairing(content, &grid));
  self->is_untouched = !keeps_pairing;
}

const KsViewerContent *
ks_viewer_get_content(KsViewer *self)
{
  return &self->content;
}

KsPeek
ks_viewer_locate_slice(KsViewer *self)
{
  const KsArray *subject = self->content.subject.array;

  return subject != NULL ? ks_view_locate_slice(&self->view, subject) : (KsPeek){0};
}

void
ks_viewer_set_stale(KsViewer *self, gboolean is_stale)
{
  g_autofree char *time = is_stale ? g_date_time_format(self->content.run_time, "%X") : NULL;
  g_autofree char *text =
      is_stale ? g_strdup_printf(_("This is an earlier run, from %s. The kernel or its data "
                                   "has changed since, or it was run again."),
                                 time)
               : NULL;

  self->is_stale = is_stale;
  gtk_label_set_text(self->stale, text);
  gtk_widget_set_visible(GTK_WIDGET(self->stale), is_stale && !self->is_compact);
}

guint
ks_viewer_count_panes(KsViewer *self)
{
  guint count = 0;

  for (int i = 0; i < KS_N_PANES; i++)
    count += self->panes[i] != NULL;
  return count;
}

void
ks_viewer_focus_picture(KsViewer *self)
{
  KsPane *other = self->panes[KS_PANE_OTHER], *subject = self->panes[KS_PANE_SUBJECT];

  gtk_widget_child_focus(GTK_WIDGET(subject != NULL ? subject : other), GTK_DIR_TAB_FORWARD);
}

void
ks_viewer_make_compact(KsViewer *self, GtkWidget *button)
{
  g_autoptr(GtkWidget) save = g_object_ref(GTK_WIDGET(self->save));

  self->is_compact = TRUE;
  gtk_widget_set_visible(self->header, FALSE);
  gtk_widget_set_visible(self->zoom_box, FALSE);
  gtk_widget_set_visible(self->help, FALSE);
  gtk_widget_add_css_class(GTK_WIDGET(self), "compact");
  adw_header_bar_remove(ADW_HEADER_BAR(self->header), save);
  gtk_menu_button_set_direction(self->save, GTK_ARROW_UP);
  gtk_widget_set_valign(save, GTK_ALIGN_CENTER);
  for (int i = 0; i < KS_N_SLIDERS; i++)
    gtk_widget_set_visible(gtk_widget_get_last_child(self->sliders[i].box), FALSE);
  gtk_box_set_spacing(self->bar, 4);
  gtk_box_append(self->bar, save);
  gtk_box_append(self->bar, button);
}

void
ks_viewer_cancel(GCancellable **slot)
{
  g_cancellable_cancel(*slot);
  g_clear_object(slot);
}

/* Its jobs hold it, so they are stopped as its window closes. */
static void
ks_viewer_unrealize(GtkWidget *widget)
{
  ks_viewer_cancel(&KS_VIEWER(widget)->measuring);
  ks_viewer_cancel(&KS_VIEWER(widget)->opening);
  GTK_WIDGET_CLASS(ks_viewer_parent_class)->unrealize(widget);
}

static void
ks_viewer_dispose(GObject *object)
{
  KsViewer *self = KS_VIEWER(object);

  /* Before the panes, which then let go of the arrays off the main loop. */
  ks_viewer_clear_figures(self);
  ks_viewer_close_mask_files(self);
  clear_content(&self->content);
  memset(self->panes, 0, sizeof self->panes);
  self->following = TRUE;
  G_OBJECT_CLASS(ks_viewer_parent_class)->dispose(object);
}

static void
ks_viewer_class_init(KsViewerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_viewer_dispose;
  g_signal_new("moved", KS_TYPE_VIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  widget_class->unrealize = ks_viewer_unrealize;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/kernelscope/Kernelscope/viewer/ks-viewer.ui");
  gtk_widget_class_bind_template_child(widget_class, KsViewer, heading);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, stale);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, header);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, bar);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, help);
  ks_viewer_install_controls(widget_class);
  ks_viewer_install_panes(widget_class);
  ks_viewer_install_figures(widget_class);
  ks_viewer_install_mask_files(widget_class);
  ks_viewer_install_exports(widget_class);
}

static void
ks_viewer_init(KsViewer *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  ks_viewer_init_controls(self);
}
