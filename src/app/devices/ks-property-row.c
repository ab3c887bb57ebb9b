#include "app/devices/ks-property-row.h"

struct _KsPropertyRow {
  GtkBox parent_instance;
  GtkLabel *group, *label, *value, *other, *hint;
  GtkWidget *line;
};

G_DEFINE_FINAL_TYPE(KsPropertyItem, ks_property_item, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE(KsPropertyRow, ks_property_row, GTK_TYPE_BOX)

static void
ks_property_item_finalize(GObject *object)
{
  KsPropertyItem *self = KS_PROPERTY_ITEM(object);

  g_free(self->detail.value);
  g_free(self->other);
  G_OBJECT_CLASS(ks_property_item_parent_class)->finalize(object);
}

static void
ks_property_item_class_init(KsPropertyItemClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_property_item_finalize;
}

static void
ks_property_item_init(KsPropertyItem *self)
{
}

void
ks_property_row_show(KsPropertyRow *self, const KsPropertyItem *item)
{
  const KsDetail *detail = &item->detail;
  const char *hint = detail->property != NULL ? detail->property->hint : NULL;
  /* The sign is for those who cannot see the tint. */
  g_autofree char *label = g_strconcat(item->differs ? "≠ " : "", detail->label, NULL);

  gtk_label_set_text(self->group, detail->group);
  gtk_label_set_text(self->label, label);
  gtk_label_set_text(self->value, detail->value);
  gtk_label_set_text(self->other, item->other);
  gtk_label_set_text(self->hint, hint != NULL ? _(hint) : NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->group), item->starts_group);
  gtk_widget_set_visible(GTK_WIDGET(self->other), item->other != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->hint), hint != NULL);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->label),
                              detail->property != NULL ? detail->property->key : NULL);
  (item->differs ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->line, "differs");
}

static void
ks_property_row_class_init(KsPropertyRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-property-row.ui");
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, group);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, label);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, value);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, other);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, hint);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyRow, line);
}

static void
ks_property_row_init(KsPropertyRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
