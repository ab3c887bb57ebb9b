#include "run/script/ks-script-values.h"

#include "model/experiment/ks-chain.h"

/* The first of a name wins. Consumes `value`, which may be NULL. */
static void
add(json_t *values, const char *name, json_t *value)
{
  if (json_object_get(values, name) == NULL)
    json_object_set(values, name, value);
  json_decref(value);
}

static json_t *
describe_value(const KsPlanArg *arg)
{
  if (arg->members != NULL && arg->members->len > 0) {
    json_t *members = json_object();

    ks_foreach (KsPlanArg, member, arg->members) {
      const char *dot = strchr(member->param->name, '.');

      add(members, dot != NULL ? dot + 1 : member->param->name, describe_value(member));
    }
    return json_pack("{so}", "members", members);
  }
  if (arg->param->kind != KS_PARAM_VALUE || arg->value == NULL)
    return NULL;

  const KsField *field = arg->param->fields->pdata[0];
  g_autofree char *bytes =
      g_base64_encode(g_bytes_get_data(arg->value, NULL), g_bytes_get_size(arg->value));
  return json_pack("{ss ss si}", "bytes", bytes, "dtype", ks_dtype_name(field->dtype), "lanes",
                   (int)field->lanes);
}

/* A length in millimetres is another number of voxels along each axis. */
static void
add_parameter(json_t *values, const char *name, const double *along)
{
  add(values, name, json_pack("{so}", "number", ks_json_number(along[0])));
  for (guint axis = 0; axis < 3; axis++) {
    g_autofree char *own = g_strdup_printf("%s_%c", name, "xyz"[axis]);

    add(values, own, json_pack("{so sb}", "number", ks_json_number(along[axis]), "axis", TRUE));
  }
}

static GList *
list_parameters(const KsPlan *plan)
{
  return g_list_sort(g_hash_table_get_keys(plan->parameters), (GCompareFunc)strcmp);
}

json_t *
ks_script_values_new(const KsPlan *plan, GPtrArray *before)
{
  json_t *values = json_object();
  g_autoptr(GList) names = list_parameters(plan);

  for (guint i = 0; i < plan->buffers->len; i++) {
    const KsPlanBuffer *buffer = plan->buffers->pdata[i];

    add(values, buffer->name,
        before != NULL && before->pdata[i] != NULL
            ? ks_array_to_json(before->pdata[i])
            : json_pack("{ss so}", "dtype", ks_dtype_name(buffer->dtype), "shape",
                        ks_shape_to_json(&buffer->shape)));
  }
  ks_foreach (KsPlanStep, step, plan->steps) {
    ks_foreach (KsPlanArg, arg, step->args)
      add(values, arg->param->name, describe_value(arg));
  }
  for (GList *name = names; name != NULL; name = name->next)
    add_parameter(values, name->data, g_hash_table_lookup(plan->parameters, name->data));
  if (plan->repeat > 1)
    add(values, "rounds", json_pack("{sI}", "number", (json_int_t)plan->repeat));
  return values;
}

/* In the first link's type, so that both sides compute alike; but a mask has lost the values. */
static KsArray *
get_scan(const KsLinks *links)
{
  const KsPrepared *first = ((KsLinkRun *)ks_links_get_runs(links)->pdata[0])->prepared;
  const KsBuffer *fed = ks_link_find_fed(first->request.experiment);
  const KsPlanBuffer *buffer = fed != NULL ? ks_plan_find_buffer(first->plan, fed->name) : NULL;
  guint index;

  if (buffer != NULL && buffer->conversion != KS_CONVERT_MASK &&
      g_ptr_array_find(first->plan->buffers, buffer, &index) && first->before->pdata[index] != NULL)
    return first->before->pdata[index];
  return ks_links_get_scan(links)->array;
}

static guint
count_owners(const KsLinks *links, const char *parameter)
{
  guint count = 0;

  ks_foreach (KsLinkRun, run, ks_links_get_runs(links))
    count += g_hash_table_contains(run->prepared->plan->parameters, parameter);
  return count;
}

/* All that a link takes, but for what the one before gives it. */
static json_t *
describe_link(const KsPrepared *link)
{
  const KsBuffer *fed = ks_link_find_fed(link->request.experiment);
  json_t *values = ks_script_values_new(link->plan, link->before);

  ks_foreach (KsPlanBuffer, buffer, link->plan->buffers) {
    if (!buffer->read_only || (fed != NULL && g_str_equal(fed->name, buffer->name)))
      json_object_del(values, buffer->name);
  }
  return json_pack("{so}", "members", values);
}

json_t *
ks_script_values_new_for_chain(const KsLinks *links)
{
  json_t *values = json_pack("{so}", KS_SCAN, ks_array_to_json(get_scan(links)));

  ks_foreach (KsLinkRun, run, ks_links_get_runs(links)) {
    const KsPlan *plan = run->prepared->plan;
    g_autoptr(GList) names = list_parameters(plan);

    for (GList *name = names; name != NULL; name = name->next) {
      if (count_owners(links, name->data) == 1)
        add_parameter(values, name->data, g_hash_table_lookup(plan->parameters, name->data));
    }
  }
  for (guint i = 0; i < ks_links_get_runs(links)->len; i++) {
    g_autofree char *name = g_strdup_printf(KS_LINK_VALUES, i + 1);

    add(values, name, describe_link(((KsLinkRun *)ks_links_get_runs(links)->pdata[i])->prepared));
  }
  return values;
}

gboolean
ks_python_reserves(const char *name)
{
  return g_regex_match_simple(
      "^(and|as|assert|async|await|class|def|del|elif|except|finally|from|global|import|in|is|"
      "lambda|nonlocal|not|or|pass|raise|try|with|yield|None|True|False)$",
      name, 0, 0);
}

char *
ks_script_values_list(json_t *values, gboolean are_parameters)
{
  GString *names = g_string_new(NULL);
  const char *name;
  json_t *value;

  json_object_foreach (values, name, value) {
    if (!ks_json_get_bool(value, "axis"))
      g_string_append_printf(names, "%s%s%s", names->len > 0 ? ", " : "", name,
                             are_parameters && ks_python_reserves(name) ? "_" : "");
  }
  return g_string_free(names, FALSE);
}
