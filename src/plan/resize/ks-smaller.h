/* Making an experiment small enough for a simulator, which is thousands of times slower. */
#pragma once

#include "plan/resolve/ks-planner.h"

/* Work-items, over all steps and rounds. */
double ks_plan_count_items(const KsPlan *plan);
guint64 ks_plan_count_bytes(const KsPlan *plan);

/* The plan with those of the experiment's parameters cut down that set the work size, or NULL if it
 * has none. `changes` gets their values: "size = 64". */
KsPlan *ks_plan_new_smaller(const KsExperiment *experiment, const KsPlan *plan, KsInputs *inputs,
                            const KsDevice *device, char **changes);
