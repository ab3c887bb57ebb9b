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

/* A kernel's argument may well be called "in" or "lambda". */
static gboolean
suits_python(const char *name)
{
  return g_regex_match_simple(
      "^(?!(and|as|assert|async|await|class|def|del|elif|except|finally|from|global|import|in|is|"
      "lambda|nonlocal|not|or|pass|raise|try|with|yield|None|True|False)$)[A-Za-z_]\\w*$",
      name, 0, 0);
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

static void
add_chain(GString *text, const KsExperiment *chain)
{
  g_string_append(text, KS_SCAN "):\n");
  add_comment(text, "    ", _("Compute the output here, as you do now."));
  ks_foreach (KsExperiment, link, chain->links) {
    g_autofree char *title = ks_link_dup_title(link), *item = g_strconcat("- ", title, NULL);

    add_comment(text, "    ", item);
  }
  g_string_append(text, "    return " KS_SCAN "\n");
}

char *
ks_starting_script_new(const KsExperiment *experiment, const KsPlan *plan)
{
  GString *text = g_string_new(NULL);
  g_autofree char *equivalent = experiment->links == NULL ? read_equivalent(experiment) : NULL;

  add_comment(text, "",
              _("Kernelscope times run(), and compares what it returns with the output."));
  add_comment(text, "",
              _("Arrays are NumPy’s, slowest axis first. Leave out any parameter you like."));
  if (equivalent != NULL)
    return g_string_free(g_string_append(text, equivalent), FALSE);

  g_string_append(text, "import numpy as np\n\n\ndef run(");
  if (experiment->links != NULL)
    add_chain(text, experiment);
  else
    add_kernel(text, plan);
  return g_string_free(text, FALSE);
}
