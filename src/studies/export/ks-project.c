#include "studies/export/ks-project.h"

#include "studies/export/ks-c-text.h"
#include "studies/export/ks-host-code.h"
#include "studies/export/ks-templates.h"

#define SOURCE_FILE "kernel.cl"
#define MAIN_FILE "main.c"
#define README_FILE "README.md"

static const char *const fixed[] = {"CMakeLists.txt", "meson.build", "host.h",   "host.c",
                                    "compare.c",      "device.c",    "support.c"};

static void
file_free(gpointer data)
{
  KsProjectFile *file = data;

  g_free(file->name);
  g_bytes_unref(file->contents);
  g_free(file);
}

/* Takes both. */
static void
add_file(GPtrArray *files, char *name, GBytes *contents)
{
  g_ptr_array_add(files, g_memdup2(&(KsProjectFile){name, contents}, sizeof(KsProjectFile)));
}

static gboolean
fill_in(const GMatchInfo *match, GString *result, gpointer pairs)
{
  g_autofree char *key = g_match_info_fetch(match, 1);

  for (const char *const *pair = pairs; *pair != NULL; pair += 2) {
    if (g_str_equal(pair[0], key))
      g_string_append(result, pair[1]);
  }
  return FALSE;
}

/* `pairs` has each @KEY@ and then its text. One pass, so that users' text is never a key. */
static void
add_template(GPtrArray *files, const char *name, const char *const *pairs)
{
  g_autofree char *path = g_strdup_printf("/org/kernelscope/Kernelscope/export/%s.in", name);
  g_autoptr(GBytes) template = g_resource_lookup_data(ks_templates_get_resource(), path, 0, NULL);
  g_autoptr(GRegex) key = g_regex_new("@([A-Z]+)@", 0, 0, NULL);
  char *text = g_regex_replace_eval(key, g_bytes_get_data(template, NULL), -1, 0, 0, fill_in,
                                    (gpointer)pairs, NULL);

  add_file(files, g_strdup(name), g_bytes_new_take(text, strlen(text)));
}

static void
add_main(GPtrArray *files, const KsCapture *capture)
{
  g_autofree char *device = ks_c_string(capture->device->cl_name);
  g_autofree char *options = ks_c_string(capture->source->options);
  g_autoptr(GString) tolerance = g_string_new(NULL);
  g_auto(KsHostCode) code;

  ks_host_code_init(&code, capture);
  ks_c_append_numbers(tolerance, KS_FLOAT64, &capture->plan->tolerance, 1);
  add_template(files, MAIN_FILE,
               (const char *[]){"TOLERANCE", tolerance->str, "DEVICE", device, "OPTIONS", options,
                                "TABLES", code.tables->str, "OBJECTS", code.objects->str, "STEPS",
                                code.steps->str, "CHECKS", code.checks->str, "RELEASES",
                                code.releases->str, NULL});
}

static void
add_readme(GPtrArray *files, const KsCapture *capture)
{
  const KsPlanStep *first = capture->plan->steps->pdata[0];
  g_autofree char *kernel = ks_c_remark(first->kernel->name);
  g_autofree char *device = ks_c_remark(capture->device->name);
  g_autoptr(GString) rows = g_string_new(NULL);

  ks_foreach (KsCapturedBuffer, buffer, capture->buffers) {
    g_autofree char *shape = ks_host_describe_buffer(buffer->planned);

    g_string_append_printf(rows, "| `%s` | `%s` | %" G_GSIZE_FORMAT " |", buffer->word, shape,
                           buffer->planned->element);
    if (buffer->input != NULL)
      g_string_append_printf(rows, " `" KS_INPUT_FILE "`", buffer->word);
    if (buffer->expected != NULL)
      g_string_append_printf(rows, " `" KS_EXPECTED_FILE "`", buffer->word);
    g_string_append(rows, " |\n");
  }
  add_template(files, README_FILE,
               (const char *[]){"KERNEL", kernel, "DEVICE", device, "BUFFERS", rows->str, NULL});
}

static GBytes *
share_bytes(KsArray *array)
{
  return g_bytes_new_with_free_func(array->data, ks_array_bytes(array),
                                    (GDestroyNotify)ks_array_unref, ks_array_ref(array));
}

/* A header that could not be read became an #error, which may quote its path. */
static GBytes *
make_source(const KsCapture *capture)
{
  g_autoptr(GRegex) quoted = g_regex_new("^#error \".*(?:(?<![\\w/])/\\w|\\b[A-Z]:['/]).*\"$",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  char *text = g_regex_replace_literal(quoted, capture->source->text, -1, 0,
                                       "#error \"A file is missing here.\"", 0, NULL);

  return g_bytes_new_take(text, strlen(text));
}

GPtrArray *
ks_project_list_names(const KsCapture *capture)
{
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

  ks_foreach (KsCapturedBuffer, buffer, capture->buffers) {
    g_ptr_array_add(names, g_strdup_printf("data/" KS_INPUT_FILE, buffer->word));
    g_ptr_array_add(names, g_strdup_printf("data/" KS_EXPECTED_FILE, buffer->word));
  }
  g_ptr_array_add(names, g_strdup(SOURCE_FILE));
  g_ptr_array_add(names, g_strdup(MAIN_FILE));
  g_ptr_array_add(names, g_strdup(README_FILE));
  for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
    g_ptr_array_add(names, g_strdup(fixed[i]));
  return names;
}

GPtrArray *
ks_project_make_files(const KsCapture *capture)
{
  GPtrArray *files = g_ptr_array_new_with_free_func(file_free);

  ks_foreach (KsCapturedBuffer, buffer, capture->buffers) {
    if (buffer->input != NULL)
      add_file(files, g_strdup_printf("data/" KS_INPUT_FILE, buffer->word),
               share_bytes(buffer->input));
    if (buffer->expected != NULL)
      add_file(files, g_strdup_printf("data/" KS_EXPECTED_FILE, buffer->word),
               share_bytes(buffer->expected));
  }
  add_file(files, g_strdup(SOURCE_FILE), make_source(capture));
  for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
    add_template(files, fixed[i], (const char *[]){NULL});
  add_main(files, capture);
  add_readme(files, capture);
  return files;
}
