#include "present/ks-result-document.h"

#include "base/ks-locale.h"
#include "model/result/ks-result-json.h"
#include "model/result/ks-verdict.h"
#include "present/ks-bottleneck.h"
#include "present/ks-script-text.h"
#include "present/ks-verdict-text.h"

static json_t *
verdict_to_json(const KsResult *result)
{
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  g_autofree char *sentence = ks_verdict_dup_sentence(verdict);
  g_auto(GStrv) remarks = ks_verdict_dup_remarks(verdict);
  g_autofree char *reason = verdict->is_upper_bound ? ks_result_explain_upper_bound(result) : NULL;
  json_t *object = json_object();
  guint index;
  gboolean found = g_ptr_array_find(result->baselines, verdict->baseline, &index);

  json_object_set_new(object, "outcome", json_string(ks_outcome_key(verdict->outcome)));
  json_object_set_new(object, "sentence", ks_json_text(sentence));
  json_object_set_new(object, "speedup", ks_json_known(verdict->speedup));
  json_object_set_new(object, "kernel_speedup", ks_json_known(verdict->kernel_speedup));
  json_object_set_new(object, "upper_bound", json_boolean(verdict->is_upper_bound));
  json_object_set_new(object, "upper_bound_reason", ks_json_text(reason));
  json_object_set_new(object, "speedup_at_least", ks_json_known(verdict->speedup_at_least));
  json_object_set_new(object, "launches_to_win",
                      verdict->launches_to_win > 0
                          ? json_integer((json_int_t)verdict->launches_to_win)
                          : json_null());
  json_object_set_new(object, "baseline", found ? json_integer(index) : json_null());
  json_object_set_new(object, "remarks", ks_json_strv((const char *const *)remarks));
  return object;
}

static void
add_script_verdict(json_t *script, const KsResult *result)
{
  g_autofree char *sentence = ks_script_dup_sentence(result);

  json_object_set_new(script, "outcome",
                      json_string(ks_outcome_key(ks_script_get_outcome(result))));
  json_object_set_new(script, "sentence", ks_json_text(sentence));
  json_object_set_new(script, "speedup", ks_json_known(ks_script_get_speedup(result)));
}

json_t *
ks_result_document_new(KsResult *result)
{
  KS_USE_PLAIN_NUMBERS();
  g_autoptr(KsBottleneck) bottleneck = ks_bottleneck_new(result);
  /* The answer comes before the samples, for whoever reads it in a terminal. */
  json_t *document =
      json_pack("{ss si so so}", "format", KS_RESULT_FORMAT, "version", KS_RESULT_VERSION,
                "verdict", verdict_to_json(result), "limit", ks_bottleneck_to_json(bottleneck));

  json_object_update_new(document, ks_result_to_json(result));
  json_object_set_new(document, "peaks", ks_peaks_to_json(&bottleneck->peaks));
  if (result->script != NULL)
    add_script_verdict(json_object_get(document, "script"), result);
  return document;
}
