/* Linked panes and the controls that they share, in the viewer's window or beside the form. */
#pragma once

#include "array/ks-peek.h"
#include "model/result/ks-result.h"
#include "present/slices/ks-grid.h"

#include <adwaita.h>

#define KS_TYPE_VIEWER (ks_viewer_get_type())
G_DECLARE_FINAL_TYPE(KsViewer, ks_viewer, KS, VIEWER, AdwBin)

typedef struct {
  KsArray *array;
  char *title;
  char *key; /* a pane whose key stays the same keeps its window */
} KsViewed;

/* The input and the reference, which may be NULL, have the subject's grid size. */
typedef struct {
  char *title;
  char *name; /* of the subject's buffer */
  KsViewed subject, input;
  KsArray *reference;
  gboolean is_expected; /* the reference is the user's own file */
  gboolean starts_on_reference;
  GDateTime *run_time; /* if the arrays are a run's */
  char *data_names;    /* of the run's files, for the heading only; may be NULL */
  char *file_name;     /* to propose for saving it; NULL for `name` */
} KsViewerContent;

/* One pane and few controls, without the header bar. `button` joins those below. */
void ks_viewer_make_compact(KsViewer *self, GtkWidget *button);

/* Copies `content`, which has values. The view stays as it is if the grid does. */
void ks_viewer_show(KsViewer *self, const KsViewerContent *content);
const KsViewerContent *ks_viewer_get_content(KsViewer *self);

/* `name` is that of the input buffer which the array is for. */
void ks_viewer_show_input(KsViewer *self, KsArray *array, const char *name);

/* `array` is one of the result's. It is shown with the input, output and reference of its size. */
void ks_viewer_show_buffer(KsViewer *self, const KsResult *result, KsArray *array);

/* The buffer of that name, which may be NULL, or else the first output. NULL if it has no values.
 */
KsArray *ks_result_find_viewable(const KsResult *result, const char *name);

/* Of its subject. It emits "moved" when this may have changed. */
KsPeek ks_viewer_locate_slice(KsViewer *self);

/* Whether the form has moved on since the run that it shows. */
void ks_viewer_set_stale(KsViewer *self, gboolean is_stale);

/* The panes as they are shown, with their titles and the figures. It names no file. */
cairo_surface_t *ks_viewer_draw(KsViewer *self);

/* Gives the focus to the picture, and tells how many panes there are. */
void ks_viewer_focus_picture(KsViewer *self);
guint ks_viewer_count_panes(KsViewer *self);
