#include "runner/ks-launch.h"

#include "runner/ks-clock.h"
#include "runner/ks-memory.h"
#include "runner/ks-session.h"
#include "runner/ks-slices.h"
#include "runner/ks-start.h"
#include "runner/ks-swaps.h"

/* An argument that differs between rounds or slices. */
typedef struct {
  guint index;
  const KsMemory *memory; /* a buffer that swaps, or has slices */
  guchar *by_round;       /* or its values, each of `size` bytes */
  gsize size;
  gboolean is_local; /* the values are sizes */
} ChangingArg;

/* A launch in the queue. */
typedef struct {
  KsLaunch *launch;
  KsEvent *event;
} Queued;

static KsDriverStatus
set_sampler(KsFunction *function, guint index, const json_t *choices)
{
  KsSampler sampler;

  for (guint i = 0; i < KS_SAMPLER_N_SETTINGS; i++)
    sampler.choices[i] = json_integer_value(json_array_get(choices, i));
  return ks_backend->set_sampler(function, index, &sampler);
}

static KsDriverStatus
set_arg(KsFunction *function, guint index, const json_t *arg)
{
  if (json_object_get(arg, "buffer") != NULL) {
    const KsMemory *memory = ks_link->memories->pdata[ks_json_get_int(arg, "buffer")];

    return ks_backend->set_memory(function, index, ks_slices_get_handle(memory, 0));
  }
  if (json_object_get(arg, "sampler") != NULL)
    return set_sampler(function, index, json_object_get(arg, "sampler"));
  if (json_object_get(arg, "local") != NULL)
    return ks_backend->set_local(function, index, ks_json_get_int(arg, "local"));

  gsize size = 0;
  g_autofree guchar *value = g_base64_decode(ks_json_get_text(arg, "value"), &size);
  return ks_backend->set_value(function, index, value, size);
}

static gpointer
decode_rounds(const json_t *description)
{
  gsize size = 0;

  return json_object_get(description, "by_round") != NULL
             ? g_base64_decode(ks_json_get_text(description, "by_round"), &size)
             : NULL;
}

static void
note_if_changing(KsLaunch *launch, guint index, const json_t *arg)
{
  ChangingArg changing = {index, .is_local = json_object_get(arg, "local") != NULL};

  changing.by_round = decode_rounds(arg);
  changing.size = ks_json_get_int(arg, "round_bytes");
  if (json_object_get(arg, "buffer") != NULL)
    changing.memory = ks_link->memories->pdata[ks_json_get_int(arg, "buffer")];
  if (changing.by_round != NULL ||
      (changing.memory != NULL && (changing.memory->takes != NULL || changing.memory->slices > 1)))
    g_array_append_val(launch->changing, changing);
}

gboolean
ks_launch_add(const json_t *description, GError **error)
{
  const json_t *global = json_object_get(description, "global"),
               *local = json_object_get(description, "local"), *arg;
  KsLaunch *launch = g_new0(KsLaunch, 1);
  KsDriverStatus status;
  size_t i;

  g_ptr_array_add(ks_link->launches, launch);
  launch->name = g_strdup(ks_json_get_text(description, "kernel"));
  launch->changing = g_array_new(FALSE, FALSE, sizeof(ChangingArg));
  launch->by_round = decode_rounds(description);
  ks_when_parse(ks_json_get_text(description, "when"), &launch->when);
  launch->tiling = ks_tiling_from_json(json_object_get(description, "widened"));
  launch->n_args = json_array_size(json_object_get(description, "args"));
  launch->n_axes = MIN(json_array_size(global), 3);
  for (i = 0; i < launch->n_axes; i++) {
    launch->global[i] = json_integer_value(json_array_get(global, i));
    launch->local[i] = json_integer_value(json_array_get(local, i));
  }

  const char *name = launch->tiling.lanes > 0
                         ? ks_json_get_text(json_object_get(description, "widened"), "kernel")
                         : launch->name;
  if ((launch->function = ks_backend->find_function(name, json_object_get(description, "signature"),
                                                    error)) == NULL)
    return FALSE;

  json_array_foreach (json_object_get(description, "args"), i, arg) {
    if ((status = set_arg(launch->function, i, arg)) != KS_DRIVER_OK)
      return ks_fail(error, KS_ERROR_OPENCL,
                     _("The driver refused argument %u of %s (%s). Check its type and size."),
                     (guint)i + 1, launch->name, ks_backend->name_status(status));
    note_if_changing(launch, i, arg);
  }
  return TRUE;
}

void
ks_launch_free(KsLaunch *launch)
{
  if (launch->function != NULL)
    ks_backend->release_function(launch->function);
  for (guint i = 0; i < launch->changing->len; i++)
    g_free(g_array_index(launch->changing, ChangingArg, i).by_round);
  g_array_unref(launch->changing);
  g_free(launch->by_round);
  g_free(launch->name);
  g_free(launch);
}

gboolean
ks_launch_finish(KsDriverStatus status, GError **error)
{
  if (status == KS_DRIVER_OK)
    status = ks_backend->finish();
  if (status == KS_DRIVER_OK)
    return TRUE;

  KsFault fault = ks_backend->find_fault(status);
  if (ks_session.has_launched && (fault == KS_FAULT_STOPPED || fault == KS_FAULT_RESOURCES))
    return ks_fail(error, KS_ERROR_CRASHED, "%s, %d", ks_backend->name_status(status), status);
  if (fault == KS_FAULT_MEMORY || fault == KS_FAULT_RESOURCES)
    return ks_fail(error, KS_ERROR_MEMORY,
                   _("The device ran out of memory (%s). Close other programs that use it, or use "
                     "smaller data."),
                   ks_backend->name_status(status));
  return ks_fail(error, KS_ERROR_OPENCL,
                 _("The driver failed (%s, %d). The device may have been reset or removed: run "
                   "again, or choose another device."),
                 ks_backend->name_status(status), status);
}

static gboolean
fail_launch(const KsLaunch *launch, KsDriverStatus status, GError **error)
{
  KsFault fault = ks_backend->find_fault(status);
  gboolean is_devices = fault == KS_FAULT_MEMORY || fault == KS_FAULT_DEVICE;

  /* An earlier launch's fault surfaces at the next call. */
  if (!ks_launch_finish(is_devices ? status : KS_DRIVER_OK, error))
    return FALSE;
  return ks_fail(error, KS_ERROR_OPENCL,
                 _("The driver refused to launch %s (%s). Try smaller groups or blocks, or less "
                   "of their own or of constant memory."),
                 launch->name, ks_backend->name_status(status));
}

static gboolean
add_event_times(const GArray *queue, KsExecution *execution, GError **error)
{
  g_autofree KsStamps *stamps = g_new(KsStamps, queue->len);

  ks_foreach (KsLaunch, launch, ks_link->launches)
    launch->seconds = 0;

  for (guint i = 0; i < queue->len; i++) {
    const Queued *queued = &g_array_index(queue, Queued, i);
    KsDriverStatus status = ks_backend->read_stamps(queued->event, &stamps[i]);

    if (status != KS_DRIVER_OK)
      return ks_launch_finish(status, error);

    double seconds = ks_stamps_get_seconds(&stamps[i]);
    queued->launch->seconds += seconds;
    execution->kernel += seconds;
    execution->longest = MAX(execution->longest, seconds);
    ks_backend->release_event(queued->event);
  }

  execution->by_wall_clock = !ks_clock_check(stamps, queue->len, execution->wall);
  if (execution->by_wall_clock) {
    execution->kernel = execution->wall;
    execution->longest = execution->wall / MAX(ks_link->repeat, 1);
  }
  return TRUE;
}

static KsDriverStatus
set_changing_arg(KsFunction *function, const ChangingArg *arg, gsize round, gsize slice)
{
  KsDriverStatus status = arg->memory != NULL ? ks_slices_enter(arg->memory, slice) : KS_DRIVER_OK;

  if (arg->memory != NULL)
    return status == KS_DRIVER_OK ? ks_backend->set_memory(function, arg->index,
                                                           ks_slices_get_handle(arg->memory, slice))
                                  : status;
  if (arg->is_local)
    return ks_backend->set_local(function, arg->index, ((const guint64 *)arg->by_round)[round]);
  return ks_backend->set_value(function, arg->index, arg->by_round + round * arg->size, arg->size);
}

static KsDriverStatus
prepare_launch(KsLaunch *launch, gsize round, gsize slice)
{
  KsDriverStatus status = KS_DRIVER_OK;

  if (launch->by_round != NULL) {
    memcpy(launch->global, launch->by_round + 6 * round, sizeof launch->global);
    memcpy(launch->local, launch->by_round + 6 * round + 3, sizeof launch->local);
  }
  for (guint i = 0; i < launch->changing->len && status == KS_DRIVER_OK; i++)
    status = set_changing_arg(launch->function, &g_array_index(launch->changing, ChangingArg, i),
                              round, slice);
  return status;
}

static KsDriverStatus
enqueue_tiles(const KsLaunch *launch, KsGate *gate, KsEvent **event)
{
  guint64 work[4] = {1, 1, 1, launch->n_axes}, local[3] = {0},
          tile[4] = {[3] = launch->tiling.shaking};
  gsize n_tiles[3];

  for (guint axis = 0; axis < launch->n_axes; axis++) {
    work[axis] = launch->global[axis];
    local[axis] = launch->local[axis];
  }
  ks_tiling_choose(&launch->tiling, work, local, ks_session.threads, tile);
  for (guint axis = 0; axis < 3; axis++)
    n_tiles[axis] = (work[axis] + tile[axis] - 1) / tile[axis];

  KsDriverStatus status =
      ks_backend->set_value(launch->function, launch->n_args, work, sizeof work);
  if (status == KS_DRIVER_OK)
    status = ks_backend->set_value(launch->function, launch->n_args + 1, tile, sizeof tile);
  if (status == KS_DRIVER_OK)
    status = ks_backend->launch(launch->function, 3, n_tiles, (gsize[]){1, 1, 1}, gate, event);
  return status;
}

static KsDriverStatus
enqueue(const KsLaunch *launch, KsGate *gate, KsEvent **event)
{
  if (launch->tiling.lanes > 0)
    return enqueue_tiles(launch, gate, event);
  return ks_backend->launch(launch->function, launch->n_axes, launch->global,
                            launch->local[0] > 0 ? launch->local : NULL, gate, event);
}

static KsDriverStatus
enqueue_slice(KsLaunch *launch, guint round, gsize slice, gboolean announce, GArray *queue)
{
  Queued queued = {launch};
  KsGate *gate = announce && queue->len == 0 ? ks_start_hold() : NULL;
  KsDriverStatus status = prepare_launch(launch, round, slice);

  if (status == KS_DRIVER_OK)
    status = enqueue(launch, gate, &queued.event);
  ks_start_release(gate, status == KS_DRIVER_OK ? queued.event : NULL);
  if (status != KS_DRIVER_OK)
    return status;

  ks_session.has_launched = TRUE;
  g_array_append_val(queue, queued);
  for (guint i = 0; i < launch->changing->len && status == KS_DRIVER_OK; i++) {
    const KsMemory *memory = g_array_index(launch->changing, ChangingArg, i).memory;

    status = memory != NULL ? ks_slices_leave(memory, slice) : KS_DRIVER_OK;
  }
  return status;
}

static gboolean
enqueue_steps(KsWhen when, guint round, gboolean announce, GArray *queue, GError **error)
{
  ks_foreach (KsLaunch, launch, ks_link->launches) {
    for (gsize slice = 0; launch->when == when && slice < ks_link->slices; slice++) {
      KsDriverStatus status = enqueue_slice(launch, round, slice, announce, queue);

      if (status != KS_DRIVER_OK)
        return fail_launch(launch, status, error);
    }
  }
  return TRUE;
}

void
ks_execution_add(KsExecution *sum, const KsExecution *part)
{
  sum->wall += part->wall;
  sum->kernel += part->kernel;
  sum->longest = MAX(sum->longest, part->longest);
  sum->by_wall_clock |= part->by_wall_clock;
  sum->upload += part->upload;
  sum->download += part->download;
}

gboolean
ks_launch_all(gboolean announce, KsExecution *execution, GError **error)
{
  g_autoptr(GArray) queue =
      g_array_sized_new(FALSE, FALSE, sizeof(Queued), ks_link->repeat * ks_link->launches->len);
  double start = ks_now();

  if (!enqueue_steps(KS_WHEN_BEFORE, 0, announce, queue, error))
    return FALSE;
  for (guint round = 0; round < ks_link->repeat; round++) {
    if (round > 0)
      ks_swaps_turn();
    if (!enqueue_steps(KS_WHEN_EACH_ROUND, round, announce, queue, error))
      return FALSE;
  }
  if (!enqueue_steps(KS_WHEN_AFTER, 0, announce, queue, error) ||
      !ks_launch_finish(KS_DRIVER_OK, error))
    return FALSE;
  *execution = (KsExecution){.wall = ks_now() - start};
  return add_event_times(queue, execution, error);
}

gboolean
ks_launch_round(GError **error)
{
  g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Queued));
  gboolean is_queued = enqueue_steps(KS_WHEN_EACH_ROUND, 0, FALSE, queue, error);

  for (guint i = 0; i < queue->len; i++)
    ks_backend->release_event(g_array_index(queue, Queued, i).event);
  return is_queued;
}
