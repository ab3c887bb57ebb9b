#include "run/script/ks-script.h"

static char *
find_in_environment(const char *folder)
{
  static const char *const places[] = {"bin/python3", "bin/python", "Scripts/python.exe",
                                       "python.exe",  "python3",    "python"};

  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *path = g_build_filename(folder, places[i], NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  return NULL;
}

static char *
find_on_path(void)
{
  /* On Windows, an environment has no python3, and that name may only open the Store. */
  const char *const *names = G_DIR_SEPARATOR == '/' ? (const char *[]){"python3", "python", NULL}
                                                    : (const char *[]){"python", "py", NULL};
  char *path = NULL;

  for (; path == NULL && *names != NULL; names++)
    path = g_find_program_in_path(*names);
  return path;
}

/* Links are not followed: an environment's Python is one, and knows its packages by its place. */
static char *
find_python(const char *wanted, GError **error)
{
  if (wanted == NULL || *wanted == '\0') {
    char *path = find_on_path();

    return path != NULL ? path
                        : ks_fail_null(error, KS_ERROR_FILE,
                                       _("Python was not found. Install it with NumPy, or choose "
                                         "its program or environment."));
  }

  g_autofree char *name = g_filename_display_name(wanted);
  char *path = g_file_test(wanted, G_FILE_TEST_IS_DIR) ? find_in_environment(wanted)
                                                       : g_find_program_in_path(wanted);
  return path != NULL ? path
                      : ks_fail_null(error, KS_ERROR_FILE,
                                     _("There is no Python at “%s”. Choose its program, or the "
                                       "folder of an environment."),
                                     name);
}

KsScript *
ks_script_new(const char *path, const char *python, GError **error)
{
  g_autofree char *name = g_filename_display_name(path);

  if (*path == '\0')
    return ks_fail_null(error, KS_ERROR_FILE, _("Choose a Python file, or save a starting one."));
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("There is no script “%s”. Choose a Python file, or save a starting one."),
                        name);

  char *program = find_python(python, error);
  if (program == NULL)
    return NULL;

  KsScript *script = g_atomic_rc_box_new0(KsScript);
  script->path = g_canonicalize_filename(path, NULL);
  script->python = program;
  return script;
}

static double
parse_seconds(const char *text)
{
  static const struct {
    const char *names;
    double seconds;
  } units[] = {{"^(s|secs?|seconds?)?$", 1},
               {"^(ms|msecs?|milliseconds?)$", 1e-3},
               {"^((u|µ|μ)(s|secs?)|microseconds?)$", 1e-6},
               {"^(mins?|minutes?)$", 60},
               {"^(h|hrs?|hours?)$", 3600}};
  g_autofree char *plain = g_strdup(text);
  char *unit;

  /* "1,200 ms" is a thousand times more in one country than in the next. */
  if (g_regex_match_simple("^\\s*[1-9]\\d{0,2},\\d{3}(?!\\d)", text, 0, 0))
    return 0;

  double number = g_ascii_strtod(g_strdelimit(plain, ",", '.'), &unit);
  g_strstrip(unit);
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++) {
    if (g_regex_match_simple(units[i].names, unit, G_REGEX_CASELESS | G_REGEX_RAW, 0))
      return number * units[i].seconds;
  }
  return 0;
}

KsScript *
ks_script_new_typed(const char *time, GError **error)
{
  double seconds = parse_seconds(time);

  if (!(seconds >= 1e-9 && seconds <= 1e8))
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("“%s” is not a time. Write it like 2.5 s, 1200 ms or 3 min."), time);

  KsScript *script = g_atomic_rc_box_new0(KsScript);
  script->seconds = seconds;
  return script;
}

KsScript *
ks_script_ref(KsScript *script)
{
  return g_atomic_rc_box_acquire(script);
}

static void
clear(gpointer data)
{
  KsScript *script = data;

  g_free(script->path);
  g_free(script->python);
}

void
ks_script_unref(KsScript *script)
{
  g_atomic_rc_box_release_full(script, clear);
}
