/* "Apply to Many": choosing the folders, and seeing the cases before any is run. */
#pragma once

#include "run/ks-request.h"

#include <adwaita.h>

#define KS_TYPE_COHORT_SETUP (ks_cohort_setup_get_type())
G_DECLARE_FINAL_TYPE(KsCohortSetup, ks_cohort_setup, KS, COHORT_SETUP, AdwWindow)

/* `parent` is the main window. Takes the request. `plan` is the experiment's, and `shown` its
 * last live result, which names the outputs; either may be NULL. */
void ks_cohort_setup_open(GtkWidget *parent, KsRunRequest *request, const KsPlan *plan,
                          const KsResult *shown);
