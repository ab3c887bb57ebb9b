#include "runner/backends/native/ks-native-ops.h"

#include "ipc/ks-channel.h"
#include "runner/backends/native/ks-native.h"
#include "runner/ks-sampling.h"

#include <math.h>

#include <omp.h>

/* A worker runs one native version, and keeps its memory to the end. */
static struct {
  const KsNative *native;
  KsNativeJob job;
  KsArray *arrays[3];
  gsize slices[3]; /* of each; the job is for the first */
  double timeout;
} session;

static gboolean
fail_to_fit(GError **error)
{
  return ks_fail(error, KS_ERROR_PLAN,
                 _("It does not fit this experiment’s buffers, types or parameters."));
}

static KsArray *
open_buffer(const json_t *buffer, gboolean is_output, KsNativeArray *plane, GError **error)
{
  const json_t *data = json_object_get(buffer, "data");
  KsDtype dtype = (KsDtype)ks_json_get_int(buffer, "dtype");
  KsShape shape;

  if (!ks_shape_from_json(json_object_get(buffer, "shape"), &shape) ||
      ks_json_get_int(buffer, "longest") > G_MAXINT / 2 ||
      dtype != (is_output && session.native->counts ? KS_UINT32 : KS_FLOAT32)) {
    fail_to_fit(error);
    return NULL;
  }

  KsArray *array = data != NULL && !is_output ? ks_array_from_json(data, error)
                                              : ks_array_new(dtype, &shape, error);
  if (array != NULL)
    *plane = (KsNativeArray){array->data, (int)ks_json_get_int(buffer, "width"),
                             (int)ks_json_get_int(buffer, "height"),
                             (int)ks_json_get_int(buffer, "depth"),
                             array->count / MAX(ks_json_get_int(buffer, "slices"), 1)};
  return array;
}

static gboolean
bind(const json_t *args, GError **error)
{
  const json_t *buffers = json_object_get(args, "buffers"),
               *values = json_object_get(args, "values");
  const KsNative *native = session.native;
  const char *names[] = {native->output, native->inputs[0], native->inputs[1]};

  for (guint i = 0; i < G_N_ELEMENTS(names) && names[i] != NULL; i++) {
    session.arrays[i] = open_buffer(json_object_get(buffers, names[i]), i == 0,
                                    i == 0 ? &session.job.out : &session.job.in[i - 1], error);
    if (session.arrays[i] == NULL)
      return FALSE;
    session.slices[i] = ks_json_get_int(json_object_get(buffers, names[i]), "slices");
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
  KsNativeArray *planes[] = {&session.job.out, &session.job.in[0], &session.job.in[1]};

  for (gsize slice = 0; slice < MAX(session.slices[0], 1); slice++) {
    for (guint i = 0; i < G_N_ELEMENTS(planes); i++) {
      if (session.slices[i] > 1)
        planes[i]->data = (gpointer)((float *)session.arrays[i]->data + slice * planes[i]->count);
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
                   describe_followed(), "output", session.native->output, "data",
                   ks_channel_lend(session.arrays[0]));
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

  return ks_sampling_run(&series, session.timeout, ks_json_get_bool(args, "brief"), error)
             ? json_object()
             : NULL;
}
