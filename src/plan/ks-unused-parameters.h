/* Which of an experiment's parameters the user's own files have taken over. */
#pragma once

#include "model/experiment/ks-experiment.h"
#include "plan/resolve/ks-planner.h"

/* Whether all that the parameter does is to size or fill buffers that now have a file. */
gboolean ks_parameter_is_unused(const KsExperiment *experiment, const KsPlan *plan,
                                const char *name);
