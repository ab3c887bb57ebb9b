/* A script for the user to begin with. */
#pragma once

#include "plan/ks-plan.h"

/* An unedited example's SciPy equivalent, if it has one; otherwise an empty run() with the right
 * parameters. A chain joins those of its links, and needs no `plan`. `is_complete`, if given, tells
 * whether it computes the output as it is. */
char *ks_starting_script_new(const KsExperiment *experiment, const KsPlan *plan,
                             gboolean *is_complete);
