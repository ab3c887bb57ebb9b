/* A script for the user to begin with. */
#pragma once

#include "plan/ks-plan.h"

/* An unedited example's SciPy equivalent, if it has one; otherwise an empty run() with the right
 * parameters. A chain needs no `plan`. */
char *ks_starting_script_new(const KsExperiment *experiment, const KsPlan *plan);
