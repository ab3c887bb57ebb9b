/* Private to the OpenCL back end: the worker's one device, and the selected queue and program. */
#pragma once

#include "runner/backends/opencl/loader/ks-cl.h"

typedef struct {
  cl_device_id device;
  cl_context handle;
  cl_command_queue queue;
  char *source, *options;
  cl_program program;
} KsContext;

extern KsContext ks_context;

/* For the KsBackend, which describes them. */
void ks_context_prepare(gboolean cold, guint threads, gboolean is_simulated);
gboolean ks_context_open(const json_t *address, gboolean *is_cpu, GError **error);
json_t *ks_context_describe_abilities(void);
