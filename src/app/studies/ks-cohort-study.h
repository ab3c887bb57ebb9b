/* The window in which a cohort runs. */
#pragma once

#include "run/ks-request.h"
#include "studies/cohort/ks-cluster-job.h"
#include "studies/cohort/ks-cohort.h"

#include <gtk/gtk.h>

/* Takes the request and the cohort. `series` is the rule that picks one. */
void ks_cohort_study_open(GtkWidget *parent, KsRunRequest *request, KsCohort *cohort,
                          const char *series, GPtrArray *helpers);

/* Takes the job, and fetches its table; with `stops`, after cancelling what is left of it. */
void ks_cohort_study_open_job(GtkWidget *parent, KsClusterJob *job, gboolean stops);
