#include "run/ks-execute-request.h"

/* A software texture is a buffer, with its sampler built into the kernel. In base64, what stands in
 * that argument's place. */
#define IDLE_INT "AAAAAA=="

static json_t *
describe_arg(const KsPlan *plan, const KsPlanArg *arg, gboolean is_translated)
{
  guint index = 0;

  if (arg->buffer != NULL && g_ptr_array_find(plan->buffers, arg->buffer, &index))
    return json_pack("{si}", "buffer", (int)index);
  if (arg->param->kind == KS_PARAM_SAMPLER)
    return is_translated ? json_pack("{ss}", "value", IDLE_INT)
                         : json_pack("{so}", "sampler", ks_sampler_to_json(&arg->sampler));
  if (arg->value == NULL)
    return json_pack("{sI}", "local", (json_int_t)arg->local_bytes);

  g_autofree char *value =
      g_base64_encode(g_bytes_get_data(arg->value, NULL), g_bytes_get_size(arg->value));
  return json_pack("{ss}", "value", value);
}

/* For each buffer, the index of the one whose memory it gets between rounds; its own for none. */
static json_t *
describe_swaps(const KsPlan *plan)
{
  json_t *swaps = json_array();

  for (guint i = 0; i < plan->buffers->len; i++) {
    guint giver = i;

    g_ptr_array_find(plan->buffers, ((KsPlanBuffer *)plan->buffers->pdata[i])->takes, &giver);
    json_array_append_new(swaps, json_integer(giver));
  }
  return swaps;
}

/* Adds a field's values in each round, if they differ. A pilot or a check makes fewer rounds than
 * there are values, so the worker is told the size of each. */
static json_t *
with_rounds(json_t *description, const GByteArray *by_round, gsize each)
{
  g_autofree char *text = by_round != NULL ? g_base64_encode(by_round->data, by_round->len) : NULL;

  if (text != NULL)
    json_object_update_new(description,
                           json_pack("{ss sI}", "by_round", text, "round_bytes", (json_int_t)each));
  return description;
}

static json_t *
describe_steps(const KsPlan *plan, gboolean is_translated)
{
  json_t *steps = json_array();

  ks_foreach (KsPlanStep, step, plan->steps) {
    json_t *args = json_array(), *global = json_array(), *local = json_array();

    for (guint axis = 0; axis < step->n_axes; axis++) {
      json_array_append_new(global, json_integer((json_int_t)step->global[axis]));
      json_array_append_new(local, json_integer((json_int_t)step->local[axis]));
    }
    ks_foreach (KsPlanArg, arg, step->args)
      json_array_append_new(
          args, with_rounds(describe_arg(plan, arg, is_translated), arg->by_round,
                            arg->value != NULL ? g_bytes_get_size(arg->value) : sizeof(guint64)));

    json_t *description = json_pack(
        "{so ss so so so so*}", "kernel", ks_json_text(step->kernel->name), "when",
        ks_when_key(step->when), "args", args, "global", global, "local", local, "signature",
        step->kernel->language == KS_LANGUAGE_CUDA ? ks_kernel_to_json(step->kernel) : NULL);
    json_array_append_new(
        steps, with_rounds(description, step->by_round, sizeof step->global + sizeof step->local));
  }
  return steps;
}

/* Memory that the kernel may work in: the data's own, unless a file's cache shares that. */
static KsArray *
make_storage(const KsPlanBuffer *buffer, KsArray *values, GError **error)
{
  g_autoptr(KsArray) data = NULL;

  if (values != NULL && (data = ks_fill_to_device(buffer, values, error)) == NULL)
    return NULL;
  if (data != NULL && (buffer->data == NULL || buffer->data->array->data != data->data)) {
    if (!buffer->read_only || buffer->takes != NULL)
      ks_array_summarize(values);
    return g_steal_pointer(&data);
  }

  KsArray *storage = ks_array_new(KS_UINT8, &(KsShape){1, {buffer->bytes}}, error);
  if (storage != NULL && data != NULL)
    ks_array_fill(storage, ks_array_copy_piece, data->data);
  return storage;
}

static json_t *
describe_buffer(const KsPlanBuffer *buffer, KsArray *values, gboolean is_translated,
                gboolean in_place, GPtrArray *lent, GError **error)
{
  KsArray *data = NULL;

  if ((in_place || values != NULL) &&
      (data = in_place ? make_storage(buffer, values, error)
                       : ks_fill_to_device(buffer, values, error)) == NULL)
    return NULL;

  g_ptr_array_add(lent, data);
  return json_pack("{so sI sI sI sI ss sb sb sb so* so*}", "name", ks_json_text(buffer->name),
                   "slices", (json_int_t)buffer->slices, "stride", (json_int_t)buffer->stride,
                   "bytes", (json_int_t)buffer->bytes, "element", (json_int_t)buffer->element,
                   "role", ks_role_key(buffer->role), "read_only", buffer->read_only, "constant",
                   buffer->param->is_constant && buffer->takes == NULL &&
                       buffer->param->language == KS_LANGUAGE_OPENCL,
                   "zeros", values == NULL, in_place ? "storage" : "data",
                   data != NULL ? ks_array_to_json(data) : NULL, "image",
                   buffer->param->kind == KS_PARAM_IMAGE && !is_translated
                       ? ks_fill_describe_image(buffer)
                       : NULL);
}

json_t *
ks_execute_request_new(const KsPlan *plan, const KsDevice *device, GPtrArray *before,
                       gboolean in_place, double timeout, GPtrArray *lent, GError **error)
{
  g_autoptr(json_t) buffers = json_array();
  gboolean is_translated = ks_device_translates(device, plan->program->language);

  for (guint i = 0; i < plan->buffers->len; i++) {
    json_t *buffer = describe_buffer(plan->buffers->pdata[i], before->pdata[i], is_translated,
                                     in_place, lent, error);

    if (buffer == NULL)
      return NULL;
    json_array_append_new(buffers, buffer);
  }
  return json_pack("{sO sI so so si sf}", "buffers", buffers, "slices", (json_int_t)plan->slices,
                   "swaps", describe_swaps(plan), "steps", describe_steps(plan, is_translated),
                   "repeat", (int)plan->repeat, "timeout", timeout);
}

json_t *
ks_execute_request_describe_slab(const KsPlan *slab, guint link)
{
  json_t *bytes = json_array();

  ks_foreach (KsPlanBuffer, buffer, slab->buffers)
    json_array_append_new(bytes, json_integer((json_int_t)buffer->bytes));
  return json_pack("{si so so}", "link", (int)link, "bytes", bytes, "steps",
                   describe_steps(slab, FALSE));
}
