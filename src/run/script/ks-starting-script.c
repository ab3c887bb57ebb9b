#include "run/script/ks-starting-script.h"

#include "model/experiment/ks-chain.h"
#include "model/experiment/ks-examples.h"
#include "run/ks-native-request.h"
#include "run/script/ks-script-values.h"

static char *
read_equivalent(const KsExperiment *experiment)
{
  g_autofree char *example =
      ks_native_is_reference(experiment) ? ks_examples_dup_path(experiment->native) : NULL;
  g_autofree char *folder = example != NULL ? g_path_get_dirname(example) : NULL;
  g_autofree char *path =
      folder != NULL ? g_strconcat(folder, G_DIR_SEPARATOR_S, experiment->native, ".py", NULL)
                     : NULL;
  char *text = NULL;

  return path != NULL && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static gboolean
suits_python(const char *name)
{
  return g_regex_match_simple("^[A-Za-z_]\\w*$", name, 0, 0) && !ks_python_reserves(name);
}

static void
add_comment(GString *text, const char *indent, const char *comment)
{
  g_autofree char *line = g_strdelimit(g_strdup(comment), "\r\n", ' ');

  g_string_append_printf(text, "%s# %s\n", indent, line);
}

static void
add_parameter(GString *text, const char *name)
{
  g_autofree char *plain = g_strconcat(name, "_", NULL);

  if (suits_python(name) || suits_python(plain))
    g_string_append_printf(text, "%s%s", text->str[text->len - 1] == '(' ? "" : ", ",
                           suits_python(name) ? name : plain);
}

static void
add_buffer_comment(GString *text, const KsPlanBuffer *buffer)
{
  g_string_append_printf(text, "    # %s: %s (", buffer->name, ks_dtype_name(buffer->dtype));
  for (guint axis = 0; axis < buffer->shape.n_axes; axis++)
    g_string_append_printf(text, "%s%" G_GSIZE_FORMAT, axis > 0 ? ", " : "",
                           buffer->shape.size[axis]);
  g_string_append(text, buffer->shape.n_axes == 1 ? ",)\n" : ")\n");
}

static gboolean
is_likely_output(const KsPlanBuffer *buffer)
{
  gboolean changes_in_place =
      buffer->role == KS_ROLE_AUTO && !buffer->read_only && buffer->takes == NULL;

  return buffer->likely_role == KS_ROLE_OUTPUT || buffer->likely_role == KS_ROLE_BOTH ||
         changes_in_place;
}

static void
add_kernel(GString *text, const KsPlan *plan)
{
  g_autoptr(json_t) values = ks_script_values_new(plan, NULL);
  g_autoptr(GString) outputs = g_string_new(NULL);
  const char *name;
  json_t *value;

  g_string_append(text, "import numpy as np\n\n\ndef run(");
  json_object_foreach (values, name, value) {
    const KsPlanBuffer *buffer = ks_plan_find_buffer(plan, name);

    if ((buffer == NULL || buffer->likely_role != KS_ROLE_SCRATCH) &&
        !ks_json_get_bool(value, "axis"))
      add_parameter(text, name);
  }
  g_string_append(text, "):\n");
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (buffer->likely_role != KS_ROLE_SCRATCH && buffer->sized)
      add_buffer_comment(text, buffer);
    if (is_likely_output(buffer))
      g_string_append_printf(outputs, "%s\"%s\": %s%s", outputs->len > 0 ? ", " : "", buffer->name,
                             buffer->name, suits_python(buffer->name) ? "" : "_");
  }
  add_comment(text, "\n    ", _("Compute the output here, as you do now."));
  g_string_append_printf(text, "    return {%s}\n", outputs->str);
}

/* The parts of a chain's script, which joins its links' equivalents. */
typedef struct {
  GString *imports, *functions, *calls;
} Joined;

static void
add_once(GString *text, const char *part, const char *end)
{
  g_autofree char *whole = g_strconcat(part, end, NULL);

  if (strstr(text->str, whole) == NULL)
    g_string_append(text, whole);
}

/* An equivalent has its imports and then its functions, with two empty lines before each. */
static void
add_equivalent(const Joined *script, const char *equivalent, const char *name)
{
  g_autoptr(GString) text = g_string_new(equivalent);
  g_autofree char *call = g_strconcat(name, "(", NULL);

  g_string_replace(text, "run(", call, 0);

  g_auto(GStrv) parts = g_strsplit(g_strchomp(text->str), "\n\n\n", -1),
                imports = g_strsplit(parts[0], "\n", -1);
  for (char **line = imports; *line != NULL; line++)
    add_once(script->imports, *line, "\n");
  for (char **function = parts + 1; *function != NULL; function++)
    add_once(script->functions, *function, "\n\n\n");
}

static void
add_call(GString *calls, const char *equivalent, const char *name, const char *fed,
         const char *values)
{
  const char *start = strstr(equivalent, "def run(") + strlen("def run(");
  g_autofree char *list = g_strndup(start, strcspn(start, ")"));
  g_auto(GStrv) parameters = g_strsplit(list, ", ", -1);

  g_string_append_printf(calls, "    data = %s(\n", name);
  for (char **each = parameters; *each != NULL; each++) {
    if (!g_str_equal(*each, fed))
      g_string_append_printf(calls, "        %s[\"%s\"],\n", values, *each);
    else
      g_string_append_printf(calls, "        %s,\n",
                             g_str_equal(fed, "mask") ? "data" : "np.asarray(data, np.float32)");
  }
  g_string_append(calls, "    )\n");
}

/* FALSE if it has no equivalent. */
static gboolean
add_link(const Joined *script, const KsExperiment *link, const char *values)
{
  g_autofree char *title = ks_link_dup_title(link), *equivalent = read_equivalent(link);
  const KsBuffer *fed = ks_link_find_fed(link);

  add_comment(script->calls, "    ", title);
  if (equivalent == NULL || fed == NULL) {
    add_comment(script->calls, "    ", _("Compute the output here, as you do now."));
    return FALSE;
  }

  g_autofree char *name = g_strdelimit(g_strconcat("apply_", link->native, NULL), "-", '_');
  add_equivalent(script, equivalent, name);
  add_call(script->calls, equivalent, name, fed->name, values);
  return TRUE;
}

static gboolean
add_chain(GString *text, const KsExperiment *chain)
{
  g_autoptr(GString) imports = g_string_new("import numpy as np\n"), functions = g_string_new(NULL),
                     calls = g_string_new(NULL), names = g_string_new(KS_SCAN);
  gboolean is_complete = TRUE;

  for (guint i = 0; i < chain->links->len; i++) {
    g_autofree char *values = g_strdup_printf(KS_LINK_VALUES, i + 1);

    g_string_append_printf(names, ", %s", values);
    is_complete &= add_link(&(Joined){imports, functions, calls}, chain->links->pdata[i], values);
  }
  g_string_append_printf(text, "%s\n\n%sdef run(%s):\n    data = " KS_SCAN "\n%s    return data\n",
                         imports->str, functions->str, names->str, calls->str);
  return is_complete;
}

char *
ks_starting_script_new(const KsExperiment *experiment, const KsPlan *plan, gboolean *is_complete)
{
  GString *text = g_string_new(NULL);
  g_autofree char *equivalent = experiment->links == NULL ? read_equivalent(experiment) : NULL;
  gboolean computes = equivalent != NULL;

  add_comment(text, "",
              _("Kernelscope times run(), and compares what it returns with the output."));
  add_comment(text, "",
              _("Arrays are NumPy’s, slowest axis first. Leave out any parameter you like."));
  if (experiment->links != NULL)
    computes = add_chain(text, experiment);
  else if (equivalent != NULL)
    g_string_append(text, equivalent);
  else
    add_kernel(text, plan);
  if (is_complete != NULL)
    *is_complete = computes;
  return g_string_free(text, FALSE);
}
