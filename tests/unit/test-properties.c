#include "machine/facts/ks-properties.h"

static const KsProperty *
find(const char *key)
{
  KsPropertyIter iter = {g_str_has_prefix(key, "CL_PLATFORM") ? ks_platform_properties
                                                              : ks_device_properties};
  const KsProperty *property;

  while ((property = ks_property_next(&iter)) != NULL && !g_str_equal(property->key, key))
    ;
  if (property == NULL)
    g_error("%s is not in the table", key);
  return property;
}

/* The platforms and devices in the output of clinfo --raw, each as an object of texts. */
static json_t *
parse_clinfo(const char *text)
{
  g_autoptr(GRegex) line =
      g_regex_new("^(?:\\[\\w+/\\d\\])? +(CL_(?:PLATFORM|DEVICE|DRIVER)_\\w+) *(.*)",
                  G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  json_t *sections = json_array(), *section = NULL;

  for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);

    if (g_str_has_suffix(parts[1], "_NAME")) {
      section = json_object();
      json_array_append_new(sections, section);
    }
    json_object_set_new(section, parts[1], json_string(parts[2]));
  }
  return sections;
}

static void
test_covers_recorded_machine(void)
{
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "data", "clinfo-h200.txt", NULL);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));

  g_autoptr(json_t) sections = parse_clinfo(text);
  json_t *section, *value;
  const char *key;
  size_t i;

  g_assert_cmpuint(json_array_size(sections), ==, 4);
  json_array_foreach (sections, i, section) {
    const char *version =
        ks_json_get_text(section, i < 2 ? "CL_PLATFORM_VERSION" : "CL_DEVICE_VERSION");
    const char *extensions =
        ks_json_get_text(section, i < 2 ? "CL_PLATFORM_EXTENSIONS" : "CL_DEVICE_EXTENSIONS");

    json_object_foreach (section, key, value) {
      if (!ks_property_applies(find(key), version, extensions))
        g_error("%s would not be asked of %s", key, version);
    }
  }
}

static void
test_asks_only_what_is_offered(void)
{
  g_assert_false(ks_property_applies(find("CL_DEVICE_PIPE_SUPPORT"), "OpenCL 2.1 AMD", ""));
  g_assert_false(ks_property_applies(find("CL_DEVICE_QUEUE_PROPERTIES"), "OpenCL 2.0", ""));
  g_assert_true(ks_property_applies(find("CL_DEVICE_QUEUE_PROPERTIES"), "OpenCL 1.2 Mesa", ""));
  g_assert_false(
      ks_property_applies(find("CL_DEVICE_SPIR_VERSIONS"), "", "cl_khr_spirv_linkonce_odr"));
}

static void
test_reads_in_human_units(void)
{
  static const char *const cases[][3] = {
      {"CL_DEVICE_LOCAL_MEM_SIZE", "268435456", "256.0\u00a0MiB"},
      {"CL_DEVICE_VENDOR_ID", "4318", "0x10de"},
      {"CL_DEVICE_MAX_WORK_ITEM_SIZES", "[512, 512, 64]", "512 × 512 × 64"},
      {"CL_DEVICE_SINGLE_FP_CONFIG", "[\"CL_FP_ROUND_TO_ZERO\", \"0x100\"]",
       "round to zero, 0x100"},
      {"CL_DEVICE_SEMAPHORE_TYPES_KHR", "[\"CL_SEMAPHORE_TYPE_BINARY_KHR\"]", "binary"},
      {"CL_DEVICE_DOUBLE_FP_CONFIG", "[]", "None"},
      {"CL_DEVICE_TYPE", "\"CL_DEVICE_TYPE_GPU\"", "GPU"},
      {"CL_DEVICE_NAME", "{\"error\": \"CL_INVALID_VALUE\"}", "Unknown (CL_INVALID_VALUE)"},
      {"CL_DEVICE_NAME", "[null]", "Unknown"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(json_t) properties =
        json_pack("{so}", cases[i][0], json_loads(cases[i][1], JSON_DECODE_ANY, NULL));
    g_autofree char *text = ks_property_format(find(cases[i][0]), properties);

    g_assert_cmpstr(text, ==, cases[i][2]);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/properties/covers-recorded-machine", test_covers_recorded_machine);
  g_test_add_func("/properties/asks-only-what-is-offered", test_asks_only_what_is_offered);
  g_test_add_func("/properties/reads-in-human-units", test_reads_in_human_units);
  return g_test_run();
}
