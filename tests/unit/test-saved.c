#include "ks-scenes.h"
#include "model/result/ks-result-json.h"
#include "model/result/ks-script-timing.h"
#include "present/history/ks-buffer-previews.h"
#include "present/history/ks-history.h"
#include "present/history/ks-result-diff.h"
#include "present/history/ks-saved.h"
#include "present/ks-result-document.h"

/* Keys that the writer works out from others. Any other key must be read back. */
static const char *const derived[] = {"format", "version", "verdict",  "median",  "q1", "q3",
                                      "limit",  "outcome", "sentence", "speedup", NULL};

static json_t *
reread(const json_t *document)
{
  g_autoptr(KsResult) result = ks_result_from_json(document, "test", NULL);

  return result != NULL ? ks_result_document_new(result) : NULL;
}

static json_t *
scene_document(const char *name)
{
  g_autoptr(KsResult) result = scene_new(name);

  return result->pending ? NULL : ks_saved_document_new(result, KS_KEEP_PREVIEWS | KS_KEEP_HASHES);
}

static void
test_round_trip(void)
{
  for (const char *const *name = scene_names; *name != NULL; name++) {
    g_autoptr(KsResult) result = scene_new(*name);
    g_autoptr(json_t) document = ks_result_document_new(result);
    g_autoptr(json_t) again = reread(document);
    const char *key;
    json_t *value;

    json_object_foreach (document, key, value) {
      if (!result->pending && !json_equal(value, json_object_get(again, key)))
        g_test_fail_printf("“%s” of the scene “%s” comes back changed", key, *name);
    }
  }
}

/* Whether the document comes back otherwise, or is refused, once the key holds something else. */
static gboolean
is_heeded(json_t *document, json_t *object, const char *key)
{
  g_autoptr(json_t) others = json_pack("[i f s b b [i] [s] [{}] {si sf}]", 7, 0.125, "other", TRUE,
                                       FALSE, 7, "other", "other", 7, "value", 0.5);
  g_autoptr(json_t) original = json_incref(json_object_get(object, key));
  g_autoptr(json_t) expected = reread(document);
  gboolean heeded = FALSE;

  for (size_t i = 0; i < json_array_size(others) && !heeded; i++) {
    json_object_set(object, key, json_array_get(others, i));

    g_autoptr(json_t) again = reread(document);
    heeded = !json_equal(again, expected);
  }
  json_object_set(object, key, original);
  return heeded;
}

static void
try_keys(json_t *document, json_t *value, const char *path, GHashTable *heeded)
{
  const char *key;
  json_t *item;
  size_t i;

  json_array_foreach (value, i, item)
    try_keys(document, item, path, heeded);
  json_object_foreach (value, key, item) {
    g_autofree char *inner = g_strconcat(path, "/", key, NULL);

    if (g_strv_contains(derived, key))
      continue;
    if (g_hash_table_lookup(heeded, inner) == NULL)
      g_hash_table_insert(heeded, g_strdup(inner),
                          GINT_TO_POINTER(json_is_object(item) || is_heeded(document, value, key)));
    try_keys(document, item, inner, heeded);
  }
}

/* The scenes leave a new field at zero, where the test above would miss that it is not read. */
static void
test_every_key_is_read(void)
{
  g_autoptr(GHashTable) heeded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer path, was_heeded;

  for (const char *const *name = scene_names; *name != NULL; name++) {
    g_autoptr(KsResult) result = scene_new(*name);

    result->peaks.time = 1;
    result->network = (KsNetwork){1, 1, 1};
    result->script = ks_script_timing_new();
    ks_samples_add(&result->script->total, 1);

    g_autoptr(json_t) document = ks_result_document_new(result);
    try_keys(document, document, "", heeded);
  }
  g_assert_cmpuint(g_hash_table_size(heeded), >, 80);
  g_hash_table_iter_init(&iter, heeded);
  while (g_hash_table_iter_next(&iter, &path, &was_heeded)) {
    if (was_heeded == NULL) {
      g_test_message("%s is written, but ks-result-read.c does not read it", (char *)path);
      g_test_fail();
    }
  }
}

static void
assert_same_preview(const KsPreview *a, const KsPreview *b)
{
  g_assert_cmpmem(a->picks, a->n_columns * sizeof(double), b->picks, b->n_columns * sizeof(double));
  g_assert_cmpmem(a->lows, a->n_columns * sizeof(double), b->lows, b->n_columns * sizeof(double));
  if (a->picture == NULL)
    return;
  g_assert_cmpfloat(ks_preview_get_aspect(a), ==, ks_preview_get_aspect(b));

  int size =
      cairo_image_surface_get_stride(a->picture) * cairo_image_surface_get_height(a->picture);
  g_assert_cmpmem(cairo_image_surface_get_data(a->picture), size,
                  cairo_image_surface_get_data(b->picture), size);
}

static void
test_previews_survive(void)
{
  g_autoptr(KsResult) live = scene_new("wins");
  g_autoptr(json_t) document = scene_document("wins");
  g_autoptr(KsResult) saved = ks_result_from_json(document, "test", NULL);
  g_autoptr(GPtrArray) before = ks_buffer_previews_list(live),
                       after = ks_buffer_previews_list(saved);

  g_assert_true(ks_buffer_previews_load(before) && ks_buffer_previews_load(after));
  g_assert_cmpuint(after->len, ==, 3);
  for (guint i = 0; i < after->len; i++) {
    const KsBufferPreview *a = before->pdata[i], *b = after->pdata[i];

    g_assert_cmpstr(a->facts, ==, b->facts);
    assert_same_preview(a->preview, b->preview);
  }
}

static void
test_folders_are_hidden(void)
{
  g_autoptr(KsResult) result = scene_on_gpu(1e-3, 1e-3, 1e-3);
  KsTiming *failed = scene_add_baseline(result, "PoCL 3.1", 16, 0);

  failed->state = KS_TIMING_FAILED;
  failed->problem = g_strdup("error: /scans/Jane Roe/a.h:3: 1 / 2 at 5 GB/s\nC:\\Jane Roe\\b.h");

  g_autoptr(json_t) document = ks_saved_document_new(result, 0);
  g_autofree char *text = ks_json_to_string(document, FALSE);
  g_assert_null(strstr(text, "Roe"));
  g_assert_null(strstr(text, "patient"));
  g_assert_nonnull(strstr(text, "error: …/a.h:3: 1 / 2 at 5 GB/s\\n…/b.h"));
}

static void
overfill_history(void)
{
  g_autoptr(GError) error = NULL;

  for (int i = 0; i < KS_HISTORY_LENGTH + 2; i++) {
    g_autoptr(KsResult) result = scene_on_cpu(1);

    g_date_time_unref(result->time);
    result->time = g_date_time_new_from_unix_utc(i);
    ks_history_add(result, KS_KEEP_PREVIEWS, NULL, &error);
    g_assert_no_error(error);
  }
}

static void
test_history_is_capped(void)
{
  g_autoptr(GError) error = NULL;
  guint n_unreadable;

  overfill_history();

  g_autoptr(GPtrArray) runs = ks_history_load(NULL, &n_unreadable);
  g_assert_cmpuint(runs->len, ==, KS_HISTORY_LENGTH);
  g_assert_cmpint(g_date_time_to_unix(((KsResult *)runs->pdata[runs->len - 1])->time), ==, 2);
  g_assert_true(ks_history_clear(&error));

  g_autoptr(GPtrArray) none = ks_history_load(NULL, &n_unreadable);
  g_assert_cmpuint(none->len + n_unreadable, ==, 0);
}

static void
test_history_keeps_a_later_versions_run(void)
{
  g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "kernelscope", "history", NULL);
  g_autofree char *oldest = g_build_filename(folder, "19000101-000000-000000.ksresult", NULL);

  g_mkdir_with_parents(folder, 0700);
  g_file_set_contents(oldest, "{\"format\": \"kernelscope-result\", \"version\": 99}", -1, NULL);
  overfill_history();
  g_assert_true(g_file_test(oldest, G_FILE_TEST_EXISTS));
  g_assert_true(ks_history_clear(NULL));
  g_assert_false(g_file_test(oldest, G_FILE_TEST_EXISTS));
}

static KsResult *
saved_run_new(double seconds, const char *runtime, double baseline, const char *source)
{
  g_autoptr(KsResult) result = scene_on_gpu(seconds / 4, seconds / 2, seconds / 4);

  scene_add_baseline(result, runtime, 16, baseline);
  ks_set_string(&result->source, source);

  g_autoptr(json_t) document = ks_saved_document_new(result, 0);
  return ks_result_from_json(document, "test", NULL);
}

static void
test_baselines_show_the_noise(void)
{
  static const struct {
    const char *runtime;
    double baseline;
    const char *source, *change;
  } cases[] = {
      {"PoCL 3.1", 1, "same", "1.5× slower, beyond the noise"},
      {"PoCL 3.1", 1.5, "same", "1.5× slower, within the noise"},
      {"PoCL 3.1", 0.6, "same", "1.5× slower, within the noise"},
      {"PoCL 3.1", 1.5, "edited", "1.5× slower, but the baseline moved as far"},
      {"PoCL 3.1", 0.6, "edited", "1.5× slower, beyond the noise"},
      {"Intel", 1.5, "same", "1.5× slower, beyond the noise"},
  };
  g_autoptr(KsResult) earlier = saved_run_new(0.01, "PoCL 3.1", 1, "same");

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(KsResult) later =
        saved_run_new(0.015, cases[i].runtime, cases[i].baseline, cases[i].source);
    g_autoptr(KsResultDiff) diff = ks_result_diff_new(earlier, later);
    g_autofree char *expected = g_strdup_printf("The later run is %s.", cases[i].change);

    g_assert_cmpstr(diff->sentence, ==, expected);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func("/saved/round-trip", test_round_trip);
  g_test_add_func("/saved/every-key-is-read", test_every_key_is_read);
  g_test_add_func("/saved/previews-survive", test_previews_survive);
  g_test_add_func("/saved/folders-are-hidden", test_folders_are_hidden);
  g_test_add_func("/saved/history-is-capped", test_history_is_capped);
  g_test_add_func("/saved/history-keeps-later", test_history_keeps_a_later_versions_run);
  g_test_add_func("/saved/baselines-show-the-noise", test_baselines_show_the_noise);
  return g_test_run();
}
