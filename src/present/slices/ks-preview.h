/* An array made small: a picture, the middle slice of a volume, or a line plot. */
#pragma once

#include "array/ks-array.h"
#include "present/charts/ks-canvas.h"

typedef struct {
  char *facts; /* two lines: the shape and type, then the range */

  cairo_surface_t *picture; /* NULL for a plot */
  double aspect;            /* its true width over its true height */

  /* A plot keeps the extremes of each column, so that one stray value among millions shows. */
  guint n_columns;
  double *lows, *highs; /* NaN where a column has no finite value */
  double *picks;        /* one value from each column, for the line */
  double min, max;
  gsize count;
} KsPreview;

/* Reads the whole array, so keep it off the main loop. */
KsPreview *ks_preview_new(KsArray *array);
void ks_preview_free(KsPreview *thumbnail);
void ks_preview_draw(const KsPreview *thumbnail, const KsCanvas *canvas, double width,
                     double height);

/* The width over the height that it is drawn with. Pixels are square where `aspect` is unknown. */
double ks_preview_get_aspect(const KsPreview *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsPreview, ks_preview_free)
