#include "app/devices/ks-readings-tile.h"

#include "app/ks-compat.h"

#include <math.h>

#define LINE_WIDTH 1.5

struct _KsReadingsTile {
  AdwBin parent_instance;
  GtkLabel *name, *value;
  GtkDrawingArea *chart;

  const KsReading *reading;
  double values[KS_READINGS_HISTORY]; /* the newest last; NaN where unknown */
  double top;
};

G_DEFINE_FINAL_TYPE(KsReadingsTile, ks_readings_tile, ADW_TYPE_BIN)

static void
set_source(cairo_t *cr, const GdkRGBA *color, double opacity)
{
  cairo_set_source_rgba(cr, color->red, color->green, color->blue, color->alpha * opacity);
}

/* Each sample is a step, so that a lone one shows and an unknown one leaves a gap. */
static void
draw_chart(GtkDrawingArea *chart, cairo_t *cr, int width, int height, gpointer data)
{
  const KsReadingsTile *self = data;
  double step = (double)width / KS_READINGS_HISTORY;
  GdkRGBA color;

  ks_widget_get_color(GTK_WIDGET(chart), &color);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < KS_READINGS_HISTORY; i++) {
      double y = LINE_WIDTH / 2 + (height - LINE_WIDTH) * (1 - self->values[i] / self->top);

      if (isnan(y)) {
        cairo_new_sub_path(cr);
      } else if (pass == 0) {
        cairo_rectangle(cr, i * step, y, step, height - y);
      } else {
        cairo_line_to(cr, i * step, y);
        cairo_line_to(cr, (i + 1) * step, y);
      }
    }
    set_source(cr, &color, pass == 0 ? 0.2 : 1);
    cairo_set_line_width(cr, LINE_WIDTH);
    (pass == 0 ? cairo_fill : cairo_stroke)(cr);
  }
}

static void
describe_chart(KsReadingsTile *self, double lowest, double highest)
{
  const char *name = _(self->reading->label);
  g_autofree char *text = NULL;

  if (isnan(lowest)) {
    text = g_strdup_printf(_("%s: no history"), name);
  } else {
    g_autofree char *from = self->reading->format(lowest);
    g_autofree char *to = self->reading->format(highest);

    text = g_strdup_printf(_("%s in the last minute: lowest %s, highest %s"), name, from, to);
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                 -1);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->chart), text);
}

void
ks_readings_tile_show(KsReadingsTile *self, const json_t *history)
{
  const KsReading *reading = self->reading;
  gsize length = json_array_size(history);
  const json_t *newest = json_array_get(history, length - 1);
  g_autofree char *value = ks_reading_format(reading, newest);
  double limit = reading->limit_key != NULL ? ks_json_get_number(newest, reading->limit_key) : NAN;
  double lowest = NAN, highest = NAN;

  for (gsize age = 0; age < KS_READINGS_HISTORY; age++) {
    const json_t *sample = age < length ? json_array_get(history, length - 1 - age) : NULL;
    double number = ks_json_get_number(sample, reading->key);

    self->values[KS_READINGS_HISTORY - 1 - age] = number;
    lowest = fmin(lowest, number);
    highest = fmax(highest, number);
  }
  self->top = fmax(fmax(highest, 1), limit > 0 ? limit : reading->full_scale);

  gtk_label_set_text(self->value, value != NULL ? value : length > 0 ? _("Unknown") : "…");
  describe_chart(self, lowest, highest);
  gtk_widget_queue_draw(GTK_WIDGET(self->chart));
}

static void
ks_readings_tile_class_init(KsReadingsTileClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-readings-tile.ui");
  gtk_widget_class_bind_template_child(widget_class, KsReadingsTile, name);
  gtk_widget_class_bind_template_child(widget_class, KsReadingsTile, value);
  gtk_widget_class_bind_template_child(widget_class, KsReadingsTile, chart);
}

static void
ks_readings_tile_init(KsReadingsTile *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drawing_area_set_draw_func(self->chart, draw_chart, self, NULL);
}

KsReadingsTile *
ks_readings_tile_new(const KsReading *reading)
{
  KsReadingsTile *self = g_object_new(KS_TYPE_READINGS_TILE, NULL);

  self->reading = reading;
  gtk_label_set_text(self->name, _(reading->label));
  ks_readings_tile_show(self, NULL);
  return self;
}
