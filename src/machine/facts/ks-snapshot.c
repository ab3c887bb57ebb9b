#include "machine/facts/ks-snapshot.h"

#include "base/ks-file.h"
#include "base/ks-text-file.h"
#include "base/ks-version-guard.h"
#include "machine/facts/ks-facts.h"

#define FORMAT "kernelscope-snapshot"
#define MAX_MEGABYTES 8
#define MAX_ITEMS 512 /* in a list, and devices in all */

/* A UUID, or the start of one as CUDA_VISIBLE_DEVICES takes it. One in braces is a class
 * of devices in a registry key, the same on every computer. */
#define UUID                                                                                       \
  "(?<!\\{)[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|(?<=GPU-|MIG-)[[:xdigit:]-]{4," \
  "}"

/* A profile, whose name may have spaces, or the server and share of a network path. */
#define WINDOWS_HOME                                                                               \
  "(?i:[a-z]:[\\\\/]Users[\\\\/][^\\\\/:;\"\\n]+)|\\\\\\\\[\\w.$-]+\\\\[^\\\\:;\"\\n]+"

typedef struct {
  GRegex *uuid, *home, *names;
  GPtrArray *seen_uuids;
} Scrubber;

gboolean
ks_facts_is_snapshot(const json_t *facts)
{
  return json_object_get(facts, "snapshot") != NULL;
}

static GRegex *
match_homes(void)
{
  g_autofree char *own = g_regex_escape_string(g_get_home_dir(), -1);
  g_autofree char *pattern =
      g_strdup_printf(WINDOWS_HOME "|%s(?![\\w.-])|(?:/[\\w.-]+)*/(?:home|Users)/[^/\\s:]+",
                      strlen(own) > 1 ? own : "/root");

  return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static GRegex *
match_names(void)
{
  g_autofree char *host = g_strndup(g_get_host_name(), strcspn(g_get_host_name(), "."));
  const char *names[] = {g_get_host_name(),     host,
                         g_get_user_name(),     g_getenv("USER"),
                         g_getenv("SUDO_USER"), g_getenv("COMPUTERNAME"),
                         g_getenv("USERDOMAIN")};
  g_autoptr(GString) pattern = g_string_new("(?<![[:alnum:]])(?:(?!)");

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    if (names[i] != NULL && *names[i] != '\0' && !g_str_equal(names[i], "root")) {
      g_autofree char *escaped = g_regex_escape_string(names[i], -1);

      g_string_append_printf(pattern, "|%s", escaped);
    }
  }
  g_string_append(pattern, ")(?![[:alnum:]])");
  return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

static gboolean
replace_uuid(const GMatchInfo *match, GString *result, gpointer seen)
{
  g_autofree char *found = g_match_info_fetch(match, 0);
  g_autofree char *uuid = g_ascii_strdown(found, -1);
  guint index = ((GPtrArray *)seen)->len;

  if (!g_ptr_array_find_with_equal_func(seen, uuid, g_str_equal, NULL))
    g_ptr_array_add(seen, g_strdup(uuid));
  g_ptr_array_find_with_equal_func(seen, uuid, g_str_equal, &index);
  g_string_append_printf(result, "00000000-0000-0000-0000-%012x", index + 1);
  return FALSE;
}

/* People and computers are called "nvidia" or "ubuntu" too, so codes and the system's own paths
 * are left alone. */
static gboolean
may_hold_a_name(const char *key, const char *text)
{
  static const char *const free_text[] = {"detail", "output", "log", "group_name", NULL};

  return g_strv_contains(free_text, key) ||
         (strpbrk(text, "/\\") != NULL &&
          !g_regex_match_simple(
              "^(/(dev|etc|usr/lib\\w*)/|HKEY_LOCAL_MACHINE|.:.(?i)Windows\\\\System32)[^\\s:]*$",
              text, 0, 0));
}

static void
scrub_text(Scrubber *scrubber, const char *key, json_t *value)
{
  g_autofree char *plain = g_regex_replace_eval(scrubber->uuid, json_string_value(value), -1, 0, 0,
                                                replace_uuid, scrubber->seen_uuids, NULL);
  g_autofree char *homeless = g_regex_replace_literal(scrubber->home, plain, -1, 0, "~", 0, NULL);
  g_autofree char *nameless =
      may_hold_a_name(key, homeless)
          ? g_regex_replace_literal(scrubber->names, homeless, -1, 0, "hidden", 0, NULL)
          : NULL;

  json_string_set(value, nameless != NULL ? nameless : homeless);
}

static void
scrub(Scrubber *scrubber, const char *key, json_t *value)
{
  const char *name;
  json_t *item;
  void *next;
  size_t i;

  if (json_is_string(value))
    scrub_text(scrubber, key, value);
  json_array_foreach (value, i, item)
    scrub(scrubber, key, item);
  json_object_foreach_safe(value, next, name, item)
  {
    if (strstr(name, "serial") != NULL || strstr(name, "SERIAL") != NULL ||
        g_str_has_suffix(name, "_LUID_KHR"))
      json_object_del(value, name);
    else
      scrub(scrubber, name, item);
  }
}

json_t *
ks_snapshot_anonymize(const json_t *facts)
{
  g_autoptr(GRegex) uuid = g_regex_new(UUID, 0, 0, NULL);
  g_autoptr(GRegex) home = match_homes();
  g_autoptr(GRegex) names = match_names();
  g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
  json_t *copy = json_deep_copy(facts);

  scrub(&(Scrubber){uuid, home, names, seen}, "", copy);
  return copy;
}

gboolean
ks_snapshot_save(const json_t *facts, const char *path, GError **error)
{
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *saved = g_date_time_format(now, "%FT%TZ");
  g_autoptr(json_t) file = json_pack("{ss si s{ss}}", "format", FORMAT, "version", KS_FACTS_VERSION,
                                     "snapshot", "saved", saved);

  json_object_update_new(file, ks_snapshot_anonymize(facts));

  g_autofree char *text = ks_json_to_string(file, TRUE);
  return ks_version_guard(path, FORMAT, KS_FACTS_VERSION, error) &&
         ks_file_write(path, text, -1, error);
}

static gboolean
is_list_of_objects(const char *key)
{
  static const char *const keys[] = {"drivers",    "platforms", "devices",   "tests",   "cards",
                                     "gpus",       "nodes",     "libraries", "ignored", "applied",
                                     "candidates", "gained",    "sdks",      "copies",  NULL};

  return g_strv_contains(keys, key);
}

/* Readers put up with any missing or mistyped value, so only the shape and the size matter. */
static gboolean
is_sound(const char *key, json_t *value, gsize *n_devices)
{
  const char *name;
  json_t *item;
  size_t i;

  if (g_str_equal(key, "devices"))
    *n_devices += json_array_size(value);
  if (json_array_size(value) > MAX_ITEMS || *n_devices > MAX_ITEMS)
    return FALSE;
  json_array_foreach (value, i, item) {
    if ((is_list_of_objects(key) && !json_is_object(item)) || !is_sound("", item, n_devices))
      return FALSE;
  }
  json_object_foreach (value, name, item) {
    if (!is_sound(name, item, n_devices))
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_parts(const json_t *facts)
{
  const json_t *drivers = json_object_get(facts, "drivers");

  return ks_json_get_int(facts, "version") >= 1 && (drivers == NULL || json_is_array(drivers)) &&
         json_is_object(json_object_get(facts, "system")) &&
         json_is_object(json_object_get(facts, "loader"));
}

gboolean
ks_facts_are_sound(json_t *facts)
{
  gsize n_devices = 0;

  return has_parts(facts) && is_sound("", facts, &n_devices);
}

static GBytes *
read_start(const char *path, gsize limit, GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, error);
  g_autofree char *bytes = g_malloc(limit);
  gsize size = 0;

  if (stream == NULL ||
      !g_input_stream_read_all(G_INPUT_STREAM(stream), bytes, limit, &size, NULL, error))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

json_t *
ks_snapshot_open(const char *path, GError **error)
{
  gsize limit = (gsize)MAX_MEGABYTES * 1000 * 1000;
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GBytes) bytes = read_start(path, limit + 1, error);

  if (bytes == NULL)
    return NULL;
  if (g_bytes_get_size(bytes) > limit)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is larger than %d MB, so it is no snapshot. Choose a .kssnap file."),
                        name, MAX_MEGABYTES);

  gsize size;
  const char *text = g_bytes_get_data(bytes, &size);
  gsize mark = size >= 3 && memcmp(text, KS_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
  g_autoptr(json_t) facts = json_loadb(text + mark, size - mark, 0, NULL);
  gboolean is_ours = g_str_equal(ks_json_get_text(facts, "format"), FORMAT);
  if (is_ours && ks_json_get_int(facts, "version") > KS_FACTS_VERSION)
    return ks_fail_null(error, KS_ERROR_VERSION,
                        _("%s comes from a later version of Kernelscope. Update to open it."),
                        name);
  if (!is_ours || !json_is_object(json_object_get(facts, "snapshot")) || !ks_facts_are_sound(facts))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("%s is damaged, or is not a snapshot. Save it again on the computer that "
                          "it describes."),
                        name);
  return g_steal_pointer(&facts);
}
