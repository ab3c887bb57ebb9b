#include "present/charts/ks-canvas.h"

#include <pango/pangocairo.h>

/* Blue against orange, from Okabe and Ito's palette, survives every common colour blindness. The
 * parts of the device's time are its blue at other lightnesses. The columns are light and dark,
 * then the same in high contrast. */
static const guint32 inks[][4] = {
    [KS_INK_TEXT] = {0x1f2328, 0xf4f5f6, 0x000000, 0xffffff},
    [KS_INK_DIM] = {0x5f666e, 0xb4b9bf, 0x33383d, 0xe4e6e9},
    [KS_INK_GRID] = {0xe1e4e8, 0x4e5054, 0xb4b9bf, 0x74787e},
    [KS_INK_DEVICE] = {0x0072b2, 0x56b4e9, 0x005a96, 0x6cc3f5},
    [KS_INK_BASELINE] = {0xe69f00, 0xe69f00, 0xc27400, 0xf5ab0c},
    [KS_INK_SCRIPT] = {0xb4558c, 0xcc79a7, 0x923468, 0xe59ac4},
    [KS_INK_UPLOAD] = {0x92c9ec, 0x33739c, 0x4f9bcc, 0x3f86b3},
    [KS_INK_DOWNLOAD] = {0x123850, 0xd3ebfa, 0x04141f, 0xffffff},
    [KS_INK_BAND] = {0xbfdff4, 0x3b5a6e, 0xa3d0ef, 0x41708f},
};

void
ks_canvas_set_ink(const KsCanvas *canvas, KsInk ink)
{
  guint32 rgb = inks[ink][(canvas->dark ? 1 : 0) + (canvas->high_contrast ? 2 : 0)];

  cairo_set_source_rgb(canvas->cr, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                       (rgb & 0xff) / 255.0);
}

void
ks_canvas_fill(const KsCanvas *canvas, KsInk ink, double x, double y, double width, double height)
{
  ks_canvas_set_ink(canvas, ink);
  cairo_rectangle(canvas->cr, x, y, width, height);
  cairo_fill(canvas->cr);
}

static PangoLayout *
layout_new(const KsCanvas *canvas, const char *text, KsTextStyle style, PangoEllipsizeMode cut)
{
  PangoLayout *layout = pango_cairo_create_layout(canvas->cr);
  PangoFontDescription *font = pango_font_description_new();
  g_autofree char *valid = g_utf8_make_valid(text, -1);

  /* Rounded positions space letters unevenly once an export is enlarged. */
  pango_context_set_round_glyph_positions(pango_layout_get_context(layout), FALSE);
  pango_font_description_set_family(font,
                                    canvas->font_family != NULL ? canvas->font_family : "Sans");
  pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
  pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description(layout, font);
  pango_font_description_free(font);

  pango_layout_set_text(layout, valid, -1);
  pango_layout_set_width(layout, style.width > 0 ? pango_units_from_double(style.width) : -1);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_ellipsize(layout, cut);
  return layout;
}

static PangoRectangle
extents_of(PangoLayout *layout)
{
  PangoRectangle logical;

  pango_layout_get_pixel_extents(layout, NULL, &logical);
  return logical;
}

static void
show(const KsCanvas *canvas, PangoLayout *layout, KsInk ink, double x, double y)
{
  ks_canvas_set_ink(canvas, ink);
  cairo_move_to(canvas->cr, x, y);
  pango_cairo_show_layout(canvas->cr, layout);
  cairo_new_path(canvas->cr);
}

double
ks_canvas_measure(const KsCanvas *canvas, const char *text, KsTextStyle style)
{
  g_autoptr(PangoLayout) layout = layout_new(canvas, text, style, PANGO_ELLIPSIZE_END);

  return extents_of(layout).width;
}

double
ks_canvas_text(const KsCanvas *canvas, double x, double middle, const char *text, KsTextStyle style)
{
  g_autoptr(PangoLayout) layout = layout_new(canvas, text, style, PANGO_ELLIPSIZE_END);
  PangoRectangle box = extents_of(layout);

  show(canvas, layout, style.ink, x - box.x - box.width * style.align, middle - box.height / 2.0);
  return box.width;
}

double
ks_canvas_paragraph(const KsCanvas *canvas, double x, double top, const char *text,
                    KsTextStyle style)
{
  g_autoptr(PangoLayout) layout = layout_new(canvas, text, style, PANGO_ELLIPSIZE_NONE);

  show(canvas, layout, style.ink, x, top);
  return extents_of(layout).height;
}

PangoLayout *
ks_canvas_layout_new(const KsCanvas *canvas, const char *text, KsTextStyle style)
{
  return layout_new(canvas, text, style, PANGO_ELLIPSIZE_NONE);
}

void
ks_canvas_unhint(cairo_t *cr)
{
  cairo_font_options_t *options = cairo_font_options_create();

  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(cr, options);
  cairo_font_options_destroy(options);
}
