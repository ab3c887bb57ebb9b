#include "app/results/ks-bottleneck-view.h"

#include "app/results/ks-peaks-news.h"
#include "present/ks-bottleneck.h"

struct _KsBottleneckView {
  AdwBin parent_instance;
  GtkLabel *sentence, *advice;
  GtkWidget *button, *figures;
  GtkGrid *shares;
  KsResult *result;
};

G_DEFINE_FINAL_TYPE(KsBottleneckView, ks_bottleneck_view, ADW_TYPE_BIN)

static void
add_share(KsBottleneckView *self, const KsShare *share, int row, gboolean decides)
{
  GtkWidget *cells[] = {
      g_object_new(GTK_TYPE_LABEL, "label", share->label, "xalign", 0.0, NULL),
      g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", MIN(share->share, 1), "hexpand", TRUE,
                   "valign", GTK_ALIGN_CENTER, NULL),
      g_object_new(GTK_TYPE_LABEL, "label", share->text, "xalign", 0.0, "wrap", TRUE, NULL),
  };

  gtk_accessible_update_property(GTK_ACCESSIBLE(cells[1]), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 share->label, -1);
  gtk_widget_add_css_class(decides ? cells[0] : cells[1], decides ? "heading" : "dim-label");
  for (int column = 0; column < (int)G_N_ELEMENTS(cells); column++)
    gtk_grid_attach(self->shares, cells[column], column, row, 1, 1);
}

static void
refresh(KsBottleneckView *self)
{
  if (self->result == NULL)
    return;

  g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(self->result);
  const char *id = self->result->device->device->id; /* none if it came from a file */
  gboolean measured = bottleneck->kind != KS_BOTTLENECK_UNMEASURED;
  int rows = 0;

  gtk_label_set_text(self->sentence, bottleneck->sentence);
  gtk_label_set_text(self->advice, bottleneck->advice);
  /* Another computer's device cannot be measured from here. */
  gtk_widget_set_visible(GTK_WIDGET(self), measured || id != NULL);
  gtk_widget_set_visible(self->figures, measured);
  gtk_widget_set_visible(self->button, !measured);
  if (id != NULL) {
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->button), "s", id);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->button), "win.measure");
  }

  for (GtkWidget *old; (old = gtk_widget_get_first_child(GTK_WIDGET(self->shares))) != NULL;)
    gtk_grid_remove(self->shares, old);
  for (KsBottleneckKind kind = 0; kind < KS_N_SHARES; kind++) {
    if (bottleneck->shares[kind].text != NULL)
      add_share(self, &bottleneck->shares[kind], rows++,
                kind == bottleneck->kind || kind == bottleneck->kernel_kind);
  }
}

void
ks_bottleneck_view_set_result(KsBottleneckView *self, KsResult *result)
{
  g_autoptr(KsResult) previous = self->result;

  self->result = ks_result_ref(result);
  if (previous == NULL || previous->device != result->device)
    refresh(self);
}

static void
ks_bottleneck_view_dispose(GObject *object)
{
  g_clear_pointer(&KS_BOTTLENECK_VIEW(object)->result, ks_result_unref);
  G_OBJECT_CLASS(ks_bottleneck_view_parent_class)->dispose(object);
}

static void
ks_bottleneck_view_class_init(KsBottleneckViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = ks_bottleneck_view_dispose;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/results/ks-bottleneck-view.ui");
  gtk_widget_class_bind_template_child(widget_class, KsBottleneckView, sentence);
  gtk_widget_class_bind_template_child(widget_class, KsBottleneckView, advice);
  gtk_widget_class_bind_template_child(widget_class, KsBottleneckView, button);
  gtk_widget_class_bind_template_child(widget_class, KsBottleneckView, figures);
  gtk_widget_class_bind_template_child(widget_class, KsBottleneckView, shares);
}

static void
ks_bottleneck_view_init(KsBottleneckView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  ks_peaks_news_subscribe(G_CALLBACK(refresh), self);
}
