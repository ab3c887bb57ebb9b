/* The "sample" request: repeated, timed executions. */
#include "base/ks-parallel.h"
#include "runner/ks-clock.h"
#include "runner/ks-conveyor.h"
#include "runner/ks-launch.h"
#include "runner/ks-memory.h"
#include "runner/ks-runner.h"
#include "runner/ks-sampling.h"
#include "runner/ks-session.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define WARM_UP_SECONDS 0.05
/* For each of a GPU's series. Its times are steady, and the picture waits for them. */
#define ENOUGH_SECONDS 0.1
#define TRIES_OF_A_CONVEYOR 5
#define STALE_BYTE 0xa5
#define DIGEST_PIECE ((gsize)4 << 20)

/* Above this, a launch's surroundings no longer affect its time, and one series serves for all. */
#define SLOW_KERNEL_SECONDS 0.05

/* What the samples go through, over all links. */
typedef struct {
  KsMemory *memory;
  guint link;
  gboolean is_downloaded; /* an output that the next link takes on the device is not */
} Buffer;

static GArray *buffers;
static double first_kernel_time;
static guint n_own_slabs;    /* of the links that are too large for the device */
static KsConveyor *conveyor; /* for all links at once, where none is that large */
static gboolean overlaps;    /* the series that is being taken */

#define each_buffer(buffer)                                                                        \
  for (Buffer *buffer = (Buffer *)buffers->data;                                                   \
       buffer < (Buffer *)buffers->data + buffers->len && (ks_session_select(buffer->link), TRUE); \
       buffer++)

static void
list_buffers(void)
{
  g_clear_pointer(&buffers, g_array_unref);
  buffers = g_array_sized_new(FALSE, FALSE, sizeof(Buffer), 1);
  first_kernel_time = n_own_slabs = 0;
  ks_each_link {
    first_kernel_time += ks_link->first_kernel_time;
    n_own_slabs += ks_link->conveyor != NULL ? ks_conveyor_count_slabs(ks_link->conveyor) : 0;
    ks_foreach (KsMemory, memory, ks_link->memories) {
      for (guint i = 0; i < buffers->len; i++)
        g_array_index(buffers, Buffer, i).is_downloaded &=
            g_array_index(buffers, Buffer, i).memory != memory->giver;
      g_array_append_vals(buffers,
                          &(Buffer){memory, link_index - 1, ks_memory_is_downloaded(memory)}, 1);
    }
  }
}

static gboolean
is_slow(void)
{
  return first_kernel_time > SLOW_KERNEL_SECONDS || n_own_slabs > 0;
}

/* Waits for each link's queue. A `status` that is an error is the selected link's. */
static gboolean
finish(KsDriverStatus status, GError **error)
{
  const KsBackend *last = NULL;

  if (status != KS_DRIVER_OK)
    return ks_launch_finish(status, error);
  ks_each_link {
    if (ks_backend != last && !ks_launch_finish(KS_DRIVER_OK, error))
      return FALSE;
    last = ks_backend;
  }
  return TRUE;
}

/* Outside the timing. With `uploading`, the inputs are about to be sent anyway. */
static gboolean
restore(gboolean uploading, GError **error)
{
  KsDriverStatus status = KS_DRIVER_OK;

  each_buffer (buffer) {
    KsMemory *memory = buffer->memory;

    if (uploading && ks_memory_is_uploaded(memory))
      ks_memory_stage(memory);
    else if ((memory->changed || memory->takes != NULL) && memory->giver == NULL &&
             (status = ks_memory_restore(memory)) != KS_DRIVER_OK)
      break;
  }
  return finish(status, error);
}

/* Each link in turn, after any copy from the one before it. */
static gboolean
launch_links(KsExecution *all, GError **error)
{
  *all = (KsExecution){0};
  ks_each_link {
    KsExecution own;

    ks_foreach (KsMemory, memory, ks_link->memories) {
      if (memory->giver == NULL || memory->is_shared)
        continue;

      double start = ks_now();
      if (!ks_launch_finish(ks_memory_restore(memory), error))
        return FALSE;
      all->wall += ks_now() - start;
    }
    if (!(ks_link->conveyor == NULL ? ks_launch_all(FALSE, &own, error)
          : overlaps                ? ks_conveyor_overlap(ks_link->conveyor, &own, error)
                                    : ks_conveyor_take_turns(ks_link->conveyor, &own, error)))
      return FALSE;
    ks_execution_add(all, &own);
  }
  return TRUE;
}

static void
record(json_t *sample, const char *key, double seconds)
{
  json_object_set_new(sample, key, json_real(seconds));
}

static void
record_kernel(json_t *sample, const KsExecution *execution)
{
  json_t *steps = json_array();

  ks_each_link {
    ks_foreach (KsLaunch, launch, ks_link->launches)
      json_array_append_new(steps, json_real(launch->seconds));
  }
  /* Our own clock cannot tell the steps apart. */
  if (json_array_size(steps) == 1)
    json_array_set_new(steps, 0, json_real(execution->kernel));
  else if (execution->by_wall_clock)
    json_array_clear(steps);
  if (execution->by_wall_clock)
    json_object_set_new(sample, "by_wall_clock", json_true());
  json_object_set_new(sample, "steps", steps);
  record(sample, "kernel", execution->kernel);
  record(sample, "longest", execution->longest);
}

static gboolean
take_kernel(json_t *sample, GError **error)
{
  KsExecution execution;

  if (!restore(FALSE, error) || !launch_links(&execution, error))
    return FALSE;
  record_kernel(sample, &execution);
  if (ks_session.is_cpu) {
    record(sample, "launch", execution.wall);
    record(sample, "total", execution.wall);
  }
  return TRUE;
}

static gpointer
pinned_side(KsMemory *memory)
{
  return memory->pinned;
}

static gpointer
ordinary_side(KsMemory *memory)
{
  return memory->ordinary;
}

/* Upload, run and download. `marks` gets the time before, between and after them. */
static gboolean
round_trip(gpointer (*host)(KsMemory *), double marks[4], KsExecution *execution, GError **error)
{
  KsDriverStatus status = KS_DRIVER_OK;

  marks[0] = ks_now();
  each_buffer (buffer) {
    if (ks_memory_is_uploaded(buffer->memory) &&
        (status = ks_memory_write(buffer->memory, host(buffer->memory))) != KS_DRIVER_OK)
      break;
  }
  if (!finish(status, error))
    return FALSE;
  marks[1] = ks_now();
  if (!launch_links(execution, error))
    return FALSE;

  /* Reading the events' clocks is our own work, so it is left out. */
  marks[1] += execution->upload;
  marks[2] = marks[1] + execution->wall;
  double resumed = ks_now();
  each_buffer (buffer) {
    if (buffer->is_downloaded &&
        (status = ks_memory_read(buffer->memory, host(buffer->memory))) != KS_DRIVER_OK)
      break;
  }
  if (!finish(status, error))
    return FALSE;
  marks[3] = marks[2] + execution->download + ks_now() - resumed;
  return TRUE;
}

static gboolean
take_total(json_t *sample, GError **error)
{
  KsExecution execution;
  double marks[4];

  if (!restore(TRUE, error) || !round_trip(pinned_side, marks, &execution, error))
    return FALSE;
  record(sample, "upload", marks[1] - marks[0]);
  record(sample, "launch", marks[2] - marks[1]);
  record(sample, "download", marks[3] - marks[2]);
  record(sample, "total", marks[3] - marks[0]);
  if (is_slow())
    record_kernel(sample, &execution);
  return TRUE;
}

static gboolean
take_unpinned(json_t *sample, GError **error)
{
  KsExecution execution;
  double marks[4];

  each_buffer (buffer) {
    if (!ks_memory_use_ordinary(buffer->memory, error))
      return FALSE;
  }
  if (!restore(TRUE, error) || !round_trip(ordinary_side, marks, &execution, error))
    return FALSE;
  record(sample, "unpinned", marks[3] - marks[0]);
  return TRUE;
}

static gboolean
take_overlapped(json_t *sample, GError **error)
{
  KsExecution execution;
  double marks[4] = {0};

  if (!restore(TRUE, error) ||
      !(conveyor != NULL ? ks_conveyor_overlap(conveyor, &execution, error)
                         : round_trip(pinned_side, marks, &execution, error)))
    return FALSE;
  record(sample, "overlapped", conveyor != NULL ? execution.wall : marks[3] - marks[0]);
  return TRUE;
}

typedef struct {
  KsMemory *memory;
  guint8 *conveyed;
  guint64 *digests;
} Digesting;

static gboolean
digest_piece(gsize piece, gpointer data)
{
  const Digesting *job = data;
  gsize start = piece * DIGEST_PIECE, bytes = MIN(DIGEST_PIECE, job->memory->bytes - start);

  job->digests[piece] = XXH3_64bits((guint8 *)job->memory->pinned + start, bytes);
  memset(job->conveyed + start, STALE_BYTE, bytes);
  return TRUE;
}

/* Of what was last downloaded, which is then spoilt, so that it cannot pass for the next. */
static guint64
take_digest(void)
{
  guint64 digest = 0;

  each_buffer (buffer) {
    KsMemory *memory = buffer->memory;
    gsize count = (memory->bytes + DIGEST_PIECE - 1) / DIGEST_PIECE;

    if (!buffer->is_downloaded || memory->pinned == NULL)
      continue;

    g_autofree guint64 *digests = g_new(guint64, count);
    ks_parallel_for(count, digest_piece,
                    &(Digesting){memory, ks_memory_get_conveyed(memory), digests});
    digest = XXH3_64bits_withSeed(digests, count * sizeof *digests, digest);
  }
  return digest;
}

/* After a series of totals. `reply` gets the number of slabs if their outputs are the same, bit for
 * bit. Those of links that are too large have been made in no other way, and the CPU checks them.
 */
static gboolean
sample_overlapped(const json_t *args, double timeout, json_t *reply, GError **error)
{
  static const KsSampling series = {
      take_overlapped, KS_WANTED_SAMPLES, 200, ENOUGH_SECONDS, 5, 0.7, 0.85};
  const json_t *offers = json_object_get(args, "slabs");

  if (n_own_slabs == 0 && json_array_size(offers) == 0)
    return TRUE;

  guint64 expected = take_digest();
  g_autoptr(KsConveyor) chosen =
      n_own_slabs == 0 ? ks_conveyor_choose(offers, is_slow() ? 1 : TRIES_OF_A_CONVEYOR) : NULL;
  if (n_own_slabs == 0 && chosen == NULL)
    return TRUE;

  gboolean matches = chosen == NULL || take_digest() == expected;
  conveyor = chosen;
  overlaps = TRUE;
  gboolean is_done =
      !matches || ks_sampling_run(&series, timeout, ks_json_get_bool(args, "brief"), error);
  overlaps = FALSE;
  conveyor = NULL;
  if (matches && take_digest() == expected)
    json_object_set_new(
        reply, "slabs",
        json_integer(chosen != NULL ? ks_conveyor_count_slabs(chosen) : n_own_slabs));
  else
    json_object_set_new(reply, "slabs_differ", json_true());
  return is_done;
}

static gboolean
sample_unpinned(double timeout, GError **error)
{
  static const KsSampling series = {take_unpinned, 5, 20, 0.05, 0.5, 0.85, 1};

  return first_kernel_time >= 2 || n_own_slabs > 0 ||
         ks_sampling_run(&series, timeout, FALSE, error);
}

/* A sample also restores the buffers, and copies them both ways. */
static double
allow_for_sample(void)
{
  double seconds = 0;

  ks_each_link
    seconds += ks_session.timeout;
  each_buffer (buffer)
    seconds += ks_allow_for_copying(buffer->memory->bytes);
  return seconds;
}

/* What one sample with transfers copies. */
static json_t *
describe_transfers(void)
{
  json_int_t up = 0, down = 0;

  each_buffer (buffer) {
    json_int_t bytes = ks_session.is_cpu ? 0 : (json_int_t)buffer->memory->bytes;

    up += ks_memory_is_uploaded(buffer->memory) ? bytes : 0;
    down += buffer->is_downloaded ? bytes : 0;
  }
  return json_pack("{sI sI}", "bytes_up", up, "bytes_down", down);
}

/* Lets clocks rise and caches fill. For a slow kernel the first run has done that. */
static gboolean
warm_up(GError **error)
{
  g_autoptr(json_t) ignored = json_object();
  double end = ks_now() + WARM_UP_SECONDS;

  while (first_kernel_time < 1 && ks_now() < end) {
    if (!take_kernel(ignored, error))
      return FALSE;
  }
  return TRUE;
}

json_t *
ks_op_sample(const json_t *args, GError **error)
{
  static const KsSampling on_cpu = KS_SAMPLING_ON_CPU(take_kernel);
  static const KsSampling kernel = {take_kernel, KS_WANTED_SAMPLES, 200, ENOUGH_SECONDS, 2, 0, 0.3};
  static const KsSampling total = {take_total, KS_WANTED_SAMPLES, 200, ENOUGH_SECONDS, 5, 0.3, 0.7};
  gboolean brief = ks_json_get_bool(args, "brief");

  list_buffers();
  double timeout = allow_for_sample();
  ks_sampling_announce(timeout);
  if (ks_json_get_bool(args, "unpinned"))
    return sample_unpinned(timeout, error) ? json_object() : NULL;
  /* The first run may have been mostly compiling, which says nothing of the kernel's stamps. */
  ks_clock_doubt();
  if (!warm_up(error))
    return NULL;

  g_autoptr(json_t) reply = describe_transfers();
  if (ks_session.is_cpu || ks_json_get_bool(args, "kernel_only"))
    return ks_sampling_run(&on_cpu, timeout, brief, error) ? g_steal_pointer(&reply) : NULL;
  if ((!is_slow() && !ks_sampling_run(&kernel, timeout, brief, error)) ||
      !ks_sampling_run(&total, timeout, brief, error) ||
      !sample_overlapped(args, timeout, reply, error))
    return NULL;
  return g_steal_pointer(&reply);
}
