/* Many cases that go through one experiment, and what became of each. */
#pragma once

#include "base/ks-json.h"
#include "model/result/ks-result.h"

/* In the name of an output. */
#define KS_CASE_MARK "{case}"

typedef enum {
  KS_CASE_WAITING,
  KS_CASE_DONE,
  KS_CASE_SKIPPED, /* it was done before, from the same files and experiment */
  KS_CASE_FAILED,
} KsCaseState;

typedef enum {
  KS_CASE_READING,
  KS_CASE_RUNNING,
  KS_CASE_WRITING,
  KS_N_CASE_STAGES,
} KsCaseStage;

typedef struct {
  char *name;
  GStrv inputs;  /* a path for each of the cohort's `varied`, or "" */
  GStrv outputs; /* and for each of its `saved` */
  guint64 bytes; /* of the inputs, on the disk */
  KsCaseState state;
  char *cause;    /* of a failure; otherwise NULL */
  char *warnings; /* may be NULL */
  char *series;   /* the one that was picked among several; otherwise NULL */
  char *device;   /* the one that ran it in this run; otherwise NULL */
  gsize count;    /* of values in the first input */
  double seconds[KS_N_CASE_STAGES];
  double converting; /* the part of running that a CPU would need too */
  json_t *mask;      /* its figures, if the output is one; otherwise NULL */
} KsCase;

typedef struct {
  GStrv varied, saved; /* the names of buffers; among the second, "" is the last output */
  GPtrArray *cases;    /* KsCase */
  GPtrArray *remarks;  /* sentences on what is no case */

  /* Of the run. */
  KsResult *check; /* a case that was timed against the CPU; NULL until then */
  gsize checked_count;
  guint n_lanes; /* how many cases were in hand at once */
  guint n_workers;
  double check_seconds, seconds; /* the second is of all that followed the check */
} KsCohort;

KsCohort *ks_cohort_new(void);
KsCohort *ks_cohort_copy(const KsCohort *cohort);
void ks_cohort_free(KsCohort *cohort);

KsCase *ks_case_copy(const KsCase *from);
void ks_case_free(KsCase *self);

guint ks_cohort_count(const KsCohort *cohort, KsCaseState state);

/* Over the cases that were done in this run. */
double ks_cohort_sum_seconds(const KsCohort *cohort, KsCaseStage stage);

/* The stage that the others waited for. */
KsCaseStage ks_cohort_find_pace(const KsCohort *cohort);

/* For those cases with the checked case's baseline, reading and writing included; 0 if there is
 * none, or the device is a CPU. */
double ks_cohort_estimate_cpu(const KsCohort *cohort);

/* "done", for JSON. */
const char *ks_case_state_key(KsCaseState state);
const char *ks_case_stage_key(KsCaseStage stage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsCohort, ks_cohort_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsCase, ks_case_free)
