#include "app/results/ks-result-view.h"

#include "app/kernel/ks-widgets.h"
#include "app/ks-theme.h"
#include "app/results/ks-bottleneck-view.h"
#include "app/results/ks-columns.h"
#include "app/results/ks-details.h"
#include "app/results/ks-preview-card.h"
#include "app/results/ks-remarks-view.h"
#include "app/results/ks-saving.h"
#include "base/ks-text.h"
#include "model/result/ks-verdict.h"
#include "present/charts/ks-chart.h"
#include "present/ks-result-text.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"
#include "workspace/ks-data-names.h"

struct _KsResultView {
  AdwBin parent_instance;

  GtkScrolledWindow *scroller;
  GtkLabel *title, *sentence, *method;
  GtkLabel *script_sentence, *script_printed;
  GtkWidget *script_prints;
  AdwBin *notes;
  GtkDrawingArea *chart;
  GtkWidget *studies;
  GtkFlowBox *previews;
  KsDetails *details;
  KsBottleneckView *bottleneck;
  GtkWidget *printed_section;
  GtkTextBuffer *printed;
  GtkLabel *printed_dropped;

  KsResult *result;
};

G_DEFINE_FINAL_TYPE(KsResultView, ks_result_view, ADW_TYPE_BIN)

static void
draw_chart(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  KsResultView *self = data;
  KsCanvas canvas = ks_theme_get_canvas(GTK_WIDGET(area), cr);

  if (self->result != NULL)
    ks_chart_draw(self->result, &canvas, width);
}

static void
show_chart(KsResultView *self)
{
  g_autofree char *description = ks_chart_describe(self->result);
  g_autofree char *method = ks_chart_describe_method(self->result);

  gtk_drawing_area_set_content_height(self->chart, (int)ks_chart_get_height(self->result));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 description, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self->chart));
  gtk_label_set_text(self->method, method);
}

/* So that a failure is not taken for a result at a glance. */
static void
show_standing(KsResultView *self, const KsVerdict *verdict)
{
  gboolean differs = verdict->outcome == KS_OUTCOME_DIFFERENT;
  gboolean is_withheld =
      verdict->outcome == KS_OUTCOME_UNVERIFIED && ks_result_find_objection(self->result) != NULL;

  ks_widget_set_css_class(self->sentence, "verdict-failed", differs);
  ks_widget_set_css_class(self->sentence, "verdict-withheld", is_withheld);
}

static void
show_script(KsResultView *self)
{
  const KsScriptTiming *script = self->result->script;
  KsOutcome outcome = script != NULL ? ks_script_get_outcome(self->result) : KS_OUTCOME_EVEN;
  g_autofree char *sentence = ks_script_dup_sentence(self->result);
  g_autofree char *printed =
      g_strdup(script != NULL && script->printed != NULL ? script->printed : "");

  ks_label_show_text(self->script_sentence, sentence);
  ks_widget_set_css_class(self->script_sentence, "verdict-withheld", outcome > KS_OUTCOME_EVEN);
  gtk_label_set_text(self->script_printed, g_strchomp(printed));
  gtk_widget_set_visible(self->script_prints, *printed != '\0');
}

static void
show_previews(KsResultView *self)
{
  GtkWidget *previews = GTK_WIDGET(self->previews), *child;
  g_autoptr(GPtrArray) buffers = ks_buffer_previews_list(self->result);

  while ((child = gtk_widget_get_first_child(previews)) != NULL)
    gtk_flow_box_remove(self->previews, child);

  /* Saved previews are few and small. */
  if (self->result->is_saved) {
    g_ptr_array_set_size(buffers, MIN((int)buffers->len, KS_MAX_PREVIEWS));
    ks_buffer_previews_load(buffers);
  }
  /* An input and an output share the whole width. */
  gtk_flow_box_set_max_children_per_line(self->previews, CLAMP(buffers->len, 2, 3));
  ks_foreach (KsBufferPreview, shown, buffers) {
    GtkWidget *preview = ks_preview_card_new(self->result, shown);

    gtk_flow_box_insert(self->previews, preview, -1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(gtk_widget_get_parent(preview)),
                                   GTK_ACCESSIBLE_PROPERTY_LABEL, shown->name, -1);
  }
  gtk_widget_set_visible(previews, buffers->len > 0);
}

static void
show_printed(KsResultView *self)
{
  const KsResult *result = self->result;
  g_autofree char *text = g_utf8_make_valid(result->printed != NULL ? result->printed : "", -1);
  g_autofree char *size = ks_format_bytes(result->printed_dropped);
  g_autofree char *dropped = g_strdup_printf(_("The rest, %s, was left out."), size);

  gtk_widget_set_visible(self->printed_section, *text != '\0');
  gtk_text_buffer_set_text(self->printed, g_strchomp(text), -1);
  gtk_label_set_text(self->printed_dropped, dropped);
  gtk_widget_set_visible(GTK_WIDGET(self->printed_dropped), result->printed_dropped > 0);
}

void
ks_result_view_set_result(KsResultView *self, KsResult *result)
{
  if (result == self->result)
    return;

  g_autoptr(KsResult) previous = self->result;
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  g_autofree char *sentence = ks_verdict_dup_sentence(verdict);
  g_autofree char *heading = ks_result_dup_heading(result), *data = ks_data_names_describe(result);
  g_autofree char *title = g_strjoin(" · ", heading, data, NULL);

  self->result = ks_result_ref(result);
  gtk_label_set_text(self->title, title);
  gtk_label_set_text(self->sentence, sentence);
  show_standing(self, verdict);
  show_script(self);
  adw_bin_set_child(self->notes, ks_remarks_view_new(verdict));
  show_chart(self);
  /* Studies are of the open experiment, which a saved result need not be. */
  gtk_widget_set_visible(self->studies, !result->is_saved);
  ks_bottleneck_view_set_result(self->bottleneck, result);
  show_previews(self);
  ks_details_set_result(self->details, result);
  show_printed(self);
  if (previous == NULL || previous->device != result->device)
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
}

static void
export_chart(GtkWidget *widget, const char *action, GVariant *extension)
{
  KsResultView *self = KS_RESULT_VIEW(widget);

  if (self->result != NULL)
    ks_save_chart(widget, self->result, g_variant_get_string(extension, NULL));
}

static void
ks_result_view_dispose(GObject *object)
{
  KsResultView *self = KS_RESULT_VIEW(object);

  g_clear_pointer(&self->result, ks_result_unref);
  G_OBJECT_CLASS(ks_result_view_parent_class)->dispose(object);
}

static void
ks_result_view_class_init(KsResultViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_result_view_dispose;
  g_type_ensure(KS_TYPE_COLUMNS);
  g_type_ensure(KS_TYPE_DETAILS);
  g_type_ensure(KS_TYPE_BOTTLENECK_VIEW);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-result-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsResultView, scroller);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, title);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, sentence);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, method);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, script_sentence);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, script_prints);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, script_printed);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, notes);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, chart);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, studies);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, previews);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, details);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, bottleneck);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, printed_section);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, printed);
  gtk_widget_class_bind_template_child(widget_class, KsResultView, printed_dropped);
  gtk_widget_class_install_action(widget_class, "result.export", "s", export_chart);
}

static void
ks_result_view_init(KsResultView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drawing_area_set_content_width(self->chart, KS_CHART_MIN_WIDTH);
  ks_theme_draw_with(self->chart, draw_chart, self);
}
