#include "runner/ks-conveyor.h"

#include "model/result/ks-result.h"
#include "runner/ks-memory.h"
#include "runner/ks-session.h"

#include <math.h>

/* A slab for each queue, one whose margin the next still needs, and one to bridge delays. */
#define N_LANES 5
G_STATIC_ASSERT(KS_N_QUEUES <= N_LANES);

/* A buffer that crosses the bus. */
typedef struct {
  KsMemory *whole, *lanes[N_LANES];
  gsize plane; /* bytes */
} Port;

struct KsConveyor {
  gsize planes, window, step, reach;
  gboolean are_apart; /* each slab brings its own margins, and stays in one queue */
  guint n_lanes;
  GPtrArray *links;          /* the session's own */
  GPtrArray *lanes[N_LANES]; /* stand-ins for them, each with a slab's buffers and steps */
  GPtrArray *inputs, *outputs;
};

/* In planes of the whole data. */
typedef struct {
  gsize start;
  gsize new_from; /* the slab before has those up to here */
  gsize from, to; /* its results, without the margins */
} Slab;

guint
ks_conveyor_count_slabs(const KsConveyor *self)
{
  return (self->planes - self->window + self->step - 1) / self->step + 1;
}

/* All are of one size, so the last begins early. */
static gsize
find_start(const KsConveyor *self, guint index)
{
  return MIN(index * self->step, self->planes - self->window);
}

static Slab
locate(const KsConveyor *self, guint index)
{
  gsize start = find_start(self, index), end = start + self->window;
  gsize last_end = index > 0 ? find_start(self, index - 1) + self->window : 0;

  return (Slab){start, self->are_apart ? start : last_end, index > 0 ? last_end - self->reach : 0,
                end == self->planes ? end : end - self->reach};
}

static guint
find_selected(void)
{
  guint index = 0;

  g_ptr_array_find(ks_session.links, ks_link, &index);
  return index;
}

static void
leave_lane(const KsConveyor *self, guint selected)
{
  ks_session.links = self->links;
  ks_session_select(selected);
}

static gboolean
load_link(const KsSessionLink *whole, const json_t *description, GError **error)
{
  const json_t *item;
  size_t i;

  ks_backend = ks_link->backend = whole->backend;
  ks_backend->select_program(find_selected());
  ks_link->repeat = ks_link->slices = 1;
  json_array_foreach (json_object_get(description, "bytes"), i, item) {
    g_autoptr(json_t) layout = json_copy(((KsMemory *)whole->memories->pdata[i])->layout);

    json_object_set(layout, "bytes", (json_t *)item);
    json_object_del(layout, "storage");
    json_object_del(layout, "stays_on_host");
    if (ks_memory_new(layout, error) == NULL)
      return FALSE;
  }
  json_array_foreach (json_object_get(description, "steps"), i, item) {
    if (!ks_launch_add(item, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_handed_on(const KsConveyor *self, const KsMemory *memory)
{
  ks_foreach (KsSessionLink, link, self->links) {
    ks_foreach (KsMemory, other, link->memories) {
      if (other->giver == memory)
        return TRUE;
    }
  }
  return FALSE;
}

static void
add_ports(KsConveyor *self, guint link)
{
  GPtrArray *memories = ((KsSessionLink *)self->links->pdata[link])->memories;

  for (guint i = 0; i < memories->len; i++) {
    Port port = {memories->pdata[i]};

    if (port.whole->role == KS_ROLE_SCRATCH || port.whole->giver != NULL ||
        is_handed_on(self, port.whole))
      continue;
    port.plane = port.whole->bytes / self->planes;
    for (guint lane = 0; lane < self->n_lanes; lane++)
      port.lanes[lane] = ((KsSessionLink *)self->lanes[lane]->pdata[link])->memories->pdata[i];
    g_ptr_array_add(port.whole->read_only ? self->inputs : self->outputs,
                    g_memdup2(&port, sizeof port));
  }
}

KsConveyor *
ks_conveyor_new(const json_t *description, GError **error)
{
  g_autoptr(KsConveyor) self = g_new(KsConveyor, 1);
  const json_t *links = json_object_get(description, "links"), *link;
  guint selected = find_selected();
  gboolean is_loaded = TRUE, are_apart = ks_json_get_bool(description, "apart");
  size_t i;

  *self = (KsConveyor){ks_json_get_int(description, "planes"),
                       ks_json_get_int(description, "window"),
                       ks_json_get_int(description, "step"),
                       ks_json_get_int(description, "reach"),
                       are_apart,
                       are_apart ? KS_N_QUEUES : N_LANES,
                       ks_session.links,
                       .inputs = g_ptr_array_new_with_free_func(g_free),
                       .outputs = g_ptr_array_new_with_free_func(g_free)};
  for (guint lane = 0; lane < self->n_lanes; lane++) {
    ks_session.links = self->lanes[lane] = g_ptr_array_new();
    json_array_foreach (links, i, link) {
      ks_session_select(ks_json_get_int(link, "link"));
      is_loaded =
          is_loaded && load_link(self->links->pdata[ks_json_get_int(link, "link")], link, error);
    }
  }
  leave_lane(self, selected);
  if (!is_loaded)
    return NULL;
  json_array_foreach (links, i, link)
    add_ports(self, ks_json_get_int(link, "link"));
  return g_steal_pointer(&self);
}

void
ks_conveyor_free(KsConveyor *self)
{
  guint selected = find_selected();

  for (guint lane = 0; lane < self->n_lanes; lane++) {
    ks_session.links = self->lanes[lane];
    for (guint i = ks_session.links->len; i-- > 0;) {
      ks_session_select(i);
      g_ptr_array_unref(ks_link->launches);
      g_ptr_array_unref(ks_link->memories);
      g_free(ks_link);
    }
    g_ptr_array_unref(self->lanes[lane]);
  }
  leave_lane(self, selected);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->outputs);
  g_free(self);
}

/* Keeps the first failure in `status`, and makes no call after it. */
#define TRY(call) (status = status == KS_DRIVER_OK ? (call) : status)

static KsDriverStatus
upload(const KsConveyor *self, guint index)
{
  Slab slab = locate(self, index);
  KsDriverStatus status = KS_DRIVER_OK;

  ks_foreach (Port, port, self->inputs)
    TRY(ks_backend->write(
        port->lanes[index % self->n_lanes]->handle, (slab.new_from - slab.start) * port->plane,
        (slab.start + self->window - slab.new_from) * port->plane,
        (char *)ks_memory_get_conveyed(port->whole) + slab.new_from * port->plane, FALSE));
  return status;
}

/* From the slab before, so that nothing crosses the bus twice. */
static KsDriverStatus
copy_margins(const KsConveyor *self, guint index)
{
  Slab slab = locate(self, index);
  KsDriverStatus status = KS_DRIVER_OK;

  if (slab.new_from == slab.start)
    return status;
  ks_foreach (Port, port, self->inputs)
    TRY(ks_backend->copy(port->lanes[index % self->n_lanes]->handle,
                         port->lanes[(index - 1) % self->n_lanes]->handle,
                         (slab.start - find_start(self, index - 1)) * port->plane,
                         (slab.new_from - slab.start) * port->plane));
  return status;
}

static KsDriverStatus
download(const KsConveyor *self, guint index)
{
  Slab slab = locate(self, index);
  KsDriverStatus status = KS_DRIVER_OK;

  ks_foreach (Port, port, self->outputs)
    TRY(ks_backend->read(
        port->lanes[index % self->n_lanes]->handle, (slab.from - slab.start) * port->plane,
        (slab.to - slab.from) * port->plane,
        (char *)ks_memory_get_conveyed(port->whole) + slab.from * port->plane, FALSE));
  return status;
}

static gboolean
check(KsDriverStatus status, GError **error)
{
  return status == KS_DRIVER_OK || ks_launch_finish(status, error);
}

static gboolean
time_link(const KsSessionLink *whole, KsExecution *sum, GError **error)
{
  KsExecution own;

  if (!ks_launch_all(FALSE, &own, error))
    return FALSE;
  ks_execution_add(sum, &own);
  for (guint i = 0; i < whole->launches->len; i++)
    ((KsLaunch *)whole->launches->pdata[i])->seconds +=
        ((KsLaunch *)ks_link->launches->pdata[i])->seconds;
  return TRUE;
}

/* With `sum`, it waits for each link, and adds its times. */
static gboolean
compute(const KsConveyor *self, guint index, KsExecution *sum, GError **error)
{
  guint selected = find_selected();
  gboolean is_queued = check(copy_margins(self, index), error);

  ks_session.links = self->lanes[index % self->n_lanes];
  ks_each_link {
    ks_foreach (KsMemory, memory, ks_link->memories)
      is_queued = is_queued && (memory->giver == NULL || check(ks_memory_restore(memory), error));
    is_queued =
        is_queued && (sum != NULL ? time_link(self->links->pdata[link_index - 1], sum, error)
                                  : ks_launch_round(error));
  }
  leave_lane(self, selected);
  return is_queued;
}

/* `marks` has the end of each slab's work in each queue. */
static gboolean
queue_slab(const KsConveyor *self, guint index, KsEvent *(*marks)[KS_N_QUEUES], GError **error)
{
  KsDriverStatus status = ks_backend->select_queue(KS_QUEUE_UP);

  /* The lane's last input has then served its own slab, and the next one's margin. */
  if (index >= N_LANES)
    TRY(ks_backend->await(marks[index - N_LANES + 1][KS_QUEUE_MAIN]));
  TRY(upload(self, index));
  TRY(ks_backend->mark(&marks[index][KS_QUEUE_UP]));

  TRY(ks_backend->select_queue(KS_QUEUE_MAIN));
  TRY(ks_backend->await(marks[index][KS_QUEUE_UP]));
  if (index >= N_LANES)
    TRY(ks_backend->await(marks[index - N_LANES][KS_QUEUE_DOWN]));
  if (!check(status, error) || !compute(self, index, NULL, error))
    return FALSE;
  TRY(ks_backend->mark(&marks[index][KS_QUEUE_MAIN]));

  TRY(ks_backend->select_queue(KS_QUEUE_DOWN));
  TRY(ks_backend->await(marks[index][KS_QUEUE_MAIN]));
  TRY(download(self, index));
  TRY(ks_backend->mark(&marks[index][KS_QUEUE_DOWN]));
  return check(status, error);
}

/* A lane has a queue to itself, so there is nothing to wait for. The mark sends the work off. */
static gboolean
queue_slab_apart(const KsConveyor *self, guint index, KsEvent *(*marks)[KS_N_QUEUES],
                 GError **error)
{
  KsDriverStatus status = ks_backend->select_queue(index % KS_N_QUEUES);

  TRY(upload(self, index));
  if (!check(status, error) || !compute(self, index, NULL, error))
    return FALSE;
  TRY(download(self, index));
  TRY(ks_backend->mark(&marks[index][KS_QUEUE_DOWN]));
  return check(status, error);
}

gboolean
ks_conveyor_overlap(KsConveyor *self, KsExecution *execution, GError **error)
{
  guint count = ks_conveyor_count_slabs(self);
  g_autofree KsEvent *(*marks)[KS_N_QUEUES] = g_malloc0_n(count, sizeof *marks);
  gboolean is_done = TRUE;
  double start = ks_now();

  for (guint i = 0; is_done && i < count; i++)
    is_done = (self->are_apart ? queue_slab_apart : queue_slab)(self, i, marks, error);
  for (guint queue = 0; is_done && queue < KS_N_QUEUES; queue++)
    is_done = ks_launch_finish(ks_backend->select_queue(queue), error);
  *execution = (KsExecution){.wall = ks_now() - start};

  ks_backend->select_queue(KS_QUEUE_MAIN);
  for (guint i = 0; i < count * KS_N_QUEUES; i++) {
    if (marks[i / KS_N_QUEUES][i % KS_N_QUEUES] != NULL)
      ks_backend->release_event(marks[i / KS_N_QUEUES][i % KS_N_QUEUES]);
  }
  return is_done;
}

static gboolean
time_transfer(KsDriverStatus (*transfer)(const KsConveyor *, guint), const KsConveyor *self,
              guint index, double *seconds, GError **error)
{
  double start = ks_now();
  gboolean is_done = ks_launch_finish(transfer(self, index), error);

  *seconds += ks_now() - start;
  return is_done;
}

gboolean
ks_conveyor_take_turns(KsConveyor *self, KsExecution *execution, GError **error)
{
  *execution = (KsExecution){0};
  ks_foreach (KsLaunch, launch, ks_link->launches)
    launch->seconds = 0;
  for (guint i = 0; i < ks_conveyor_count_slabs(self); i++) {
    if (!time_transfer(upload, self, i, &execution->upload, error) ||
        !compute(self, i, execution, error) ||
        !time_transfer(download, self, i, &execution->download, error))
      return FALSE;
  }
  return TRUE;
}

/* Infinite if it fails. The median, since the bus is now and then much quicker for one try. */
static double
try_conveyor(KsConveyor *candidate, guint n_tries)
{
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
  KsSamples tries = {values};

  for (guint i = 0; i < n_tries; i++) {
    KsExecution execution;

    if (!ks_conveyor_overlap(candidate, &execution, NULL))
      return INFINITY;
    ks_samples_add(&tries, execution.wall);
  }
  return tries.median;
}

KsConveyor *
ks_conveyor_choose(const json_t *offers, guint n_tries)
{
  KsConveyor *best = NULL;
  double least = INFINITY;
  const json_t *offer;
  size_t i;

  json_array_foreach (offers, i, offer) {
    g_autoptr(KsConveyor) candidate = ks_conveyor_new(offer, NULL);
    double seconds = candidate != NULL ? try_conveyor(candidate, n_tries) : INFINITY;

    if (seconds < least) {
      KsConveyor *loser = best;

      least = seconds;
      best = candidate;
      candidate = loser;
    }
  }
  return best;
}
