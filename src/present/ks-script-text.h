/* How the chosen device compares with the user's script: the second sentence of a result. */
#pragma once

#include "model/result/ks-script-timing.h"
#include "model/result/ks-verdict.h"

/* All of these need a result with a script. The outcome of one that failed is KS_OUTCOME_ALONE. */
KsOutcome ks_script_get_outcome(const KsResult *result);

/* The script's time over the device's; 0 where none is claimed. */
double ks_script_get_speedup(const KsResult *result);

/* "Your script", or "Typed in". */
const char *ks_script_get_label(const KsResult *result);

/* "31× faster than your script, transfers included; outputs match." NULL if there is no script. */
char *ks_script_dup_sentence(const KsResult *result);
