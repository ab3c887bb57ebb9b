#include "app/studies/ks-study-view.h"

#include "app/ks-theme.h"

struct _KsStudyView {
  GtkBox parent_instance;

  GtkLabel *heading, *sentence, *method;
  GtkDrawingArea *chart;
  GtkGrid *table;
  GtkBox *remarks;

  const KsStudyPresenter *presenter;
  gconstpointer study;
};

G_DEFINE_FINAL_TYPE(KsStudyView, ks_study_view, GTK_TYPE_BOX)

static void
draw_chart(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsStudyView *self = data;
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->study != NULL)
    self->presenter->draw(self->study, &canvas, width);
}

static void
empty(gpointer parent)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(parent)) != NULL)
    gtk_widget_unparent(child);
}

static void
show_table(KsStudyView *self, const KsTable *table)
{
  empty(self->table);
  for (int row = 0; row < (int)ks_table_count_rows(table); row++) {
    for (int column = 0; column < (int)ks_table_count_columns(table); column++) {
      const char *cell = ks_table_get_cell(table, row, column);
      /* Only titles and long names wrap: a figure stays with its unit. */
      gboolean wraps = row == 0 || g_utf8_strlen(cell, -1) > 22;
      GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", cell, "xalign",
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
ks_study_view_show(GtkWidget *view, gpointer study)
{
  KsStudyView *self = KS_STUDY_VIEW(view);
  g_autoptr(KsSheet) sheet = self->presenter->describe(study);

  self->study = study;
  gtk_label_set_text(self->heading, sheet->heading);
  gtk_label_set_text(self->sentence, sheet->sentence);
  gtk_label_set_text(self->method, sheet->method);
  gtk_drawing_area_set_content_height(self->chart, (int)self->presenter->get_height(study));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 sheet->sentence, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self->chart));
  show_table(self, sheet->table);

  empty(self->remarks);
  ks_foreach (char, remark, sheet->remarks) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", remark, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", TRUE, NULL);

    gtk_widget_add_css_class(label, "result-note");
    gtk_box_append(self->remarks, label);
  }
}

static void
ks_study_view_class_init(KsStudyViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/studies/ks-study-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, heading);
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, sentence);
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, method);
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, chart);
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, table);
  gtk_widget_class_bind_template_child(widget_class, KsStudyView, remarks);
}

static void
ks_study_view_init(KsStudyView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drawing_area_set_content_width(self->chart, KS_STUDY_PRESENTER_MIN_WIDTH);
  ks_theme_draw_with(self->chart, draw_chart, self);
}

GtkWidget *
ks_study_view_new(const KsStudyPresenter *presenter)
{
  KsStudyView *self = g_object_new(KS_TYPE_STUDY_VIEW, NULL);

  self->presenter = presenter;
  return GTK_WIDGET(self);
}
