/* The scan's side of ks-fixes.h: puts applied fixes to use, and thinks of new ones to try. */
#pragma once

#include "base/ks-json.h"

/* The "fixes" part of the facts, with no candidates yet. */
json_t *ks_fixes_describe(void);

/* Changes the "drivers", before they are probed, as the applied fixes say. */
void ks_fixes_use(json_t *facts);

/* Adds a candidate for each library that is on disk and that the loader does not reach. */
void ks_fixes_propose_libraries(json_t *facts);

/* Adds the candidates that follow from how a driver, or an earlier candidate, answered. */
void ks_fixes_propose_after(json_t *facts, json_t *probed);

/* Sets "worked", after the test kernel. */
void ks_fix_judge(json_t *candidate);
