#pragma once

#include "app/viewer/ks-pane.h"

struct _KsPane {
  AdwBin parent_instance;

  GtkLabel *title, *facts, *value, *place;
  GtkDrawingArea *picture, *marks, *histogram;
  GtkWidget *spinner, *legend, *controls, *across_bar, *down_bar;
  GtkAdjustment *across, *down;
  GtkEditable *level, *width;
  GSimpleAction *map_action;

  KsView *view;
  KsLayer layer;
  KsLayerStats *stats; /* NULL until the layer has been read */
  GCancellable *cancellable;
  KsColourScale colours;

  gboolean following; /* the scroll bars are being set from the view */
  guint resize_source;

  double pointer[2], dragged[2];
  double wheel; /* the part of a slice that smooth scrolling has left over */
  gboolean drags_window, drags_low;
  KsColourScale colours_before_drag;
};

/* For what the user did. A window that is empty or not finite is ignored. */
void ks_pane_change_window(KsPane *self, double low, double high);
void ks_pane_view_changed(KsPane *self, gboolean only_probe);

void ks_pane_init_input(KsPane *self);
void ks_pane_init_window(KsPane *self);
void ks_pane_go_to(KsPane *self, gsize index);
