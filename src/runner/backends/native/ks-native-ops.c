#include "runner/backends/native/ks-native-ops.h"

#include "ipc/ks-channel.h"
#include "runner/backends/native/ks-native.h"
#include "runner/ks-sampling.h"

#include <math.h>

#include <omp.h>

/* In a second. Two threads that share a core change places several times as often. */
#define CROWDED_PREEMPTIONS 25
/* A series that is over sooner has not waited for time slices. */
#define LEAST_SECONDS 0.4

/* One of the native version's buffers. */
typedef struct {
  KsNativeArray *plane; /* in the job */
  KsArray *array;
  gsize slices;
} BoundBuffer;

/* A worker runs one native version, and keeps its memory to the end. */
static struct {
  const KsNative *native;
  KsNativeJob job;
  BoundBuffer buffers[1 + KS_NATIVE_MAX_INPUTS]; /* the output, then the inputs */
  guint n_buffers;
  double timeout;
} session;

static gboolean
fail_to_fit(GError **error)
{
  return ks_fail(error, KS_ERROR_PLAN,
                 _("It does not fit this experiment’s buffers, types or parameters."));
}

static gboolean
bind_buffer(const json_t *buffers, const KsNativeBuffer *wanted, KsNativeArray *plane,
            GError **error)
{
  const json_t *buffer = json_object_get(buffers, wanted->name);
  gsize slices = MAX(ks_json_get_int(buffer, "slices"), 1);
  const json_t *data = json_object_get(buffer, "data");
  KsDtype dtype = (KsDtype)ks_json_get_int(buffer, "dtype");
  KsShape shape;

  if (!ks_shape_from_json(json_object_get(buffer, "shape"), &shape) ||
      ks_json_get_int(buffer, "longest") > G_MAXINT / 2 || dtype != wanted->dtype)
    return fail_to_fit(error);

  KsArray *array = data != NULL && plane != &session.job.out ? ks_array_from_json(data, error)
                                                             : ks_array_new(dtype, &shape, error);
  if (array == NULL)
    return FALSE;
  *plane = (KsNativeArray){{array->data},
                           (int)ks_json_get_int(buffer, "width"),
                           (int)ks_json_get_int(buffer, "height"),
                           (int)ks_json_get_int(buffer, "depth"),
                           array->count / slices};
  session.buffers[session.n_buffers++] = (BoundBuffer){plane, array, slices};
  return TRUE;
}

static gboolean
bind(const json_t *args, GError **error)
{
  const json_t *buffers = json_object_get(args, "buffers"),
               *values = json_object_get(args, "values");
  const KsNative *native = session.native;

  session.n_buffers = 0;
  if (!bind_buffer(buffers, &native->output, &session.job.out, error))
    return FALSE;
  for (guint i = 0; i < KS_NATIVE_MAX_INPUTS && native->inputs[i].name != NULL; i++) {
    if (!bind_buffer(buffers, &native->inputs[i], &session.job.in[i], error))
      return FALSE;
  }
  for (guint i = 0; i < G_N_ELEMENTS(native->values) && native->values[i] != NULL; i++) {
    session.job.values[i] = ks_json_get_number(values, native->values[i]);
    if (isnan(session.job.values[i]))
      return fail_to_fit(error);
  }
  return TRUE;
}

static gboolean
run_slices(void)
{
  for (gsize slice = 0; slice < session.buffers->slices; slice++) {
    for (guint i = 0; i < session.n_buffers; i++) {
      const BoundBuffer *bound = &session.buffers[i];

      if (bound->slices > 1)
        bound->plane->bytes = (guint8 *)bound->array->data +
                              slice * bound->plane->count * ks_dtype_size(bound->array->dtype);
    }
    if (!session.native->run(&session.job))
      return FALSE;
  }
  return TRUE;
}

/* The values that it reads, by name. */
static json_t *
describe_followed(void)
{
  const KsNative *native = session.native;
  json_t *names = json_object();

  for (guint i = 0; i < G_N_ELEMENTS(native->values) && native->values[i] != NULL; i++)
    json_object_set_new(names, native->values[i], json_true());
  return names;
}

json_t *
ks_op_execute_native(const json_t *args, GError **error)
{
  const char *name = ks_json_get_text(args, "name");
  int threads = 0;

  omp_set_num_threads(MIN(omp_get_max_threads(), (int)ks_platform_count_usable_threads()));

  session.native = ks_native_find(name);
  if (session.native == NULL)
    return ks_fail_null(error, KS_ERROR_PLAN, _("There is no native version of “%s”."), name);
  if (!bind(args, error))
    return NULL;

  session.timeout = ks_json_get_number(args, "timeout");
  ks_channel_emit(json_pack("{sb sf}", "executing", TRUE, "timeout", session.timeout));
  double start = ks_now();
#pragma omp parallel reduction(+ : threads)
  threads++;
  if (!run_slices()) {
    fail_to_fit(error);
    return NULL;
  }

  double seconds = ks_now() - start;
  ks_channel_emit(json_pack("{sf}", "timeout", 0.0));
  return json_pack("{sf si so ss so}", "execution", seconds, "threads", threads, "follows",
                   describe_followed(), "output", session.native->output.name, "data",
                   ks_channel_lend(session.buffers->array));
}

static gboolean
take_sample(json_t *sample, GError **error)
{
  double start = ks_now();

  run_slices();

  g_autoptr(json_t) seconds = json_real(ks_now() - start);
  json_object_set(sample, "kernel", seconds);
  json_object_set(sample, "launch", seconds);
  json_object_set(sample, "total", seconds);
  return TRUE;
}

json_t *
ks_op_sample_native(const json_t *args, GError **error)
{
  KsSampling series = KS_SAMPLING_ON_CPU(take_sample);
  guint64 before = ks_platform_count_preemptions();
  double start = ks_now();

  if (!ks_sampling_run(&series, session.timeout, ks_json_get_bool(args, "brief"), error))
    return NULL;

  double count = (double)(ks_platform_count_preemptions() - before);
  return json_pack("{sb}", "crowded",
                   count > CROWDED_PREEMPTIONS * MAX(ks_now() - start, LEAST_SECONDS));
}
