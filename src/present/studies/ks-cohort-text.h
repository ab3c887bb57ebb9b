/* A cohort in words and tables, before, while and after it runs. */
#pragma once

#include "present/studies/ks-study-presenter.h"
#include "studies/cohort/ks-cluster-job.h"
#include "studies/cohort/ks-cohort.h"

/* Of a KsCohort. It has no chart. */
extern const KsStudyPresenter ks_cohort_presenter;

/* "12 of 40 cases, about 2 min left" */
char *ks_cohort_describe_progress(const KsCohort *cohort);

/* "Done", or why it is not. */
char *ks_case_describe(const KsCase *self);

/* For KsCohortRequest.measure. */
json_t *ks_case_measure_mask(KsArray *input, KsArray *output, const char *name);

/* Its cases as they were last fetched, for the presenter. */
KsCohort *ks_cohort_from_job(const KsClusterJob *job);
