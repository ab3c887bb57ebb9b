/* The queues that work side by side. The commands' own events and wait lists keep their order,
 * since markers and barriers between slabs leave the bus idle. */
#pragma once

#include "runner/backends/opencl/ks-context.h"
#include "runner/ks-backend.h"

/* The last three arguments of a command for the selected queue. */
typedef struct {
  cl_uint n_awaited;
  const cl_event *awaited;
  cl_event *end; /* NULL while there is only one queue */
} KsOrder;

/* To be called for every command, just before it. */
KsOrder ks_queues_take_order(void);

/* For KsBackend. */
cl_int ks_queues_select(KsQueue wanted);
cl_int ks_queues_mark(KsEvent **event);
cl_int ks_queues_await(KsEvent *mark);
