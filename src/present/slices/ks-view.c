#include "present/slices/ks-view.h"

#include <math.h>

#define MAX_CELL 96.0
#define ROW_HEIGHT 24
#define PLOT_MARGIN 64

/* Where the true proportions are unknown, a thinner picture is stretched. */
#define MAX_ASPECT 12.0

KsView
ks_view_of(const KsArray *array)
{
  KsView view = {ks_grid_of(array), .size = {1, 1}, .cell_width = 112, .zoom = 1,
                 .centre = {0.5, 0.5, 0.5, 0.5, 0.5}};
  KsPlane planes[KS_MAX_PLANES];

  ks_grid_list_planes(&view.grid, planes);
  view.plane = planes[0];
  view.mode = ks_grid_is_line(&view.grid) && !array->colour ? KS_VIEW_PLOT : KS_VIEW_PICTURE;
  for (int axis = 0; axis < 3; axis++)
    view.at[axis] = view.probe[axis] = view.grid.size[axis] / 2;
  return view;
}

/* Pixels a millimetre: linked planes share one scale, at which each fits. */
static double
fit_linked(const KsView *view)
{
  KsPlane planes[KS_MAX_PLANES];
  double scale = INFINITY;

  ks_grid_list_planes(&view->grid, planes);
  for (int i = 0; i < 2 * KS_LINKED_PLANES; i++) {
    int axis = planes[i / 2].axis[i % 2];

    scale =
        fmin(scale, view->size[i % 2] / (double)view->grid.size[axis] / view->grid.spacing[axis]);
  }
  return scale;
}

/* Pixels a value when the whole plane fits. */
static double
fit_picture(const KsView *view, int direction)
{
  const int *axis = view->plane.axis;
  double extent[2];

  if (view->is_linked)
    return fit_linked(view) * view->grid.spacing[axis[direction]];
  for (int i = 0; i < 2; i++)
    extent[i] = (double)view->grid.size[axis[i]] * view->grid.spacing[axis[i]];
  for (int i = 0; i < 2 && (!view->grid.measured || axis[1] >= 3); i++)
    extent[i] = fmax(extent[i], extent[1 - i] / MAX_ASPECT);
  return fmin(view->size[0] / extent[0], view->size[1] / extent[1]) * extent[direction] /
         (double)view->grid.size[axis[direction]];
}

/* A table is in index order whichever way the scan faces, and a line is one column. */
static KsSpan
table_span(const KsView *view, int direction)
{
  const int *axis = view->plane.axis;
  gboolean swap = ks_grid_is_line(&view->grid) || axis[0] > axis[1];
  double digits = floor(log10((double)view->grid.size[axis[!swap]])) + 1;

  return (KsSpan){.axis = axis[swap ? 1 - direction : direction],
                  .start = direction == 0 ? 20 + 8 * digits : ROW_HEIGHT,
                  .scale = direction == 0 ? view->cell_width : ROW_HEIGHT};
}

KsSpan
ks_view_get_span(const KsView *view, int direction)
{
  KsSpan span = {view->plane.axis[direction], view->plane.flip[direction]};
  double end_margin = 0;

  if (view->mode == KS_VIEW_TABLE) {
    span = table_span(view, direction);
    end_margin = 14; /* the scroll bars */
  } else if (view->mode == KS_VIEW_PLOT) {
    span.start = direction == 0 ? PLOT_MARGIN : 12;
    end_margin = direction == 0 ? 12 : 26;
  }
  span.count = view->grid.size[span.axis];
  span.length = fmax(view->size[direction] - span.start - end_margin, 1);
  if (view->mode == KS_VIEW_PICTURE)
    span.scale = view->zoom * fit_picture(view, direction);
  else if (view->mode == KS_VIEW_PLOT)
    span.scale = (direction == 0 ? view->zoom : 1) * span.length / (double)span.count;

  double extent = (double)span.count * span.scale, spare = span.length - extent;
  double centre = span.flip ? 1 - view->centre[span.axis] : view->centre[span.axis];
  if (spare >= 0)
    span.origin = span.start + (view->mode == KS_VIEW_TABLE ? 0 : spare / 2);
  else
    span.origin = span.start + CLAMP(span.length / 2 - centre * extent, spare, 0);
  span.first = MIN((gsize)fmax((span.start - span.origin) / span.scale, 0), span.count - 1);
  span.end = (gsize)ceil((span.start + span.length - span.origin) / span.scale);
  span.end = CLAMP(span.end, span.first + 1, span.count);
  return span;
}

gboolean
ks_view_pick(const KsView *view, double x, double y, gsize at[KS_GRID_AXES])
{
  gsize found[KS_GRID_AXES];

  memcpy(found, view->at, sizeof found);
  for (int i = 0; i < 2; i++) {
    KsSpan span = ks_view_get_span(view, i);
    double position = i == 0 ? x : y, cell = floor((position - span.origin) / span.scale);

    if (position < span.start || position > view->size[i] || cell < 0 || cell >= (double)span.count)
      return FALSE;
    found[span.axis] = ks_span_flip(&span, (gsize)cell);
  }
  memcpy(at, found, sizeof found);
  return TRUE;
}

static void
move_origin(KsView *view, int direction, double origin)
{
  KsSpan span = ks_view_get_span(view, direction);
  double share = (span.start + span.length / 2 - origin) / ((double)span.count * span.scale);

  view->centre[span.axis] = span.flip ? 1 - share : share;
}

static void
centre_on_place(KsView *view, int axis)
{
  view->centre[axis] = ((double)view->at[axis] + 0.5) / (double)view->grid.size[axis];
}

void
ks_view_pan(KsView *view, double dx, double dy)
{
  for (int i = 0; i < 2; i++)
    move_origin(view, i, ks_view_get_span(view, i).origin + (i == 0 ? dx : dy));
}

double
ks_view_get_magnification(const KsView *view)
{
  double across = ks_view_get_span(view, 0).scale;

  return view->mode == KS_VIEW_PLOT ? across : fmin(across, ks_view_get_span(view, 1).scale);
}

void
ks_view_zoom(KsView *view, double factor, double x, double y)
{
  KsSpan before[] = {ks_view_get_span(view, 0), ks_view_get_span(view, 1)};
  double fitted = ks_view_get_magnification(view) / view->zoom;
  double least = view->mode == KS_VIEW_PLOT ? 1 : fmin(1, 1 / fitted);

  if (view->mode == KS_VIEW_TABLE)
    return;
  view->zoom = fmax(fmin(view->zoom * factor, fmax(1, MAX_CELL / fitted)), least);
  for (int i = 0; i < 2; i++) {
    double point = i == 0 ? x : y, growth = ks_view_get_span(view, i).scale / before[i].scale;

    move_origin(view, i, point - (point - before[i].origin) * growth);
  }
}

void
ks_view_reveal(KsView *view)
{
  memcpy(view->probe, view->at, sizeof view->at);
  view->marked = TRUE;
  for (int i = 0; i < 2; i++) {
    KsSpan span = ks_view_get_span(view, i);
    double cell = (double)ks_span_flip(&span, view->at[span.axis]);
    double from = span.origin + cell * span.scale - span.start;

    if (from < 0 || from + span.scale > span.length)
      centre_on_place(view, span.axis);
  }
}

void
ks_view_step(KsView *view, int axis, gssize steps)
{
  gssize index = (gssize)view->at[axis] + steps, last = (gssize)view->grid.size[axis] - 1;

  view->at[axis] = view->probe[axis] = CLAMP(index, 0, last);
  /* The other planes keep the new slice in sight. */
  if (view->is_linked && axis != view->plane.axis[0] && axis != view->plane.axis[1])
    centre_on_place(view, axis);
}

int
ks_view_get_slider_axis(const KsView *view, int nth)
{
  for (int axis = 0; axis < KS_GRID_AXES; axis++) {
    if (axis != view->plane.axis[0] && axis != view->plane.axis[1] && view->grid.size[axis] > 1 &&
        nth-- == 0)
      return axis;
  }
  return -1;
}

KsArray *
ks_view_dup_slice(const KsView *view, const KsArray *array, GError **error)
{
  const int *axis = view->plane.axis;
  KsSpan x = {axis[0], view->plane.flip[0], view->grid.size[axis[0]]},
         y = {axis[1], view->plane.flip[1], view->grid.size[axis[1]]};
  gsize channels = array->colour ? array->shape.size[array->shape.n_axes - 1] : 1;
  gsize size = channels * ks_dtype_size(array->dtype), at[KS_GRID_AXES];
  KsArray *slice = ks_array_new(
      array->dtype, &(KsShape){array->colour ? 3 : 2, {y.count, x.count, channels}}, error);

  if (slice == NULL)
    return NULL;
  slice->colour = array->colour;
  slice->calibration = array->calibration;
  slice->geometry.length_unit = array->geometry.length_unit;
  for (int i = 0; i < 2 && view->grid.measured && axis[1] < 3; i++)
    slice->geometry.spacing[i] = view->grid.spacing[axis[i]];
  memcpy(at, view->at, sizeof at);
  for (gsize i = 0; i < x.count * y.count; i++) {
    at[x.axis] = ks_span_flip(&x, i % x.count);
    at[y.axis] = ks_span_flip(&y, i / x.count);
    memcpy((char *)slice->data + i * size,
           (const char *)array->data + ks_grid_get_index(&view->grid, at) * size, size);
  }
  return slice;
}

char *
ks_view_dup_place(const KsView *view)
{
  if (ks_grid_is_line(&view->grid))
    return g_strdup_printf("[%" G_GSIZE_FORMAT "]", ks_grid_get_index(&view->grid, view->probe));

  GString *text = g_string_new(NULL);
  for (int axis = 0; axis < KS_GRID_AXES; axis++) {
    if (view->grid.size[axis] > 1)
      g_string_append_printf(text, "%s%c %" G_GSIZE_FORMAT, text->len > 0 ? ", " : "",
                             view->grid.letters[axis],
                             view->probe[axis] + ks_grid_first_number(axis));
  }
  return g_string_free(text, FALSE);
}

KsPeek
ks_view_locate_slice(const KsView *view, const KsArray *array)
{
  const gsize *size = view->grid.size;
  int across = view->plane.axis[0], down = view->plane.axis[1], fixed = 3 - across - down;
  gsize total = ks_array_bytes(array), volume = total / (size[3] * size[4]), count = 1;

  if (view->is_linked || view->mode == KS_VIEW_PLOT || across > 2 || down > 2 || across == down ||
      total == 0)
    return (KsPeek){0};
  for (int axis = fixed + 1; axis < 3; axis++)
    count *= size[axis];

  gsize stride = volume / count, run = stride / size[fixed];
  return (KsPeek){total, (view->at[3] + view->at[4] * size[3]) * volume + view->at[fixed] * run,
                  run, stride, count};
}
