#include "app/results/ks-result-diff-view.h"

#include "app/results/ks-table-grid.h"
#include "present/history/ks-result-diff.h"
#include "present/ks-result-tables.h"

struct _KsResultDiffView {
  AdwBin parent_instance;

  GtkLabel *runs, *sentence, *source;
  GtkGrid *times, *differences;
  GtkWidget *same_settings, *same_source;
};

G_DEFINE_FINAL_TYPE(KsResultDiffView, ks_result_diff_view, ADW_TYPE_BIN)

static void
show_source(KsResultDiffView *self, const char *changes)
{
  g_autoptr(PangoAttrList) tints = pango_attr_list_new();

  for (const char *line = changes; *line != '\0'; line += *line == '\n') {
    PangoAttribute *pair[] = {*line == '+' ? pango_attr_background_new(0x5656, 0xb4b4, 0xe9e9)
                                           : pango_attr_background_new(0xe6e6, 0x9f9f, 0),
                              pango_attr_background_alpha_new(0x4000)};
    guint start = line - changes;

    line += strcspn(line, "\n");
    for (gsize i = 0; i < G_N_ELEMENTS(pair); i++) {
      pair[i]->start_index = start;
      pair[i]->end_index = line - changes;
      pango_attr_list_insert(tints, pair[i]);
    }
  }
  gtk_label_set_text(self->source, changes);
  gtk_label_set_attributes(self->source, tints);
  gtk_widget_set_visible(GTK_WIDGET(self->source), *changes != '\0');
  gtk_widget_set_visible(self->same_source, *changes == '\0');
}

void
ks_result_diff_view_set_runs(KsResultDiffView *self, const KsResult *earlier, const KsResult *later)
{
  g_autoptr(KsResultDiff) diff = ks_result_diff_new(earlier, later);
  g_autofree char *first = ks_result_dup_time(earlier), *second = ks_result_dup_time(later);
  /* Translators: a kernel's name and the time of its run, twice. */
  g_autofree char *runs =
      g_strdup_printf(_("%s at %s, then %s at %s"), earlier->title, first, later->title, second);
  gboolean same = diff->differences->rows->len == 0;

  gtk_label_set_text(self->runs, runs);
  gtk_label_set_text(self->sentence, diff->sentence);
  ks_table_fill_grid(diff->times, self->times);
  ks_table_fill_grid(diff->differences, self->differences);
  gtk_widget_set_visible(GTK_WIDGET(self->differences), !same);
  gtk_widget_set_visible(self->same_settings, same);
  show_source(self, diff->source_changes);
}

static void
ks_result_diff_view_class_init(KsResultDiffViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-result-diff-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, runs);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, sentence);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, source);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, times);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, differences);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, same_settings);
  gtk_widget_class_bind_template_child(widget_class, KsResultDiffView, same_source);
}

static void
ks_result_diff_view_init(KsResultDiffView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
