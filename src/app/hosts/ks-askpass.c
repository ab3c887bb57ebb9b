#include "app/hosts/ks-askpass.h"

#include "base/ks-platform.h"

#include <adwaita.h>

typedef struct {
  GtkEditable *entry; /* NULL for a question of yes or no */
  int status;         /* -1 until there is an answer */
} Asking;

static void
answer(Asking *asking, gboolean agrees)
{
  if (asking->status >= 0)
    return;
  if (agrees)
    printf("%s\n", asking->entry != NULL ? gtk_editable_get_text(asking->entry) : "yes");
  asking->status = agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void
on_agreed(Asking *asking)
{
  answer(asking, TRUE);
}

static gboolean
on_closed(Asking *asking)
{
  answer(asking, FALSE);
  return FALSE;
}

int
ks_askpass_run(const char *host, const char *question)
{
  /* "confirm" wants only a yes or a no, and "none" is a notice, such as to touch a key. */
  const char *kind = g_getenv("SSH_ASKPASS_PROMPT");
  gboolean is_host_key = strstr(question, "(yes/no") != NULL;
  g_autofree char *text = g_strstrip(g_utf8_make_valid(question, -1));
  g_autofree char *title = g_strdup_printf(is_host_key ? _("Trust %s?") : _("Log In to %s"), host);

  ks_platform_end_with_parent();
  adw_init();

  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/hosts/askpass.ui");
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  GObject *entry = gtk_builder_get_object(builder, "entry"),
          *agree = gtk_builder_get_object(builder, "agree");
  Asking asking = {!is_host_key && kind == NULL ? GTK_EDITABLE(entry) : NULL, -1};

  gtk_window_set_title(window, title);
  gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "question")), text);
  g_object_set(gtk_builder_get_object(builder, "advice"), "visible", is_host_key, NULL);
  g_object_set(entry, "visible", asking.entry != NULL, NULL);
  g_object_set(agree, "visible", g_strcmp0(kind, "none") != 0, "label",
               is_host_key ? _("_Trust") : _("_Log In"), NULL);
  g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_agreed), &asking);
  g_signal_connect_swapped(agree, "clicked", G_CALLBACK(on_agreed), &asking);
  g_signal_connect_swapped(window, "close-request", G_CALLBACK(on_closed), &asking);
  if (asking.entry != NULL)
    gtk_window_set_focus(window, GTK_WIDGET(entry));
  gtk_window_present(window);
  while (asking.status < 0)
    g_main_context_iteration(NULL, TRUE);
  gtk_window_destroy(window);
  return asking.status;
}
