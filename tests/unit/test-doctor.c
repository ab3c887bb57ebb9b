/* Replays the machines of tests/machines through the diagnosis. */
#include "machine/doctor/ks-catalog.h"
#include "machine/facts/ks-snapshot.h"
#include "machine/fixes/ks-switch.h"
#include "machine/tree/ks-tree.h"

static json_t *built; /* every built machine, by name */

static void
patch(json_t *parent, char **path, const json_t *value)
{
  gsize index = g_ascii_strtoull(*path, NULL, 10);

  if (path[1] != NULL)
    patch(json_is_array(parent) ? json_array_get(parent, index) : json_object_get(parent, *path),
          path + 1, value);
  else if (json_is_null(value))
    g_assert_cmpint(json_is_array(parent) ? json_array_remove(parent, index)
                                          : json_object_del(parent, *path),
                    ==, 0);
  else if (!json_is_array(parent))
    g_assert_cmpint(json_object_set_new(parent, *path, json_deep_copy(value)), ==, 0);
  else if (index == json_array_size(parent))
    json_array_append_new(parent, json_deep_copy(value));
  else
    g_assert_cmpint(json_array_set_new(parent, index, json_deep_copy(value)), ==, 0);
}

static json_t *
build(const json_t *machine)
{
  const char *from = ks_json_get_text(machine, "from"), *key;
  json_t *facts = *from != '\0' ? build(json_object_get(built, from)) : json_object(), *value;

  g_assert_nonnull(machine);
  json_object_foreach (json_object_get(machine, "set"), key, value) {
    g_auto(GStrv) path = g_strsplit(key, "/", -1);

    patch(facts, path, value);
  }
  return facts;
}

/* Also holds every checklist to its rule: after a broken link, nothing is reached. */
static void
describe_card(GString *out, const KsNode *card)
{
  g_autoptr(json_t) row = ks_node_to_json(card);
  gboolean is_broken = FALSE;

  g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "", ks_json_get_text(row, "status"));
  ks_foreach (KsCheck, check, card->checks) {
    g_autoptr(json_t) line = ks_check_to_json(check);

    g_assert_true(!is_broken || check->state == KS_CHECK_NOT_REACHED);
    if (check->state == KS_CHECK_BROKEN)
      g_string_append_printf(out, " at %s", ks_json_get_text(line, "link"));
    is_broken |= check->state == KS_CHECK_BROKEN;
  }
  g_assert_cmpint(is_broken, ==, card->status == KS_STATUS_UNUSABLE);
}

static char *
describe(const KsNode *root)
{
  GString *out = g_string_new(NULL);

  ks_foreach (KsNode, node, root->children) {
    if (node->kind == KS_NODE_GPU || node->kind == KS_NODE_ACCELERATOR)
      describe_card(out, node);
  }
  g_string_append(out, " |");
  ks_foreach (KsFinding, finding, root->findings) {
    g_autoptr(json_t) json = ks_finding_to_json(finding);

    g_string_append_printf(out, "%s %s %s%s", finding == root->findings->pdata[0] ? "" : ",",
                           ks_json_get_text(json, "severity"), finding->code,
                           finding->is_fix_applied   ? " +undo"
                           : finding->fix_id != NULL ? " +fix"
                                                     : "");
    g_assert_null(strstr(finding->title, "%s"));
    g_assert_true(!finding->needs_root || (finding->risk != NULL && finding->way_back != NULL));
  }
  return g_strstrip(g_string_free(out, FALSE));
}

static void
check_switches(const KsNode *root, const char *expected)
{
  g_autoptr(GString) modes = g_string_new(NULL);

  ks_foreach (KsNode, node, root->children) {
    ks_foreach (KsSwitch, offered, node->switches) {
      g_string_append_printf(modes, "%s%s", modes->len > 0 ? " " : "", offered->mode);
      g_assert_nonnull(strstr(offered->consequences, "restart"));
    }
  }
  g_assert_cmpstr(modes->str, ==, expected);
}

static void
test_built(gconstpointer machine)
{
  g_autoptr(json_t) facts = build(machine);
  g_autoptr(KsNode) root = ks_tree_build(facts);
  g_autofree char *outcome = describe(root), *report = ks_tree_to_markdown(root);
  g_autofree char *expected = g_strjoin(" | ", ks_json_get_text(machine, "cards"),
                                        ks_json_get_text(machine, "findings"), NULL);
  g_auto(GStrv) says = ks_json_dup_strv(machine, "says");

  g_assert_cmpstr(outcome, ==, g_strstrip(expected));
  if (json_object_get(machine, "switches") != NULL)
    check_switches(root, ks_json_get_text(machine, "switches"));
  if (ks_facts_are_of_windows(facts))
    g_assert_false(g_regex_match_simple("sudo|Linux|\\.icd|/etc|shell|PoCL", report, 0, 0));
  for (GStrv text = says; *text != NULL; text++) {
    if (strstr(report, *text) == NULL)
      g_test_fail_printf("“%s” is not in:\n%s", *text, report);
  }
}

static void
test_recorded(gconstpointer stem)
{
  g_autofree char *snapshot = g_strconcat(stem, KS_SNAPSHOT_SUFFIX, NULL);
  g_autofree char *answer = g_strconcat(stem, ".expected", NULL), *expected = NULL;
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) facts = ks_snapshot_open(snapshot, &error);

  g_assert_no_error(error);
  g_assert_true(g_file_get_contents(answer, &expected, NULL, NULL));

  g_autoptr(KsNode) root = ks_tree_build(facts);
  g_autofree char *outcome = describe(root);
  g_assert_cmpstr(outcome, ==, g_strstrip(expected));
  ks_foreach (KsNode, node, root->children)
    g_assert_null(node->device);
}

static void
test_every_code_is_tested_and_documented(void)
{
  g_autofree char *machines = ks_json_to_string(built, FALSE), *manual = NULL;

  g_assert_true(g_file_get_contents(
      g_test_get_filename(G_TEST_DIST, "..", "docs", "doctor.md", NULL), &manual, NULL, NULL));
  for (const KsFindingKind *kind = ks_catalog; kind->code != NULL; kind++) {
    g_autofree char *raised = g_strdup_printf("(error|warning|note) %s[ ,\"]", kind->code);
    g_autofree char *row = g_strdup_printf("| `%s` |", kind->code);

    if (!g_regex_match_simple(raised, machines, 0, 0) || strstr(manual, row) == NULL)
      g_test_fail_printf("%s has no machine, or no row in the manual", kind->code);
  }
}

static double
find_watchdog(const json_t *facts, guint index)
{
  g_autoptr(GPtrArray) devices = ks_facts_list_devices(facts, NULL);

  return ((KsDevice *)devices->pdata[index])->watchdog;
}

static void
test_who_has_a_watchdog(void)
{
  g_autoptr(json_t) linux_box = build(json_object_get(built, "nvidia"));
  g_autoptr(json_t) facts = build(json_object_get(built, "tesla-in-tcc"));
  json_t *settings = json_object_get(json_object_get(facts, "system"), "watchdog");

  g_assert_cmpfloat(find_watchdog(linux_box, 1), ==, 0);
  g_assert_cmpfloat(find_watchdog(facts, 0), ==, 0); /* the CPU */
  g_assert_cmpfloat(find_watchdog(facts, 1), ==, 2);
  g_assert_cmpfloat(find_watchdog(facts, 2), ==, 0); /* in TCC */
  json_object_set_new(settings, "delay", json_integer(60));
  g_assert_cmpfloat(find_watchdog(facts, 1), ==, 60);
  json_object_set_new(settings, "level", json_integer(0));
  g_assert_cmpfloat(find_watchdog(facts, 1), ==, 0);
}

static void
test_windows_snapshot(void)
{
  static const char *const paths[][2] = {
      {"C:\\Users\\Ann Marie\\cl\\pocl.dll", "~\\cl\\pocl.dll"},
      {"a.dll;d:/users/ANNMAR~1/b.dll", "a.dll;~/b.dll"},
      {"\\\\ward-7\\ann$\\sdk", "~\\sdk"},
  };
  g_autoptr(json_t) facts = build(json_object_get(built, "old-tesla"));
  g_autoptr(json_t) copy = ks_snapshot_anonymize(facts);

  g_assert_true(json_equal(facts, copy)); /* with the GUID in each registry key */
  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autoptr(json_t) holder = json_pack("{ss}", "library", paths[i][0]);
    g_autoptr(json_t) clean = ks_snapshot_anonymize(holder);

    g_assert_cmpstr(ks_json_get_text(clean, "library"), ==, paths[i][1]);
  }
}

static json_t *
mangle(json_t *value, GRand *random)
{
  static const char *const junk[] = {
      "null",        "true", "false",        "-1",     "9223372036854775807",
      "1e300",       "\"\"", "\"%n `*\\n\"", "\"ok\"", "\"pending\"",
      "\"crashed\"", "[]",   "{}",           "[{}, 1]"};
  const char *key;
  json_t *child;
  size_t i;

  if (g_rand_int_range(random, 0, 25) == 0)
    return json_loads(junk[g_rand_int_range(random, 0, G_N_ELEMENTS(junk))], JSON_DECODE_ANY, NULL);
  json_array_foreach (value, i, child)
    json_array_set_new(value, i, mangle(child, random));
  json_object_foreach (value, key, child)
    json_object_set_new(value, key, mangle(child, random));
  return json_incref(value);
}

static void
test_mangled(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  const char *name;
  json_t *machine;

  for (int round = 0; round < 30; round++) {
    json_object_foreach (built, name, machine) {
      g_autoptr(json_t) facts = build(machine);
      g_autoptr(json_t) mangled = mangle(facts, random);
      g_autoptr(json_t) before = json_deep_copy(mangled);
      g_autoptr(KsNode) root = ks_tree_build(mangled);
      g_autofree char *outcome = describe(root), *report = ks_tree_to_markdown(root);

      g_assert_true(g_utf8_validate(outcome, -1, NULL) && g_utf8_validate(report, -1, NULL));
      g_assert_true(json_equal(before, mangled));
    }
  }
}

static void
add_built(const char *path)
{
  g_autoptr(json_t) machines = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
  const char *name;
  json_t *machine;

  g_assert_nonnull(machines);
  json_object_foreach (machines, name, machine) {
    g_autofree char *test = g_strconcat("/doctor/built/", name, NULL);

    json_object_set(built, name, machine);
    g_test_add_data_func(test, machine, test_built);
  }
}

static void
add_recorded(const char *path)
{
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *test = g_strconcat("/doctor/recorded/", name, NULL);

  g_test_add_data_func_full(test, g_strndup(path, strlen(path) - strlen(KS_SNAPSHOT_SUFFIX)),
                            test_recorded, g_free);
}

static void
add_folder(const char *name, const char *suffix, void (*add)(const char *path))
{
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "machines", name, NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

  g_assert_nonnull(dir);
  for (const char *file; (file = g_dir_read_name(dir)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, file, NULL);

    if (g_str_has_suffix(file, suffix))
      add(path);
  }
}

int
main(int argc, char **argv)
{
  g_autoptr(json_t) machines = built = json_object();

  g_setenv("LC_ALL", "C.UTF-8", TRUE);
  g_test_init(&argc, &argv, NULL);
  ks_init();
  add_folder("built", ".json", add_built);
  add_folder("recorded", KS_SNAPSHOT_SUFFIX, add_recorded);
  g_test_add_func("/doctor/every-code", test_every_code_is_tested_and_documented);
  g_test_add_func("/doctor/watchdog", test_who_has_a_watchdog);
  g_test_add_func("/doctor/windows-snapshot", test_windows_snapshot);
  g_test_add_func("/doctor/mangled", test_mangled);
  return g_test_run();
}
