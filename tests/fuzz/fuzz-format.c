/* Gives any bytes to the reader that FORMAT names. They lie on the heap, not in a mapped file, so
 * that the sanitizer sees a read past their end. */
#include "formats/ks-format.h"
#include "ks-fuzz.h"

/* A reader gives values or says why not: never both, and never neither. */
static void
read_with(const KsDataSource *file, const json_t *options)
{
  g_autoptr(json_t) notes = json_array();
  g_autoptr(GError) error = NULL;
  KsDataSource source = *file;

  source.options = options;
  source.notes = notes;
  g_autoptr(KsArray) array = FORMAT.read(&source, &error);
  g_assert_true((array == NULL) != (error == NULL));
  if (array != NULL) {
    g_assert_cmpuint(array->count, >, 0);
    ks_array_summarize(array);
  }
}

/* Raw binary and tables are steered by options, so the first lines of the input become those. */
static json_t *
make_options(const KsDataSource *file)
{
  g_autofree char *text = g_utf8_make_valid((const char *)file->bytes, (gssize)file->size);
  g_auto(GStrv) names = g_strsplit(FORMAT.options, " ", -1);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  json_t *options = json_object();

  for (guint i = 0; names[i] != NULL && lines[i] != NULL; i++) {
    if (*lines[i] != '\0')
      json_object_set_new(options, names[i], json_string(lines[i]));
  }
  return options;
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
  const KsDataSource file = {.path = "input", .bytes = bytes, .size = size};

  if (size == 0)
    return 0;
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  if (FORMAT.recognize != NULL)
    FORMAT.recognize(&file);
  read_with(&file, NULL);
  if (FORMAT.recognize == NULL) {
    g_autoptr(json_t) options = make_options(&file);

    read_with(&file, options);
  }
  return 0;
}
