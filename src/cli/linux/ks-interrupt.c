#include "cli/ks-interrupt.h"

#include <glib-unix.h>

static gboolean
on_signal(gpointer cancellable)
{
  g_cancellable_cancel(cancellable);
  return G_SOURCE_REMOVE;
}

/* A thread of its own, since the command's is blocked. */
static gpointer
listen_for_signal(gpointer source)
{
  while (!g_source_is_destroyed(source))
    g_main_context_iteration(g_source_get_context(source), TRUE);
  g_source_unref(source);
  return NULL;
}

GCancellable *
ks_interrupt_catch(void)
{
  static GCancellable *cancellable;
  static GMainContext *context;
  GSource *source = g_unix_signal_source_new(SIGINT);

  cancellable = g_cancellable_new();
  context = g_main_context_new();
  g_source_set_callback(source, on_signal, cancellable, NULL);
  g_source_attach(source, context);
  g_thread_unref(g_thread_new("interrupt", listen_for_signal, source));
  return cancellable;
}
