#include "app/devices/ks-device-details.h"

#include "app/devices/ks-finding-card.h"
#include "app/devices/ks-mode-view.h"
#include "app/devices/ks-peaks-view.h"
#include "app/devices/ks-property-list.h"
#include "app/devices/ks-readings-view.h"

#define LONGEST_NOTE_BESIDE 30

struct _KsDeviceDetails {
  AdwBin parent_instance;
  GtkWidget *fix_button, *choose_button, *chosen_label, *switcher, *switch_button;
  GtkWidget *connect_button, *disconnect_button, *edit_button, *remove_button;
  GtkStack *tabs;
  GtkStackPage *checks_page, *readings_page, *properties_page;
  GtkAdjustment *scrolling;
  GtkBox *findings;
  GtkListBox *checks;
  KsModeView *mode;
  KsReadingsView *readings;
  KsPropertyList *properties;
  GtkWidget *measure_button;
  GtkStackPage *peaks_page;
  KsPeaksView *peaks;
  KsDeviceRow *row;
  KsNode *listed; /* the node that fills the tabs */
};

static const struct {
  const char *icon, *style;
} check_looks[] = {
    [KS_CHECK_PASSED] = {"object-select-symbolic", "success"},
    [KS_CHECK_WARNING] = {"dialog-warning-symbolic", "warning"},
    [KS_CHECK_BROKEN] = {"dialog-error-symbolic", "error"},
    [KS_CHECK_UNKNOWN] = {"dialog-question-symbolic", "dim-label"},
    [KS_CHECK_NOT_REACHED] = {"list-remove-symbolic", "dim-label"},
    [KS_CHECK_CHECKING] = {"content-loading-symbolic", "dim-label"},
};

static GParamSpec *row_property;

G_DEFINE_FINAL_TYPE(KsDeviceDetails, ks_device_details, ADW_TYPE_BIN)

/* A long note, such as a path, gets the whole width below its label. */
static void
move_note_below(GtkBuilder *builder)
{
  GObject *texts = gtk_builder_get_object(builder, "texts");

  g_object_set(texts, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
  g_object_set(gtk_builder_get_object(builder, "note"), "xalign", 0.0, "justify", GTK_JUSTIFY_LEFT,
               NULL);
}

static void
add_check(KsDeviceDetails *self, const KsCheck *check)
{
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/devices/check-row.ui");
  GtkWidget *row = GTK_WIDGET(gtk_builder_get_object(builder, "row"));
  GtkWidget *icon = GTK_WIDGET(gtk_builder_get_object(builder, "icon"));
  const char *label = ks_link_label(check->link), *state = ks_check_state_label(check->state);
  g_autofree char *spoken = g_strdup_printf("%s: %s", label, state);

  gtk_image_set_from_icon_name(GTK_IMAGE(icon), check_looks[check->state].icon);
  gtk_widget_add_css_class(icon, check_looks[check->state].style);
  gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "label")), label);
  gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "note")),
                     *check->note != '\0' ? check->note : state);
  if (g_utf8_strlen(check->note, -1) > LONGEST_NOTE_BESIDE)
    move_note_below(builder);
  gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken, -1);
  gtk_list_box_append(self->checks, row);
}

static void
list_checks(KsDeviceDetails *self, const KsNode *node)
{
  for (GtkListBoxRow *old; (old = gtk_list_box_get_row_at_index(self->checks, 0)) != NULL;)
    gtk_list_box_remove(self->checks, GTK_WIDGET(old));
  ks_foreach (KsCheck, check, node->checks)
    add_check(self, check);
  gtk_widget_set_visible(GTK_WIDGET(self->checks), node->checks->len > 0);
}

/* The button is hidden if `target` is NULL. */
static void
offer(GtkWidget *button, const char *action, const char *target)
{
  gtk_widget_set_visible(button, target != NULL);
  if (target != NULL) {
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", target);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
  }
}

/* The first fix on offer gets its button above the tabs, where it needs no scrolling. */
static void
list_findings(KsDeviceDetails *self, const KsNode *node, gboolean is_snapshot)
{
  const char *first_fix = NULL;

  for (GtkWidget *old; (old = gtk_widget_get_first_child(GTK_WIDGET(self->findings))) != NULL;)
    gtk_box_remove(self->findings, old);
  ks_foreach (KsFinding, finding, node->findings) {
    if (first_fix == NULL && !finding->is_fix_applied && !is_snapshot)
      first_fix = finding->fix_id;
    gtk_box_append(self->findings,
                   ks_finding_card_new(finding, node->summary,
                                       !is_snapshot && g_strcmp0(finding->fix_id, first_fix) != 0));
  }
  gtk_widget_set_visible(GTK_WIDGET(self->findings), node->findings->len > 0);
  offer(self->fix_button, "devices.fix", first_fix);
}

/* Keeps the open tab if this row has it, and else opens its first. */
static void
settle_tabs(KsDeviceDetails *self, GtkWidget *wanted)
{
  GtkWidget *open = NULL;
  guint count = 0;

  for (GtkWidget *tab = gtk_widget_get_first_child(GTK_WIDGET(self->tabs)); tab != NULL;
       tab = gtk_widget_get_next_sibling(tab)) {
    if (!gtk_stack_page_get_visible(gtk_stack_get_page(self->tabs, tab)))
      continue;
    if (count++ == 0 || tab == wanted)
      open = tab;
  }
  if (open != NULL)
    gtk_stack_set_visible_child(self->tabs, open);
  gtk_widget_set_visible(self->switcher, count > 1);
  gtk_widget_set_visible(GTK_WIDGET(self->tabs), count > 0);
}

static void
offer_measuring(KsDeviceDetails *self, KsDevice *device)
{
  gtk_stack_page_set_visible(self->peaks_page, device != NULL);
  offer(self->measure_button, "win.measure", device != NULL ? device->id : NULL);
  ks_peaks_view_follow(self->peaks, device);
}

static void
offer_link(KsDeviceDetails *self, const KsNode *node)
{
  const char *host = node->kind == KS_NODE_COMPUTER ? node->host : NULL;
  gboolean is_linked = node->status == KS_STATUS_READY || node->status == KS_STATUS_CHECKING;

  offer(self->connect_button, "win.connect", is_linked ? NULL : host);
  offer(self->disconnect_button, "win.disconnect", is_linked ? host : NULL);
  offer(self->edit_button, "win.edit-computer", host);
  offer(self->remove_button, "win.remove-computer", host);
}

static void
fill_tabs(KsDeviceDetails *self, KsNode *node, gboolean is_snapshot)
{
  const char *card = is_snapshot ? NULL : node->address;
  /* A lone tab was not the user's choice. */
  GtkWidget *wanted =
      gtk_widget_get_visible(self->switcher) ? gtk_stack_get_visible_child(self->tabs) : NULL;
  gboolean has_checks = node->findings->len + node->checks->len > 0 || node->mode_summary != NULL;

  /* A fix would be applied to this computer. */
  list_findings(self, node, is_snapshot || node->host != NULL);
  offer_link(self, node);
  list_checks(self, node);
  ks_mode_view_show(self->mode, node);
  gtk_widget_set_visible(self->switch_button, ks_mode_view_has_advice(self->mode));

  gtk_stack_page_set_visible(self->checks_page, has_checks);
  gtk_stack_page_set_visible(self->readings_page, card != NULL && *card != '\0');
  gtk_stack_page_set_visible(self->properties_page, node->details->len > 0);
  ks_readings_view_set_card(self->readings, node->host, card);
  ks_property_list_show(self->properties, node->details);
  offer_measuring(self, is_snapshot ? NULL : node->device);
  settle_tabs(self, wanted);
  g_clear_pointer(&self->listed, ks_node_unref);
  self->listed = ks_node_ref(node);
}

void
ks_device_details_show(KsDeviceDetails *self, KsDeviceRow *row, gboolean is_snapshot)
{
  KsNode *node = ks_device_row_get_node(row);
  gboolean is_chosen = ks_device_row_is_chosen(row);

  if (g_set_object(&self->row, row)) {
    g_object_notify_by_pspec(G_OBJECT(self), row_property);
    gtk_adjustment_set_value(self->scrolling, 0);
  }
  gtk_widget_set_visible(self->choose_button, node->device != NULL && !is_chosen && !is_snapshot);
  gtk_widget_set_visible(self->chosen_label, is_chosen);
  if (node != self->listed)
    fill_tabs(self, node, is_snapshot);
}

static void
ks_device_details_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_object(value, KS_DEVICE_DETAILS(object)->row);
}

static void
ks_device_details_dispose(GObject *object)
{
  KsDeviceDetails *self = KS_DEVICE_DETAILS(object);

  g_clear_object(&self->row);
  g_clear_pointer(&self->listed, ks_node_unref);
  G_OBJECT_CLASS(ks_device_details_parent_class)->dispose(object);
}

static void
ks_device_details_class_init(KsDeviceDetailsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  object_class->get_property = ks_device_details_get_property;
  object_class->dispose = ks_device_details_dispose;
  row_property = g_param_spec_object("row", NULL, NULL, KS_TYPE_DEVICE_ROW,
                                     G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(object_class, 1, row_property);

  g_type_ensure(KS_TYPE_READINGS_VIEW);
  g_type_ensure(KS_TYPE_MODE_VIEW);
  g_type_ensure(KS_TYPE_PEAKS_VIEW);
  g_type_ensure(KS_TYPE_PROPERTY_LIST);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-device-details.ui");
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, fix_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, connect_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, disconnect_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, edit_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, remove_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, choose_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, chosen_label);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, measure_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, peaks_page);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, peaks);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, switcher);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, switch_button);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, tabs);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, checks_page);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, readings_page);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, readings);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, properties_page);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, scrolling);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, findings);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, checks);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, mode);
  gtk_widget_class_bind_template_child(widget_class, KsDeviceDetails, properties);
  gtk_widget_class_bind_template_callback(widget_class, ks_mode_view_follow_advice);
}

static void
ks_device_details_init(KsDeviceDetails *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
