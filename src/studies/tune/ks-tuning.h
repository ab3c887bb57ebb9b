/* What tuning found: every candidate on each device, and the winners. */
#pragma once

#include "model/result/ks-result.h"

#define KS_TUNING_VERSION 1

/* In the order of a table. */
typedef enum {
  KS_CANDIDATE_VERIFIED,
  KS_CANDIDATE_DIFFERS,
  KS_CANDIDATE_FAILED,
} KsCandidateState;

typedef struct {
  GPtrArray *setting; /* see ks-variant.h; never changed */
  char *label;
  KsCandidateState state;
  char *problem;    /* NULL if verified */
  KsSamples time;   /* of the kernels, in the search; none if it failed */
  KsSamples retime; /* the same in the final, for those that took part */
} KsCandidate;

/* One device's part. */
typedef struct {
  KsDevice *device;
  char *label;           /* "NVIDIA H200", "16 CPU cores, PoCL 3.1" */
  GPtrArray *candidates; /* KsCandidate as tried, the starting point first; never empty */
  guint best;            /* the starting point, unless another is clearly faster or it is wrong */
  gboolean finished;     /* the final has confirmed `best` */
  gboolean out_of_time;  /* the budget ended the search */
} KsSearch;

typedef struct {
  char *title;
  GPtrArray *searches;  /* KsSearch: the chosen device's, then the CPU baseline's */
  GPtrArray *cpu_start; /* the CPU's setting until its search finds a better one */
  GPtrArray *notes;     /* sentences */
  gboolean ended;
  gboolean stopped; /* by the user */
} KsTuning;

KsCandidate *ks_candidate_new(GPtrArray *setting, const char *label);
void ks_candidate_free(KsCandidate *candidate);

/* The final's samples if it has any, else the search's. */
const KsSamples *ks_candidate_get_time(const KsCandidate *candidate);

/* Takes `start`. */
KsSearch *ks_tuning_add_search(KsTuning *tuning, KsDevice *device, KsCandidate *start);

#define ks_search_get_start(search) ((KsCandidate *)(search)->candidates->pdata[0])
#define ks_search_get_best(search) ((KsCandidate *)(search)->candidates->pdata[(search)->best])

/* The candidates, still the search's own: the verified ones first, each kind by its time. */
GPtrArray *ks_search_sort(const KsSearch *search);

/* As a share of the fastest verified candidate's; 0 for one that is not verified. */
double ks_search_get_speed(const KsSearch *search, const KsCandidate *candidate);

KsTuning *ks_tuning_new(void);
KsTuning *ks_tuning_copy(const KsTuning *tuning);
void ks_tuning_free(KsTuning *tuning);

/* Whether the chosen device has a verified setting, and any device a better one than it had. */
gboolean ks_tuning_has_gain(const KsTuning *tuning);

/* Gives the experiment the device's best setting, and its CPU baseline the CPU's. */
void ks_tuning_apply(const KsTuning *tuning, KsExperiment *experiment);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsCandidate, ks_candidate_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsTuning, ks_tuning_free)
