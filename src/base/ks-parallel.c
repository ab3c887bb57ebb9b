#include "base/ks-parallel.h"

/* More gain nothing on work that memory limits. */
#define MAX_THREADS 16

#define COPY_BYTES (4 << 20)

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

typedef struct {
  guint8 *to;
  const guint8 *from;
  gsize bytes;
} Copy;

static gboolean
copy_part(gsize part, gpointer data)
{
  const Copy *copy = data;
  gsize start = part * COPY_BYTES;

  memcpy(copy->to + start, copy->from + start, MIN(COPY_BYTES, copy->bytes - start));
  return TRUE;
}

void
ks_parallel_copy(gpointer to, gconstpointer from, gsize bytes)
{
  ks_parallel_for((bytes + COPY_BYTES - 1) / COPY_BYTES, copy_part, &(Copy){to, from, bytes});
}
