/* The chosen device's part in a run. Blocks. */
#pragma once

#include "run/ks-prepare.h"

/* Executes under guard, and compares with the user's reference files. For a timed purpose it then
 * takes the samples and looks for mistakes. Adds all that to the result, and ends the worker. */
gboolean ks_execute(KsPrepared *self, GError **error);
