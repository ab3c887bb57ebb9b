#include "cli/ks-cli-host.h"

#include "cli/ks-cli.h"
#include "machine/scan/ks-scan-host.h"
#include "machine/scan/ks-scan.h"

static char *name;
static gboolean allows_data;

const GOptionEntry ks_cli_host_entries[] = {
    {"host", 0, 0, G_OPTION_ARG_STRING, &name, N_("Use another computer, through ssh"), N_("NAME")},
    {"allow-data", 0, 0, G_OPTION_ARG_NONE, &allows_data,
     N_("Agree, now and for later, that your data’s values go to that computer")},
};

const char *
ks_cli_get_host(void)
{
  return name;
}

KsComputer *
ks_cli_dup_computer(GError **error)
{
  g_autoptr(KsComputer) computer = ks_computers_dup(name, error);

  if (computer == NULL || !ks_computer_check(computer, error))
    return NULL;
  if (allows_data && !computer->allows_data) {
    computer->allows_data = TRUE;
    if (!ks_computers_save(computer, error))
      return NULL;
  }
  return g_steal_pointer(&computer);
}

static void
on_queued(gpointer data)
{
  ks_cli_warn(_("Waiting in the cluster’s queue…"));
}

json_t *
ks_cli_scan(gboolean tests, GError **error)
{
  if (name == NULL) {
    json_t *facts = ks_scan_facts(NULL, NULL, NULL, NULL);

    if (tests)
      ks_scan_test_devices(facts, NULL, NULL, NULL, NULL);
    return facts;
  }

  g_autoptr(KsComputer) computer = ks_cli_dup_computer(error);
  g_autoptr(KsHost) host =
      computer != NULL ? ks_host_connect(computer, on_queued, NULL, NULL, error) : NULL;
  if (host == NULL)
    return NULL;
  ks_host_publish(host);
  return ks_scan_host(host, tests, NULL, error);
}

void
ks_cli_disconnect(void)
{
  if (name != NULL)
    ks_host_disconnect(name);
}
