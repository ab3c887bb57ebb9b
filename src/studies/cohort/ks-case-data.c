#include "studies/cohort/ks-case-data.h"

#include "model/experiment/ks-chain.h"
#include "run/chain/ks-chain-result.h"

#include <math.h>

KsBuffer *
ks_experiment_find_varied(const KsExperiment *experiment, const char *name)
{
  char *rest = NULL;
  guint64 link = g_ascii_strtoull(name, &rest, 10);

  if (experiment->links != NULL && *rest == ':' && link >= 1 && link <= experiment->links->len)
    return ks_experiment_find_buffer(experiment->links->pdata[link - 1], rest + 1);
  return ks_experiment_find_buffer(experiment, name);
}

void
ks_case_put(const KsCase *own, const KsCohort *cohort, KsExperiment *experiment)
{
  for (guint i = 0; cohort->varied[i] != NULL; i++) {
    KsBuffer *buffer = ks_experiment_find_varied(experiment, cohort->varied[i]);

    if (buffer == NULL)
      buffer = ks_experiment_ensure_buffer(experiment, cohort->varied[i]);
    buffer->fill = KS_FILL_FILE;
    ks_set_string(&buffer->path, own != NULL ? own->inputs[i] : "");
    g_hash_table_remove(buffer->options, "series");
  }
  ks_each_part (part, experiment) {
    ks_foreach (KsBuffer, buffer, part->buffers)
      ks_set_string(&buffer->reference, "");
  }
}

static const KsChoice *
find_series(const GError *error)
{
  const GPtrArray *choices = ks_error_needs_choice(error) ? ks_error_get_choices(error) : NULL;

  for (guint i = 0; choices != NULL && i < choices->len; i++) {
    if (g_str_equal(((KsChoice *)choices->pdata[i])->option, "series"))
      return choices->pdata[i];
  }
  return NULL;
}

/* A label ends with the series' sizes, whose digits a rule must not meet. */
static gboolean
fits(const KsChoice *series, guint index, const char *rule)
{
  g_autofree char *label = g_utf8_casefold(series->labels[index], -1),
                  *wanted = g_utf8_casefold(rule, -1);

  return rule[strspn(rule, G_CSET_DIGITS)] == '\0' ? g_str_equal(series->values[index], rule)
                                                   : strstr(label, wanted) != NULL;
}

static const char *
pick_series(const KsChoice *series, const char *rule, GError **error)
{
  g_autofree char *all = g_strjoinv("; ", series->labels);
  const char *found = NULL;
  guint count = 0;

  if (rule == NULL || *rule == '\0')
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("It has several series. Give a rule that picks one of: %s."), all);
  for (guint i = 0; series->values[i] != NULL; i++) {
    if (fits(series, i, rule)) {
      found = series->values[i];
      count++;
    }
  }
  return count == 1 ? found
                    : ks_fail_null(error, KS_ERROR_FILE,
                                   _("“%s” fits none or several of its series: %s."), rule, all);
}

static KsData *
read_buffer(KsCase *own, KsBuffer *buffer, const KsExperiment *experiment, KsInputs *inputs,
            const char *rule, GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) cause = NULL;
  KsData *data = ks_inputs_get(inputs, buffer->path, buffer->options, &cause);
  const KsChoice *series = cause != NULL ? find_series(cause) : NULL;

  if (series == NULL)
    return data != NULL
               ? data
               : ks_fail_null(error, KS_ERROR_FILE, "%s", cause != NULL ? cause->message : "");

  const char *picked = pick_series(series, rule, error);
  if (picked == NULL)
    return NULL;
  if (g_str_equal(buffer->path, own->inputs[0]))
    ks_set_string(&own->series, picked);
  g_hash_table_insert(buffer->options, g_strdup("series"), g_strdup(picked));
  return ks_inputs_update(inputs, experiment, NULL, NULL, cancellable, error)
             ? ks_inputs_get(inputs, buffer->path, buffer->options, error)
             : NULL;
}

gboolean
ks_case_read(KsCase *own, const KsCohort *cohort, KsExperiment *experiment, KsInputs *inputs,
             const char *rule, GCancellable *cancellable, GError **error)
{
  /* Asked for a series that it lacks, even a folder with only one says what it has. */
  if (rule != NULL && g_file_test(own->inputs[0], G_FILE_TEST_IS_DIR))
    g_hash_table_insert(ks_experiment_find_varied(experiment, cohort->varied[0])->options,
                        g_strdup("series"), g_strdup("unknown"));
  if (!ks_inputs_update(inputs, experiment, NULL, NULL, cancellable, error))
    return FALSE;
  for (guint i = 0; cohort->varied[i] != NULL; i++) {
    g_autoptr(KsData) data =
        read_buffer(own, ks_experiment_find_varied(experiment, cohort->varied[i]), experiment,
                    inputs, rule, cancellable, error);

    if (data == NULL)
      return FALSE;
    /* Any stray file would otherwise pass for a case. */
    if (data->array->untyped)
      return ks_fail(error, KS_ERROR_FILE,
                     _("Its format is not known. If it is raw, set its type and shape."));
    if (data->array->count > 0 && isnan(ks_array_get(data->array, 0)) &&
        isnan(ks_array_summarize(data->array)->max))
      return ks_fail(error, KS_ERROR_FILE, _("It holds no number, only NaN."));
    if (i == 0)
      own->count = data->array->count;
  }
  ks_inputs_measure(inputs, experiment);
  return TRUE;
}

const KsResultBuffer *
ks_case_find_output(const KsResult *result, const KsExperiment *experiment, const char *name,
                    GError **error)
{
  const KsResultBuffer *last = NULL;

  if (*name != '\0')
    return ks_chain_result_find_output(result, experiment, name, error);
  ks_foreach (KsResultBuffer, buffer, result->buffers)
    last = buffer->after != NULL && buffer->role != KS_ROLE_SCRATCH ? buffer : last;
  return last != NULL ? last
                      : ks_fail_null(error, KS_ERROR_FAILED, _("The kernel wrote no output."));
}
