#include "run/ks-native-request.h"

#include "model/experiment/ks-examples.h"
#include "plan/ks-plan.h"

KsDevice *
ks_native_device_new(GPtrArray *devices)
{
  KsDevice *native = ks_device_new();

  ks_foreach (KsDevice, device, devices) {
    if (device->kind == KS_DEVICE_CPU && native->name == NULL)
      native->name = g_strdup(device->name);
  }
  if (native->name == NULL)
    native->name = g_strdup(_("CPU"));
  native->id = g_strdup("native");
  native->runtime = g_strdup(_("native C"));
  native->kind = KS_DEVICE_CPU;
  native->route = KS_ROUTE_NATIVE;
  if (devices->len > 0)
    ks_device_set_host(native, &((KsDevice *)devices->pdata[0])->host);
  native->compute_units = native->host.name != NULL ? native->host.threads : g_get_num_processors();
  return native;
}

gboolean
ks_native_is_reference(const KsExperiment *experiment)
{
  g_autoptr(KsExperiment) example = ks_examples_open(experiment->native);

  return example != NULL && g_str_equal(example->source, experiment->source);
}

static void
add_changed_args(GPtrArray *names, const KsPlanStep *step, const KsStep *typed,
                 const KsStep *original, const json_t *follows)
{
  ks_foreach (KsPlanArg, arg, step->args) {
    const char *name = arg->param->name;

    if (arg->param->kind == KS_PARAM_VALUE && json_object_get(follows, name) == NULL &&
        !g_str_equal(ks_step_get_arg(typed, name), ks_step_get_arg(original, name)) &&
        !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, (gpointer)name);
  }
}

char *
ks_native_dup_ignored(const KsExperiment *experiment, const KsPlan *plan, const json_t *follows)
{
  g_autoptr(KsExperiment) example = ks_examples_open(experiment->native);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);

  if (example == NULL)
    return NULL;
  for (guint i = 0; i < MIN(plan->steps->len, example->steps->len); i++)
    add_changed_args(names, plan->steps->pdata[i], experiment->steps->pdata[i],
                     example->steps->pdata[i], follows);
  ks_foreach (KsSetting, define, experiment->defines) {
    const KsSetting *original = ks_settings_find(example->defines, define->name);

    /* A macro that is there to be tuned must not change the answer. */
    if (original != NULL && !g_str_equal(original->value, define->value) &&
        ks_settings_find(example->tries, define->name) == NULL)
      g_ptr_array_add(names, define->name);
  }
  return names->len > 0 ? g_strjoinv(", ", (GStrv)names->pdata) : NULL;
}

static json_t *
describe_buffer(const KsPlanBuffer *buffer, KsArray *values)
{
  json_int_t width = (json_int_t)ks_shape_get_side(&buffer->slice, 0);
  json_int_t height = (json_int_t)ks_shape_get_side(&buffer->slice, 1);
  json_int_t depth = (json_int_t)ks_shape_get_side(&buffer->slice, 2);

  return json_pack("{sI si so sI sI sI sI so*}", "slices", (json_int_t)buffer->slices, "dtype",
                   (int)buffer->dtype, "shape", ks_shape_to_json(&buffer->shape), "width", width,
                   "height", height, "depth", depth, "longest", MAX(width, MAX(height, depth)),
                   "data", values != NULL ? ks_array_to_json(values) : NULL);
}

/* Steps in time. A kernel that takes several in one launch is told how many. */
static double
count_moments(const KsPlan *plan)
{
  const KsPlanStep *step = plan->steps->pdata[0];
  double sum = 0;

  ks_foreach (KsPlanArg, arg, step->args) {
    if (!g_str_equal(arg->param->name, "moments") || arg->value == NULL ||
        g_bytes_get_size(arg->value) != sizeof(gint32))
      continue;
    for (guint round = 0; round < plan->repeat; round++)
      sum += arg->by_round != NULL ? ((const gint32 *)arg->by_round->data)[round]
                                   : *(const gint32 *)g_bytes_get_data(arg->value, NULL);
    return sum;
  }
  return plan->repeat;
}

/* An argument wins over a parameter of its name, as it is what the kernel was given. */
static json_t *
describe_values(const KsPlan *plan)
{
  json_t *values = json_object();
  GHashTableIter iter;
  gpointer name, number;

  for (g_hash_table_iter_init(&iter, plan->parameters);
       g_hash_table_iter_next(&iter, &name, &number);) {
    json_object_set_new(values, name, ks_json_number(*(double *)number));
    for (guint axis = 0; axis < 3; axis++) {
      g_autofree char *along = g_strdup_printf("%s.%c", (char *)name, "xyz"[axis]);

      json_object_set_new(values, along, ks_json_number(((double *)number)[axis]));
    }
  }
  json_object_set_new(values, "rounds", json_real(count_moments(plan)));
  ks_foreach (KsPlanStep, step, plan->steps) {
    ks_foreach (KsPlanArg, arg, step->args) {
      double value = 0;

      if (arg->param->kind != KS_PARAM_VALUE || arg->value == NULL)
        continue;
      ks_dtype_read(((KsField *)arg->param->fields->pdata[0])->dtype,
                    g_bytes_get_data(arg->value, NULL), 1, &value);
      json_object_set_new(values, arg->param->name, ks_json_number(value));
    }
  }
  return values;
}

json_t *
ks_native_request_new(const KsExperiment *experiment, const KsPlan *plan, GPtrArray *before)
{
  json_t *buffers = json_object();

  for (guint i = 0; i < plan->buffers->len; i++) {
    const KsPlanBuffer *buffer = plan->buffers->pdata[i];

    json_object_set_new(buffers, buffer->name, describe_buffer(buffer, before->pdata[i]));
  }
  return json_pack("{so so so sf}", "name", ks_json_text(experiment->native), "buffers", buffers,
                   "values", describe_values(plan), "timeout", experiment->timeout);
}
