#include "app/devices/ks-feedback.h"

#include "app/ks-compat.h"
#include "base/ks-base.h"

void
ks_feedback_toast(GtkWidget *widget, const char *text)
{
  GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *markup = g_markup_escape_text(text, -1);

  if (overlay != NULL)
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), adw_toast_new(markup));
}

void
ks_feedback_copy(GtkWidget *widget, const char *text)
{
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
  ks_feedback_toast(widget, _("Copied to the clipboard"));
}

void
ks_feedback_error(GtkWidget *widget, const char *heading, const GError *error)
{
  ks_alert(widget, heading, error->message, &(KsResponse){"close", _("_Close")}, 1, NULL, NULL);
}
