/* Experiment files: what is written comes back, and what is damaged is named. */
#include "base/ks-text-file.h"
#include "model/experiment/ks-experiment-file.h"
#include "model/experiment/ks-experiment-save.h"

#define FOLDER "/study/runs"

static const char *
value_of(GPtrArray *settings, const char *name)
{
  return ks_settings_find(settings, name)->value;
}

static void
test_version_1(void)
{
  g_autofree char *text =
      ks_source_read(g_test_get_filename(G_TEST_DIST, "data", "version-1.ksexp", NULL), NULL);
  g_autoptr(KsExperiment) e = ks_experiment_from_text(text, FOLDER, NULL);
  const KsBuffer *in = e->buffers->pdata[0], *out = e->buffers->pdata[1];
  const KsStep *first = e->steps->pdata[0], *second = e->steps->pdata[1];
  const char *const pairs[][2] = {
      {e->title, "All of it"},
      {e->description, "Two lines:\nthe second."},
      {e->native, "vector-add"},
      {e->source_path, FOLDER "/kernels/all.cl"},
      {e->build_options, "-cl-mad-enable"},
      {e->prelude, "typedef float real;\n"},
      {e->include_folders->pdata[1], "/study/with;semicolon"},
      {value_of(e->defines, "TILE"), "16"},
      {value_of(e->defines, "FLAG"), ""},
      {value_of(e->parameters, "size"), "1 << 10"},
      {value_of(e->tries, "TILE"), "8, 16, 32"},
      {value_of(e->cpu_setting, "TILE"), "4"},
      {e->repeat, "size / 2"},
      {e->operations, "2 * size"},
      {e->tolerance, "1e-3"},
      {in->path, "/study/data/scan 1.raw"},
      {g_hash_table_lookup(in->options, "type"), "uint8"},
      {in->format, "uchar4"},
      {out->shape, "size, 2"},
      {out->low, "-1"},
      {out->high, "1"},
      {out->reference, FOLDER "/expected.npy"},
      {out->swap, "in"},
      {first->global, "size, 2"},
      {first->local, "16, 1"},
      {ks_step_get_arg(first, "p.weights[1]"), "0.5"},
      {second->kernel, "finish"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
    g_autofree char *portable = g_strdelimit(g_strdup(pairs[i][0]), G_DIR_SEPARATOR_S, '/');

    g_assert_cmpstr(portable, ==, pairs[i][1]);
  }
  g_assert_true(e->timeout == 2.5 && out->seed == 7 && first->when == KS_WHEN_BEFORE);
  g_assert_true(in->fill == KS_FILL_FILE && out->role == KS_ROLE_BOTH);
  g_assert_cmpint(in->pixels, ==, KS_PIXELS_RGB);

  /* The writer knows every key that the file has. */
  g_autofree char *written = ks_experiment_to_text(e, FOLDER);
  g_assert_cmpstr(strstr(written, "title="), ==, strstr(text, "title="));
}

static void
test_version_2(void)
{
  g_autofree char *text =
      ks_source_read(g_test_get_filename(G_TEST_DIST, "data", "version-2.ksexp", NULL), NULL);
  g_autoptr(KsExperiment) experiment = ks_experiment_from_text(text, FOLDER, NULL);
  g_autofree char *written = ks_experiment_to_text(experiment, FOLDER);

  g_assert_cmpstr(experiment->requirement, ==, "scan.count == mask.count");
  g_assert_cmpstr(ks_experiment_find_buffer(experiment, "mask")->convert, ==, "rescale");
  g_assert_cmpstr(ks_experiment_find_buffer(experiment, "mask")->grid, ==, "reorient");
  g_assert_cmpstr(written, ==, text);
}

static void
assert_keys_within(GKeyFile *some, GKeyFile *all)
{
  g_auto(GStrv) groups = g_key_file_get_groups(some, NULL);

  for (char **group = groups; *group != NULL; group++) {
    g_auto(GStrv) keys = g_key_file_get_keys(some, *group, NULL, NULL);

    for (char **key = keys; *key != NULL; key++) {
      g_autofree char *wanted = g_key_file_get_string(some, *group, *key, NULL);
      g_autofree char *found = g_key_file_get_string(all, *group, *key, NULL);

      if (found == NULL)
        g_error("Saving loses “%s” of [%s]", *key, *group);
      /* A list gains a last semicolon. */
      if (!g_str_equal(*key, "include-folders") && !g_str_equal(*key, "version"))
        g_assert_cmpstr(found, ==, wanted);
    }
  }
}

static void
check_example(const char *path)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(KsExperiment) example = ks_experiment_open(path, &error);
  g_assert_no_error(error);

  g_autoptr(KsExperiment) copy = ks_experiment_copy(example);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *text = ks_experiment_to_text(copy, folder);
  g_autoptr(GKeyFile) original = g_key_file_new(), saved = g_key_file_new();
  g_assert_true(g_key_file_load_from_file(original, path, 0, NULL));
  g_assert_true(g_key_file_load_from_data(saved, text, -1, 0, NULL));
  assert_keys_within(original, saved);

  g_autoptr(KsExperiment) back = ks_experiment_from_text(text, folder, NULL);
  g_autofree char *again = ks_experiment_to_text(back, folder);
  g_assert_cmpstr(again, ==, text);
}

static void
test_examples(void)
{
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "..", "kernels", NULL);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *way = g_strconcat(name, "/", name, KS_EXPERIMENT_SUFFIX, NULL);
    g_autofree char *path = g_canonicalize_filename(way, folder);

    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
      check_example(path);
      count++;
    }
  }
  g_assert_cmpuint(count, >=, 2);
}

/* Valid until the test ends. */
static char *
random_join(const char *start, const char *const *pieces, gsize n_pieces)
{
  GString *text = g_string_new(start);

  for (int n = g_test_rand_int_range(0, 6); n > 0; n--)
    g_string_append(text, pieces[g_test_rand_int_range(0, (int)n_pieces)]);
  g_test_queue_free(text->str);
  return g_string_free(text, FALSE);
}

static const char *
random_text(void)
{
  static const char *const pieces[] = {"a", " ", "\t", "\n", "\r",  "\\", "=",
                                       "[", "]", "#",  ";",  "%41", "é",  "\\s"};

  return random_join("", pieces, G_N_ELEMENTS(pieces));
}

static const char *
random_path(void)
{
  static const char *const pieces[] = {"/a", " ", "\\", ";", "\xe9", "é", "\n", "/runs"};
  char *path = g_canonicalize_filename(
      random_join(g_test_rand_bit() ? "/study/x" : FOLDER "/x", pieces, G_N_ELEMENTS(pieces)),
      NULL);

  g_test_queue_free(path);
  return path;
}

static const gsize experiment_texts[] = {
    offsetof(KsExperiment, title),         offsetof(KsExperiment, description),
    offsetof(KsExperiment, build_options), offsetof(KsExperiment, prelude),
    offsetof(KsExperiment, operations),    offsetof(KsExperiment, repeat),
    offsetof(KsExperiment, tolerance)};
static const gsize buffer_texts[] = {offsetof(KsBuffer, shape), offsetof(KsBuffer, low),
                                     offsetof(KsBuffer, high), offsetof(KsBuffer, format),
                                     offsetof(KsBuffer, swap)};
static const gsize step_texts[] = {offsetof(KsStep, kernel), offsetof(KsStep, global),
                                   offsetof(KsStep, local)};

static void
fill_texts(gpointer object, const gsize *offsets, gsize count)
{
  for (gsize i = 0; i < count; i++)
    ks_set_string(G_STRUCT_MEMBER_P(object, offsets[i]), random_text());
}

static void
assert_texts(gpointer a, gpointer b, const gsize *offsets, gsize count)
{
  for (gsize i = 0; i < count; i++)
    g_assert_cmpstr(G_STRUCT_MEMBER(char *, a, offsets[i]), ==,
                    G_STRUCT_MEMBER(char *, b, offsets[i]));
}

static void
check_round_trip(void)
{
  g_autoptr(KsExperiment) e = ks_experiment_new();
  const char *name = random_text(), *value = random_text();
  KsBuffer *buffer = ks_experiment_ensure_buffer(e, name);
  KsStep *step = ks_experiment_add_step(e);
  g_autoptr(GError) error = NULL;

  fill_texts(e, experiment_texts, G_N_ELEMENTS(experiment_texts));
  fill_texts(buffer, buffer_texts, G_N_ELEMENTS(buffer_texts));
  fill_texts(step, step_texts, G_N_ELEMENTS(step_texts));
  ks_set_string(&e->source_path, random_path());
  ks_set_string(&buffer->path, random_path());
  g_ptr_array_add(e->include_folders, g_strdup(random_path()));
  ks_settings_set(e->defines, name, value);
  ks_step_set_arg(step, name, value);
  e->timeout = g_test_rand_double_range(0.001, 1000);
  buffer->seed = (guint32)g_test_rand_int();
  buffer->fill = g_test_rand_int_range(0, KS_N_FILLS);
  buffer->role = g_test_rand_int_range(0, KS_N_ROLES);
  step->when = g_test_rand_int_range(0, KS_N_WHENS);

  g_autofree char *text = ks_experiment_to_text(e, g_test_rand_bit() ? FOLDER : NULL);
  g_autoptr(KsExperiment) back = ks_experiment_from_text(text, FOLDER, &error);
  g_assert_no_error(error);

  KsBuffer *buffer_back = ks_experiment_find_buffer(back, name);
  KsStep *step_back = back->steps->pdata[1];
  assert_texts(e, back, experiment_texts, G_N_ELEMENTS(experiment_texts));
  assert_texts(buffer, buffer_back, buffer_texts, G_N_ELEMENTS(buffer_texts));
  assert_texts(step, step_back, step_texts, G_N_ELEMENTS(step_texts));
  g_assert_cmpstr(back->source_path, ==, e->source_path);
  g_assert_cmpstr(buffer_back->path, ==, buffer->path);
  g_assert_cmpstr(back->include_folders->pdata[0], ==, e->include_folders->pdata[0]);
  g_assert_cmpstr(value_of(back->defines, name), ==, value);
  g_assert_cmpstr(ks_step_get_arg(step_back, name), ==, value);
  g_assert_true(back->timeout == e->timeout && step_back->when == step->when);
  g_assert_true(buffer_back->seed == buffer->seed && buffer_back->fill == buffer->fill &&
                buffer_back->role == buffer->role);
}

static void
test_round_trip(void)
{
  for (int i = 0; i < 500; i++)
    check_round_trip();
}

static void
test_any_bytes(void)
{
  static const char *const pieces[] = {"a",    "\r\n", "\xe9",         "é",           "\xee",
                                       "\xbe", "\x80", "\xee\xbe\x80", "\xed\xa0\x80"};

  for (int i = 0; i < 2000; i++) {
    const char *bytes = random_join("", pieces, G_N_ELEMENTS(pieces));
    g_autofree char *text = ks_text_from_bytes(bytes);
    g_autofree char *back = ks_text_to_bytes(text);

    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_cmpstr(back, ==, bytes);
  }
}

static void
test_damage(void)
{
  static const char *const cases[][2] = {
      {"repaet=3", "Line 4: [Experiment] has no key “repaet”*"},
      {"timeout=2,5", "Line 4: “timeout” cannot be “2,5”*"},
      {"version=1", "Line 4: “version” is on line 3 already*"},
      {"source=C:\\kernels\\a.cl", "Line 4: “source” has a stray backslash*"},
      {"source=C:\\my\\kernels\\", "Line 4: “source” has a stray backslash*"},
      {"<<<<<<< HEAD", "Line 4: Expected*"},
      {"[Step 1", "Line 4: Expected*"},
      {"\n[Bufer a]", "Line 5: [Bufer a] is not a section*"},
      {"[Step 1]\n[Step 1]", "Line 5: “Step 1” is on line 4 already*"},
      {"[Step 1]\r\nwhen=never", "Line 5: “when” cannot be “never”*before*"},
      {"[Buffer a]\nfill=noise", "Line 5: “fill” cannot be “noise”*random*"},
      {"[Buffer a]\nseed=-1", "Line 5: “seed” cannot be “-1”*"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat("# Mine\n[Experiment]\nversion=1\n", cases[i][0], NULL);
    g_autoptr(GError) error = NULL;

    g_assert_null(ks_experiment_from_text(text, FOLDER, &error));
    if (!g_pattern_match_simple(cases[i][1], error->message))
      g_assert_cmpstr(error->message, ==, cases[i][1]);
  }
}

static void
test_later_version(void)
{
  g_autoptr(GError) error = NULL;

  g_assert_null(ks_experiment_from_text("[Experiment]\nnew=1\nversion=9\n[New]", FOLDER, &error));
  g_assert_error(error, KS_ERROR, KS_ERROR_VERSION);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/experiment/version-1", test_version_1);
  g_test_add_func("/experiment/version-2", test_version_2);
  g_test_add_func("/experiment/examples", test_examples);
  g_test_add_func("/experiment/round-trip", test_round_trip);
  g_test_add_func("/experiment/any-bytes", test_any_bytes);
  g_test_add_func("/experiment/damage", test_damage);
  g_test_add_func("/experiment/later-version", test_later_version);
  return g_test_run();
}
