#include "run/ks-build.h"

#include "base/ks-shortage.h"
#include "run/ks-facts-request.h"
#include "run/ks-failure.h"
#include "source/advice/ks-build-advice.h"
#include "source/cuda/ks-cuda-options.h"
#include "source/ks-macros.h"

#include <math.h>

#define BUILD_TIMEOUT 180.0

static void
explain_failure(KsWorker *worker, GError *cause, const KsDevice *device, KsBuildFlags flags,
                GError **error)
{
  /* PoCL offers no device if it cannot make its folder. */
  if ((g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED) ||
       g_error_matches(cause, KS_ERROR, KS_ERROR_NO_DEVICE) ||
       g_error_matches(cause, KS_ERROR, KS_ERROR_OPENCL)) &&
      ks_worker_get_ending(worker) != KS_ENDING_KILLED &&
      !ks_failure_check_disks(device, (flags & KS_BUILD_COLD) != 0, error))
    return;
  if (ks_worker_get_ending(worker) == KS_ENDING_KILLED &&
      g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    g_set_error(error, KS_ERROR, KS_ERROR_CRASHED,
                _("The build for %s was ended from outside (%s). The usual cause is a limit on "
                  "memory, time or files that the system sets."),
                device->name, cause->message);
  else if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    g_set_error(error, KS_ERROR, KS_ERROR_CRASHED,
                _("The driver of %s crashed while building the source (%s). Try another device, or "
                  "simplify the kernel."),
                device->name, cause->message);
  else if (g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT))
    g_set_error(error, KS_ERROR, KS_ERROR_TIMED_OUT,
                _("The driver of %s did not finish building the source. %s Try another device, or "
                  "simplify the kernel."),
                device->name, cause->message);
  else
    g_propagate_error(error, g_error_copy(cause));
}

/* FALSE if a build has failed with no error in the source, and memory or disk space is lacking. */
static gboolean
check_shortage(const KsProgram *program, const KsDevice *device, KsBuildFlags flags, GError **error)
{
  ks_foreach (KsMessage, message, program->messages) {
    if (message->severity == KS_SEVERITY_ERROR && message->line > 0)
      return TRUE;
  }
  return program->built || (ks_shortage_check_words(program->log, error) &&
                            ks_failure_check_disks(device, (flags & KS_BUILD_COLD) != 0, error));
}

/* Moves each message from the composed text to its own file. One in a header is followed by a
 * note at the #include, which is the nearest that the editor can show. */
static void
locate_messages(KsProgram *program, const KsExpandedSource *expanded, const char *name)
{
  guint noted = 0;

  for (guint i = 0; i < program->messages->len; i++) {
    KsMessage *message = program->messages->pdata[i];

    if (!g_str_equal(message->file, KS_GIVEN_TEXT))
      continue;

    KsOrigin origin =
        message->line > 0 ? ks_expanded_source_locate(expanded, message->line) : (KsOrigin){name};
    ks_set_string(&message->file, origin.file);
    message->line = origin.line;
    if (origin.included_at == 0 || origin.included_at == noted)
      continue;

    g_autofree char *text = g_strdup_printf(_("%s is included from here"), origin.file);
    KsMessage *note = ks_program_add_message(program, KS_SEVERITY_NOTE, name, text);
    note->line = noted = origin.included_at;
    g_ptr_array_steal_index(program->messages, program->messages->len - 1);
    g_ptr_array_insert(program->messages, (int)++i, note);
  }
}

static void
locate_left_out(KsProgram *program, const KsExpandedSource *expanded)
{
  ks_foreach (KsMessage, entry, program->left_out) {
    KsOrigin first = ks_expanded_source_locate(expanded, entry->line),
             last = ks_expanded_source_locate(expanded, entry->line + entry->n_lines - 1);

    ks_set_string(&entry->file, first.file);
    entry->line = first.line;
    entry->n_lines =
        last.file == first.file && last.line > first.line ? last.line - first.line + 1 : 1;
  }
}

gboolean
ks_build_locate(KsProgram *program, const KsExperiment *experiment, GError **error)
{
  g_autoptr(KsExpandedSource) expanded = ks_expand_includes(experiment, error);
  g_autofree char *name = ks_experiment_dup_source_name(experiment);

  if (expanded != NULL)
    locate_messages(program, expanded, name);
  return expanded != NULL;
}

static void
add_advice(KsProgram *program, const json_t *reply, const KsExperiment *experiment,
           const KsExpandedSource *expanded, const KsDevice *device)
{
  g_autofree char *name = ks_experiment_dup_source_name(experiment);

  ks_advise_macros(program, expanded);
  program->headers = g_strdupv(expanded->headers);
  if (program->language == KS_LANGUAGE_OPENCL)
    program->missing_header = ks_advise_missing_header(program);
  g_strfreev(program->causes);
  program->causes = ks_advise_causes(program, expanded, experiment->source_path, device->name,
                                     json_object_get(reply, "abilities"));
  locate_messages(program, expanded, name);
  locate_left_out(program, expanded);
}

static json_t *
describe_build(guint link, const char *source, const char *options, const KsDevice *device,
               KsBuildFlags flags)
{
  guint threads = device->kind != KS_DEVICE_CPU ? 0
                  : flags & KS_BUILD_ONE_THREAD ? 1
                                                : ks_device_count_threads(device);

  return json_pack("{si so so so si sb sb sb}", "link", (int)link, "device",
                   ks_device_address(device), "source", ks_json_text(source), "options",
                   ks_json_text(options), "threads", (int)threads, "cold",
                   (flags & KS_BUILD_COLD) != 0, "one_thread", (flags & KS_BUILD_ONE_THREAD) != 0,
                   "run_nothing", (flags & KS_BUILD_RUN_NOTHING) != 0);
}

gboolean
ks_build_made_source(KsWorker *worker, guint link, const char *source, const char *options,
                     const KsDevice *device, KsBuildFlags flags, double *context, double *build,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) cause = NULL;
  json_t *args = describe_build(link, source, options, device, flags);

  json_object_set_new(args, "skips_signatures", json_true());
  g_autoptr(json_t) reply =
      ks_worker_call(worker, "build", args, BUILD_TIMEOUT, NULL, NULL, cancellable, &cause);
  if (reply == NULL) {
    explain_failure(worker, cause, device, flags, error);
    return FALSE;
  }

  g_autoptr(KsProgram) program = ks_program_from_json(json_object_get(reply, "program"));
  *context = MAX(*context, ks_json_get_number(reply, "context"));
  *build = ks_json_get_number(reply, "build");
  if (!check_shortage(program, device, flags, error))
    return FALSE;
  ks_foreach (KsMessage, message, program->messages) {
    if (message->severity == KS_SEVERITY_ERROR)
      return ks_fail(error, KS_ERROR_BUILD,
                     device->route == KS_ROUTE_WIDENED
                         ? _("The vectorised kernel does not build (%s).")
                         : _("The kernel cannot run on the CPU: %s."),
                     message->text);
  }
  return TRUE;
}

gboolean
ks_build_open_device(KsWorker *worker, const KsDevice *device, GCancellable *cancellable)
{
  json_t *args = describe_build(0, "", "", device, KS_BUILD_COLD);

  json_object_set_new(args, "only_opens", json_true());
  g_autoptr(json_t) reply =
      ks_worker_call(worker, "build", args, BUILD_TIMEOUT, NULL, NULL, cancellable, NULL);
  return reply != NULL;
}

/* Templates are built only with the arguments that the steps give them. */
static void
describe_cuda(json_t *args, const KsExperiment *experiment)
{
  json_t *kernels = json_array();

  ks_foreach (KsStep, step, experiment->steps)
    json_array_append_new(kernels, ks_json_text(step->kernel));
  json_object_update_new(args, json_pack("{sb so}", "cuda", TRUE, "kernels", kernels));
}

KsProgram *
ks_build_in(KsWorker *worker, guint link, const KsExperiment *experiment, const KsDevice *device,
            KsBuildFlags flags, double *context, double *build, GCancellable *cancellable,
            GError **error)
{
  KsLanguage language = ks_experiment_get_language(experiment);
  gboolean is_cuda = language == KS_LANGUAGE_CUDA;
  g_autoptr(KsExpandedSource) expanded = ks_device_check_language(device, language, error)
                                             ? ks_expand_includes(experiment, error)
                                             : NULL;
  if (expanded == NULL || (is_cuda && !ks_cuda_check_options(expanded->options, error)))
    return NULL;

  g_autofree char *folder =
      experiment->source_path != NULL ? g_path_get_dirname(experiment->source_path) : g_strdup("");
  g_autoptr(GError) cause = NULL;

  json_t *args = describe_build(link, expanded->text, expanded->options, device, flags);

  json_object_set_new(args, "folder", ks_json_path(folder));
  if (is_cuda)
    describe_cuda(args, experiment);
  g_autoptr(json_t) reply =
      ks_worker_call(worker, ks_device_translates(device, language) ? "read-cuda" : "build", args,
                     BUILD_TIMEOUT, NULL, NULL, cancellable, &cause);
  if (reply == NULL) {
    explain_failure(worker, cause, device, flags, error);
    return NULL;
  }
  if (ks_json_get_bool(reply, "lacks_types")) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                        _("The arguments use structs or typedefs. To learn their layout, code from "
                          "this file has to run on the device, with your rights."));
    return NULL;
  }

  *context = fmax(ks_json_get_number(reply, "context"), 0);
  *build = fmax(ks_json_get_number(reply, "build"), 0);

  g_autoptr(KsProgram) program =
      ks_program_read_with_facts(json_object_get(reply, "program"), expanded, folder, cancellable);
  add_advice(program, reply, experiment, expanded, device);
  return check_shortage(program, device, flags, error) ? g_steal_pointer(&program) : NULL;
}

KsProgram *
ks_build(const KsExperiment *experiment, const KsDevice *device, KsBuildFlags flags,
         GCancellable *cancellable, GError **error)
{
  g_autoptr(KsWorker) worker =
      ks_worker_new(device->host.name, (const char *const *)device->environment, error);
  double context, build;

  /* Cold, or every keystroke would leave an entry in the driver's cache, and a hit hide warnings.
   */
  return worker != NULL ? ks_build_in(worker, 0, experiment, device, flags | KS_BUILD_COLD,
                                      &context, &build, cancellable, error)
                        : NULL;
}

char *
ks_build_dup_settings(const KsExperiment *experiment)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *macros = ks_macros_dup_lines(experiment, &error);
  GString *text = g_string_new(macros != NULL ? macros : error->message);

  g_string_append_printf(text, "\f%s\f%s", experiment->build_options, experiment->prelude);
  ks_foreach (char, folder, experiment->include_folders)
    g_string_append_printf(text, "\f%s", folder);
  g_string_append_printf(text, "\f%s", ks_language_key(ks_experiment_get_language(experiment)));
  ks_foreach (KsStep, step, experiment->steps) {
    if (strchr(step->kernel, '<') != NULL)
      g_string_append_printf(text, "\f%s", step->kernel);
  }
  return g_string_free(text, FALSE);
}
