/* Who runs against the chosen device, and in what role. */
#pragma once

#include "run/ks-request.h"

typedef enum {
  KS_OPPONENT_BASELINE = 1 << 0,  /* counts only if it is the fastest, so it may be cut short */
  KS_OPPONENT_REFERENCE = 1 << 1, /* its outputs stand for what is right */
  KS_OPPONENT_TUNED = 1 << 2,     /* takes the experiment's setting for the CPU */
  KS_OPPONENT_ONE_THREAD = 1 << 3,
  KS_OPPONENT_HOME = 1 << 4, /* no baseline: it gives KsNetwork its time on this computer */
} KsOpponentRoles;

typedef struct {
  KsDevice *device;
  KsOpponentRoles roles;
} KsOpponent;

/* For the vector units of the computer that it is in. */
KsDevice *ks_providers_widen(KsDevice *device);

/* Lists of KsOpponent. In the first, the likeliest to be fast come first. */
GPtrArray *ks_providers_list_opponents(const KsRunRequest *request);
GPtrArray *ks_providers_cast_rivals(const KsRunRequest *request, GPtrArray *devices);
