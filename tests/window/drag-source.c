/* A small window from which the file named on the command line can be dragged. It prints
 * a word when it has been drawn, when a drag has begun, and when a target would take it. */
#include <gtk/gtk.h>

static void
say(const char *word)
{
  g_print("%s\n", word);
}

static void
on_action_selected(GdkDrag *drag)
{
  if (gdk_drag_get_selected_action(drag) != 0)
    say("welcome");
}

static void
on_begun(GtkDragSource *source, GdkDrag *drag)
{
  g_signal_connect(drag, "notify::selected-action", G_CALLBACK(on_action_selected), NULL);
  say("begun");
}

int
main(int argc, char **argv)
{
  gtk_init();

  g_autoptr(GFile) file = g_file_new_for_path(argv[argc - 1]);
  g_autoptr(GdkContentProvider) content = gdk_content_provider_new_typed(G_TYPE_FILE, file);
  GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 100,
                                   "default-height", 100, NULL);
  GtkEventController *source = g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL);

  g_signal_connect(source, "drag-begin", G_CALLBACK(on_begun), NULL);
  gtk_widget_add_controller(window, source);
  gtk_window_present(GTK_WINDOW(window));
  g_signal_connect_swapped(gtk_widget_get_frame_clock(window), "after-paint", G_CALLBACK(say),
                           "drawn");
  for (;;)
    g_main_context_iteration(NULL, TRUE);
}
