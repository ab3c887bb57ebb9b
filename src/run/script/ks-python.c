#include "run/script/ks-python.h"

#include "base/ks-text.h"
#include "run/script/ks-caller.h"
#include "run/script/ks-script-values.h"

/* Takes caller.py from the first request, so that no file is needed. With -c, Python would look for
 * its own modules in the current folder first. */
static const char bootstrap[] = "import sys; sys.path[:] = filter(None, sys.path); import json; "
                                "exec(json.loads(sys.stdin.buffer.readline())['args'])";

#define START_SECONDS 30
#define MOST_CHARACTERS 1000

static char *
describe_exception(const KsPython *self, const json_t *reply)
{
  g_autofree char *file = g_filename_display_basename(self->script->path);
  g_autofree char *text =
      g_str_equal(ks_json_get_text(reply, "problem"), "exit")
          ? g_strdup(_("It ends Python when it is imported. Put that part under "
                       "if __name__ == \"__main__\":"))
          : ks_json_dup_shown(reply, "text", MOST_CHARACTERS);
  int line = (int)ks_json_get_int(reply, "line");

  return line > 0 ? g_strdup_printf(_("%s, line %d: %s"), file, line, text)
                  : g_strdup_printf("%s: %s", file, text);
}

static char *
describe_problem(const KsPython *self, const json_t *reply)
{
  const char *code = ks_json_get_text(reply, "problem");
  g_autofree char *name = ks_json_dup_shown(reply, "name", MOST_CHARACTERS);
  g_autofree char *python = g_filename_display_name(self->script->python);
  g_autofree char *values = ks_script_values_list(self->values, TRUE);
  g_autofree char *outputs = ks_script_values_list(self->outputs, FALSE);

  if (g_str_equal(code, "numpy"))
    return g_strdup_printf(_("%s has no NumPy. Install it there, or choose another Python."),
                           python);
  if (g_str_equal(code, "run"))
    return g_strdup_printf(_("It has no function run(). Define one that takes any of: %s."),
                           values);
  if (g_str_equal(code, "parameter"))
    return g_strdup_printf(_("run() takes “%s”, which is unknown. Choose from: %s."), name, values);
  if (g_str_equal(code, "none") && json_object_size(self->outputs) > 1)
    return g_strdup_printf(_("run() returned nothing. Return a dictionary with any of: %s."),
                           outputs);
  if (g_str_equal(code, "none"))
    return g_strdup_printf(_("run() returned nothing. Return the output: %s."), outputs);
  if (g_str_equal(code, "several"))
    return g_strdup_printf(_("run() must say which output is which. Return a dictionary with any "
                             "of: %s."),
                           outputs);
  if (g_str_equal(code, "output"))
    return g_strdup_printf(_("There is no output “%s”. Choose one of: %s."), name, outputs);
  if (g_str_equal(code, "type"))
    return g_strdup_printf(_("What run() returned for %s is not an array of numbers."), name);
  if (g_str_equal(code, "complex"))
    return g_strdup_printf(_("run() returned complex numbers for %s, which is real. Return their "
                             "real part or their magnitude."),
                           name);
  if (g_str_equal(code, "shape"))
    return g_strdup_printf(_("run() returned the shape %s for %s, which has the shape %s."),
                           ks_json_get_text(reply, "found"), name,
                           ks_json_get_text(reply, "wanted"));
  return describe_exception(self, reply);
}

static void
explain_failure(const KsPython *self, const GError *cause, GError **error)
{
  g_autofree char *limit = ks_format_seconds(self->timeout);

  if (g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT))
    g_set_error(error, KS_ERROR, cause->code,
                _("It was stopped at the time limit of %s. Raise the limit, or use smaller data."),
                limit);
  else if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    g_set_error(error, KS_ERROR, cause->code, _("Python ended unexpectedly (%s)."), cause->message);
  else
    g_propagate_error(error, g_error_copy(cause));
}

static void
keep_printed(const KsPython *self)
{
  g_autofree char *text = ks_worker_dup_output(self->worker, NULL);

  if (self->printed != NULL)
    g_string_append(self->printed, text);
}

json_t *
ks_python_call(KsPython *self, const char *op, json_t *args, GError **error)
{
  g_autoptr(GError) cause = NULL;
  g_autoptr(json_t) reply =
      ks_worker_call(self->worker, op, args, self->timeout > 0 ? self->timeout + self->leeway : 0,
                     NULL, NULL, self->cancellable, &cause);

  keep_printed(self);
  if (reply == NULL) {
    explain_failure(self, cause, error);
    return NULL;
  }
  if (json_object_get(reply, "problem") == NULL)
    return g_steal_pointer(&reply);

  g_autofree char *problem = describe_problem(self, reply);
  return ks_fail_null(error, KS_ERROR_FAILED, "%s", problem);
}

static gboolean
start_caller(KsPython *self, GError **error)
{
  g_autoptr(GBytes) source = g_resource_lookup_data(ks_caller_get_resource(),
                                                    "/org/kernelscope/script/caller.py", 0, NULL);
  g_autofree char *name = g_filename_display_name(self->script->python);
  g_autoptr(json_t) reply = NULL;

  self->worker =
      ks_worker_new_program((const char *[]){self->script->python, "-u", "-c", bootstrap, NULL},
                            (const char *[]){"PYTHONIOENCODING=utf-8:replace", NULL}, NULL);
  if (self->worker != NULL) {
    reply = ks_worker_call(self->worker, "start", json_string(g_bytes_get_data(source, NULL)),
                           START_SECONDS, NULL, NULL, self->cancellable, NULL);
    keep_printed(self);
  }
  return reply != NULL ||
         ks_fail(error, KS_ERROR_FAILED,
                 _("%s did not start as Python 3.7 or later. Choose another Python."), name);
}

gboolean
ks_python_start(KsPython *self, GError **error)
{
  const char *path = self->script->path;
  g_autofree char *bytes = g_base64_encode((const guchar *)path, strlen(path));

  if (!start_caller(self, error))
    return FALSE;

  g_autoptr(json_t) reply = ks_python_call(self, "load",
                                           json_pack("{ss sO si}", "path", bytes, "values",
                                                     self->values, "margin", (int)KS_SHARED_MARGIN),
                                           error);
  return reply != NULL;
}

void
ks_python_clear(KsPython *self)
{
  g_clear_pointer(&self->worker, ks_worker_free);
  json_decref(self->values);
  json_decref(self->outputs);
}
