/* What the window keeps from one start to the next. */
#include "app/ks-window-private.h"

static const struct {
  const char *key;
  GType (*get_page_type)(void);
} dividers[] = {
    {"devices-divider", ks_devices_page_get_type},
    {"kernel-divider", ks_kernel_page_get_type},
};

static gpointer
find_widget(GtkWidget *widget, GType type)
{
  gpointer found = G_TYPE_CHECK_INSTANCE_TYPE(widget, type) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_widget(child, type);
  return found;
}

static GtkPaned *
get_divider(KsWindow *self, gsize index)
{
  return find_widget(find_widget(GTK_WIDGET(self), dividers[index].get_page_type()),
                     GTK_TYPE_PANED);
}

static gboolean
read_style(GValue *scheme, GVariant *setting, gpointer data)
{
  const char *style = g_variant_get_string(setting, NULL);

  g_value_set_enum(scheme, g_str_equal(style, "light")  ? ADW_COLOR_SCHEME_FORCE_LIGHT
                           : g_str_equal(style, "dark") ? ADW_COLOR_SCHEME_FORCE_DARK
                                                        : ADW_COLOR_SCHEME_DEFAULT);
  return TRUE;
}

void
ks_window_restore_state(KsWindow *self)
{
  g_autoptr(GAction) style = g_settings_create_action(self->settings, "style");

  g_action_map_add_action(G_ACTION_MAP(self), style);
  g_settings_bind_with_mapping(self->settings, "style", adw_style_manager_get_default(),
                               "color-scheme", G_SETTINGS_BIND_GET, read_style, NULL, NULL, NULL);
  g_settings_bind(self->settings, "share-pictures", self->results_page, "pictures",
                  G_SETTINGS_BIND_DEFAULT);

  gtk_window_set_default_size(GTK_WINDOW(self), g_settings_get_int(self->settings, "window-width"),
                              g_settings_get_int(self->settings, "window-height"));
  if (g_settings_get_boolean(self->settings, "window-maximized"))
    gtk_window_maximize(GTK_WINDOW(self));
  for (gsize i = 0; i < G_N_ELEMENTS(dividers); i++) {
    int position = g_settings_get_int(self->settings, dividers[i].key);

    if (position > 0)
      gtk_paned_set_position(get_divider(self, i), position);
  }
}

void
ks_window_remember_state(KsWindow *self)
{
  int width, height;

  gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
  g_settings_set_int(self->settings, "window-width", width);
  g_settings_set_int(self->settings, "window-height", height);
  g_settings_set_boolean(self->settings, "window-maximized",
                         gtk_window_is_maximized(GTK_WINDOW(self)));
  for (gsize i = 0; i < G_N_ELEMENTS(dividers); i++) {
    gboolean moved;
    int position;

    g_object_get(get_divider(self, i), "position-set", &moved, "position", &position, NULL);
    if (moved)
      g_settings_set_int(self->settings, dividers[i].key, position);
  }
}
