#include "runner/ks-session.h"

#include "runner/ks-conveyor.h"
#include "runner/ks-launch.h"
#include "runner/ks-memory.h"

KsSession ks_session;
KsSessionLink *ks_link;
const KsBackend *ks_backend;

static KsSessionLink *
link_new(void)
{
  KsSessionLink link = {.memories = g_ptr_array_new_with_free_func((GDestroyNotify)ks_memory_free),
                        .launches = g_ptr_array_new_with_free_func((GDestroyNotify)ks_launch_free)};

  return g_memdup2(&link, sizeof link);
}

void
ks_session_select(guint index)
{
  if (ks_session.links == NULL)
    ks_session.links = g_ptr_array_new();
  while (ks_session.links->len <= index)
    g_ptr_array_add(ks_session.links, link_new());
  ks_link = ks_session.links->pdata[index];
  if ((ks_backend = ks_link->backend) != NULL)
    ks_backend->select_program(index);
}

gboolean
ks_session_select_next(guint *index)
{
  for (; *index < ks_session.links->len; (*index)++) {
    if (((KsSessionLink *)ks_session.links->pdata[*index])->launches->len > 0) {
      ks_session_select((*index)++);
      return TRUE;
    }
  }
  return FALSE;
}

void
ks_session_unload(gboolean all)
{
  g_clear_pointer(&ks_link->conveyor, ks_conveyor_free);
  g_ptr_array_set_size(ks_link->launches, 0);
  if (all)
    g_ptr_array_set_size(ks_link->memories, 0);
}

void
ks_session_unload_after(guint index)
{
  for (guint later = ks_session.links->len - 1; later > index; later--) {
    ks_session_select(later);
    ks_session_unload(TRUE);
  }
  ks_session_select(index);
}
