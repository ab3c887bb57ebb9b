/* "Apply to Many" for cases that are on a cluster: their folders, a look at them, and submitting.
 */
#pragma once

#include "model/experiment/ks-experiment.h"

#include <adwaita.h>

#define KS_TYPE_JOB_SETUP (ks_job_setup_get_type())
G_DECLARE_FINAL_TYPE(KsJobSetup, ks_job_setup, KS, JOB_SETUP, AdwWindow)

/* KsComputer: the clusters that have been added. */
GPtrArray *ks_job_setup_list_clusters(void);

/* `parent` is the main window. `inputs` has a KsSetting for each input that can vary. */
void ks_job_setup_open(GtkWidget *parent, const KsExperiment *experiment, GPtrArray *inputs);
