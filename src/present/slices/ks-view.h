/* Where the viewer is looking. Panes share one, which is what links their zoom and pan. */
#pragma once

#include "array/ks-peek.h"
#include "present/slices/ks-grid.h"

#define KS_LINKED_PLANES 3

typedef enum {
  KS_VIEW_PICTURE,
  KS_VIEW_PLOT,
  KS_VIEW_TABLE,
} KsViewMode;

typedef struct {
  KsGrid grid;
  KsPlane plane;
  KsViewMode mode;
  double size[2];              /* of a pane, in pixels */
  double cell_width;           /* in a table */
  double zoom;                 /* 1 fits the whole plane */
  double centre[KS_GRID_AXES]; /* the share of each axis that comes before the middle of the pane */

  gboolean is_linked; /* a volume's three planes show at once; see ks-view-parts.h */
  double corner[2];   /* where such a part lies in the pane */

  gsize at[KS_GRID_AXES];    /* the chosen place, which every slice goes through */
  gsize probe[KS_GRID_AXES]; /* the place whose value is told: under the pointer, or `at` */
  gboolean marked;           /* whether to mark the probe */
} KsView;

/* One direction on the screen. Cells are counted along it, so a flip reverses their indices. */
typedef struct {
  int axis;
  gboolean flip;
  gsize count;
  double start, length; /* the part of the pane that shows cells */
  double origin, scale; /* where cell 0 starts, and a cell's size */
  gsize first, end;     /* the cells in sight */
} KsSpan;

/* On the middle of the first plane, fitted. */
KsView ks_view_of(const KsArray *array);
KsSpan ks_view_get_span(const KsView *view, int direction);

/* From a cell to its index, and back. */
#define ks_span_flip(span, cell) ((span)->flip ? (span)->count - 1 - (cell) : (cell))

/* FALSE where the point is on no value. */
gboolean ks_view_pick(const KsView *view, double x, double y, gsize at[KS_GRID_AXES]);
void ks_view_pan(KsView *view, double dx, double dy);

/* What is at the point stays there. */
void ks_view_zoom(KsView *view, double factor, double x, double y);

/* Pixels a value, in the direction that has fewer. */
double ks_view_get_magnification(const KsView *view);

/* Marks `at`, and pans to it if it is out of sight. */
void ks_view_reveal(KsView *view);

/* Moves `at` along an axis, as far as the array goes. */
void ks_view_step(KsView *view, int axis, gssize steps);

/* The axis that the `nth` slider moves along; -1 if there is none. */
int ks_view_get_slider_axis(const KsView *view, int nth);

/* A copy of the whole slice of `array`, facing as its picture does. */
KsArray *ks_view_dup_slice(const KsView *view, const KsArray *array, GError **error);

/* Where that slice lies in `array`; none unless it is one plane in space. */
KsPeek ks_view_locate_slice(const KsView *view, const KsArray *array);

/* "x 12, y 40, z 3", for the probe. */
char *ks_view_dup_place(const KsView *view);
