/* What shapes a run apart from its source and its arguments, in words. */
#pragma once

#include "model/experiment/ks-experiment.h"

/* Macros, parameters, rounds and build options, a line each. Folders are left out. */
char *ks_experiment_describe_options(const KsExperiment *experiment);
