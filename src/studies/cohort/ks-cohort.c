#include "studies/cohort/ks-cohort.h"

#include "base/ks-platform.h"
#include "model/result/ks-verdict.h"

KsCase *
ks_case_copy(const KsCase *from)
{
  KsCase *self = g_memdup2(from, sizeof *from);

  self->name = g_strdup(from->name);
  self->inputs = g_strdupv(from->inputs);
  self->outputs = g_strdupv(from->outputs);
  self->cause = g_strdup(from->cause);
  self->warnings = g_strdup(from->warnings);
  self->series = g_strdup(from->series);
  self->device = g_strdup(from->device);
  self->mask = json_incref(from->mask);
  return self;
}

void
ks_case_free(KsCase *self)
{
  g_free(self->name);
  g_strfreev(self->inputs);
  g_strfreev(self->outputs);
  g_free(self->cause);
  g_free(self->warnings);
  g_free(self->series);
  g_free(self->device);
  json_decref(self->mask);
  g_free(self);
}

KsCohort *
ks_cohort_new(void)
{
  KsCohort *cohort = g_new0(KsCohort, 1);

  cohort->cases = g_ptr_array_new_with_free_func((GDestroyNotify)ks_case_free);
  cohort->remarks = g_ptr_array_new_with_free_func(g_free);
  return cohort;
}

KsCohort *
ks_cohort_copy(const KsCohort *cohort)
{
  KsCohort *copy = g_memdup2(cohort, sizeof *cohort);

  copy->varied = g_strdupv(cohort->varied);
  copy->saved = g_strdupv(cohort->saved);
  copy->cases = g_ptr_array_new_with_free_func((GDestroyNotify)ks_case_free);
  ks_foreach (KsCase, each, cohort->cases)
    g_ptr_array_add(copy->cases, ks_case_copy(each));
  copy->remarks = g_ptr_array_ref(cohort->remarks);
  copy->check = cohort->check != NULL ? ks_result_ref(cohort->check) : NULL;
  return copy;
}

void
ks_cohort_free(KsCohort *cohort)
{
  g_strfreev(cohort->varied);
  g_strfreev(cohort->saved);
  g_ptr_array_unref(cohort->cases);
  g_ptr_array_unref(cohort->remarks);
  g_clear_pointer(&cohort->check, ks_result_unref);
  g_free(cohort);
}

guint
ks_cohort_count(const KsCohort *cohort, KsCaseState state)
{
  guint count = 0;

  ks_foreach (KsCase, each, cohort->cases)
    count += each->state == state;
  return count;
}

double
ks_cohort_sum_seconds(const KsCohort *cohort, KsCaseStage stage)
{
  double sum = 0;

  ks_foreach (KsCase, each, cohort->cases)
    sum += each->state == KS_CASE_DONE ? each->seconds[stage] : 0;
  return sum;
}

/* Cases are read and written side by side, as far as there are cores. */
static double
time_files(const KsCohort *cohort)
{
  return (ks_cohort_sum_seconds(cohort, KS_CASE_READING) +
          ks_cohort_sum_seconds(cohort, KS_CASE_WRITING)) /
         CLAMP(cohort->n_lanes, 1, ks_platform_count_usable_threads());
}

KsCaseStage
ks_cohort_find_pace(const KsCohort *cohort)
{
  if (ks_cohort_sum_seconds(cohort, KS_CASE_RUNNING) / MAX(cohort->n_workers, 1) >
      time_files(cohort))
    return KS_CASE_RUNNING;
  return ks_cohort_sum_seconds(cohort, KS_CASE_READING) >
                 ks_cohort_sum_seconds(cohort, KS_CASE_WRITING)
             ? KS_CASE_READING
             : KS_CASE_WRITING;
}

/* The baseline and the conversions take all the cores, so their time adds to that of the files. */
double
ks_cohort_estimate_cpu(const KsCohort *cohort)
{
  g_autoptr(KsVerdict) verdict = cohort->check != NULL ? ks_verdict_new(cohort->check) : NULL;
  double count = 0, converting = 0;

  if (verdict == NULL || verdict->speedup == 0 || ks_timing_is_cpu(cohort->check->device))
    return 0;
  ks_foreach (KsCase, each, cohort->cases) {
    count += each->state == KS_CASE_DONE ? (double)each->count : 0;
    converting += each->state == KS_CASE_DONE ? each->converting : 0;
  }
  return time_files(cohort) + converting +
         verdict->baseline->total.median * count / (double)MAX(cohort->checked_count, 1);
}

const char *
ks_case_state_key(KsCaseState state)
{
  return (const char *[]){"waiting", "done", "skipped", "failed"}[state];
}

const char *
ks_case_stage_key(KsCaseStage stage)
{
  return (const char *[]){"reading", "running", "writing"}[stage];
}
