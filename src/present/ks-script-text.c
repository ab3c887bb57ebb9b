#include "present/ks-script-text.h"

#include "base/ks-text.h"
#include "present/ks-verdict-text.h"

KsOutcome
ks_script_get_outcome(const KsResult *result)
{
  const KsScriptTiming *script = result->script;

  if (script->state != KS_TIMING_DONE)
    return KS_OUTCOME_ALONE;
  if (ks_comparisons_find_mismatch(script->comparisons) != NULL)
    return KS_OUTCOME_DIFFERENT;

  /* A typed time has no outputs of its own to vouch for the kernel's. */
  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  if (ks_result_find_objection(result) != NULL ||
      (script->is_typed ? verdict->outcome == KS_OUTCOME_DIFFERENT : script->comparisons->len == 0))
    return KS_OUTCOME_UNVERIFIED;
  return ks_samples_rank(&result->device->total, &script->total);
}

double
ks_script_get_speedup(const KsResult *result)
{
  return ks_script_get_outcome(result) <= KS_OUTCOME_EVEN
             ? result->script->total.median / result->device->total.median
             : 0;
}

const char *
ks_script_get_label(const KsResult *result)
{
  return result->script->is_typed ? _("Typed in") : _("Your script");
}

static char *
say_outcome(const KsResult *result)
{
  const KsScriptTiming *script = result->script;
  KsOutcome outcome = ks_script_get_outcome(result);
  g_autofree char *time = ks_format_seconds(script->total.median);

  if (outcome == KS_OUTCOME_ALONE)
    return g_strjoin(" ", _("Your script could not be compared."), script->problem, NULL);
  if (outcome == KS_OUTCOME_DIFFERENT) {
    g_autofree char *how =
        ks_comparison_describe(ks_comparisons_find_mismatch(script->comparisons));

    return g_strdup_printf(_("Outputs differ from your script’s, so no speedup over it is "
                             "claimed. %s"),
                           how);
  }

  g_autofree char *other = g_strdup_printf(
      script->is_typed ? _("the time that you typed in (%s)") : _("your script (%s)"), time);
  if (outcome == KS_OUTCOME_UNVERIFIED)
    return g_strdup_printf(
        _("The kernel’s outputs are in doubt, so no speedup is claimed over %s."), other);

  g_autofree char *speed = ks_timing_describe_lead(result->device, &script->total, other);
  return g_strdup_printf(script->is_typed
                             ? _("%s; that was measured elsewhere, and no outputs were compared.")
                             : _("%s; outputs match."),
                         speed);
}

char *
ks_script_dup_sentence(const KsResult *result)
{
  const KsScriptTiming *script = result->script;

  if (script == NULL)
    return NULL;

  g_autofree char *outcome = say_outcome(result);
  const char *host = result->device->device->host.name;
  GString *text = g_string_new(outcome);

  if (script->state == KS_TIMING_DONE && script->left_out != NULL)
    g_string_append_printf(g_string_append_c(text, ' '),
                           _("Not returned by the script, and so not compared: %s."),
                           script->left_out);
  if (script->state == KS_TIMING_DONE && !script->is_typed && host != NULL)
    g_string_append_printf(g_string_append_c(text, ' '),
                           _("The script ran on this computer and the kernel on %s; the network’s "
                             "time is left out."),
                           host);
  return g_string_free(text, FALSE);
}
