#include "app/ks-theme.h"

KsCanvas
ks_theme_get_canvas(GtkWidget *widget, cairo_t *cr)
{
  AdwStyleManager *style = adw_style_manager_get_default();
  const PangoFontDescription *font =
      pango_context_get_font_description(gtk_widget_get_pango_context(widget));

  return (KsCanvas){cr, adw_style_manager_get_dark(style), pango_font_description_get_family(font),
                    adw_style_manager_get_high_contrast(style)};
}

void
ks_theme_draw_with(GtkDrawingArea *area, GtkDrawingAreaDrawFunc draw, gpointer data)
{
  gtk_drawing_area_set_draw_func(area, draw, data, NULL);
  g_signal_connect_object(adw_style_manager_get_default(), "notify",
                          G_CALLBACK(gtk_widget_queue_draw), area, G_CONNECT_SWAPPED);
}
