#include "app/devices/ks-compare-window.h"

#include "app/devices/ks-property-list.h"

struct _KsCompareWindow {
  AdwWindow parent_instance;
  GtkLabel *count;
  GtkDropDown *first, *second;
  KsPropertyList *properties;
  json_t *sources;   /* the facts that the offers point into */
  GPtrArray *offers; /* KsDriverDevice, in the order of the choices */
};

G_DEFINE_FINAL_TYPE(KsCompareWindow, ks_compare_window, ADW_TYPE_WINDOW)

static void
compare(KsCompareWindow *self)
{
  guint first = gtk_drop_down_get_selected(self->first);
  guint second = gtk_drop_down_get_selected(self->second);

  if (first == GTK_INVALID_LIST_POSITION || second == GTK_INVALID_LIST_POSITION)
    return;

  guint count = ks_property_list_compare(self->properties, self->offers->pdata[first],
                                         self->offers->pdata[second]);
  g_autofree char *text =
      g_strdup_printf(ngettext("%u property differs", "%u properties differ", count), count);
  gtk_label_set_text(self->count, text);
}

static void
add_choices(KsCompareWindow *self, GtkStringList *labels, json_t *facts, gboolean is_snapshot)
{
  if (facts == NULL)
    return;

  GPtrArray *offers = ks_facts_list_driver_devices(facts);
  ks_foreach (KsDriverDevice, offer, offers) {
    /* The number tells identical cards apart. */
    gtk_string_list_take(labels,
                         g_strdup_printf(is_snapshot ? _("%u. Snapshot: %s (%s)") : "%u. %s (%s)",
                                         g_list_model_get_n_items(G_LIST_MODEL(labels)) + 1,
                                         offer->device->name, offer->device->runtime));
  }
  json_array_append(self->sources, facts);
  if (self->offers == NULL)
    self->offers = offers;
  else
    g_ptr_array_extend_and_steal(self->offers, offers);
}

void
ks_compare_window_present(GtkWidget *parent, json_t *facts, json_t *snapshot)
{
  KsCompareWindow *self =
      g_object_new(KS_TYPE_COMPARE_WINDOW, "transient-for", gtk_widget_get_root(parent), NULL);
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);

  add_choices(self, labels, snapshot, TRUE);
  add_choices(self, labels, facts, FALSE);
  gtk_drop_down_set_model(self->first, G_LIST_MODEL(labels));
  gtk_drop_down_set_model(self->second, G_LIST_MODEL(labels));
  gtk_drop_down_set_selected(self->second, 1);
  gtk_window_present(GTK_WINDOW(self));
}

static void
ks_compare_window_finalize(GObject *object)
{
  KsCompareWindow *self = KS_COMPARE_WINDOW(object);

  g_clear_pointer(&self->offers, g_ptr_array_unref);
  json_decref(self->sources);
  G_OBJECT_CLASS(ks_compare_window_parent_class)->finalize(object);
}

static void
ks_compare_window_class_init(KsCompareWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_compare_window_finalize;
  g_type_ensure(KS_TYPE_PROPERTY_LIST);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-compare-window.ui");
  gtk_widget_class_bind_template_child(widget_class, KsCompareWindow, count);
  gtk_widget_class_bind_template_child(widget_class, KsCompareWindow, first);
  gtk_widget_class_bind_template_child(widget_class, KsCompareWindow, second);
  gtk_widget_class_bind_template_child(widget_class, KsCompareWindow, properties);
  gtk_widget_class_bind_template_callback(widget_class, compare);
}

static void
ks_compare_window_init(KsCompareWindow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->sources = json_array();
}
