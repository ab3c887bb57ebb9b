/* What a failed build is put down to, on devices that lack what PoCL has. */
#include "source/advice/ks-build-advice.h"

static char *
advise(const char *error, const char *extensions, gboolean has_images)
{
  g_autoptr(KsProgram) program = ks_program_new();
  g_autoptr(json_t) abilities = json_pack("{ss ss sb}", "extensions", extensions, "languages",
                                          "1.0 1.1 1.2", "images", has_images);

  ks_program_add_message(program, KS_SEVERITY_ERROR, KS_GIVEN_TEXT, error);
  g_auto(GStrv) causes = ks_advise_causes(program, &(KsExpandedSource){.options = (char *)""}, NULL,
                                          "Small GPU", abilities);
  return g_strjoinv("\n", causes);
}

static void
test_only_a_device_that_lacks_it_is_blamed(void)
{
  static const char *const cases[][2] = {
      {"use of type 'double' requires cl_khr_fp64 support", "Small GPU has no double precision"},
      {"unknown type name 'double4'", "Small GPU has no double precision"},
      {"use of type '__read_only image2d_t' requires __opencl_c_images support",
       "Small GPU has no images"},
      {"implicit declaration of function 'read_imagef' is invalid", "Small GPU has no images"},
      {"use of undeclared identifier 'sub_group_barrier'", "lacks the extension cl_khr_subgroups"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *lacking = advise(cases[i][0], "", FALSE);
    g_autofree char *able = advise(cases[i][0], "cl_khr_fp64 cl_khr_subgroups", TRUE);

    g_assert_nonnull(strstr(lacking, cases[i][1]));
    g_assert_cmpstr(able, ==, "");
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/advice/lacks", test_only_a_device_that_lacks_it_is_blamed);
  return g_test_run();
}
