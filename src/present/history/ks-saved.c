#include "present/history/ks-saved.h"

#include "base/ks-locale.h"
#include "model/result/ks-result-json.h"
#include "present/history/ks-buffer-previews.h"
#include "present/history/ks-preview-json.h"
#include "present/ks-result-document.h"

#define MAX_MEGABYTES 32

/* From the root to the last separator on the line, since folders' names hold spaces. */
#define FOLDERS "(?<![\\w)/])(?:[A-Za-z]:)?[/\\\\][^\\s/*][^\\n:]*[/\\\\]"

static void
hide_folders(json_t *object, const char *key)
{
  json_t *value = json_object_get(object, key);
  g_autoptr(GRegex) folders = g_regex_new(FOLDERS, 0, 0, NULL);
  g_autofree char *text =
      g_regex_replace_literal(folders, ks_json_get_text(object, key), -1, 0, "…/", 0, NULL);

  if (json_is_string(value))
    json_string_set(value, text != NULL ? text : "");
}

/* Compilers and drivers name files in their messages. */
static void
hide_all_folders(json_t *document)
{
  json_t *item;
  size_t i;

  json_array_foreach (json_object_get(document, "baselines"), i, item)
    hide_folders(item, "problem");
  json_array_foreach (json_object_get(document, "notices"), i, item)
    hide_folders(item, "text");
  hide_folders(document, "options");
}

/* A comparison quotes the first value that differs, and what was expected there. */
static void
hide_values(const json_t *compared)
{
  json_t *comparison;
  size_t i;

  json_array_foreach (json_object_get(compared, "comparisons"), i, comparison) {
    json_t *first = json_object_get(comparison, "first_difference");

    json_object_set_new(first, "value", json_null());
    json_object_set_new(first, "expected", json_null());
  }
}

static void
hide_all_values(json_t *document)
{
  json_t *baseline;
  size_t i;

  json_array_foreach (json_object_get(document, "baselines"), i, baseline)
    hide_values(baseline);
  hide_values(document);
}

/* Its errors and its prints may hold any path or value. */
static void
hide_script(json_t *script)
{
  json_object_set_new(script, "problem", json_null());
  json_object_set_new(script, "printed", json_null());
  json_object_del(script, "sentence");
  hide_values(script);
}

/* An output may show whatever an input does, so this is for all of a run's pictures. */
gboolean
ks_keep_allows_previews(KsKeep keep, const KsResult *result)
{
  return (keep & KS_KEEP_PREVIEWS) &&
         ((keep & KS_KEEP_BURNED_IN) || !ks_result_has_notice(result, KS_NOTICE_BURNED_IN));
}

static void
describe_array(json_t *array, const KsBufferPreview *shown, KsKeep keep)
{
  json_object_set_new(array, "summary", ks_json_text(shown->facts));
  if (shown->preview != NULL && (keep & KS_KEEP_PREVIEWS))
    json_object_set_new(array, "preview", ks_preview_to_json(shown->preview));
  if (shown->array != NULL && !shown->is_output && (keep & KS_KEEP_HASHES)) {
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, shown->array->data,
                                                        ks_array_bytes(shown->array));

    json_object_set_new(array, "sha256", json_string(hash));
  }
}

json_t *
ks_saved_document_new(KsResult *result, KsKeep keep)
{
  KS_USE_PLAIN_NUMBERS();
  json_t *document = ks_result_document_new(result),
         *buffers = json_object_get(document, "buffers");
  g_autoptr(GPtrArray) previews = ks_buffer_previews_list(result);
  json_t *buffer;
  size_t i;

  if (!ks_keep_allows_previews(keep, result))
    keep &= ~KS_KEEP_PREVIEWS;
  json_array_foreach (buffers, i, buffer) {
    json_object_del(json_object_get(buffer, "before"), "preview");
    json_object_del(json_object_get(buffer, "after"), "preview");
  }
  ks_buffer_previews_load(previews);
  ks_foreach (KsBufferPreview, shown, previews) {
    buffer = json_array_get(buffers, shown->buffer);
    describe_array(json_object_get(buffer, shown->is_output ? "after" : "before"), shown, keep);
  }
  hide_all_folders(document);
  hide_all_values(document);
  hide_script(json_object_get(document, "script"));

  /* The remarks quote those messages. */
  g_autoptr(KsResult) hidden = ks_result_from_json(document, "", NULL);
  g_autoptr(json_t) again = hidden != NULL ? ks_result_document_new(hidden) : NULL;
  if (json_object_set(document, "verdict", json_object_get(again, "verdict")) != 0)
    json_object_del(document, "verdict");
  json_object_set(document, "script", json_object_get(again, "script"));
  return document;
}

KsResult *
ks_saved_parse(const char *text, gsize size, const char *name, GError **error)
{
  gsize mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  json_error_t cause;
  g_autoptr(json_t) document = json_loadb(text + mark, size - mark, 0, &cause);

  if (document == NULL)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is cut short or damaged at line %d, or is not a saved result. Copy "
                          "the file again."),
                        name, MAX(cause.line, 1));

  g_autoptr(KsResult) result = ks_result_from_json(document, name, error);
  if (result == NULL)
    return NULL;

  g_autoptr(GPtrArray) previews = ks_buffer_previews_list(result);
  if (!ks_buffer_previews_load(previews))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s has a damaged preview. Copy the file again, or save the result "
                          "again."),
                        name);
  return g_steal_pointer(&result);
}

KsResult *
ks_saved_open(const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_basename(path), *text = NULL;
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GFileInfo) info = g_file_query_info(file, "standard::type,standard::size",
                                                G_FILE_QUERY_INFO_NONE, NULL, &cause);
  gsize size;

  if (info != NULL && g_file_info_get_file_type(info) != G_FILE_TYPE_REGULAR)
    return ks_fail_null(error, KS_ERROR_FILE, _("%s is not a file. Choose a .ksresult file."),
                        name);
  if (info != NULL && g_file_info_get_size(info) > (goffset)MAX_MEGABYTES * 1000 * 1000)
    return ks_fail_null(
        error, KS_ERROR_FILE,
        _("%s is larger than %d MB, so it is no saved result. Choose a .ksresult file."), name,
        MAX_MEGABYTES);
  if (info == NULL || !g_file_get_contents(path, &text, &size, &cause))
    return ks_fail_null(error, KS_ERROR_FILE, _("%s could not be read. %s."), name, cause->message);
  return ks_saved_parse(text, size, name, error);
}
