/* Finding an experiment's files again after they have moved. */
#pragma once

#include "model/experiment/ks-experiment.h"

/* The files and folders that it needs and that are not there, each once, the source first. */
GPtrArray *ks_experiment_list_missing(KsExperiment *experiment);

/* Puts `to` in the place of `from`, and likewise for each missing file that made the same move. */
void ks_experiment_follow_move(KsExperiment *experiment, const char *from, const char *to);
