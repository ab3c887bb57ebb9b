/* Finds the moment at which the program has caught up with its input. */
#include "probe.h"

/* A result takes a few frames to lay out, but an animation never stops asking for them. */
#define MAX_FRAMES 6
/* What one round trip to the X server brings can lead to a request that needs another. */
#define QUIET_TURNS 2

typedef struct {
  GSourceOnceFunc done;
  gpointer data;
  int n_frames, n_quiet_turns;
} Wait;

/* Makes GTK's timer for `owner` due now. FALSE if there is none. */
static gboolean
hurry(gpointer owner)
{
  GSource *timer = g_main_context_find_source_by_user_data(NULL, owner);
  const char *name = timer != NULL ? g_source_get_name(timer) : NULL;

  if (name == NULL || !g_str_has_prefix(name, "[gtk]"))
    return FALSE;
  g_source_set_ready_time(timer, 0);
  return TRUE;
}

static gboolean
hurry_frames(void)
{
  GListModel *windows = gtk_window_get_toplevels();
  gboolean any = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    GdkFrameClock *clock = gtk_widget_get_frame_clock(window);

    any |= clock != NULL && hurry(clock);
  }
  return any;
}

/* At the lowest priority, so every event and idle callback has had its turn. */
static gboolean
on_idle(gpointer data)
{
  Wait *wait = data;

  if (wait->n_frames < MAX_FRAMES && hurry_frames()) {
    wait->n_frames++;
    wait->n_quiet_turns = 0;
  } else if (wait->n_quiet_turns++ == QUIET_TURNS) {
    wait->done(wait->data);
    return G_SOURCE_REMOVE;
  }
  gdk_display_sync(gdk_display_get_default());
  return G_SOURCE_CONTINUE;
}

void
settle(GSourceOnceFunc done, gpointer data)
{
  Wait wait = {done, data};

  g_idle_add_full(G_PRIORITY_LOW, on_idle, g_memdup2(&wait, sizeof wait), g_free);
}

/* Pressed by a key or a screen reader, a button looks down for 250 ms before it acts. Until then
 * it ignores another press, and the driver's next step would overtake it. */
static gboolean
on_button_activated(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                    gpointer data)
{
  hurry(g_value_get_object(values));
  return TRUE;
}

void
settle_init(void)
{
  g_type_class_ref(GTK_TYPE_BUTTON); /* makes the signal */
  g_signal_add_emission_hook(g_signal_lookup("activate", GTK_TYPE_BUTTON), 0, on_button_activated,
                             NULL, NULL);
}
