#include "studies/tune/ks-tuning.h"

#include "plan/ks-plan.h"
#include "run/ks-timing-names.h"

KsCandidate *
ks_candidate_new(GPtrArray *setting, const char *label)
{
  KsCandidate *candidate = g_new0(KsCandidate, 1);

  candidate->setting = g_ptr_array_ref(setting);
  candidate->label = g_strdup(label);
  candidate->time.values = g_array_new(FALSE, FALSE, sizeof(double));
  candidate->retime.values = g_array_new(FALSE, FALSE, sizeof(double));
  return candidate;
}

static KsCandidate *
candidate_copy(const KsCandidate *candidate)
{
  KsCandidate *copy = g_memdup2(candidate, sizeof *candidate);

  g_ptr_array_ref(copy->setting);
  copy->label = g_strdup(candidate->label);
  copy->problem = g_strdup(candidate->problem);
  copy->time.values = g_array_copy(candidate->time.values);
  copy->retime.values = g_array_copy(candidate->retime.values);
  return copy;
}

void
ks_candidate_free(KsCandidate *candidate)
{
  g_ptr_array_unref(candidate->setting);
  g_free(candidate->label);
  g_free(candidate->problem);
  g_array_unref(candidate->time.values);
  g_array_unref(candidate->retime.values);
  g_free(candidate);
}

const KsSamples *
ks_candidate_get_time(const KsCandidate *candidate)
{
  return candidate->retime.values->len > 0 ? &candidate->retime : &candidate->time;
}

KsSearch *
ks_tuning_add_search(KsTuning *tuning, KsDevice *device, KsCandidate *start)
{
  g_autoptr(KsTiming) timing = ks_timing_new_here(device);
  KsSearch *search = g_new0(KsSearch, 1);

  g_autofree char *name = ks_timing_dup_label(timing);
  search->device = ks_device_ref(device);
  search->label =
      timing->threads > 0 ? g_strdup_printf("%s, %s", name, device->runtime) : g_strdup(name);
  search->candidates = g_ptr_array_new_with_free_func((GDestroyNotify)ks_candidate_free);
  g_ptr_array_add(search->candidates, start);
  g_ptr_array_add(tuning->searches, search);
  return search;
}

static void
search_free(gpointer data)
{
  KsSearch *search = data;

  ks_device_unref(search->device);
  g_free(search->label);
  g_ptr_array_unref(search->candidates);
  g_free(search);
}

static int
compare_candidates(gconstpointer a, gconstpointer b)
{
  const KsCandidate *first = *(KsCandidate *const *)a, *second = *(KsCandidate *const *)b;
  double gap = ks_candidate_get_time(first)->median - ks_candidate_get_time(second)->median;

  return first->state != second->state ? (int)first->state - (int)second->state
                                       : (gap > 0) - (gap < 0);
}

GPtrArray *
ks_search_sort(const KsSearch *search)
{
  GPtrArray *sorted = g_ptr_array_new();

  g_ptr_array_extend(sorted, search->candidates, NULL, NULL);
  g_ptr_array_sort(sorted, compare_candidates);

  /* One that missed the final may have a luckier time than the winner's new one. */
  if (search->finished && search->best > 0 &&
      g_ptr_array_remove(sorted, ks_search_get_best(search)))
    g_ptr_array_insert(sorted, 0, ks_search_get_best(search));
  return sorted;
}

double
ks_search_get_speed(const KsSearch *search, const KsCandidate *candidate)
{
  double own = ks_candidate_get_time(candidate)->median, fastest = own;

  if (candidate->state != KS_CANDIDATE_VERIFIED)
    return 0;
  ks_foreach (KsCandidate, other, search->candidates) {
    if (other->state == KS_CANDIDATE_VERIFIED)
      fastest = MIN(fastest, ks_candidate_get_time(other)->median);
  }
  return own > 0 ? fastest / own : 1;
}

KsTuning *
ks_tuning_new(void)
{
  KsTuning *tuning = g_new0(KsTuning, 1);

  tuning->searches = g_ptr_array_new_with_free_func(search_free);
  tuning->cpu_start = ks_settings_new();
  tuning->notes = g_ptr_array_new_with_free_func(g_free);
  return tuning;
}

KsTuning *
ks_tuning_copy(const KsTuning *tuning)
{
  KsTuning *copy = ks_tuning_new();

  copy->title = g_strdup(tuning->title);
  copy->ended = tuning->ended;
  copy->stopped = tuning->stopped;
  ks_settings_merge(copy->cpu_start, tuning->cpu_start);
  ks_foreach (char, note, tuning->notes)
    g_ptr_array_add(copy->notes, g_strdup(note));
  ks_foreach (KsSearch, search, tuning->searches) {
    KsSearch *twin = g_memdup2(search, sizeof *search);

    ks_device_ref(twin->device);
    twin->label = g_strdup(search->label);
    twin->candidates = g_ptr_array_new_with_free_func((GDestroyNotify)ks_candidate_free);
    ks_foreach (KsCandidate, candidate, search->candidates)
      g_ptr_array_add(twin->candidates, candidate_copy(candidate));
    g_ptr_array_add(copy->searches, twin);
  }
  return copy;
}

void
ks_tuning_free(KsTuning *tuning)
{
  g_free(tuning->title);
  g_ptr_array_unref(tuning->searches);
  g_ptr_array_unref(tuning->cpu_start);
  g_ptr_array_unref(tuning->notes);
  g_free(tuning);
}

gboolean
ks_tuning_has_gain(const KsTuning *tuning)
{
  ks_foreach (KsSearch, search, tuning->searches) {
    if (ks_search_get_best(search)->state != KS_CANDIDATE_VERIFIED)
      return FALSE;
    if (search->best > 0)
      return TRUE;
  }
  return FALSE;
}

void
ks_tuning_apply(const KsTuning *tuning, KsExperiment *experiment)
{
  const KsSearch *chosen = tuning->searches->pdata[0];
  GPtrArray *for_cpu = tuning->cpu_start;

  /* A CPU that was not searched keeps what it had: the device's winner could slow it down. */
  ks_foreach (KsSearch, search, tuning->searches) {
    if (search->device->kind == KS_DEVICE_CPU)
      for_cpu = ks_search_get_best(search)->setting;
  }
  ks_variant_apply(experiment, ks_search_get_best(chosen)->setting);
  g_ptr_array_set_size(experiment->cpu_setting, 0);
  ks_settings_merge(experiment->cpu_setting, for_cpu);
}
