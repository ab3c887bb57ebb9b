#include "app/studies/ks-study-view.h"

#include "app/ks-theme.h"

struct _KsExhibitView {
  GtkBox parent_instance;

  GtkLabel *heading, *sentence, *method;
  GtkDrawingArea *chart;
  GtkGrid *table;
  GtkBox *remarks;

  const KsExhibit *exhibit;
  gconstpointer study;
};

G_DEFINE_FINAL_TYPE(KsExhibitView, ks_exhibit_view, GTK_TYPE_BOX)

static void
draw_chart(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsExhibitView *self = data;
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->study != NULL)
    self->exhibit->draw(self->study, &canvas, width);
}

static void
empty(gpointer parent)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(parent)) != NULL)
    gtk_widget_unparent(child);
}

static void
show_table(KsExhibitView *self, GPtrArray *rows)
{
  empty(self->table);
  for (int row = 0; row < (int)rows->len; row++) {
    char **cells = rows->pdata[row];

    for (int column = 0; cells[column] != NULL; column++) {
      /* Only titles and long names wrap: a figure stays with its unit. */
      gboolean wraps = row == 0 || g_utf8_strlen(cells[column], -1) > 22;
      GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", cells[column], "xalign",
                                      column > 0 ? 1.0 : 0.0, "yalign", row == 0 ? 1.0 : 0.5,
                                      "justify", column > 0 ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT,
                                      "wrap", wraps, "max-width-chars",
                                      !wraps     ? -1
                                      : row == 0 ? 9
                                                 : 24,
                                      "width-chars", wraps && row > 0 ? 20 : -1, NULL);

      gtk_widget_add_css_class(label, row == 0 ? "study-column" : "numeric");
      gtk_grid_attach(self->table, label, column, row, 1, 1);
    }
  }
}

void
ks_exhibit_view_show(GtkWidget *view, gpointer study)
{
  KsExhibitView *self = KS_EXHIBIT_VIEW(view);
  g_autoptr(KsSheet) sheet = self->exhibit->describe(study);

  self->study = study;
  gtk_label_set_text(self->heading, sheet->heading);
  gtk_label_set_text(self->sentence, sheet->sentence);
  gtk_label_set_text(self->method, sheet->method);
  gtk_drawing_area_set_content_height(self->chart, (int)self->exhibit->get_height(study));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 sheet->sentence, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self->chart));
  show_table(self, sheet->rows);

  empty(self->remarks);
  ks_foreach (char, remark, sheet->remarks) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", remark, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", TRUE, NULL);

    gtk_widget_add_css_class(label, "result-note");
    gtk_box_append(self->remarks, label);
  }
}

static void
ks_exhibit_view_class_init(KsExhibitViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/studies/ks-study-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, heading);
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, sentence);
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, method);
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, chart);
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, table);
  gtk_widget_class_bind_template_child(widget_class, KsExhibitView, remarks);
}

static void
ks_exhibit_view_init(KsExhibitView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drawing_area_set_content_width(self->chart, KS_EXHIBIT_MIN_WIDTH);
  ks_theme_draw_with(self->chart, draw_chart, self);
}

GtkWidget *
ks_exhibit_view_new(const KsExhibit *exhibit)
{
  KsExhibitView *self = g_object_new(KS_TYPE_EXHIBIT_VIEW, NULL);

  self->exhibit = exhibit;
  return GTK_WIDGET(self);
}
