#include "app/ks-spoken-names.h"

#include <gtk/gtk.h>

/* GTK gives these controls a relation to their caption, which outranks any name that we give them.
 * A menu item's caption is hidden from screen readers, which leaves it with no name at all. */
static gboolean
on_any_map(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GtkAccessible *widget = g_value_get_object(values);
  gboolean is_menu_item = g_str_equal(G_OBJECT_TYPE_NAME(widget), "GtkModelButton");

  if (is_menu_item) {
    g_autofree char *text = NULL;

    g_object_get(widget, "text", &text, NULL);
    gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  }
  if ((is_menu_item || GTK_IS_BUTTON(widget) || GTK_IS_DROP_DOWN(widget)) &&
      gtk_test_accessible_has_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL))
    gtk_accessible_reset_relation(widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  return TRUE;
}

void
ks_spoken_names_install(void)
{
  if (gtk_get_minor_version() < 12) /* these say the name and the caption */
    return;
  g_type_class_ref(GTK_TYPE_WIDGET); /* makes the signal */
  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_any_map, NULL, NULL);
}
