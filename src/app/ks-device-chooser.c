#include "app/ks-device-chooser.h"

#include "app/kernel/ks-widgets.h"

struct _KsDeviceChooser {
  AdwBin parent_instance;

  GtkDropDown *list;
  GtkStringList *labels;

  KsWorkspace *workspace;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE(KsDeviceChooser, ks_device_chooser, ADW_TYPE_BIN)

/* Only if they differ: replacing them loses the user's place in the open list. */
static void
set_labels(KsDeviceChooser *self, GStrv labels)
{
  guint n_old = g_list_model_get_n_items(G_LIST_MODEL(self->labels));
  gboolean are_same = g_strv_length(labels) == n_old;

  for (guint i = 0; are_same && i < n_old; i++)
    are_same = g_str_equal(labels[i], gtk_string_list_get_string(self->labels, i));
  if (!are_same)
    gtk_string_list_splice(self->labels, 0, n_old, (const char *const *)labels);
}

static GStrv
list_labels(GPtrArray *devices, gboolean is_scanning)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  ks_foreach (KsDevice, device, devices) {
    g_autofree char *label = ks_devices_dup_label(devices, device);

    g_strv_builder_add(builder, label);
  }
  if (devices->len == 0)
    g_strv_builder_add(builder, is_scanning ? _("Looking for Devices…") : _("No Device"));
  return g_strv_builder_end(builder);
}

static void
update(KsDeviceChooser *self)
{
  KsDeviceChoice *choice = self->workspace->choice;
  GPtrArray *devices = ks_device_choice_get_devices(choice);
  g_auto(GStrv) labels = list_labels(devices, ks_scanner_is_scanning(self->workspace->scanner));
  guint position = 0;

  g_ptr_array_find(devices, ks_device_choice_get_device(choice), &position);
  self->updating = TRUE;
  set_labels(self, labels);
  gtk_widget_set_sensitive(GTK_WIDGET(self->list), devices->len > 0);
  gtk_drop_down_set_selected(self->list, position);
  self->updating = FALSE;

  /* A long name is cut short on the button. */
  g_autofree char *tip = g_strdup_printf(_("Kernels run on %s"), labels[position]);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->list), devices->len > 0 ? tip : NULL);
}

void
ks_device_chooser_set_workspace(KsDeviceChooser *self, KsWorkspace *workspace)
{
  self->workspace = workspace;
  g_signal_connect_object(workspace->choice, "changed", G_CALLBACK(update), self,
                          G_CONNECT_SWAPPED);
  update(self);
}

static void
on_selected(KsDeviceChooser *self)
{
  if (self->updating || self->workspace == NULL)
    return;

  GPtrArray *devices = ks_device_choice_get_devices(self->workspace->choice);
  guint position = gtk_drop_down_get_selected(self->list);
  if (position < devices->len)
    ks_device_choice_choose(self->workspace->choice, devices->pdata[position]);
}

static void
ks_device_chooser_class_init(KsDeviceChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/kernelscope/Kernelscope/ks-device-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, KsDeviceChooser, list);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceChooser, labels);
  gtk_widget_class_bind_template_callback(widget_class, on_selected);
}

static void
ks_device_chooser_init(KsDeviceChooser *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  ks_drop_down_shorten(self->list);
}
