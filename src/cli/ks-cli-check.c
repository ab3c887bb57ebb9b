/* kernelscope-cli check */
#include "cli/ks-cli-request.h"
#include "machine/scan/ks-simulator.h"
#include "run/checks/ks-oclgrind-check.h"

static KsOclgrindCheck *
run_check(KsCliRequest *request, GStrv *argv, GError **error)
{

  if (!ks_cli_request_parse(
          request, argv,
          _("Simulates an OpenCL kernel with Oclgrind, and lists its bad reads, bad "
            "writes and races. Nothing is timed."),
          (GOptionEntry[]){G_OPTION_ENTRY_NULL}, error))
    return NULL;
  if (ks_cli_get_host() != NULL)
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("A check runs on this computer. Leave out --host."));
  if (request->device != NULL || request->bindings.saves != NULL ||
      request->bindings.expected != NULL)
    return ks_fail_null(error, KS_ERROR_USAGE,
                        _("A check uses no device and keeps no output, so --device, --save and "
                          "--expect belong to “run”."));
  if (!ks_cli_request_open_file(request, (*argv)[1], error) ||
      !ks_oclgrind_accepts(request->experiment, error))
    return NULL;

  g_autoptr(KsDevice) simulator = ks_simulator_find(error);
  request->run.device = simulator;
  return simulator != NULL ? ks_oclgrind_check(&request->run, NULL, error) : NULL;
}

KsExit
ks_cli_check(GStrv *argv)
{
  g_auto(KsCliRequest) request = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(KsOclgrindCheck) check = run_check(&request, argv, &error);

  if (check == NULL)
    return ks_cli_request_fail(error);

  ks_foreach (KsMessage, message, check->findings->messages) {
    g_autofree char *text = ks_message_to_string(message);

    ks_cli_warn(text);
  }
  if (ks_cli_wants_json()) {
    g_autoptr(json_t) document = ks_oclgrind_check_to_json(check);

    ks_cli_print_json(document);
  } else {
    ks_cli_print("%s\n", check->summary);
  }
  return check->n_mistakes > 0 ? KS_EXIT_FAILED : KS_EXIT_DONE;
}
