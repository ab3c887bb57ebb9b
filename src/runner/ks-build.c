/* The "build" request: open the device, compile, and describe the kernels. */
#include "base/ks-platform.h"
#include "ipc/ks-worker.h"
#include "runner/ks-runner.h"
#include "runner/ks-session.h"

#include <glib/gstdio.h>

/* Its driver has not loaded yet. */
static void
prepare_process(const KsBackend *backend, const json_t *args)
{
  ks_session.is_simulated = g_getenv(KS_SIMULATION_VARIABLE) != NULL;
  ks_session.threads = ks_json_get_int(args, "threads");
  backend->prepare(ks_json_get_bool(args, "cold"), ks_session.threads, ks_session.is_simulated);
  if (ks_json_get_bool(args, "one_thread"))
    ks_platform_use_one_core();
}

static gboolean
open_device(const KsBackend *backend, const json_t *args, GError **error)
{
  ks_foreach (KsSessionLink, link, ks_session.links) {
    if (link->backend == backend)
      return TRUE;
  }
  prepare_process(backend, args);
  return backend->open(json_object_get(args, "device"), &ks_session.is_cpu, error);
}

json_t *
ks_runner_build(const KsBackend *backend, const json_t *args, GError **error)
{
  static double untold_opening;
  g_autofree char *folder = ks_json_dup_path(args, "folder");
  guint index = ks_json_get_int(args, "link");

  /* Tuning and the live picture build many times on one open device. */
  ks_session_select(index);
  if (ks_backend != NULL && ks_backend != backend)
    return ks_fail_null(error, KS_ERROR_FAILED, _("The helper process got a damaged request."));
  ks_session_unload(FALSE);
  if (ks_backend != NULL)
    ks_backend->release_program();

  double start = ks_now();
  if (!open_device(backend, args, error))
    return NULL;
  untold_opening += ks_now() - start;
  ks_link->backend = backend;
  ks_session_select(index);
  if (ks_json_get_bool(args, "only_opens"))
    return json_object();

  double opening = untold_opening;
  untold_opening = 0;
  if (ks_backend->study != NULL && !ks_backend->study(args, error))
    return NULL;
  double studied = ks_now();

  /* For an #include whose name only the compiler can work out. Drivers disagree on how to quote a
   * folder, and all accept the current one. */
  KsDriverStatus status = ks_backend->compile(args, g_chdir(folder) == 0);
  double built = ks_now();

  g_autoptr(KsProgram) program = ks_backend->read_program(status, error);
  if (program == NULL)
    return NULL;
  if (program->built && !ks_json_get_bool(args, "skips_signatures") &&
      !ks_backend->reflect(program, ks_json_get_bool(args, "run_nothing"), &ks_session.lacks_types,
                           error))
    return NULL;
  return json_pack("{so so sb sf sf}", "program", ks_program_to_json(program), "abilities",
                   ks_backend->describe_abilities(), "lacks_types", ks_session.lacks_types,
                   "context", opening, "build", built - studied);
}
