/* One experiment, at one size and on the same data, on every device. */
#pragma once

#include "base/ks-json.h"
#include "present/studies/ks-sheet.h"

#define KS_LINEUP_VERSION 1

typedef struct {
  char *title, *setup;
  KsTiming *lead;     /* the device whose outputs the others are compared with */
  GPtrArray *timings; /* KsTiming, the lead among them: those with a time first, fastest first */
  GPtrArray *notes;   /* sentences: the run's warnings */
  gboolean misses_reference; /* the lead's outputs differ from the user's file */
  gboolean changed_nothing;
  gboolean complete;
} KsLineup;

/* The others are the baselines of `result`, and the timings in `failed`. */
KsLineup *ks_lineup_new(const KsResult *result, GPtrArray *failed);
void ks_lineup_free(KsLineup *lineup);

/* Whether its outputs match another device's. */
gboolean ks_lineup_is_verified(const KsLineup *lineup, const KsTiming *timing);
gboolean ks_lineup_differs(const KsLineup *lineup);

/* "match", "differ", "failed" and the like: translated, or else as a key. */
const char *ks_lineup_get_status(const KsLineup *lineup, const KsTiming *timing,
                                 gboolean translated);

KsSheet *ks_lineup_describe(const KsLineup *lineup);
json_t *ks_lineup_to_json(const KsLineup *lineup);
char *ks_lineup_to_csv(const KsLineup *lineup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsLineup, ks_lineup_free)
