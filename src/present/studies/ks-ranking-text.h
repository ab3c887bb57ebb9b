/* A ranking in words, and for other programs. */
#pragma once

#include "present/studies/ks-sheet.h"
#include "studies/all-devices/ks-ranking.h"

/* "match", "differ", "failed" and the like: translated, or else as a key. */
const char *ks_ranking_get_status(const KsRanking *ranking, const KsTiming *timing,
                                  gboolean translated);

KsSheet *ks_ranking_describe(const KsRanking *ranking);
json_t *ks_ranking_to_json(const KsRanking *ranking);
char *ks_ranking_to_csv(const KsRanking *ranking);
