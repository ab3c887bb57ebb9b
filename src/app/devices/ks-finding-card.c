#include "app/devices/ks-finding-card.h"

#include "app/devices/ks-feedback.h"

struct _KsFindingCard {
  GtkBox parent_instance;
  GtkImage *icon;
  GtkLabel *severity, *certainty, *code, *title, *evidence, *advice;
  GtkLabel *command_title, *command, *risk, *way_back;
  GtkWidget *fix_button, *command_box, *way_back_box;
};

static const struct {
  const char *icon, *style;
} looks[] = {
    [KS_SEVERITY_NOTE] = {"dialog-information-symbolic", "accent"},
    [KS_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
    [KS_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
};

G_DEFINE_FINAL_TYPE(KsFindingCard, ks_finding_card, GTK_TYPE_BOX)

static void
show_text(GtkLabel *label, const char *text)
{
  gtk_label_set_text(label, text);
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL && *text != '\0');
}

static void
show_fix(KsFindingCard *self, const KsFinding *finding)
{
  GtkActionable *button = GTK_ACTIONABLE(self->fix_button);

  gtk_button_set_label(GTK_BUTTON(button),
                       finding->is_fix_applied ? _("Undo Fix") : _("Fix for Kernelscope"));
  gtk_actionable_set_action_target(button, "s", finding->fix_id);
  gtk_actionable_set_action_name(button,
                                 finding->is_fix_applied ? "devices.undo-fix" : "devices.fix");
  gtk_widget_set_visible(self->fix_button, TRUE);
}

GtkWidget *
ks_finding_card_new(const KsFinding *finding, const char *verdict, gboolean offers_fix)
{
  KsFindingCard *self = g_object_new(KS_TYPE_FINDING_CARD, NULL);

  gtk_image_set_from_icon_name(self->icon, looks[finding->severity].icon);
  gtk_widget_add_css_class(GTK_WIDGET(self->icon), looks[finding->severity].style);
  show_text(self->severity, ks_severity_label(finding->severity));
  show_text(self->certainty, finding->is_proven ? _("Proven") : _("Likely, but not proven"));
  show_text(self->code, finding->code);
  show_text(self->title, g_strcmp0(finding->title, verdict) != 0 ? finding->title : NULL);
  show_text(self->evidence, finding->evidence);
  show_text(self->advice, finding->advice);
  show_text(self->command_title,
            finding->needs_root ? _("For all programs, as an administrator") : _("In a terminal"));
  show_text(self->command, finding->command);
  show_text(self->risk, finding->risk);
  show_text(self->way_back, finding->way_back);
  gtk_widget_set_visible(self->command_box, finding->command != NULL);
  gtk_widget_set_visible(self->way_back_box, finding->way_back != NULL);
  if (offers_fix && finding->fix_id != NULL)
    show_fix(self, finding);
  return GTK_WIDGET(self);
}

static void
copy_command(KsFindingCard *self)
{
  ks_feedback_copy(GTK_WIDGET(self), gtk_label_get_text(self->command));
}

static void
copy_way_back(KsFindingCard *self)
{
  ks_feedback_copy(GTK_WIDGET(self), gtk_label_get_text(self->way_back));
}

static void
ks_finding_card_class_init(KsFindingCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/devices/ks-finding-card.ui");
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, icon);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, severity);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, certainty);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, code);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, title);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, evidence);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, advice);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, command_title);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, command);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, risk);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, way_back);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, fix_button);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, command_box);
  gtk_widget_class_bind_template_child(widget_class, KsFindingCard, way_back_box);
  gtk_widget_class_bind_template_callback(widget_class, copy_command);
  gtk_widget_class_bind_template_callback(widget_class, copy_way_back);
}

static void
ks_finding_card_init(KsFindingCard *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
