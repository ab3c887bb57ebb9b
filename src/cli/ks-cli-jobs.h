/* "batch --submit", for ks-cli-batch.c. */
#pragma once

#include "cli/ks-cli-request.h"
#include "studies/cohort/ks-cohort.h"

/* `own` are the options of "batch" that the job needs too. */
KsExit ks_cli_submit(KsCliRequest *request, const char *name, GStrv each, const GOptionEntry *own,
                     gboolean only_lists);

void ks_cli_print_cohort(const KsCohort *cohort);
