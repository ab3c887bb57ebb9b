/* Text and flat shapes in the charts' colours. */
#pragma once

#include <cairo.h>
#include <pango/pango.h>

typedef enum {
  KS_INK_TEXT,
  KS_INK_DIM,
  KS_INK_GRID,
  KS_INK_DEVICE,
  KS_INK_BASELINE,
  KS_INK_SCRIPT,
  KS_INK_UPLOAD,
  KS_INK_DOWNLOAD,
  KS_INK_BAND,
} KsInk;

typedef struct {
  cairo_t *cr;
  gboolean dark;
  const char *font_family; /* or NULL */
  gboolean high_contrast;
} KsCanvas;

typedef struct {
  double size;
  KsInk ink;
  gboolean bold;
  double align; /* 0 starts the text at x, 1 ends it there */
  double width; /* longer text is cut short; 0 for no limit */
} KsTextStyle;

void ks_canvas_set_ink(const KsCanvas *canvas, KsInk ink);
void ks_canvas_fill(const KsCanvas *canvas, KsInk ink, double x, double y, double width,
                    double height);
double ks_canvas_measure(const KsCanvas *canvas, const char *text, KsTextStyle style);

/* One line, centred on `middle`. Returns its width. */
double ks_canvas_text(const KsCanvas *canvas, double x, double middle, const char *text,
                      KsTextStyle style);

/* Wraps at the style's width, from `top` down. Returns its height. */
double ks_canvas_paragraph(const KsCanvas *canvas, double x, double top, const char *text,
                           KsTextStyle style);

/* The same text, for those who place its lines themselves. */
PangoLayout *ks_canvas_layout_new(const KsCanvas *canvas, const char *text, KsTextStyle style);

/* Unhinted text takes the same room on every surface, and at every scale. */
void ks_canvas_unhint(cairo_t *cr);
