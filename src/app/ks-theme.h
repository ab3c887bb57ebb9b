/* The desktop's style, for widgets that draw themselves. */
#pragma once

#include "present/charts/ks-canvas.h"

#include <adwaita.h>

/* In the widget's font: light or dark, and in high contrast if the desktop asks for it. */
KsCanvas ks_theme_get_canvas(GtkWidget *widget, cairo_t *cr);

/* Sets the area's draw function, and calls it again whenever the style changes. */
void ks_theme_draw_with(GtkDrawingArea *area, GtkDrawingAreaDrawFunc draw, gpointer data);
