#include "app/devices/ks-property-list.h"

#include "app/devices/ks-feedback.h"
#include "app/devices/ks-property-row.h"

/* GTK makes up to 200 rows whether they show or not, which at once would stall the window. */
#define ROWS_A_FRAME 12

struct _KsPropertyList {
  GtkBox parent_instance;
  GtkEditable *search;
  GtkCheckButton *only_differences;
  GtkWidget *nothing;
  GtkNoSelection *selection;
  GPtrArray *items;
  GListStore *matches; /* the items that the search leaves */
  guint filling;       /* a tick callback */
};

G_DEFINE_FINAL_TYPE(KsPropertyList, ks_property_list, GTK_TYPE_BOX)

/* Group, label, key and values, separated by tabs. */
static char *
dup_line(const KsPropertyItem *item)
{
  const KsDetail *detail = &item->detail;

  return g_strjoin("\t", detail->group, detail->label,
                   detail->property != NULL ? detail->property->key : "", detail->value,
                   item->other, NULL);
}

static gboolean
has_words(const KsPropertyItem *item, GStrv words)
{
  g_autofree char *line = dup_line(item);
  g_autofree char *folded = g_utf8_casefold(line, -1);

  while (*words != NULL && strstr(folded, *words) != NULL)
    words++;
  return *words == NULL;
}

static gboolean
add_rows(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  KsPropertyList *self = KS_PROPERTY_LIST(widget);
  GtkSliceListModel *shown = GTK_SLICE_LIST_MODEL(gtk_no_selection_get_model(self->selection));
  guint size = gtk_slice_list_model_get_size(shown) + ROWS_A_FRAME;

  if (gtk_widget_get_mapped(widget)) {
    gtk_slice_list_model_set_size(shown, size);
    if (size < g_list_model_get_n_items(G_LIST_MODEL(self->matches)))
      return G_SOURCE_CONTINUE;
  }
  self->filling = 0;
  return G_SOURCE_REMOVE;
}

static void
go_on_filling(KsPropertyList *self)
{
  if (self->filling == 0 && self->matches != NULL)
    self->filling = gtk_widget_add_tick_callback(GTK_WIDGET(self), add_rows, NULL, NULL);
}

static void
fill(KsPropertyList *self)
{
  g_autofree char *query = g_utf8_casefold(gtk_editable_get_text(self->search), -1);
  g_auto(GStrv) words = g_strsplit(query, " ", -1);
  gboolean only_differences = gtk_check_button_get_active(self->only_differences);
  const char *group = NULL;

  g_clear_object(&self->matches);
  self->matches = g_list_store_new(KS_TYPE_PROPERTY_ITEM);
  ks_foreach (KsPropertyItem, item, self->items) {
    if ((only_differences && !item->differs) || !has_words(item, words))
      continue;
    item->starts_group = g_strcmp0(group, item->detail.group) != 0;
    group = item->detail.group;
    g_list_store_append(self->matches, item);
  }

  g_autoptr(GtkSliceListModel) shown =
      gtk_slice_list_model_new(G_LIST_MODEL(g_object_ref(self->matches)), 0, 0);
  gtk_no_selection_set_model(self->selection, G_LIST_MODEL(shown));
  gtk_widget_set_visible(self->nothing, group == NULL);
  go_on_filling(self);
}

static KsPropertyItem *
add_item(KsPropertyList *self, const KsDetail *detail)
{
  KsPropertyItem *item = g_object_new(KS_TYPE_PROPERTY_ITEM, NULL);

  item->detail = *detail;
  item->detail.value = g_strdup(detail->value);
  g_ptr_array_add(self->items, item);
  return item;
}

static gboolean
already_shows(KsPropertyList *self, GPtrArray *details)
{
  if (details->len != self->items->len)
    return FALSE;
  for (guint i = 0; i < details->len; i++) {
    const KsDetail *detail = details->pdata[i];
    const KsPropertyItem *item = self->items->pdata[i];

    if (detail->label != item->detail.label || !g_str_equal(detail->value, item->detail.value))
      return FALSE;
  }
  return TRUE;
}

void
ks_property_list_show(KsPropertyList *self, GPtrArray *details)
{
  /* A scan reports many times, and must not scroll the list from under its reader. */
  if (already_shows(self, details))
    return;

  g_ptr_array_set_size(self->items, 0);
  ks_foreach (KsDetail, detail, details)
    add_item(self, detail);
  fill(self);
}

static guint
compare_table(KsPropertyList *self, const KsProperty *table, const json_t *first,
              const json_t *second)
{
  KsPropertyIter iter = {table};
  guint differences = 0;

  for (const KsProperty *property; (property = ks_property_next(&iter)) != NULL;) {
    g_autofree char *value = ks_property_format(property, first);
    g_autofree char *other = ks_property_format(property, second);

    if (value == NULL && other == NULL)
      continue;

    KsPropertyItem *item = add_item(self, &(KsDetail){_(iter.group), _(property->label),
                                                      value != NULL ? value : "—", property});
    item->other = g_strdup(other != NULL ? other : "—");
    item->differs =
        !json_equal(json_object_get(first, property->key), json_object_get(second, property->key));
    differences += item->differs;
  }
  return differences;
}

guint
ks_property_list_compare(KsPropertyList *self, const KsDriverDevice *first,
                         const KsDriverDevice *second)
{
  g_ptr_array_set_size(self->items, 0);

  guint differences =
      compare_table(self, ks_device_properties, first->properties, second->properties);
  differences += compare_table(self, ks_platform_properties, first->platform, second->platform);
  gtk_widget_set_visible(GTK_WIDGET(self->only_differences), TRUE);
  fill(self);
  return differences;
}

static void
copy_shown(KsPropertyList *self)
{
  GListModel *shown = G_LIST_MODEL(self->matches);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < g_list_model_get_n_items(shown); i++) {
    g_autoptr(KsPropertyItem) item = g_list_model_get_item(shown, i);
    g_autofree char *line = dup_line(item);

    g_string_append_printf(text, "%s\n", line);
  }
  ks_feedback_copy(GTK_WIDGET(self), text->str);
}

static void
set_up_row(GtkListItemFactory *factory, GtkListItem *slot)
{
  gtk_list_item_set_activatable(slot, FALSE);
  gtk_list_item_set_child(slot, g_object_new(KS_TYPE_PROPERTY_ROW, NULL));
}

static void
bind_row(GtkListItemFactory *factory, GtkListItem *slot)
{
  ks_property_row_show(KS_PROPERTY_ROW(gtk_list_item_get_child(slot)),
                       gtk_list_item_get_item(slot));
}

static void
ks_property_list_finalize(GObject *object)
{
  g_ptr_array_unref(KS_PROPERTY_LIST(object)->items);
  g_clear_object(&KS_PROPERTY_LIST(object)->matches);
  G_OBJECT_CLASS(ks_property_list_parent_class)->finalize(object);
}

static void
ks_property_list_class_init(KsPropertyListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_property_list_finalize;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-property-list.ui");
  gtk_widget_class_bind_template_child(widget_class, KsPropertyList, search);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyList, only_differences);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyList, nothing);
  gtk_widget_class_bind_template_child(widget_class, KsPropertyList, selection);
  gtk_widget_class_bind_template_callback(widget_class, fill);
  gtk_widget_class_bind_template_callback(widget_class, copy_shown);
  gtk_widget_class_bind_template_callback(widget_class, set_up_row);
  gtk_widget_class_bind_template_callback(widget_class, bind_row);
}

static void
ks_property_list_init(KsPropertyList *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->items = g_ptr_array_new_with_free_func(g_object_unref);
  g_signal_connect(self, "map", G_CALLBACK(go_on_filling), NULL);
}
