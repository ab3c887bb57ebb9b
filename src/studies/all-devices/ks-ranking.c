#include "studies/all-devices/ks-ranking.h"
#include "model/result/ks-verdict.h"

static int
compare_speed(gconstpointer first, gconstpointer second)
{
  const KsTiming *a = *(KsTiming *const *)first, *b = *(KsTiming *const *)second;

  if (a->state != b->state)
    return (int)a->state - (int)b->state;
  return (a->total.median > b->total.median) - (a->total.median < b->total.median);
}

KsRanking *
ks_ranking_new(const KsResult *result, GPtrArray *failed)
{
  KsRanking *ranking = g_new0(KsRanking, 1);

  ranking->title = g_strdup(result->title);
  ranking->setup = g_strdup(result->setup);
  ranking->lead = result->device;
  ranking->result = ks_result_copy(result);
  g_ptr_array_set_size(ranking->result->buffers, 0);
  ranking->proves_nothing = ks_result_find_objection(result) != NULL;
  ranking->complete = !result->pending;
  ranking->timings = g_ptr_array_new_with_free_func((GDestroyNotify)ks_timing_unref);
  ranking->notes = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(ranking->timings, ks_timing_ref(result->device));
  ks_foreach (KsTiming, timing, result->baselines)
    g_ptr_array_add(ranking->timings, ks_timing_ref(timing));
  ks_foreach (KsTiming, timing, failed)
    g_ptr_array_add(ranking->timings, ks_timing_ref(timing));
  g_ptr_array_sort(ranking->timings, compare_speed);

  const KsComparison *mismatch = ks_comparisons_find_mismatch(result->comparisons);
  ranking->misses_reference = mismatch != NULL;
  if (mismatch != NULL)
    g_ptr_array_add(ranking->notes, ks_comparison_describe(mismatch));
  ks_foreach (KsNotice, notice, result->notices) {

    if (notice->severity != KS_SEVERITY_NOTE)
      g_ptr_array_add(ranking->notes, g_strdup(notice->text));
  }
  return ranking;
}

void
ks_ranking_free(KsRanking *ranking)
{
  g_free(ranking->title);
  ks_result_unref(ranking->result);
  g_free(ranking->setup);
  g_ptr_array_unref(ranking->timings);
  g_ptr_array_unref(ranking->notes);
  g_free(ranking);
}

gboolean
ks_ranking_is_verified(const KsRanking *ranking, const KsTiming *timing)
{
  if (ranking->proves_nothing || ranking->misses_reference)
    return FALSE;
  ks_foreach (KsTiming, other, ranking->timings) {
    if ((timing == ranking->lead || timing == other) && other->comparisons->len > 0 &&
        ks_comparisons_find_mismatch(other->comparisons) == NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean
ks_ranking_differs(const KsRanking *ranking)
{
  ks_foreach (KsTiming, timing, ranking->timings) {
    if (ks_comparisons_find_mismatch(timing->comparisons) != NULL)
      return TRUE;
  }
  return ranking->misses_reference;
}
