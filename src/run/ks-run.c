#include "run/ks-run.h"

#include "run/ks-execute.h"
#include "run/ks-opponents.h"
#include "run/ks-prepare.h"

KsResult *
ks_run(const KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  KsRunRequest own = *request;
  g_autoptr(KsPrepared) prepared = ks_prepare(&own, cancellable, error);

  if (prepared == NULL || !ks_execute(prepared, error) ||
      (ks_purpose_is_timed(request->purpose) && !ks_time_baselines(prepared, error)))
    return NULL;
  return ks_result_ref(prepared->result);
}
