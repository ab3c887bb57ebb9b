/* Where the viewer looks: its planes, sliders, zoom and modes. */
#include "app/viewer/ks-viewer-private.h"

#include "app/kernel/ks-widgets.h"
#include "present/slices/ks-view-parts.h"

#include <math.h>

/* The scale and its number follow the label. */
static void
name_slider(GtkLabel *label, char letter)
{
  const char *word = letter == 'c'   ? _("Channel")
                     : letter == 't' ? _("Time point")
                     : letter == 'v' ? _("Volume")
                                     : NULL;
  GtkWidget *scale = gtk_widget_get_next_sibling(GTK_WIDGET(label));
  g_autofree char *number =
      word != NULL ? g_strdup_printf(_("%s: number"), word) : g_strdup(_("Slice number"));

  gtk_label_set_text(label, word != NULL ? word : (char[]){letter, '\0'});
  ks_widget_set_label(scale, word != NULL ? word : _("Slice"));
  ks_widget_set_label(gtk_widget_get_next_sibling(scale), number);
}

static void
refresh_controls(KsViewer *self)
{
  const KsView *view = &self->view;
  KsView part = ks_view_get_part(view, 0);
  g_autofree char *zoom =
      g_strdup_printf(_("%.0f%%"), fmax(1, 100 * ks_view_get_magnification(&part)));

  gtk_label_set_text(self->zoom_label, zoom);
  gtk_widget_set_visible(GTK_WIDGET(self->zoom_label), view->mode == KS_VIEW_PICTURE);
  gtk_widget_set_sensitive(self->zoom_box, view->mode != KS_VIEW_TABLE);
  gtk_widget_set_sensitive(GTK_WIDGET(self->same_window), view->mode != KS_VIEW_TABLE);
  /* Two in a row would leave no room to slide. */
  gboolean is_stacked = ks_view_get_slider_axis(view, 1) >= 0;
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self->slider_box),
                                 is_stacked ? GTK_ORIENTATION_VERTICAL
                                            : GTK_ORIENTATION_HORIZONTAL);
  gtk_box_set_spacing(self->slider_box, is_stacked ? 2 : 18);
  self->following = TRUE;
  for (int i = 0; i < KS_N_SLIDERS; i++) {
    int axis = ks_view_get_slider_axis(view, i);

    gtk_widget_set_visible(self->sliders[i].box, axis >= 0);
    if (axis < 0)
      continue;

    double first = (double)ks_grid_first_number(axis);
    gtk_label_set_width_chars(self->sliders[i].letter, is_stacked ? 11 : -1);
    name_slider(self->sliders[i].letter, view->grid.letters[axis]);
    gtk_adjustment_configure(self->sliders[i].index, first + (double)view->at[axis], first,
                             first + (double)view->grid.size[axis] - 1, 1, 1, 0);
  }
  self->following = FALSE;
}

void
ks_viewer_refresh(KsViewer *self, gboolean only_probe)
{
  if (self->content.subject.array == NULL)
    return;
  if (!only_probe)
    ks_viewer_show_masks(self);
  for (int i = 0; i < KS_N_PANES; i++) {
    if (self->panes[i] != NULL)
      (only_probe ? ks_pane_refresh_probe : ks_pane_refresh)(self->panes[i]);
  }
  if (!only_probe)
    refresh_controls(self);
  if (!only_probe)
    g_signal_emit_by_name(self, "moved");
}

static void
on_plane_chosen(KsViewer *self)
{
  guint chosen = gtk_drop_down_get_selected(self->plane_chooser);

  if (self->following || chosen > self->n_planes)
    return;
  self->view.is_linked = chosen == self->n_planes;
  self->view.plane = self->planes[self->view.is_linked ? 0 : chosen];
  self->view.zoom = 1;
  ks_viewer_refresh(self, FALSE);
}

static void
on_mode_toggled(KsViewer *self)
{
  KsView *view = &self->view;

  if (self->following)
    return;
  view->mode = gtk_toggle_button_get_active(self->table_mode) ? KS_VIEW_TABLE : self->natural_mode;
  ks_view_reveal(view);
  ks_viewer_refresh(self, FALSE);
}

static void
on_slid(KsViewer *self, GtkAdjustment *index)
{
  int nth = 0;

  while (self->sliders[nth].index != index)
    nth++;

  int axis = ks_view_get_slider_axis(&self->view, nth);
  if (self->following || axis < 0)
    return;
  ks_view_step(&self->view, axis,
               (gssize)round(gtk_adjustment_get_value(index)) -
                   (gssize)(self->view.at[axis] + ks_grid_first_number(axis)));
  ks_viewer_refresh(self, FALSE);
}

static void
zoom(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsViewer *self = KS_VIEWER(widget);
  KsView part = ks_view_get_part(&self->view, 0), *view = &part;
  double factor = g_str_equal(action, "viewer.zoom-in")    ? G_SQRT2
                  : g_str_equal(action, "viewer.zoom-out") ? 1 / G_SQRT2
                  : g_str_equal(action, "viewer.fit")      ? 1 / view->zoom
                                                           : 1 / ks_view_get_magnification(view);

  ks_view_zoom(view, factor, view->size[0] / 2, view->size[1] / 2);
  ks_view_follow_part(&self->view, view);
  ks_viewer_refresh(self, FALSE);
}

/* Through the slices or, where there are none, down the table. */
static void
page(GtkWidget *widget, const char *action, GVariant *parameter)
{
  KsViewer *self = KS_VIEWER(widget);
  int axis = ks_view_get_slider_axis(&self->view, 0), steps = g_variant_get_int32(parameter);

  if (axis >= 0)
    ks_view_step(&self->view, axis, steps);
  else
    ks_view_pan(&self->view, 0, -steps * ks_view_get_span(&self->view, 1).length);
  ks_viewer_refresh(self, FALSE);
}

static void
list_planes(KsViewer *self)
{
  const KsGrid *grid = &self->view.grid;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  self->n_planes = ks_grid_list_planes(grid, self->planes);
  for (guint i = 0; i < self->n_planes; i++)
    gtk_string_list_take(names, ks_grid_dup_plane_name(grid, &self->planes[i]));
  if (grid->size[0] > 1 && grid->size[1] > 1 && grid->size[2] > 1)
    gtk_string_list_append(names, _("Three Planes"));
  gtk_drop_down_set_model(self->plane_chooser, G_LIST_MODEL(names));
  gtk_widget_set_visible(GTK_WIDGET(self->plane_chooser), self->n_planes > 1);
}

void
ks_viewer_reset_view(KsViewer *self)
{
  self->view = ks_view_of(self->content.subject.array);
  self->natural_mode = self->view.mode;
  self->following = TRUE;
  gtk_toggle_button_set_active(self->picture_mode, TRUE);
  list_planes(self);
  self->following = FALSE;
  gtk_button_set_label(GTK_BUTTON(self->picture_mode),
                       self->natural_mode == KS_VIEW_PLOT ? _("Plot") : _("Picture"));
  gtk_widget_set_visible(self->mask_menu,
                         self->natural_mode == KS_VIEW_PICTURE && !self->is_compact);
}

void
ks_viewer_install_controls(GtkWidgetClass *widget_class)
{
  static const struct {
    const char *action;
    guint keys[3];
  } zooms[] = {
      {"viewer.zoom-in", {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"viewer.zoom-out", {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"viewer.fit", {GDK_KEY_0, GDK_KEY_KP_0}},
      {"viewer.one-to-one", {GDK_KEY_1, GDK_KEY_KP_1}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(zooms); i++) {
    gtk_widget_class_install_action(widget_class, zooms[i].action, NULL, zoom);
    for (int key = 0; key < 3 && zooms[i].keys[key] != 0; key++)
      gtk_widget_class_add_binding_action(widget_class, zooms[i].keys[key], 0, zooms[i].action,
                                          NULL);
  }
  gtk_widget_class_install_action(widget_class, "viewer.page", "i", page);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Page_Up, 0, "viewer.page", "i", -1);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Page_Down, 0, "viewer.page", "i", 1);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, picture_mode);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, table_mode);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, plane_chooser);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, zoom_box);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, zoom_label);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, slider_box);
  gtk_widget_class_bind_template_child(widget_class, KsViewer, mask_menu);
  gtk_widget_class_bind_template_callback(widget_class, on_plane_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_mode_toggled);
}

void
ks_viewer_init_controls(KsViewer *self)
{
  for (int i = 0; i < KS_N_SLIDERS; i++) {
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/viewer/ks-slider.ui");

    self->sliders[i].box = GTK_WIDGET(gtk_builder_get_object(builder, "box"));
    self->sliders[i].letter = GTK_LABEL(gtk_builder_get_object(builder, "letter"));
    self->sliders[i].index = GTK_ADJUSTMENT(gtk_builder_get_object(builder, "index"));
    g_signal_connect_object(self->sliders[i].index, "value-changed", G_CALLBACK(on_slid), self,
                            G_CONNECT_SWAPPED);
    gtk_box_append(self->slider_box, self->sliders[i].box);
  }
}
