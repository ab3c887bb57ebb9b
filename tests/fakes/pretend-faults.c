#include "pretend-faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch real;
static long n_launches;

static const char *
get_setting(const char *name)
{
  const char *value = getenv(name);

  return value != NULL ? value : "";
}

static long
get_number(const char *name)
{
  return strtol(get_setting(name), NULL, 10);
}

static int
fails(const char *call)
{
  return strcmp(get_setting("PRETEND_FAILS"), call) == 0;
}

static int
fails_by_now(const char *call)
{
  return fails(call) && n_launches > get_number("PRETEND_AFTER");
}

static cl_int
fail(void)
{
  const char *how = get_setting("PRETEND_STATUS");

  sleep(get_number("PRETEND_DELAY"));
  while (strcmp(how, "hang") == 0)
    pause();
  if (*how != '-') {
    fprintf(stderr, "%s\n", how);
    abort();
  }
  return (cl_int)get_number("PRETEND_STATUS");
}

static cl_int CL_API_CALL
build(cl_program program, cl_uint n_devices, const cl_device_id *devices, const char *options,
      void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
  return fails("build") ? fail()
                        : real.clBuildProgram(program, n_devices, devices, options, notify, data);
}

static cl_int CL_API_CALL
fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
     size_t size, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  return fails("upload") ? fail()
                         : real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset,
                                                    size, n_waits, waits, event);
}

static cl_int CL_API_CALL
launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
       const size_t *global, const size_t *local, cl_uint n_waits, const cl_event *waits,
       cl_event *event)
{
  n_launches++;
  return real.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, n_waits, waits,
                                     event);
}

static cl_int CL_API_CALL
finish(cl_command_queue queue)
{
  return fails_by_now("finish") ? fail() : real.clFinish(queue);
}

static cl_int CL_API_CALL
ask_event(cl_event event, cl_event_info name, size_t size, void *value, size_t *needed)
{
  if (!fails_by_now("event") || name != CL_EVENT_COMMAND_EXECUTION_STATUS)
    return real.clGetEventInfo(event, name, size, value, needed);
  *(cl_int *)value = fail();
  return CL_SUCCESS;
}

static cl_int CL_API_CALL
download(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
         void *host, cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  return fails_by_now("download") ? fail()
                                  : real.clEnqueueReadBuffer(queue, buffer, blocks, offset, size,
                                                             host, n_waits, waits, event);
}

static cl_int CL_API_CALL
ask_clock(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *needed)
{
  const char *clock = get_setting("PRETEND_CLOCK");
  cl_ulong *stamp = value;

  if (strcmp(clock, "none") == 0)
    return CL_PROFILING_INFO_NOT_AVAILABLE;

  cl_int status = real.clGetEventProfilingInfo(event, name, size, value, needed);
  if (strcmp(clock, "constant") == 0)
    *stamp = name - CL_PROFILING_COMMAND_QUEUED;
  else if (*clock != '\0')
    *stamp = (cl_ulong)((double)*stamp * strtod(clock, NULL));
  return status;
}

static cl_int CL_API_CALL
ask_kernel(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
           void *value, size_t *needed)
{
  cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, needed);

  if (name == CL_KERNEL_WORK_GROUP_SIZE && get_number("PRETEND_GROUP") > 0)
    *(size_t *)value = get_number("PRETEND_GROUP");
  return status;
}

void
pretend_faults(cl_icd_dispatch *table)
{
  real = *table;
  table->clBuildProgram = build;
  table->clEnqueueFillBuffer = fill;
  table->clEnqueueNDRangeKernel = launch;
  table->clFinish = finish;
  table->clGetEventInfo = ask_event;
  table->clEnqueueReadBuffer = download;
  table->clGetEventProfilingInfo = ask_clock;
  table->clGetKernelWorkGroupInfo = ask_kernel;
}
