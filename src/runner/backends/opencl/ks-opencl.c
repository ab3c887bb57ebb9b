/* OpenCL as a KsBackend. The handles are OpenCL's own under other names: a KsDeviceMemory or a
 * KsPinning is a cl_mem, a KsFunction a cl_kernel, and a KsEvent or a KsGate a cl_event. */
#include "runner/backends/opencl/ks-opencl.h"

#include "runner/backends/opencl/ks-compile.h"
#include "runner/backends/opencl/ks-context.h"
#include "runner/backends/opencl/ks-image.h"
#include "runner/backends/opencl/ks-queues.h"
#include "runner/backends/opencl/ks-reflect.h"

#define NVIDIA_BAD_ACCESS (-9999)
#define POLL_MICROSECONDS 200

G_STATIC_ASSERT(CL_SUCCESS == KS_DRIVER_OK);

/* Queues a command in its turn, and gives the status. */
#define ENQUEUE(command, ...)                                                                      \
  G_GNUC_EXTENSION({                                                                               \
    KsOrder order = ks_queues_take_order();                                                        \
    ks_cl.Enqueue##command(ks_context.queue, __VA_ARGS__, order.n_awaited, order.awaited,          \
                           order.end);                                                             \
  })

static const size_t origin[3];

static cl_int
finish(void)
{
  return ks_cl.Finish(ks_context.queue);
}

static KsFault
find_fault(cl_int status)
{
  switch (status) {
  case CL_INVALID_BUFFER_SIZE:
  case CL_MAP_FAILURE:
    return KS_FAULT_SIZE;
  case CL_INVALID_COMMAND_QUEUE:
  case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
  case NVIDIA_BAD_ACCESS:
    return KS_FAULT_STOPPED;
  case CL_OUT_OF_RESOURCES:
    return KS_FAULT_RESOURCES;
  case CL_DEVICE_NOT_AVAILABLE:
    return KS_FAULT_DEVICE;
  default:
    return ks_cl_lacks_memory(status) ? KS_FAULT_MEMORY : KS_FAULT_OTHER;
  }
}

static guint64
ask_largest_allocation(void)
{
  cl_ulong largest = 0;

  ks_cl.GetDeviceInfo(ks_context.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest,
                      NULL);
  return largest;
}

static cl_int
allocate(gsize bytes, gpointer host, KsDeviceMemory **buffer)
{
  cl_mem_flags flags = CL_MEM_READ_WRITE | (host != NULL ? CL_MEM_USE_HOST_PTR : 0);
  cl_int status;

  *buffer = (KsDeviceMemory *)ks_cl.CreateBuffer(ks_context.handle, flags, bytes, host, &status);
  return status;
}

static cl_int
take_part(KsDeviceMemory *whole, gsize offset, gsize bytes, KsDeviceMemory **part)
{
  cl_buffer_region region = {offset, bytes};
  cl_int status;

  *part = (KsDeviceMemory *)ks_cl.CreateSubBuffer((cl_mem)whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                                  &region, &status);
  return status;
}

static void
release_memory(KsDeviceMemory *memory)
{
  ks_cl.ReleaseMemObject((cl_mem)memory);
}

static cl_int
pin(gsize bytes, KsPinning **pinning, gpointer *host)
{
  cl_int status;
  cl_mem buffer = ks_cl.CreateBuffer(ks_context.handle, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                     bytes, NULL, &status);

  *pinning = (KsPinning *)buffer;
  if (status == CL_SUCCESS)
    *host = ks_cl.EnqueueMapBuffer(ks_context.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, NULL, NULL, &status);
  return status;
}

static void
unpin(KsPinning *pinning, gpointer host)
{
  ks_cl.EnqueueUnmapMemObject(ks_context.queue, (cl_mem)pinning, host, 0, NULL, NULL);
  finish();
  ks_cl.ReleaseMemObject((cl_mem)pinning);
}

static cl_int
write_buffer(KsDeviceMemory *buffer, gsize offset, gsize bytes, gconstpointer host, gboolean waits)
{
  return ENQUEUE(WriteBuffer, (cl_mem)buffer, waits, offset, bytes, host);
}

static cl_int
read_buffer(KsDeviceMemory *buffer, gsize offset, gsize bytes, gpointer host, gboolean waits)
{
  return ENQUEUE(ReadBuffer, (cl_mem)buffer, waits, offset, bytes, host);
}

static cl_int
copy_buffer(KsDeviceMemory *to, KsDeviceMemory *from, gsize from_offset, gsize bytes)
{
  return ENQUEUE(CopyBuffer, (cl_mem)from, (cl_mem)to, from_offset, 0, bytes);
}

static cl_int
fill_zeros(KsDeviceMemory *buffer, gsize bytes)
{
  static const guint8 zeros[16];
  gsize pattern = sizeof zeros;

  while (bytes % pattern != 0)
    pattern /= 2;
  return ENQUEUE(FillBuffer, (cl_mem)buffer, zeros, pattern, 0, bytes);
}

static cl_int
write_image(KsDeviceMemory *image, const gsize *region, gconstpointer host)
{
  return ENQUEUE(WriteImage, (cl_mem)image, CL_FALSE, origin, region, 0, 0, host);
}

static cl_int
read_image(KsDeviceMemory *image, const gsize *region, gpointer host)
{
  return ENQUEUE(ReadImage, (cl_mem)image, CL_FALSE, origin, region, 0, 0, host);
}

static cl_int
copy_to_image(KsDeviceMemory *image, const gsize *region, KsDeviceMemory *buffer, gsize offset)
{
  return ENQUEUE(CopyBufferToImage, (cl_mem)buffer, (cl_mem)image, offset, origin, region);
}

static cl_int
copy_from_image(KsDeviceMemory *image, const gsize *region, KsDeviceMemory *buffer, gsize offset)
{
  return ENQUEUE(CopyImageToBuffer, (cl_mem)image, (cl_mem)buffer, origin, region, offset);
}

static KsFunction *
find_function(const char *name, const json_t *signature, GError **error)
{
  g_autofree char *renamed = g_strconcat(KS_POCL_PREFIX, name, NULL);
  cl_int status;
  cl_kernel kernel = ks_cl.CreateKernel(ks_context.program, name, &status);

  if (kernel == NULL)
    kernel = ks_cl.CreateKernel(ks_context.program, renamed, &status);
  return ks_cl_check(status, "clCreateKernel", error) ? (KsFunction *)kernel : NULL;
}

static void
release_function(KsFunction *function)
{
  ks_cl.ReleaseKernel((cl_kernel)function);
}

static cl_int
set_value(KsFunction *function, guint index, gconstpointer value, gsize bytes)
{
  return ks_cl.SetKernelArg((cl_kernel)function, index, bytes, value);
}

static cl_int
set_memory(KsFunction *function, guint index, KsDeviceMemory *memory)
{
  return set_value(function, index, &(cl_mem){(cl_mem)memory}, sizeof(cl_mem));
}

static cl_int
set_local(KsFunction *function, guint index, gsize bytes)
{
  return set_value(function, index, NULL, bytes);
}

static cl_int
launch(KsFunction *function, guint n_axes, const gsize *global, const gsize *local, KsGate *gate,
       KsEvent **event)
{
  if (gate != NULL)
    ks_queues_await((KsEvent *)gate);

  KsOrder order = ks_queues_take_order();
  cl_event queued = NULL;
  cl_int status =
      ks_cl.EnqueueNDRangeKernel(ks_context.queue, (cl_kernel)function, n_axes, NULL, global, local,
                                 order.n_awaited, order.awaited, &queued);

  if (status == CL_SUCCESS && order.end != NULL)
    ks_cl.RetainEvent(*order.end = queued);
  *event = (KsEvent *)queued;
  return status;
}

static cl_ulong
read_stamp(KsEvent *event, cl_profiling_info moment)
{
  cl_ulong stamp = 0;

  ks_cl.GetEventProfilingInfo((cl_event)event, moment, sizeof stamp, &stamp, NULL);
  return stamp;
}

/* It counts down to CL_COMPLETE, and is an error below that. */
static cl_int
read_state(KsEvent *event)
{
  cl_int state = CL_COMPLETE;

  ks_cl.GetEventInfo((cl_event)event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                     NULL);
  return state;
}

static cl_int
read_stamps(KsEvent *event, KsStamps *stamps)
{
  stamps->queued = read_stamp(event, CL_PROFILING_COMMAND_QUEUED);
  stamps->start = read_stamp(event, CL_PROFILING_COMMAND_START);
  stamps->end = read_stamp(event, CL_PROFILING_COMMAND_END);

  cl_int state = read_state(event);
  return MIN(state, CL_SUCCESS);
}

static void
release_event(KsEvent *event)
{
  ks_cl.ReleaseEvent((cl_event)event);
}

static KsGate *
close_gate(void)
{
  return (KsGate *)ks_cl.CreateUserEvent(ks_context.handle, NULL);
}

static void CL_CALLBACK
call_back(cl_event event, cl_int state, void *callback)
{
  ((void (*)(void))callback)();
}

static void
open_gate(KsGate *gate, KsEvent *first, void (*on_running)(void))
{
  if (first != NULL)
    ks_cl.SetEventCallback((cl_event)first, CL_RUNNING, call_back, (void *)on_running);
  ks_cl.SetUserEventStatus((cl_event)gate, CL_COMPLETE);
  ks_cl.ReleaseEvent((cl_event)gate);
  ks_cl.Flush(ks_context.queue);

  /* A runtime may call back late, or never. */
  while (first != NULL && read_state(first) > CL_RUNNING)
    g_usleep(POLL_MICROSECONDS);
}

const KsBackend ks_opencl_backend = {
    .prepare = ks_context_prepare,
    .open = ks_context_open,
    .describe_abilities = ks_context_describe_abilities,
    .finish = finish,

    .find_fault = find_fault,
    .name_status = ks_cl_error_name,
    .no_host_memory = CL_OUT_OF_HOST_MEMORY,
    .allocating_call = "clCreateBuffer",

    .select_program = ks_compile_select,
    .compile = ks_compile_request,
    .read_program = ks_compile_read_program,
    .reflect = ks_reflect,
    .release_program = ks_compile_release,

    .ask_largest_allocation = ask_largest_allocation,
    .allocate = allocate,
    .take_part = take_part,
    .create_image = ks_image_create,
    .check_image = ks_image_check,
    .release_memory = release_memory,
    .pin = pin,
    .unpin = unpin,

    .write = write_buffer,
    .read = read_buffer,
    .copy = copy_buffer,
    .fill_zeros = fill_zeros,
    .write_image = write_image,
    .read_image = read_image,
    .copy_to_image = copy_to_image,
    .copy_from_image = copy_from_image,

    .find_function = find_function,
    .release_function = release_function,
    .set_value = set_value,
    .set_memory = set_memory,
    .set_local = set_local,
    .set_sampler = ks_image_set_sampler,
    .launch = launch,
    .read_stamps = read_stamps,
    .release_event = release_event,

    .select_queue = ks_queues_select,
    .mark = ks_queues_mark,
    .await = ks_queues_await,

    .close_gate = close_gate,
    .open_gate = open_gate,
};
