#include "plan/ks-variant.h"

#include "model/experiment/ks-expr.h"

#define LOCAL_PREFIX "local."

char *
ks_variant_dup_local_name(guint step)
{
  return g_strdup_printf(LOCAL_PREFIX "%u", step + 1);
}

/* From 1; 0 if the experiment has no such step. */
static guint
get_step_number(const KsExperiment *experiment, const char *name)
{
  guint64 number = 0;

  if (g_str_has_prefix(name, LOCAL_PREFIX))
    g_ascii_string_to_unsigned(name + strlen(LOCAL_PREFIX), 10, 1, experiment->steps->len, &number,
                               NULL);
  return (guint)number;
}

static GPtrArray *
get_list(const KsExperiment *experiment, const char *name)
{
  return ks_settings_find(experiment->parameters, name) != NULL ? experiment->parameters
                                                                : experiment->defines;
}

const char *
ks_variant_get(const KsExperiment *experiment, const char *name)
{
  guint step = get_step_number(experiment, name);
  const KsSetting *found = ks_settings_find(get_list(experiment, name), name);

  if (step > 0)
    return ((KsStep *)experiment->steps->pdata[step - 1])->local;
  return found != NULL ? found->value : "";
}

void
ks_variant_apply(KsExperiment *experiment, GPtrArray *setting)
{
  ks_foreach (KsSetting, item, setting) {
    guint step = get_step_number(experiment, item->name);

    if (step > 0)
      ks_set_string(&((KsStep *)experiment->steps->pdata[step - 1])->local, item->value);
    else if (g_str_has_prefix(item->name, LOCAL_PREFIX) ||
             g_str_equal(ks_variant_get(experiment, item->name), item->value))
      continue;
    else if (*item->value == '\0')
      g_ptr_array_remove(experiment->defines, ks_settings_find(experiment->defines, item->name));
    else
      ks_settings_set(get_list(experiment, item->name), item->name, item->value);
  }
}

KsExperiment *
ks_variant_new(const KsExperiment *experiment, GPtrArray *setting)
{
  KsExperiment *variant = ks_experiment_copy(experiment);

  ks_variant_apply(variant, setting);
  return variant;
}

static char *
describe_item(const KsExperiment *experiment, const KsSetting *item)
{
  guint step = get_step_number(experiment, item->name);

  if (step == 0)
    return *item->value != '\0' ? g_strdup_printf("%s = %s", item->name, item->value)
                                : g_strdup_printf(_("%s not set"), item->name);

  g_autoptr(GString) size = g_string_new(NULL);
  const char *rest = item->value;

  for (const char *comma; (comma = ks_expr_find_comma(rest)) != NULL; rest = comma + 1) {
    g_string_append_len(size, rest, comma - rest);
    g_string_append(size, comma[1] == ' ' ? " ×" : ",");
  }
  g_string_append(size, *item->value != '\0' ? rest : _("automatic"));
  if (ks_experiment_get_language(experiment) == KS_LANGUAGE_CUDA)
    return experiment->steps->len > 1 ? g_strdup_printf(_("step %u block %s"), step, size->str)
                                      : g_strdup_printf(_("block %s"), size->str);
  return experiment->steps->len > 1 ? g_strdup_printf(_("step %u local %s"), step, size->str)
                                    : g_strdup_printf(_("local size %s"), size->str);
}

char *
ks_variant_describe(const KsExperiment *experiment, GPtrArray *setting)
{
  GString *text = g_string_new(NULL);

  ks_foreach (KsSetting, item, setting) {
    g_autofree char *part = describe_item(experiment, item);

    g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", part);
  }
  return g_string_free(text, FALSE);
}

static gboolean
holds_the_same(const KsPlanBuffer *buffer, const KsPlanBuffer *original)
{
  if (!g_str_equal(buffer->name, original->name))
    return FALSE;
  if (buffer->role == KS_ROLE_SCRATCH && buffer->fill == KS_FILL_ZEROS)
    return TRUE;
  return buffer->bytes == original->bytes && buffer->dtype == original->dtype &&
         ks_shape_count(&buffer->shape) == ks_shape_count(&original->shape) &&
         buffer->low == original->low && buffer->high == original->high;
}

GPtrArray *
ks_variant_share_data(const KsPlan *plan, const KsPlan *original, GPtrArray *before, GError **error)
{
  g_autoptr(GPtrArray) shared = ks_array_list_new();

  if (plan->buffers->len != original->buffers->len)
    return ks_fail_null(error, KS_ERROR_PLAN, _("This changes which buffers the kernel takes."));
  for (guint i = 0; i < plan->buffers->len; i++) {
    const KsPlanBuffer *first = original->buffers->pdata[i];

    if (!holds_the_same(plan->buffers->pdata[i], first))
      return ks_fail_null(error, KS_ERROR_PLAN,
                          _("This changes the size, type or contents of %s. If it only holds "
                            "partial results, make it a scratch buffer."),
                          first->name);
    g_ptr_array_add(shared, ks_array_ref_if_set(before->pdata[i]));
  }
  return g_steal_pointer(&shared);
}
