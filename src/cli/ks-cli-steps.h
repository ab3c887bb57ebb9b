/* Building a pipeline from command-line options. "2:" in front of a value aims it at one step. */
#pragma once

#include "cli/ks-cli-bind.h"

/* Applies --step, --kernel, --global, --local, --use and --parameter. */
gboolean ks_bindings_shape_steps(const KsBindings *bindings, KsExperiment *experiment,
                                 GError **error);

/* Moves `text` past any "2:", and gives that step, or NULL if there is no such prefix. */
gboolean ks_binding_take_step(const char **text, const KsExperiment *experiment, KsStep **step,
                              GError **error);
