#include "run/chain/ks-hand-over.h"

#include "model/experiment/ks-chain.h"
#include "run/ks-execute.h"

#include <math.h>

static const KsPlanBuffer *
get_given(const KsHandOver *hand_over)
{
  return hand_over->giver->plan->buffers->pdata[hand_over->given];
}

static const KsPlanBuffer *
find_taken(const KsPrepared *taker, guint *index)
{
  const KsPlanBuffer *buffer =
      ks_plan_find_buffer(taker->plan, ks_link_find_fed(taker->request.experiment)->name);

  return g_ptr_array_find(taker->plan->buffers, buffer, index) ? buffer : NULL;
}

/* A CPU runs CUDA through its OpenCL driver. */
static gboolean
uses_cuda_driver(const KsPrepared *prepared)
{
  return prepared->plan->program->language == KS_LANGUAGE_CUDA &&
         prepared->request.device->kind != KS_DEVICE_CPU;
}

static gboolean
can_meet(const KsHandOver *hand_over)
{
  return get_given(hand_over)->param->kind == KS_PARAM_BUFFER &&
         uses_cuda_driver(hand_over->giver) == uses_cuda_driver(hand_over->taker);
}

static KsArray *
dup_given_bytes(const KsHandOver *hand_over, GError **error)
{
  return ks_fill_to_device(get_given(hand_over),
                           hand_over->giver->outputs->after->pdata[hand_over->given], error);
}

gboolean
ks_hand_over_directly(const KsHandOver *hand_over)
{
  guint index = 0;
  const KsPlanBuffer *given = get_given(hand_over), *taken = find_taken(hand_over->taker, &index);

  if (taken == NULL || !can_meet(hand_over) || given->bytes != taken->bytes)
    return FALSE;

  g_autoptr(KsArray) there = dup_given_bytes(hand_over, NULL),
                     wanted =
                         ks_fill_to_device(taken, hand_over->taker->before->pdata[index], NULL);
  if (there == NULL || wanted == NULL ||
      (there->data != wanted->data && memcmp(there->data, wanted->data, given->bytes) != 0))
    return FALSE;

  /* What a link changes or swaps is copied, so that it can be executed again alone. */
  ks_device_run_feed(hand_over->taker->device_run, index, hand_over->giver_run, hand_over->given,
                     taken->read_only && taken->takes == NULL && given->takes == NULL &&
                         taken->param->kind == KS_PARAM_BUFFER && !taken->param->is_constant);
  return TRUE;
}

static gboolean
is_plain(const KsPlanBuffer *buffer)
{
  return !buffer->param->is_struct && buffer->dtype != KS_FLOAT16 && buffer->lanes != 3;
}

static char *
name_type(KsDtype dtype, gboolean is_cuda)
{
  const KsDtypeInfo *type = ks_dtype_info(dtype);

  if (!is_cuda || type->kind == 'f')
    return g_strdup(type->cl_name);
  return g_strconcat(type->kind == 'u' ? "unsigned " : "signed ",
                     type->cl_name + (type->kind == 'u'), type->size == 8 ? " long" : "", NULL);
}

/* Of the value v, as ks_dtype_write() has it. */
static char *
spell_conversion(const KsPlanBuffer *given, const KsPlanBuffer *taken)
{
  const KsDtypeInfo *from = ks_dtype_info(given->dtype), *to = ks_dtype_info(taken->dtype);
  g_autofree char *low = g_strdup_printf("%.0f", fmax(to->min, fmax(from->min, -0x1p62)));
  g_autofree char *high = g_strdup_printf("%.0f", fmin(to->max, fmin(from->max, 0x1p62)));

  if (taken->conversion == KS_CONVERT_MASK)
    return g_strdup("v < 0 || v > 0");
  if (to->kind == 'f')
    return g_strdup("v");
  return g_strdup_printf("v >= %s ? (To)%s : v > %s ? (To)%s : v == v ? (To)%s : (To)0", high, high,
                         low, from->kind == 'f' ? "rint(v)" : "v", low);
}

/* Of value i, where slices are padded. */
static char *
spell_index(const KsPlanBuffer *buffer)
{
  gsize slice = ks_shape_count(&buffer->shape) / buffer->slices,
        stride = buffer->stride / ks_dtype_size(buffer->dtype);

  if (buffer->slices == 1 || slice == stride)
    return g_strdup("i");
  return g_strdup_printf("i + i / %" G_GSIZE_FORMAT " * %" G_GSIZE_FORMAT, slice, stride - slice);
}

static char *
write_source(const KsPlanBuffer *given, const KsPlanBuffer *taken, gboolean is_cuda)
{
  g_autofree char *from = name_type(given->dtype, is_cuda), *to = name_type(taken->dtype, is_cuda);
  g_autofree char *read = spell_index(given), *written = spell_index(taken),
                  *value = spell_conversion(given, taken);
  const char *space = is_cuda ? "" : "global ";

  return g_strdup_printf("typedef %s To;\n"
                         "%s void convert(%sconst %s *from, %sTo *to, %s n)\n"
                         "{\n"
                         "    size_t i = %s;\n"
                         "    if (i < n) {\n"
                         "        %s v = from[%s];\n"
                         "        to[%s] = (To)(%s);\n"
                         "    }\n"
                         "}\n",
                         to, is_cuda ? "__global__" : "kernel", space, from, space,
                         is_cuda ? "unsigned long long" : "ulong",
                         is_cuda ? "(size_t)blockIdx.x * blockDim.x + threadIdx.x"
                                 : "get_global_id(0)",
                         from, read, written, value);
}

static gsize
count_with_padding(const KsPlanBuffer *buffer)
{
  return buffer->bytes / ks_dtype_size(buffer->dtype);
}

/* In terms of the input's size, so that it shrinks with a slab. */
static char *
spell_count(const KsPlanBuffer *given, gsize count)
{
  return g_strdup_printf("from.count - %" G_GSIZE_FORMAT " + %" G_GSIZE_FORMAT,
                         count_with_padding(given), count);
}

static KsExperiment *
make_converter(const KsPlanBuffer *given, const KsPlanBuffer *taken, gboolean is_cuda)
{
  KsExperiment *experiment = ks_experiment_new();
  KsBuffer *to = ks_experiment_ensure_buffer(experiment, "to");
  KsStep *step = experiment->steps->pdata[0];
  g_autofree char *source = write_source(given, taken, is_cuda);
  g_autofree char *room = spell_count(given, count_with_padding(taken));
  g_autofree char *values = spell_count(given, ks_shape_count(&taken->shape));

  ks_set_string(&experiment->source, source);
  ks_set_string(&experiment->reach, "0");
  ks_buffer_feed(ks_experiment_ensure_buffer(experiment, "from"), KS_PATH_PREVIOUS);
  to->role = KS_ROLE_OUTPUT;
  ks_set_string(&to->shape, room);
  ks_step_set_arg(step, "n", values);
  ks_set_string(&step->global, "roundup(n, 256)");
  ks_set_string(&step->local, "min(256, device.group)");
  return experiment;
}

void
ks_converter_free(KsConverter *converter)
{
  ks_plan_free(converter->planned.plan);
  ks_experiment_free(converter->planned.request.experiment);
  ks_inputs_unref(converter->planned.request.inputs);
  ks_device_run_unref(converter->device_run);
  g_free(converter);
}

gboolean
ks_hand_over_converted(const KsHandOver *hand_over, KsDeviceRun *place, KsConverter **converter,
                       GError **error)
{
  const KsPrepared *taker = hand_over->taker;
  guint index = 0;
  const KsPlanBuffer *given = get_given(hand_over), *taken = find_taken(taker, &index);

  if (taken == NULL || !can_meet(hand_over) || !is_plain(given) || !is_plain(taken) ||
      taken->turned_like != NULL || taken->conversion == KS_CONVERT_RESCALE ||
      ks_shape_count(&given->shape) != ks_shape_count(&taken->shape))
    return TRUE;

  g_autoptr(KsArray) bytes = dup_given_bytes(hand_over, error);
  if (bytes == NULL)
    return FALSE;

  gsize planes = MAX(hand_over->giver->plan->planes, 1);
  g_autoptr(KsArray) flat = ks_array_view(
      bytes, given->dtype, &(KsShape){2, {planes, count_with_padding(given) / planes}});
  g_autoptr(KsData) data = ks_data_new_computed(flat);
  g_autoptr(KsInputs) inputs = ks_inputs_freeze(taker->request.inputs, NULL, data);
  g_autoptr(KsExperiment) experiment = make_converter(given, taken, uses_cuda_driver(taker));
  KsRunRequest request = {experiment,
                          inputs,
                          taker->request.device,
                          taker->request.devices,
                          taker->request.purpose,
                          .ignores_watchdog = TRUE};
  gboolean is_unwidened = FALSE;
  g_autoptr(KsPrepared) prepared =
      ks_prepare_on(&request, place, NULL, &is_unwidened, taker->cancellable, error);

  if (prepared == NULL)
    return FALSE;
  if (!ks_hand_over_directly(
          &(KsHandOver){hand_over->giver, hand_over->giver_run, hand_over->given, prepared}))
    return TRUE;
  if (!ks_execute_unsampled(prepared, error))
    return FALSE;
  if (ks_hand_over_directly(&(KsHandOver){prepared, place, 1, hand_over->taker})) {
    *converter = g_new(KsConverter, 1);
    **converter = (KsConverter){{request, .plan = g_steal_pointer(&prepared->plan)},
                                ks_device_run_ref(place)};
    experiment = NULL;
    inputs = NULL;
    return TRUE;
  }

  /* A new build takes its launch out of the samples. */
  g_autoptr(KsProgram) program = ks_device_run_build(place, experiment, error);
  return program != NULL;
}
