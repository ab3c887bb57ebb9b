/* Made-up results, for testing what is said and drawn about them. */
#pragma once

#include "model/result/ks-result.h"

/* Ten samples within 5% of each time. The GPU's total is the sum of its three parts. */
KsResult *scene_on_gpu(double upload, double kernel, double download);
KsResult *scene_on_cpu(double seconds);

/* A CPU contender whose output matches; with 0 seconds, one with no samples or comparison. */
KsTiming *scene_add_baseline(KsResult *result, const char *runtime, guint threads, double seconds);
KsTiming *scene_add_stopped(KsResult *result, const char *runtime, double at_least);
void scene_add_mismatch(GPtrArray *comparisons);

/* One of each case, with data. NULL for a name that is not in the list. */
extern const char *const scene_names[];
KsResult *scene_new(const char *name);
