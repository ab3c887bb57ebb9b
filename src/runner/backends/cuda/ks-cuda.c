#include "runner/backends/cuda/ks-cuda.h"

#include "runner/backends/cuda/ks-events.h"
#include "runner/backends/cuda/ks-function.h"
#include "runner/backends/cuda/ks-module.h"
#include "runner/backends/cuda/ks-texture.h"

static void
prepare(gboolean cold, guint threads, gboolean is_simulated)
{
  if (cold)
    g_setenv("CUDA_CACHE_DISABLE", "1", TRUE);
}

static gboolean
open_device(const json_t *address, gboolean *is_cpu, GError **error)
{
  const json_t *route = json_object_get(address, "cuda");

  *is_cpu = FALSE;
  return ks_cu_open(route, error) && ks_module_prepare(route, error);
}

static KsDriverStatus
finish(void)
{
  return ks_cu.StreamSynchronize(ks_cu.stream);
}

static KsFault
find_fault(KsDriverStatus status)
{
  switch (status) {
  case KS_CU_OUT_OF_MEMORY:
    return KS_FAULT_MEMORY;
  case 700:         /* an illegal address */
  case 702:         /* the system's time limit */
  case 710:         /* an assert */
  case 714 ... 719: /* the stack, an instruction, an alignment, a jump, or a trap */
    return KS_FAULT_STOPPED;
  case 46:  /* unavailable */
  case 214: /* its memory has a fault */
  case 999: /* unknown, as when it has left the bus */
    return KS_FAULT_DEVICE;
  default:
    return KS_FAULT_OTHER;
  }
}

static guint64
ask_largest_allocation(void)
{
  return G_MAXUINT64;
}

static KsDriverStatus
pin(gsize bytes, KsPinning **pinning, gpointer *host)
{
  return ks_cu.MemHostAlloc(host, bytes, 0);
}

static void
unpin(KsPinning *pinning, gpointer host)
{
  finish();
  ks_cu.MemFreeHost(host);
}

static KsDriverStatus
select_queue(KsQueue wanted)
{
  static KsCuObject *streams[KS_N_QUEUES];
  KsDriverStatus status = KS_DRIVER_OK;

  if (streams[KS_QUEUE_MAIN] == NULL)
    streams[KS_QUEUE_MAIN] = ks_cu.stream;
  if (streams[wanted] == NULL)
    status = ks_cu.StreamCreate(&streams[wanted], 0);
  if (status == KS_DRIVER_OK)
    ks_cu.stream = streams[wanted];
  return status;
}

const KsBackend ks_cuda_backend = {
    .prepare = prepare,
    .open = open_device,
    .describe_abilities = json_object,
    .finish = finish,

    .find_fault = find_fault,
    .name_status = ks_cu_name_status,
    .no_host_memory = KS_CU_OUT_OF_MEMORY,
    .allocating_call = "cuMemAlloc",

    .select_program = ks_module_select,
    .study = ks_module_study,
    .compile = ks_module_compile,
    .read_program = ks_module_read_program,
    .reflect = ks_module_reflect,
    .release_program = ks_module_release,

    .ask_largest_allocation = ask_largest_allocation,
    .allocate = ks_storage_allocate,
    .take_part = ks_storage_take_part,
    .create_image = ks_texture_create_image,
    .check_image = ks_texture_check_image,
    .release_memory = ks_storage_release,
    .pin = pin,
    .unpin = unpin,

    .write = ks_storage_write,
    .read = ks_storage_read,
    .copy = ks_storage_copy,
    .fill_zeros = ks_storage_fill_zeros,
    .write_image = ks_texture_write,
    .read_image = ks_texture_read,
    .copy_to_image = ks_texture_copy_to,
    .copy_from_image = ks_texture_copy_from,

    .find_function = ks_function_find,
    .release_function = ks_function_release,
    .set_value = ks_function_set_value,
    .set_memory = ks_function_set_memory,
    .set_local = ks_function_set_local,
    .set_sampler = ks_function_set_sampler,
    .launch = ks_function_launch,
    .read_stamps = ks_event_read_stamps,
    .release_event = ks_event_release,

    .select_queue = select_queue,
    .mark = ks_event_begin,
    .await = ks_event_await,
};
