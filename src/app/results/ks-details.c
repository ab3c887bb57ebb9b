#include "app/results/ks-details.h"

#include "app/results/ks-table-grid.h"
#include "present/charts/ks-figures.h"
#include "present/ks-result-tables.h"
#include "run/ks-timing-names.h"
#include "source/widen/ks-widen.h"

struct _KsDetails {
  AdwBin parent_instance;

  GtkGrid *table;
  GtkLabel *comparisons, *setup;
  GtkTextBuffer *samples, *widened;
  GtkWidget *widened_expander;
};

G_DEFINE_FINAL_TYPE(KsDetails, ks_details, ADW_TYPE_BIN)

static void
append_samples(GString *text, const KsTiming *timing, const char *figure, GArray *values)
{
  g_autofree char *label = ks_timing_dup_label(timing);

  if (values->len == 0)
    return;
  g_string_append_printf(text, _("%s on %s (%s), in milliseconds:"), figure, label,
                         timing->device->runtime);
  for (guint i = 0; i < values->len; i++)
    g_string_append_printf(text, "%s%.4g", i == 0 ? "\n" : "  ",
                           g_array_index(values, double, i) * 1e3);
  g_string_append(text, "\n\n");
}

static void
show_samples(KsDetails *self, const KsResult *result, GPtrArray *timings)
{
  g_autoptr(GString) text = g_string_new(NULL);

  ks_foreach (KsTiming, timing, timings) {
    append_samples(text, timing, ks_figures_headline(result), timing->total.values);
    append_samples(text, timing, _("Kernel"), timing->kernel.values);
  }
  gtk_text_buffer_set_text(self->samples, g_strchomp(text->str), -1);
}

/* Without its helpers, which are the same for every kernel. */
static void
show_widened(KsDetails *self, const KsResult *result)
{
  const KsTiming *timing = ks_result_find_widened(result);
  const char *kernels = timing != NULL && timing->widened_source != NULL
                            ? strstr(timing->widened_source, KS_WIDE_KERNELS_HEADING)
                            : NULL;

  gtk_text_buffer_set_text(self->widened, kernels != NULL ? kernels : "", -1);
  gtk_widget_set_visible(self->widened_expander, kernels != NULL);
}

void
ks_details_set_result(KsDetails *self, const KsResult *result)
{
  g_autoptr(GPtrArray) timings = g_ptr_array_new();
  g_autoptr(KsTable) figures = ks_result_tabulate_figures(result);
  g_autofree char *checks = ks_result_describe_checks(result);
  g_autofree char *setup = g_strjoin("\n", result->setup, result->options, NULL);

  g_ptr_array_add(timings, result->device);
  g_ptr_array_extend(timings, result->baselines, NULL, NULL);
  ks_table_fill_grid(figures, self->table);
  gtk_label_set_text(self->setup, g_strchomp(setup));
  gtk_label_set_text(self->comparisons, checks);
  gtk_widget_set_visible(GTK_WIDGET(self->comparisons), *checks != '\0');
  show_samples(self, result, timings);
  show_widened(self, result);
}

static void
ks_details_class_init(KsDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/kernelscope/Kernelscope/results/ks-details.ui");
  gtk_widget_class_bind_template_child(widget_class, KsDetails, table);
  gtk_widget_class_bind_template_child(widget_class, KsDetails, comparisons);
  gtk_widget_class_bind_template_child(widget_class, KsDetails, setup);
  gtk_widget_class_bind_template_child(widget_class, KsDetails, samples);
  gtk_widget_class_bind_template_child(widget_class, KsDetails, widened);
  gtk_widget_class_bind_template_child(widget_class, KsDetails, widened_expander);
}

static void
ks_details_init(KsDetails *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
