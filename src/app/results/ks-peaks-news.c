#include "app/results/ks-peaks-news.h"

#include <gio/gio.h>

/* An action is the smallest object with a signal that anyone may emit. */
static GAction *
get_news(void)
{
  static GSimpleAction *news;

  if (news == NULL)
    news = g_simple_action_new("measured", NULL);
  return G_ACTION(news);
}

void
ks_peaks_news_subscribe(GCallback refresh, gpointer view)
{
  g_signal_connect_object(get_news(), "activate", refresh, view, G_CONNECT_SWAPPED);
}

void
ks_peaks_news_announce(void)
{
  g_action_activate(get_news(), NULL);
}
