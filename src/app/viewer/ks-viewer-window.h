/* The viewer's window: linked panes, and the controls that they share. */
#pragma once

#include "present/slices/ks-grid.h"

#include <adwaita.h>

#define KS_TYPE_VIEWER_WINDOW (ks_viewer_window_get_type())
G_DECLARE_FINAL_TYPE(KsViewerWindow, ks_viewer_window, KS, VIEWER_WINDOW, AdwWindow)

/* All borrowed. The input and the reference, which may be NULL, have the subject's grid size. */
typedef struct {
  const char *title;
  const char *name; /* suggested for the subject's file */
  struct {
    KsArray *array;
    const char *title;
  } subject, input;
  KsArray *reference;
  gboolean starts_on_reference;
  GDateTime *run_time; /* if the arrays are a run's, and `parent` is on the Results page */
} KsViewerContent;

void ks_viewer_window_present(GtkWidget *parent, const KsViewerContent *content);
