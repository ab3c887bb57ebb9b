/* The "execute" request: a link's first run with these values. It is timed, checked against the
 * guards, and shows which buffers the kernels write. Only what a host program would also do is
 * charged to it. */
#include "array/ks-peek.h"
#include "ipc/ks-channel.h"
#include "ipc/ks-worker.h"
#include "runner/ks-conveyor.h"
#include "runner/ks-guards.h"
#include "runner/ks-launch.h"
#include "runner/ks-runner.h"
#include "runner/ks-sampling.h"
#include "runner/ks-session.h"
#include "runner/ks-swaps.h"

typedef struct {
  double pinning, execution;
  guint64 bytes_up, bytes_down;
} Bill;

/* Whatever has contents is an input until the run shows otherwise. */
static gboolean
starts_as_input(const KsMemory *memory)
{
  return memory->role == KS_ROLE_AUTO
             ? memory->read_only || memory->initial != NULL
             : memory->role == KS_ROLE_INPUT || memory->role == KS_ROLE_BOTH;
}

/* A later request gets the memory of the last, as far as their buffers are alike. */
static gboolean
set_up_buffers(const json_t *args, GError **error)
{
  const json_t *buffers = json_object_get(args, "buffers"), *item;
  GPtrArray *memories = ks_link->memories;
  size_t i = 0;

  while (i < memories->len && ks_memory_fits(memories->pdata[i], json_array_get(buffers, i)) &&
         (i > 0 || memories->len == json_array_size(buffers)))
    i++;
  if (i < memories->len) {
    ks_session_unload_after(ks_json_get_int(args, "link"));
    g_ptr_array_set_size(memories, (int)i);
  }

  json_array_foreach (buffers, i, item) {
    if (i < memories->len ? !ks_memory_rebind(memories->pdata[i], item, error)
                          : ks_memory_new(item, error) == NULL)
      return FALSE;

    KsMemory *memory = memories->pdata[i];
    if (!ks_session.is_cpu && memory->storage == NULL && memory->role != KS_ROLE_SCRATCH &&
        memory->pinned == NULL && !memory->stays_on_host &&
        !(memory->giver != NULL && memory->read_only) && !ks_memory_pin(memory, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
set_up(const json_t *args, Bill *bill, GError **error)
{
  const json_t *item;
  size_t i;

  ks_session_select(ks_json_get_int(args, "link"));
  ks_session_unload(FALSE);
  ks_link->repeat = ks_json_get_int(args, "repeat");
  ks_link->slices = MAX(ks_json_get_int(args, "slices"), 1);
  ks_session.timeout = ks_json_get_number(args, "timeout");

  double start = ks_now();
  if (!set_up_buffers(args, error))
    return FALSE;
  bill->pinning = ks_session.is_cpu ? 0 : ks_now() - start;

  ks_swaps_set(json_object_get(args, "swaps"));
  json_array_foreach (json_object_get(args, "steps"), i, item) {
    if (!ks_launch_add(item, error))
      return FALSE;
  }
  return json_object_get(args, "slabs") == NULL ||
         (ks_link->conveyor = ks_conveyor_new(json_object_get(args, "slabs"), error)) != NULL;
}

static gboolean
upload(KsMemory *memory, Bill *bill, GError **error)
{
  gboolean was_intact = memory->is_intact && memory->takes == NULL;

  memory->is_intact = memory->read_only && memory->takes == NULL && memory->giver == NULL;
  if (was_intact)
    return TRUE;
  if (memory->pinned == NULL || memory->giver != NULL || !starts_as_input(memory))
    return ks_launch_finish(ks_memory_restore(memory), error);

  ks_memory_stage(memory);
  double start = ks_now();
  if (!ks_launch_finish(ks_memory_write(memory, memory->pinned), error))
    return FALSE;
  bill->execution += ks_now() - start;
  bill->bytes_up += memory->bytes;
  return TRUE;
}

static void
settle_role(KsMemory *memory)
{
  /* Zeros that stay zeros may be a true answer, so a buffer that could be written is an output. */
  if (memory->role == KS_ROLE_AUTO)
    memory->role = !starts_as_input(memory) ? KS_ROLE_OUTPUT
                   : memory->changed        ? KS_ROLE_BOTH
                                            : KS_ROLE_INPUT;
}

/* New memory is had much faster by all cores than by the one that a driver copies with. */
static gboolean
claim_piece(KsArray *array, gsize start, gsize count, gpointer unused)
{
  return TRUE;
}

/* Reads the buffer back to see whether it changed. `kept` gets it if it is an output. */
static gboolean
download(KsMemory *memory, Bill *bill, KsArray **kept, GError **error)
{
  g_autoptr(KsArray) copy = memory->storage != NULL
                                ? ks_array_ref(memory->storage)
                                : ks_array_new(KS_UINT8, &(KsShape){1, {memory->bytes}}, error);

  if (copy == NULL)
    return FALSE;

  gpointer host = memory->pinned != NULL ? memory->pinned : copy->data;
  if (memory->pinned == NULL && memory->storage == NULL)
    ks_array_fill(copy, claim_piece, NULL);

  double start = ks_now();
  if (!ks_launch_finish(ks_memory_read(memory, host), error))
    return FALSE;
  double seconds = ks_now() - start;

  memory->changed = ks_memory_differs(memory, host);
  settle_role(memory);
  if (!ks_memory_is_downloaded(memory))
    return TRUE;
  if (memory->pinned != NULL) {
    ks_array_fill(copy, ks_array_copy_piece, host);
    bill->execution += seconds;
    bill->bytes_down += memory->bytes;
  }
  *kept = g_steal_pointer(&copy);
  return TRUE;
}

/* To the plane that the request wants of it, if any. */
static gboolean
narrow(KsArray **kept, const json_t *description, GError **error)
{
  KsPeek peek;

  if (*kept == NULL ||
      !ks_peek_from_json(json_object_get(description, "peek"), ks_array_bytes(*kept), &peek))
    return TRUE;

  g_autoptr(KsArray) whole = *kept;
  return (*kept = ks_peek_gather(&peek, whole, error)) != NULL;
}

static json_t *
describe_output(const KsMemory *memory, KsArray *kept)
{
  if (kept == NULL)
    return NULL;
  return memory->storage != NULL ? json_integer(memory->storage_index) : ks_channel_lend(kept);
}

/* A kernel may have wrecked its runtime, which then never answers. So the parent's clock keeps
 * running, with room for the bytes that are about to be copied. */
static void
announce_copy(guint64 bytes)
{
  ks_channel_emit(
      json_pack("{sb sf}", "copying", TRUE, "timeout",
                MAX(ks_session.timeout, KS_ANSWER_SECONDS) + ks_allow_for_copying(bytes)));
}

static json_t *
collect(const json_t *args, Bill *bill, GError **error)
{
  g_autoptr(json_t) buffers = json_array();
  gboolean looks_at_scratch = !ks_json_get_bool(args, "hurries");

  announce_copy(0);
  if (!ks_guards_check(error))
    return NULL;
  ks_foreach (KsMemory, memory, ks_link->memories) {
    g_autoptr(KsArray) kept = NULL;

    announce_copy(memory->bytes);
    if (memory->read_only && !ks_memory_is_downloaded(memory))
      settle_role(memory);
    else if (memory->role == KS_ROLE_SCRATCH && (!looks_at_scratch || memory->stays_on_host))
      memory->changed = TRUE;
    else if (!download(memory, bill, &kept, error) ||
             !narrow(&kept,
                     json_array_get(json_object_get(args, "buffers"), json_array_size(buffers)),
                     error))
      return NULL;
    json_array_append_new(buffers,
                          json_pack("{ss sb so*}", "role", ks_role_key(memory->role), "changed",
                                    memory->changed, "data", describe_output(memory, kept)));
  }
  return g_steal_pointer(&buffers);
}

json_t *
ks_op_execute(const json_t *args, GError **error)
{
  KsExecution execution;
  Bill bill = {0};

  if (!set_up(args, &bill, error))
    return NULL;
  ks_foreach (KsMemory, memory, ks_link->memories) {
    if (!upload(memory, &bill, error))
      return NULL;
  }
  if (!(ks_link->conveyor != NULL ? ks_conveyor_overlap(ks_link->conveyor, &execution, error)
                                  : ks_launch_all(TRUE, &execution, error)))
    return NULL;
  if (ks_link->conveyor != NULL)
    execution.kernel = execution.wall;
  ks_link->first_kernel_time = execution.kernel;
  bill.execution += execution.wall;

  json_t *buffers = collect(args, &bill, error);
  if (buffers == NULL)
    return NULL;
  return json_pack("{so sf sf sf sI sI}", "buffers", buffers, "kernel", execution.kernel, "pinning",
                   bill.pinning, "execution", bill.execution, "bytes_up", (json_int_t)bill.bytes_up,
                   "bytes_down", (json_int_t)bill.bytes_down);
}
