/* Reading kernel sources and the logs that compilers write about them. */
#include "runner/backends/opencl/ks-build-log.h"
#include "source/ks-include-expander.h"
#include "source/ks-struct-scan.h"

static void
test_each_drivers_log(void)
{
  const char *logs[] = {
      "error: /cache/tempfile_Ab1.cl:3:7: no such thing",
      "error: /cache/tempfile_Ab1.cl:3:7 <Spelling=/cache/tempfile_Ab1.cl:1:9>: no such thing",
      "5:3:7: error: no such thing",
      "/tmp/comgr-1/input/CompileSource:3:7: error: no such thing",
      "<kernel>:3:7: error: no such thing\r\n  a = b;\n      ^\n1 error generated.",
      "\"/tmp/OCL12.tmp.cl\", line 3: error: no such thing",
  };

  for (gsize i = 0; i < G_N_ELEMENTS(logs); i++) {
    g_autoptr(KsProgram) program = ks_program_new();

    ks_build_log_parse(program, logs[i], "STATUS");
    g_assert_cmpuint(program->messages->len, ==, 1);

    const KsMessage *message = program->messages->pdata[0];
    g_assert_cmpint(message->severity, ==, KS_SEVERITY_ERROR);
    g_assert_cmpstr(message->file, ==, KS_GIVEN_TEXT);
    g_assert_cmpuint(message->line, ==, 3);
    g_assert_cmpstr(message->text, ==, "no such thing");
  }
}

static void
test_a_silent_failure_still_has_an_error(void)
{
  g_autoptr(KsProgram) program = ks_program_new();
  g_autoptr(GError) error = NULL;

  ks_build_log_parse(program, "", "CL_INVALID_BUILD_OPTIONS");
  g_assert_false(ks_program_check(program, &error));
  g_assert_nonnull(strstr(error->message, "CL_INVALID_BUILD_OPTIONS"));
}

static void
test_struct_paths(void)
{
  g_autoptr(KsStructScan) scan = ks_struct_scan_new(
      "typedef float pair[2];\r\n"
      "struct a { unsigned int x, y[N(1)][2]; pair const p; } __attribute__((packed));\n"
      "struct a make(int n) { int local_variable; }\n"
      "typedef struct a b; typedef struct { b in[2]; union { int i; }; } c;\n"
      "typedef struct { MEMBERS(x) int last; } hidden; typedef loop loop;");
  const char *cases[][2] = {{"struct a", ".x .y[0][0] .p[0]"},
                            {"c", ".in[0].x .in[0].y[0][0] .in[0].p[0] .i"},
                            {"hidden", ""},
                            {"loop", ""}};

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(GStrv) paths = ks_struct_scan_dup_paths(scan, cases[i][0]);
    g_autofree char *found = g_strjoinv(" ", paths);

    g_assert_cmpstr(found, ==, cases[i][1]);
  }
}

static void
test_any_words_give_a_path(void)
{
  const char *words[] = {"typedef", "struct", "union", "enum", "{", "}", ";",      ",",
                         "a",       "b",      "[",     "]",    "(", ")", "\n#if\n"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (int round = 0; round < 2000; round++) {
    g_autoptr(GString) code = g_string_new(NULL);

    for (int i = 0; i < round % 60; i++)
      g_string_append_printf(code, "%s ", words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);

    g_autoptr(KsStructScan) scan = ks_struct_scan_new(code->str);
    g_auto(GStrv) paths = ks_struct_scan_dup_paths(scan, "a");
    g_assert_nonnull(paths[0]);
  }
}

static gpointer
expand_often(gpointer experiment)
{
  g_autofree char *name = ks_experiment_dup_source_name(experiment);

  for (guint i = 0; i < 20000; i++) {
    g_autoptr(KsExpandedSource) expanded = ks_expand_includes(experiment, NULL);

    g_assert_cmpstr(ks_expanded_source_locate(expanded, G_MAXINT).file, ==, name);
  }
  return NULL;
}

/* As the devices of a cohort do. */
static void
test_threads_expand_at_once(void)
{
  g_autoptr(KsExperiment) experiment = ks_experiment_new();

  ks_set_string(&experiment->source, "kernel void k() {}\n");

  GThread *other = g_thread_new("other", expand_often, experiment);
  expand_often(experiment);
  g_thread_join(other);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/source/logs", test_each_drivers_log);
  g_test_add_func("/source/silent-failure", test_a_silent_failure_still_has_an_error);
  g_test_add_func("/source/struct-paths", test_struct_paths);
  g_test_add_func("/source/any-words-give-a-path", test_any_words_give_a_path);
  g_test_add_func("/source/threads", test_threads_expand_at_once);
  return g_test_run();
}
