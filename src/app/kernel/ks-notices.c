#include "app/kernel/ks-notices.h"

struct _KsNotices {
  GtkBox parent_instance;

  KsSeverity worst;
};

G_DEFINE_FINAL_TYPE(KsNotices, ks_notices, GTK_TYPE_BOX)

static const struct {
  const char *icon_name;
  const char *css_class;
} looks[] = {
    [KS_SEVERITY_NOTE] = {"dialog-information-symbolic", "dim-label"},
    [KS_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning"},
    [KS_SEVERITY_ERROR] = {"dialog-error-symbolic", "error"},
};

const char *
ks_severity_icon_name(KsSeverity severity)
{
  return looks[severity].icon_name;
}

GtkWidget *
ks_notice_new(KsSeverity severity, const char *text)
{
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_box_append(GTK_BOX(line), g_object_new(GTK_TYPE_IMAGE, "icon-name", looks[severity].icon_name,
                                             "valign", GTK_ALIGN_START, "accessible-role",
                                             GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append(GTK_BOX(line),
                 g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE, "wrap",
                              TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
  gtk_widget_add_css_class(line, looks[severity].css_class);
  gtk_widget_add_css_class(line, "caption");
  return line;
}

void
ks_notices_clear(KsNotices *self)
{
  GtkWidget *line;

  while ((line = gtk_widget_get_first_child(GTK_WIDGET(self))) != NULL)
    gtk_box_remove(GTK_BOX(self), line);
  self->worst = KS_SEVERITY_NOTE;
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

void
ks_notices_add(KsNotices *self, KsSeverity severity, const char *text)
{
  gtk_box_append(GTK_BOX(self), ks_notice_new(severity, text));
  self->worst = MAX(self->worst, severity);
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

void
ks_notices_add_problems(KsNotices *self, const KsPlan *plan, KsPlace place, guint step,
                        const char *name)
{
  gboolean in_step = place == KS_PLACE_KERNEL || place == KS_PLACE_ARG ||
                     place == KS_PLACE_GLOBAL || place == KS_PLACE_LOCAL;

  ks_foreach (KsProblem, problem, plan->problems) {
    if (problem->place == place && (!in_step || problem->step == step) &&
        (name == NULL || g_str_equal(problem->name, name)))
      ks_notices_add(self, problem->severity, problem->text);
  }
}

KsSeverity
ks_notices_get_worst(KsNotices *self)
{
  return self->worst;
}

static void
ks_notices_class_init(KsNoticesClass *klass)
{
}

static void
ks_notices_init(KsNotices *self)
{
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_box_set_spacing(GTK_BOX(self), 4);
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}
