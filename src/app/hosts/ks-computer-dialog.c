#include "app/hosts/ks-computer-dialog.h"

#include "app/kernel/ks-widgets.h"
#include "app/ks-compat.h"
#include "ipc/remote/ks-ssh.h"

struct _KsComputerDialog {
  AdwWindow parent_instance;

  GtkEditable *name, *program, *partition, *account;
  GtkMenuButton *known;
  GtkSwitch *is_cluster;
  GtkSpinButton *gpus, *cores, *minutes;
  GtkLabel *message;

  KsRemotes *remotes; /* the parent's */
};

G_DEFINE_FINAL_TYPE(KsComputerDialog, ks_computer_dialog, ADW_TYPE_WINDOW)

static void
read_field(GtkEditable *field, char **slot)
{
  ks_set_string(slot, gtk_editable_get_text(field));
  g_strstrip(*slot);
}

static int
read_number(GtkSpinButton *field)
{
  gtk_spin_button_update(field);
  return gtk_spin_button_get_value_as_int(field);
}

static KsComputer *
read_form(KsComputerDialog *self)
{
  KsComputer *computer = ks_computer_new("");

  read_field(self->name, &computer->name);
  read_field(self->program, &computer->program);
  read_field(self->partition, &computer->partition);
  read_field(self->account, &computer->account);
  computer->is_cluster = gtk_switch_get_active(self->is_cluster);
  computer->gpus = read_number(self->gpus);
  computer->cores = read_number(self->cores);
  computer->minutes = read_number(self->minutes);
  computer->allows_data = TRUE;
  return computer;
}

static void
add(KsComputerDialog *self)
{
  g_autoptr(KsComputer) computer = read_form(self);
  g_autoptr(GError) error = NULL;

  if (ks_remotes_add(self->remotes, computer, &error))
    gtk_window_destroy(GTK_WINDOW(self));
  else
    ks_label_show_text(self->message, error->message);
}

static void
on_consent(GObject *source, GAsyncResult *answer, gpointer data)
{
  if (g_strcmp0(ks_alert_finish(answer), "allow") == 0 &&
      gtk_widget_get_realized(GTK_WIDGET(source)))
    add(KS_COMPUTER_DIALOG(source));
}

static void
on_add(KsComputerDialog *self)
{
  const KsResponse responses[] = {{"cancel", _("_Cancel")},
                                  {"allow", _("_Allow"), ADW_RESPONSE_SUGGESTED}};
  g_autoptr(KsComputer) computer = read_form(self);
  const KsRemote *known = ks_remotes_find(self->remotes, computer->name);
  g_autofree char *heading = g_strdup_printf(_("Send Your Data to %s?"), computer->name);
  g_autoptr(GError) error = NULL;

  if (!ks_computer_check(computer, &error))
    ks_label_show_text(self->message, error->message);
  else if (known != NULL && known->computer->allows_data)
    add(self);
  else
    ks_alert(
        GTK_WIDGET(self), heading,
        _("Whenever you choose one of its devices, your kernel and the values of your data go "
          "there, through SSH. DICOM tags and file names do not, but a picture can show a face "
          "or a name. They stay in its memory only, until the link ends."),
        responses, G_N_ELEMENTS(responses), on_consent, NULL);
}

static void
pick_host(GtkWidget *widget, const char *action, GVariant *name)
{
  gtk_editable_set_text(KS_COMPUTER_DIALOG(widget)->name, g_variant_get_string(name, NULL));
}

static void
offer_hosts(KsComputerDialog *self)
{
  g_auto(GStrv) names = ks_ssh_list_hosts();
  g_autoptr(GMenu) menu = g_menu_new();

  for (GStrv name = names; *name != NULL; name++) {
    g_autoptr(GString) label = g_string_new(*name);

    g_string_replace(label, "_", "__", 0);

    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target(item, "computer.pick", "s", *name);
    g_menu_append_item(menu, item);
  }
  gtk_menu_button_set_menu_model(self->known, G_MENU_MODEL(menu));
  gtk_widget_set_visible(GTK_WIDGET(self->known), names[0] != NULL);
}

void
ks_computer_dialog_open(GtkWindow *parent, KsRemotes *remotes, const KsComputer *edited)
{
  KsComputerDialog *self = g_object_new(KS_TYPE_COMPUTER_DIALOG, "transient-for", parent, NULL);
  g_autoptr(KsComputer) shown = edited != NULL ? ks_computer_copy(edited) : ks_computer_new("");

  self->remotes = remotes;
  gtk_editable_set_text(self->name, shown->name);
  gtk_editable_set_text(self->program, shown->program);
  gtk_editable_set_text(self->partition, shown->partition);
  gtk_editable_set_text(self->account, shown->account);
  gtk_switch_set_active(self->is_cluster, shown->is_cluster);
  gtk_spin_button_set_value(self->gpus, shown->gpus);
  gtk_spin_button_set_value(self->cores, shown->cores);
  gtk_spin_button_set_value(self->minutes, shown->minutes);
  if (edited != NULL) {
    gtk_window_set_title(GTK_WINDOW(self), edited->name);
    gtk_widget_set_sensitive(GTK_WIDGET(self->name), FALSE);
    gtk_widget_set_visible(GTK_WIDGET(self->known), FALSE);
  } else {
    offer_hosts(self);
  }
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->name));
}

static void
ks_computer_dialog_class_init(KsComputerDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/hosts/ks-computer-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, name);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, program);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, partition);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, account);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, known);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, is_cluster);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, gpus);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, cores);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, minutes);
  gtk_widget_class_bind_template_child(widget_class, KsComputerDialog, message);
  gtk_widget_class_bind_template_callback(widget_class, on_add);
  gtk_widget_class_install_action(widget_class, "computer.pick", "s", pick_host);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
ks_computer_dialog_init(KsComputerDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
