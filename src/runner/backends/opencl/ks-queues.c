#include "runner/backends/opencl/ks-queues.h"

typedef struct {
  cl_command_queue handle;
  cl_event awaited[KS_N_QUEUES]; /* by the next command */
  cl_uint n_awaited;
  cl_event end; /* of the last command, until a mark takes it */
} Queue;

static Queue queues[KS_N_QUEUES], *selected = queues;

KsOrder
ks_queues_take_order(void)
{
  KsOrder order = {selected->n_awaited, selected->n_awaited > 0 ? selected->awaited : NULL,
                   selected->handle != NULL ? &selected->end : NULL};

  selected->n_awaited = 0;
  g_clear_pointer(&selected->end, ks_cl.ReleaseEvent);
  return order;
}

cl_int
ks_queues_select(KsQueue wanted)
{
  cl_int status = CL_SUCCESS;

  if (queues[KS_QUEUE_MAIN].handle == NULL)
    queues[KS_QUEUE_MAIN].handle = ks_context.queue;
  if (queues[wanted].handle == NULL)
    queues[wanted].handle =
        ks_cl.CreateCommandQueue(ks_context.handle, ks_context.device, 0, &status);
  if (status != CL_SUCCESS)
    return status;
  /* These are left only by a command that failed before it was queued. */
  selected->n_awaited = 0;
  selected = &queues[wanted];
  ks_context.queue = selected->handle;
  return status;
}

cl_int
ks_queues_mark(KsEvent **event)
{
  cl_int status = CL_SUCCESS;

  if (selected->end == NULL || selected->n_awaited > 0) {
    KsOrder order = ks_queues_take_order();

    status = ks_cl.EnqueueMarkerWithWaitList(ks_context.queue, order.n_awaited, order.awaited,
                                             &selected->end);
  }
  *event = (KsEvent *)g_steal_pointer(&selected->end);
  return status == CL_SUCCESS ? ks_cl.Flush(ks_context.queue) : status;
}

cl_int
ks_queues_await(KsEvent *mark)
{
  g_assert(selected->n_awaited < G_N_ELEMENTS(selected->awaited));
  selected->awaited[selected->n_awaited++] = (cl_event)mark;
  return CL_SUCCESS;
}
