#include "cli/ks-cli-request.h"

#include "cli/ks-cli-chain.h"
#include "machine/facts/ks-facts.h"
#include "machine/scan/ks-scan.h"
#include "model/experiment/ks-examples.h"
#include "model/experiment/ks-experiment-file.h"
#include "plan/ks-plan.h"
#include "run/ks-watchdog.h"

static void
append_entries(GArray *entries, const GOptionEntry *list)
{
  for (; list->long_name != NULL; list++)
    g_array_append_vals(entries, list, 1);
}

gboolean
ks_cli_request_parse(KsCliRequest *request, GStrv *argv, const char *summary,
                     const GOptionEntry *own, GError **error)
{
  g_autofree GOptionEntry *shared = ks_bindings_make_entries(&request->bindings);
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  const GOptionEntry device[] = {
      {"device", 0, 0, G_OPTION_ARG_FILENAME, &request->device,
       N_("gpu, cpu, vectorised, or part of a device’s name (default: the best GPU)"), N_("TEXT")},
      {"ignore-watchdog", 0, 0, G_OPTION_ARG_NONE, &request->ignores_watchdog,
       N_("Run even if the system is likely to reset the card")},
      KS_HOST_ENTRIES,
      G_OPTION_ENTRY_NULL,
  };

  append_entries(entries, shared);
  append_entries(entries, own);
  append_entries(entries, device);
  return ks_cli_parse(argv, _("KERNEL.cl|KERNEL.cu|EXPERIMENT|EXAMPLE"), summary,
                      (GOptionEntry *)entries->data, 1, error);
}

static gboolean
open_experiment(KsCliRequest *request, const char *name, GError **error)
{
  g_autofree char *example =
      g_file_test(name, G_FILE_TEST_IS_REGULAR) ? NULL : ks_examples_dup_path(name);

  if (example == NULL && strpbrk(name, "./\\") == NULL && !g_file_test(name, G_FILE_TEST_EXISTS))
    return ks_fail(
        error, KS_ERROR_FILE,
        _("There is no file or example “%s”. “kernelscope-cli examples” lists the examples."),
        name);
  request->path = g_strdup(example != NULL ? example : name);
  request->experiment = ks_experiment_open(request->path, error);
  if (request->experiment != NULL && request->experiment->links != NULL)
    return (request->shares =
                ks_bindings_prepare_chain(&request->bindings, request->experiment, error)) != NULL;
  return request->experiment != NULL &&
         ks_bindings_prepare(&request->bindings, request->experiment, error);
}

/* Only the signatures tell which values of --arg are files, so this has to follow the build. */
static gboolean
check_targets(const KsCliRequest *request, GError **error)
{
  KsInputs *inputs = request->run.inputs;

  if (request->targets.paths == NULL)
    return TRUE;

  /* A header may point to other files. The run then finds the data loaded. */
  ks_inputs_update(inputs, request->experiment, NULL, NULL, NULL, NULL);

  g_auto(GStrv) originals = ks_originals_list(request->experiment, inputs);
  return ks_targets_check(&request->targets, (char *[]){request->path, NULL}, error) &&
         ks_targets_check(&request->targets, originals, error);
}

static gboolean
apply_bindings(KsExperiment *experiment, const KsProgram *program, gpointer data, GError **error)
{
  const KsCliRequest *request = data;
  const KsBindings *bindings = &request->bindings;
  guint index;

  if (request->shares != NULL && g_ptr_array_find(request->experiment->links, experiment, &index))
    bindings = request->shares->pdata[index];
  ks_foreach (KsMessage, message, program->messages) {
    g_autofree char *text = ks_message_to_string(message);

    ks_cli_warn(text);
  }
  return ks_bindings_apply(bindings, experiment, program, error) && check_targets(request, error);
}

gboolean
ks_cli_request_open_file(KsCliRequest *request, const char *name, GError **error)
{
  if (!open_experiment(request, name, error))
    return FALSE;
  request->run = (KsRunRequest){request->experiment,
                                ks_inputs_new(),
                                .bind = apply_bindings,
                                .bind_data = request,
                                .data = request,
                                .names_options = TRUE,
                                .ignores_watchdog = request->ignores_watchdog};
  return TRUE;
}

KsDevice *
ks_cli_choose_device(const char *wanted, KsLanguage language, GPtrArray **devices, GError **error)
{
  g_autofree char *warning = NULL;
  g_autoptr(json_t) facts = ks_cli_get_host() != NULL ? ks_cli_scan(FALSE, error) : NULL;

  *devices = ks_cli_get_host() == NULL ? ks_scan_devices(wanted, language, &warning, NULL, error)
             : facts != NULL           ? ks_facts_list_devices(facts, error)
                                       : NULL;
  if (warning != NULL)
    ks_cli_warn(warning);

  KsDevice *device = *devices != NULL ? ks_devices_find(*devices, wanted, language, error) : NULL;
  g_autofree char *passed_over = device != NULL && wanted == NULL
                                     ? ks_devices_explain_passed_over(*devices, device, language)
                                     : NULL;
  if (passed_over != NULL)
    ks_cli_warn(passed_over);
  return device;
}

gboolean
ks_cli_request_open(KsCliRequest *request, const char *name, GError **error)
{
  KsRunRequest *run = &request->run;

  if (!ks_cli_request_open_file(request, name, error))
    return FALSE;
  run->device = ks_cli_choose_device(
      request->device, ks_experiment_get_language(request->experiment), &run->devices, error);
  if (run->device != NULL && run->device->host.name != NULL) {
    GPtrArray *home =
        ks_scan_devices(NULL, ks_experiment_get_language(request->experiment), NULL, NULL, NULL);

    run->home_devices = home != NULL ? home : g_ptr_array_new();
  }
  return run->device != NULL;
}

void
ks_cli_request_clear(KsCliRequest *request)
{
  ks_bindings_clear(&request->bindings);
  g_clear_pointer(&request->run.home_devices, g_ptr_array_unref);
  g_clear_pointer(&request->shares, g_ptr_array_unref);
  ks_targets_clear(&request->targets);
  g_free(request->device);
  g_free(request->path);
  g_clear_pointer(&request->experiment, ks_experiment_free);
  g_clear_pointer(&request->run.inputs, ks_inputs_unref);
  g_clear_pointer(&request->run.devices, g_ptr_array_unref);
}

KsExit
ks_cli_request_fail(const GError *error)
{
  KsExit status = ks_cli_fail(error);

  ks_bindings_explain_choice(error);
  if (g_error_matches(error, KS_WATCHDOG_ERROR, KS_WATCHDOG_LIKELY))
    ks_cli_warn(_("To run it anyway, save your work and add --ignore-watchdog."));
  return status;
}
