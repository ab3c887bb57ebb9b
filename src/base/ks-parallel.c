#include "base/ks-parallel.h"

/* More gain nothing on work that memory limits. */
#define MAX_THREADS 16

typedef struct {
  gsize n_parts;
  KsPartFunc func;
  gpointer data;
  gssize next;
  int stopped;
} Loop;

static gpointer
work(gpointer data)
{
  Loop *loop = data;

  while (!g_atomic_int_get(&loop->stopped)) {
    gsize part = g_atomic_pointer_add(&loop->next, 1);

    if (part >= loop->n_parts)
      break;
    if (!loop->func(part, loop->data))
      g_atomic_int_set(&loop->stopped, TRUE);
  }
  return NULL;
}

gboolean
ks_parallel_for(gsize n_parts, KsPartFunc func, gpointer data)
{
  Loop loop = {n_parts, func, data};
  gsize n_threads = MIN(n_parts, MIN(g_get_num_processors(), MAX_THREADS));
  GThread *helpers[MAX_THREADS] = {NULL};

  /* A thread that cannot be had only makes it slower. */
  for (gsize i = 1; i < n_threads; i++)
    helpers[i] = g_thread_try_new("part", work, &loop, NULL);
  work(&loop);
  for (gsize i = 1; i < n_threads; i++) {
    if (helpers[i] != NULL)
      g_thread_join(helpers[i]);
  }
  return !loop.stopped;
}
