#include "run/chain/ks-run-chain.h"

#include "run/chain/ks-chain-result.h"
#include "run/checks/ks-rerun-checks.h"
#include "run/ks-execute.h"
#include "run/ks-opponents.h"
#include "run/ks-slabs.h"
#include "run/script/ks-time-script.h"

/* Each link reports as if it were alone, and gets a part of a part of the bar. */
typedef struct {
  const KsRunRequest *request;
  guint index;
  double from, to;         /* of the links together */
  double own_from, own_to; /* of what each reports */
} Progress;

static void
on_progress(KsRunStage stage, const char *phase, double fraction, gpointer data)
{
  const Progress *progress = data;
  const KsRunRequest *request = progress->request;
  guint count = request->experiment->links->len;
  double own =
      CLAMP((fraction - progress->own_from) / (progress->own_to - progress->own_from), 0, 1);
  g_autofree char *text =
      progress->index < count
          ? g_strdup_printf(_("Filter %u of %u: %s"), progress->index + 1, count, phase)
          : g_strdup(phase);
  double done = progress->index < count ? (progress->index + own) / count : own;

  if (request->on_progress != NULL)
    request->on_progress(stage, text, progress->from + (progress->to - progress->from) * done,
                         request->data);
}

static gboolean
on_link(KsLinks *links, guint index, gpointer progress)
{
  ((Progress *)progress)->index = index + 1;
  return TRUE;
}

static KsLinkRun *
get_run(const KsLinks *links, guint index)
{
  return ks_links_get_runs(links)->pdata[index];
}

/* From the last link back, since an extra run may spoil what its link hands on. */
static void
look_for_mistakes(KsLinks *links, gboolean reruns)
{
  for (guint i = ks_links_get_runs(links)->len; i-- > 0;) {
    KsLinkRun *run = get_run(links, i);

    ks_rerun_checks(run->prepared, reruns ? ks_device_run_ref(run->device_run) : NULL);
    reruns = reruns && !run->prepared->was_reset &&
             !ks_result_has_notice(run->prepared->result, "checks-cut-short");
  }
}

/* `notes` gets what is to be said of the whole. */
static KsTiming *
time_whole(KsLinks *links, const KsRunRequest *request, KsResult *notes, GError **error)
{
  g_autoptr(KsDeviceRun) whole = ks_links_dup_whole(links);
  g_autoptr(GPtrArray) prepared = g_ptr_array_new(), runs = g_ptr_array_new();
  KsPrepared *first = get_run(links, 0)->prepared;
  gboolean stays_on_device = TRUE;

  ks_foreach (KsLinkRun, run, ks_links_get_runs(links)) {
    stays_on_device &= !run->goes_by_host;
    if (run->converter != NULL) {
      g_ptr_array_add(prepared, &run->converter->planned);
      g_ptr_array_add(runs, run->converter->device_run);
    }
    g_ptr_array_add(prepared, run->prepared);
    g_ptr_array_add(runs, run->device_run);
  }
  ks_device_run_attend(whole, ks_prepared_report, first, first->cancellable);
  if (ks_purpose_is_timed(request->purpose)) {
    if (stays_on_device)
      ks_device_run_cut(whole, ks_slabs_offer((KsPrepared **)prepared->pdata,
                                              (KsDeviceRun **)runs->pdata, runs->len));
    ks_device_run_set_timeout(whole, first->request.experiment->timeout);
    if (!ks_device_run_sample(whole, request->purpose == KS_PURPOSE_TIME ? 0 : KS_SAMPLE_BRIEFLY,
                              error) ||
        (request->purpose == KS_PURPOSE_TIME && !ks_device_run_sample_unpinned(whole, error)))
      return NULL;
    ks_result_note_sampling(notes, whole,
                            ks_slabs_are_declared((KsPrepared **)prepared->pdata, prepared->len));
  }
  return ks_timing_ref(ks_device_run_get_timing(whole));
}

static KsResult *
make_result(const KsRunRequest *request, const KsLinks *links, const KsResult *whole)
{
  KsResult *result =
      ks_chain_result_new(request->experiment, links, request->experiment->links->len - 1);

  g_date_time_unref(result->time);
  result->time = g_date_time_ref(whole->time);
  result->device = ks_timing_ref(whole->device);
  ks_foreach (KsNotice, notice, whole->notices)
    ks_result_add_notice(result, notice->severity, notice->code, "%s", notice->text);
  return result;
}

KsResult *
ks_run_chain(const KsRunRequest *request, gboolean *is_unwidened, GCancellable *cancellable,
             GError **error)
{
  gboolean is_timed = ks_purpose_is_timed(request->purpose);
  Progress progress = {request, 0, 0, 0.35, 0, 0.55};
  KsRunRequest own = *request;
  g_autoptr(KsLinks) links = ks_links_new();
  g_autoptr(KsResult) whole = ks_result_new();

  if (request->experiment->links->len == 0)
    return ks_fail_null(error, KS_ERROR_USAGE, _("There is nothing to run yet. Add a filter."));
  own.on_progress = on_progress;
  own.on_device_done = NULL;
  own.data = &progress;
  if (!ks_links_execute(links, &own, TRUE, on_link, &progress, cancellable, error)) {
    *is_unwidened = ks_links_are_unwidened(links);
    return NULL;
  }

  progress = (Progress){request, G_MAXUINT, 0.35, 0.55, 0.1, 0.55};
  if ((whole->device = time_whole(links, request, whole, error)) == NULL)
    return NULL;
  look_for_mistakes(links, is_timed);
  ks_links_end_worker(links);
  if (is_timed && request->on_device_done != NULL) {
    g_autoptr(KsResult) pending = make_result(request, links, whole);

    ks_hand_out_pending(request, pending);
  }

  progress = (Progress){request, 0, 0.55, 1, 0.55, 1};
  for (; progress.index < request->experiment->links->len; progress.index++) {
    KsPrepared *prepared = get_run(links, progress.index)->prepared;

    if (!(is_timed ? ks_time_baselines(prepared, error) : ks_check_widened(prepared, error)))
      return NULL;
  }

  g_autoptr(KsResult) result = make_result(request, links, whole);
  ks_chain_result_add_baselines(result, request->experiment, links);
  return ks_time_script_for_chain(request, links, result, error) ? g_steal_pointer(&result) : NULL;
}
