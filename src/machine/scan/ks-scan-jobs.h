/* Fetches parts of the facts, all at once, each in a thread and a worker of its own. */
#pragma once

#include "base/ks-json.h"

typedef struct KsJobs KsJobs;

/* The ops that need no worker. */
#define KS_JOB_PCI "pci"
#define KS_JOB_TOOLS "tools"

KsJobs *ks_jobs_new(GCancellable *cancellable);

/* Cancels the jobs that are left, without waiting for them. */
void ks_jobs_free(KsJobs *jobs);

/* Marks `part` as pending. Consumes `args` and `environment`. An op named "test-..." gets more
 * time, and answers only once its worker has let go of the device. */
void ks_jobs_start(KsJobs *jobs, json_t *part, const char *op, json_t *args, GStrv environment);

gboolean ks_jobs_are_pending(const KsJobs *jobs);

/* Waits for one answer, adds it to its part and returns that. NULL once ks_now() has passed
 * `deadline`, unless that is 0. */
json_t *ks_jobs_wait(KsJobs *jobs, double deadline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsJobs, ks_jobs_free)
