#include "studies/tune/ks-search.h"

#include "model/result/ks-verdict.h"
#include "plan/ks-plan.h"
#include "studies/tune/ks-search-space.h"

#define MAX_PASSES 3
#define LEADERS 3
#define FINAL_ROUNDS 3

/* The search's part of the progress; the rest is the final's. */
#define SEARCH_SHARE 0.75

typedef struct {
  const KsSearchJob *job;
  KsSearch *search;
  double began;
} State;

static void
report(const State *state, const char *format, const KsCandidate *candidate, double fraction)
{
  g_autofree char *phase = g_strdup_printf(format, candidate->label);

  state->job->on_progress(phase, fraction, state->job->data);
}

static KsCandidate *
measure(const State *state, GPtrArray *setting)
{
  const KsSearchJob *job = state->job;
  g_autofree char *label = ks_variant_describe(job->runner->first->request.experiment, setting);
  g_autoptr(KsCandidate) candidate = ks_candidate_new(setting, label);

  report(state, _("Trying %s"), candidate,
         SEARCH_SHARE * MIN((ks_now() - state->began) / job->budget, 1));
  return ks_candidate_runner_try(job->runner, candidate, &candidate->time)
             ? g_steal_pointer(&candidate)
             : NULL;
}

/* The settings of a search all have the same names, in the same order. */
static gboolean
was_tried(const KsSearch *search, GPtrArray *setting)
{
  ks_foreach (KsCandidate, candidate, search->candidates) {
    gboolean same = TRUE;

    for (guint i = 0; i < setting->len && same; i++)
      same = g_str_equal(((KsSetting *)setting->pdata[i])->value,
                         ((KsSetting *)candidate->setting->pdata[i])->value);
    if (same)
      return TRUE;
  }
  return FALSE;
}

static gboolean
may_replace_start(const KsSearch *search, const KsCandidate *candidate)
{
  const KsCandidate *start = ks_search_get_start(search);

  return candidate->state == KS_CANDIDATE_VERIFIED &&
         (start->state != KS_CANDIDATE_VERIFIED ||
          ks_samples_rank(ks_candidate_get_time(candidate), ks_candidate_get_time(start)) ==
              KS_OUTCOME_FASTER);
}

/* The fastest of `among` that is right, and clearly faster than the starting point. */
static void
choose_best(KsSearch *search, GPtrArray *among)
{
  g_autoptr(GPtrArray) sorted = ks_search_sort(search);

  search->best = 0;
  ks_foreach (KsCandidate, candidate, sorted) {
    if (search->best == 0 && g_ptr_array_find(among, candidate, NULL) &&
        may_replace_start(search, candidate))
      g_ptr_array_find(search->candidates, candidate, &search->best);
  }
}

static gboolean
add_candidate(const State *state, GPtrArray *setting)
{
  KsCandidate *candidate = measure(state, setting);

  if (candidate == NULL)
    return FALSE;
  g_ptr_array_add(state->search->candidates, candidate);
  choose_best(state->search, state->search->candidates);
  state->job->on_change(state->job->data);
  return TRUE;
}

static GStrv
list_values(const State *state, const KsTunable *tunable, GPtrArray *from)
{
  KsCandidateRunner *runner = state->job->runner;

  if (tunable->values != NULL)
    return g_strdupv(tunable->values);

  g_autoptr(KsExperiment) variant = ks_variant_new(runner->first->request.experiment, from);
  g_autoptr(KsPlan) plan = ks_candidate_runner_plan(runner, variant, NULL);
  return plan != NULL ? ks_search_space_list_sizes(variant, plan, tunable->step,
                                                   runner->first->request.inputs,
                                                   runner->first->request.device)
                      : g_new0(char *, 1);
}

static gboolean
try_values(const State *state, const KsTunable *tunable, double deadline)
{
  KsSearch *search = state->search;
  GPtrArray *from = ks_search_get_best(search)->setting;
  g_auto(GStrv) values = list_values(state, tunable, from);

  for (char **value = values; *value != NULL; value++) {
    g_autoptr(GPtrArray) setting = ks_settings_new();

    ks_settings_merge(setting, from);
    ks_settings_set(setting, tunable->name, *value);
    if (was_tried(search, setting))
      continue;
    if (ks_now() > deadline) {
      search->out_of_time = TRUE;
      break;
    }
    if (!add_candidate(state, setting))
      return FALSE;
  }
  return !g_cancellable_is_cancelled(state->job->runner->first->cancellable);
}

static gboolean
explore(const State *state)
{
  GPtrArray *tunables = state->job->tunables;
  KsSearch *search = state->search;
  double end = state->began + state->job->budget;
  guint tried = 0;

  for (guint pass = 0; pass < MAX_PASSES && tried < search->candidates->len; pass++) {
    if (pass > 0 && ks_now() > end)
      break;
    tried = search->candidates->len;
    search->out_of_time = FALSE;
    /* Each gets its share of the time that is left, so that the last is tried too. */
    for (guint i = 0; i < tunables->len; i++) {
      if (!try_values(state, tunables->pdata[i], ks_now() + (end - ks_now()) / (tunables->len - i)))
        return FALSE;
    }
  }
  return TRUE;
}

/* The starting point, then the fastest of the others that could replace it. */
static GPtrArray *
list_finalists(const State *state)
{
  KsCandidate *start = ks_search_get_start(state->search);
  g_autoptr(GPtrArray) sorted = ks_search_sort(state->search);
  gboolean is_slow = 4 * FINAL_ROUNDS * LEADERS * start->time.median > state->job->budget;
  GPtrArray *finalists = g_ptr_array_new();

  g_ptr_array_add(finalists, start);
  ks_foreach (KsCandidate, candidate, sorted) {
    if (candidate == start || candidate->state != KS_CANDIDATE_VERIFIED ||
        finalists->len > (is_slow ? 1 : LEADERS))
      break;
    g_ptr_array_add(finalists, candidate);
  }
  return finalists;
}

/* Times a finalist once more. Returns this round's median, or 0 if it is not right. */
static double
retime(const State *state, KsCandidate *candidate, double fraction)
{
  KsSamples round = {0};

  if (candidate->state != KS_CANDIDATE_VERIFIED)
    return 0;
  report(state, _("Timing %s again"), candidate, SEARCH_SHARE + (1 - SEARCH_SHARE) * fraction);
  ks_candidate_runner_try(state->job->runner, candidate, &round);

  g_autoptr(GArray) values = round.values;
  for (guint i = 0; values != NULL && i < values->len; i++)
    ks_samples_add(&candidate->retime, g_array_index(values, double, i));
  return candidate->state == KS_CANDIDATE_VERIFIED ? round.median : 0;
}

/* The fastest of many noisy times is partly luck, so the winner is chosen from new samples alone.
 * The finalists take turns, so that drift hits them alike, and a winner must beat the starting
 * point in every round. */
static gboolean
hold_final(const State *state)
{
  g_autoptr(GPtrArray) finalists = list_finalists(state);
  g_autoptr(GPtrArray) unbeaten = g_ptr_array_copy(finalists, NULL, NULL);
  GCancellable *cancellable = state->job->runner->first->cancellable;

  for (guint round = 0; round < FINAL_ROUNDS && unbeaten->len > 1; round++) {
    double to_beat = 0;

    for (guint i = 0; i < finalists->len && !g_cancellable_is_cancelled(cancellable); i++) {
      if (!g_ptr_array_find(unbeaten, finalists->pdata[i], NULL))
        continue;

      double time =
          retime(state, finalists->pdata[i], (round + (double)i / finalists->len) / FINAL_ROUNDS);

      if (i == 0)
        to_beat = time;
      else if (to_beat > 0 && time >= to_beat)
        g_ptr_array_remove(unbeaten, finalists->pdata[i]);
    }
    choose_best(state->search, unbeaten);
    if (g_cancellable_is_cancelled(cancellable))
      return FALSE;
    state->job->on_change(state->job->data);
  }
  return TRUE;
}

gboolean
ks_search_run(const KsSearchJob *job)
{
  State state = {job, NULL, ks_now()};
  KsCandidate *start = measure(&state, job->start);

  if (start == NULL)
    return FALSE;
  state.search = ks_tuning_add_search(job->tuning, job->runner->device, start);
  job->on_change(job->data);
  if (job->hint != NULL && !was_tried(state.search, job->hint) && !add_candidate(&state, job->hint))
    return FALSE;
  state.search->finished = explore(&state) && hold_final(&state);
  job->on_change(job->data);
  return state.search->finished;
}
