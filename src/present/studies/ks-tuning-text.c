#include "present/studies/ks-tuning-text.h"

#include "base/ks-locale.h"
#include "base/ks-text.h"
#include "model/result/ks-result-json.h"

const char *
ks_candidate_get_status(const KsCandidate *candidate, const KsSearch *search)
{
  gboolean is_start = candidate == ks_search_get_start(search);

  if (candidate->state == KS_CANDIDATE_FAILED)
    return is_start ? _("Starting point: failed") : _("Failed");
  if (candidate->state == KS_CANDIDATE_DIFFERS)
    return is_start ? _("Starting point: outputs differ") : _("Outputs differ");
  if (is_start)
    return _("Starting point");
  if (candidate == ks_search_get_best(search))
    return search->finished ? _("Best") : _("Best so far");
  if (candidate->retime.values->len == 0)
    return "";
  return search->finished && search->best == 0 ? _("No clear gain") : _("Timed again");
}

char *
ks_search_describe(const KsSearch *search)
{
  const KsCandidate *start = ks_search_get_start(search), *best = ks_search_get_best(search);

  if (best->state != KS_CANDIDATE_VERIFIED)
    return g_strdup(_("No setting has given the right outputs."));
  if (best == start)
    return g_strdup(search->finished ? _("No setting is clearly faster than the starting point.")
                                     : _("So far, nothing is faster than the starting point."));
  if (start->state != KS_CANDIDATE_VERIFIED)
    return g_strdup_printf(_("The starting point is not right. The fastest setting that is: %s."),
                           best->label);

  g_autofree char *gain =
      ks_format_ratio(ks_candidate_get_time(start)->median / ks_candidate_get_time(best)->median);
  return g_strdup_printf(search->finished
                             ? _("The kernel is %s× faster with %s; outputs match.")
                             : _("The kernel seems %s× faster with %s; not yet confirmed."),
                         gain, best->label);
}

static json_t *
candidate_to_json(const KsCandidate *candidate, const KsSearch *search)
{
  static const char *const states[] = {"verified", "differs", "failed"};
  json_t *setting = json_object();

  ks_foreach (KsSetting, item, candidate->setting)
    json_object_set_new(setting, item->name, ks_json_text(item->value));
  return json_pack(
      "{so so ss so sb sb so so}", "setting", setting, "label", ks_json_text(candidate->label),
      "state", states[candidate->state], "problem", ks_json_text(candidate->problem), "start",
      candidate == ks_search_get_start(search), "best",
      candidate == ks_search_get_best(search) && candidate->state == KS_CANDIDATE_VERIFIED, "time",
      ks_samples_to_json(&candidate->time), "final", ks_samples_to_json(&candidate->retime));
}

static json_t *
search_to_json(const KsSearch *search)
{
  g_autoptr(GPtrArray) sorted = ks_search_sort(search);
  g_autofree char *sentence = ks_search_describe(search);
  json_t *candidates = json_array();

  ks_foreach (KsCandidate, candidate, sorted)
    json_array_append_new(candidates, candidate_to_json(candidate, search));
  return json_pack("{so so sb sb so}", "device", ks_device_to_json(search->device), "sentence",
                   ks_json_text(sentence), "finished", search->finished, "out_of_time",
                   search->out_of_time, "candidates", candidates);
}

json_t *
ks_tuning_to_json(const KsTuning *tuning)
{
  KS_USE_PLAIN_NUMBERS();
  json_t *searches = json_array(), *notes = json_array();

  ks_foreach (KsSearch, search, tuning->searches)
    json_array_append_new(searches, search_to_json(search));
  ks_foreach (char, note, tuning->notes)
    json_array_append_new(notes, ks_json_text(note));
  return json_pack("{ss si so sb so so}", "format", "kernelscope-tuning", "version",
                   KS_TUNING_VERSION, "title", ks_json_text(tuning->title), "stopped",
                   tuning->stopped, "searches", searches, "notes", notes);
}
