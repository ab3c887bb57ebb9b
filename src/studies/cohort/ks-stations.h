/* The warm worker on each of a cohort's devices. Any thread may execute. */
#pragma once

#include "studies/cohort/ks-run-cohort.h"

typedef struct KsStations KsStations;

/* The workers start in the background. */
KsStations *ks_stations_new(const KsCohortRequest *request, const KsResult *check,
                            GCancellable *cancellable);
void ks_stations_free(KsStations *self);

/* Waits for a free worker. `own` gets its device, and the time on it. */
KsResult *ks_stations_execute(KsStations *self, KsCase *own, KsExperiment *experiment,
                              KsInputs *inputs, GError **error);
