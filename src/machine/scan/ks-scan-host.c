#include "machine/scan/ks-scan-host.h"

#include "ipc/remote/ks-remote-worker.h"
#include "machine/facts/ks-snapshot.h"
#include "machine/scan/ks-scan.h"
#include "machine/system/ks-system.h"

json_t *
ks_op_scan(const json_t *args, GData **kept, GCancellable *cancellable, GError **error)
{
  g_autoptr(json_t) facts = ks_scan_facts(NULL, NULL, cancellable, error);
  json_t *driver;
  size_t i;

  if (facts == NULL || (ks_json_get_bool(args, "tests") &&
                        !ks_scan_test_devices(facts, NULL, NULL, cancellable, error)))
    return NULL;
  json_array_foreach (json_object_get(facts, "drivers"), i, driver) {
    g_auto(GStrv) isolation = ks_system_isolate_driver(ks_json_get_text(driver, "library"));

    json_object_set_new(driver, "isolation", ks_json_strv((const char *const *)isolation));
  }
  return json_pack("{sO si sb}", "facts", facts, "threads", (int)ks_platform_count_usable_threads(),
                   "cores_are_shared", ks_platform_cores_are_shared());
}

json_t *
ks_scan_host(KsHost *host, gboolean tests, GCancellable *cancellable, GError **error)
{
  const char *name = ks_host_get_computer(host)->name;
  g_autoptr(KsRemoteWorker) worker = ks_remote_worker_new(host, NULL);
  g_autoptr(json_t) reply = ks_remote_worker_call(worker, "scan", json_pack("{sb}", "tests", tests),
                                                  0, NULL, NULL, cancellable, error);
  json_t *facts = json_object_get(reply, "facts");

  if (reply == NULL)
    return NULL;
  /* Windows' facts would offer to switch a card's mode, which is done on this computer. */
  if (!ks_facts_are_sound(facts) ||
      !g_str_equal(ks_json_get_text(json_object_get(facts, "system"), "os"), "linux"))
    return ks_fail_null(error, KS_ERROR_LINK, _("The link to %s has ended. %s"), name,
                        _("It sent a damaged message."));

  /* The name is ours to give: without it, its devices would be taken for this computer's. */
  json_object_set_new(facts, "host",
                      json_pack("{so sI sb}", "name", ks_json_text(name), "threads",
                                (json_int_t)ks_json_get_int(reply, "threads"), "cores_are_shared",
                                ks_json_get_bool(reply, "cores_are_shared")));
  return json_incref(facts);
}
