#include "run/ks-run.h"

#include "run/chain/ks-run-chain.h"
#include "run/ks-execute.h"
#include "run/ks-opponents.h"
#include "run/ks-prepare.h"
#include "run/script/ks-time-script.h"

static KsResult *
finish(KsPrepared *given, GError **error)
{
  g_autoptr(KsPrepared) prepared = given;

  if (prepared == NULL || !ks_execute(prepared, error) ||
      !(ks_purpose_is_timed(prepared->request.purpose) ? ks_time_baselines(prepared, error)
                                                       : ks_check_widened(prepared, error)) ||
      !ks_time_script(prepared, error))
    return NULL;
  return ks_result_ref(prepared->result);
}

/* Why what the widened kernel did is not to be trusted, or NULL. A fault may be the kernel's own,
 * but only the kernel as written can show that. */
static char *
find_doubt(const KsResult *result, const GError *error)
{
  if (g_error_matches(error, KS_ERROR, KS_ERROR_CRASHED))
    return g_strdup(_("The vectorised kernel crashed."));
  if (g_error_matches(error, KS_ERROR, KS_ERROR_OVERRUN))
    return g_strdup(_("The vectorised kernel went out of bounds."));
  for (guint i = 0; result != NULL && i < result->baselines->len; i++) {
    const KsTiming *other = result->baselines->pdata[i];
    const KsComparison *mismatch = ks_comparisons_find_mismatch(other->comparisons);
    g_autofree char *how = mismatch != NULL ? ks_comparison_describe(mismatch) : NULL;

    /* A wild index wraps round in a lane's 32 bits, and may so hide its crash. */
    if (other->state == KS_TIMING_FAILED && ks_timing_is_on(other, KS_ROUTE_SCALAR) &&
        !result->device->may_skip_barrier)
      return g_strdup_printf(
          _("The vectorised kernel could not be checked against the kernel as written. %s"),
          other->problem);
    if (how != NULL && ks_timing_is_on(other, KS_ROUTE_SCALAR) &&
        !ks_result_has_notice(result, KS_NOTICE_READS_OUTSIDE))
      return g_strdup_printf(_("Vectorised, the kernel gives other outputs, as it may if its "
                               "threads race or it is sensitive to rounding. %s"),
                             how);
  }
  return NULL;
}

/* One worker has one route, so a doubt about any link makes all of them run as written. */
static KsResult *
run_chain(const KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  KsRunRequest plain = *request;
  gboolean is_unwidened = FALSE;
  g_autoptr(GError) cause = NULL;
  g_autoptr(KsResult) result = ks_run_chain(request, &is_unwidened, cancellable, &cause);
  g_autofree char *doubt = is_unwidened                                 ? g_strdup(cause->message)
                           : request->device->route == KS_ROUTE_WIDENED ? find_doubt(result, cause)
                                                                        : NULL;

  if (doubt == NULL) {
    if (cause != NULL)
      g_propagate_error(error, g_steal_pointer(&cause));
    return g_steal_pointer(&result);
  }
  g_clear_pointer(&result, ks_result_unref);
  plain.device = request->device->as_written;
  if ((result = ks_run_chain(&plain, &is_unwidened, cancellable, error)) != NULL)
    ks_result_note_as_written(result, doubt);
  return g_steal_pointer(&result);
}

KsResult *
ks_run(const KsRunRequest *request, GCancellable *cancellable, GError **error)
{
  if (request->experiment->links != NULL)
    return run_chain(request, cancellable, error);

  KsRunRequest own = *request;
  KsPrepared *prepared = ks_prepare(&own, cancellable, error);

  if (prepared == NULL || own.device->route != KS_ROUTE_WIDENED)
    return finish(prepared, error);

  g_autoptr(GError) cause = NULL;
  g_autoptr(KsResult) result = finish(prepared, &cause);
  g_autofree char *doubt = find_doubt(result, cause);
  if (doubt != NULL) {
    g_clear_pointer(&result, ks_result_unref);
    return finish(ks_prepare_as_written(&own, doubt, cancellable, error), error);
  }
  if (cause != NULL)
    g_propagate_error(error, g_steal_pointer(&cause));
  return g_steal_pointer(&result);
}
