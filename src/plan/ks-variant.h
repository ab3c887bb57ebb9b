/* An experiment with another setting. A setting is a list of KsSetting. Each name is a parameter,
 * a macro, or "local.N" for the local size of step N, counted from 1. An empty value leaves a macro
 * undefined, and a local size to the guess. */
#pragma once

#include "plan/resolve/ks-planner.h"

char *ks_variant_dup_local_name(guint step);

/* What the experiment has under one of those names. */
const char *ks_variant_get(const KsExperiment *experiment, const char *name);

void ks_variant_apply(KsExperiment *experiment, GPtrArray *setting);
KsExperiment *ks_variant_new(const KsExperiment *experiment, GPtrArray *setting);

/* "ROWS = 4, local size 64 × 1" */
char *ks_variant_describe(const KsExperiment *experiment, GPtrArray *setting);

/* The data that was made for `original`, as a list for `plan`. It fails unless both are the same
 * problem: only scratch buffers of zeros may differ. */
GPtrArray *ks_variant_share_data(const KsPlan *plan, const KsPlan *original, GPtrArray *before,
                                 GError **error);
