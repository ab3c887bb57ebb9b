/* The chart of a result: the chosen device against the baseline. */
#pragma once

#include "model/result/ks-result.h"
#include "present/charts/ks-canvas.h"

/* Narrower than this, the labels leave no room for the bars. */
#define KS_CHART_MIN_WIDTH 520

/* Draws from the origin down, on whatever background is there. */
void ks_chart_draw(const KsResult *result, const KsCanvas *canvas, double width);

/* The same at any width. */
double ks_chart_get_height(const KsResult *result);

/* Everything the chart shows, in sentences, for a screen reader. */
char *ks_chart_describe(const KsResult *result);

/* How the figures were measured and how to read them. */
char *ks_chart_describe_method(const KsResult *result);

/* Fails with KS_ERROR_USAGE unless `path` ends in .png, .svg or .pdf. */
gboolean ks_chart_check_path(const char *path, GError **error);

/* Writes a page that stands alone, with the verdict, devices and method. A failure leaves an
 * existing file whole. May be called from any thread. */
gboolean ks_chart_export(const KsResult *result, const char *path, GError **error);
