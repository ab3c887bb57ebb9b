/* A sweep in words, and for other programs. */
#pragma once

#include "present/studies/ks-sheet.h"
#include "studies/sweep/ks-sweep.h"

KsSheet *ks_sweep_describe(const KsSweep *sweep);

char *ks_crossing_dup_label(const KsCrossing *crossing);

/* What the chart and the table call a side: "NVIDIA H200", "16 CPU cores". */
char *ks_sweep_dup_label(const KsSweep *sweep, gboolean baseline);

/* Why it has no times, or no speedup; NULL if it has both. */
char *ks_sweep_point_dup_problem(const KsSweepPoint *point);

/* ks-sweep-export.c */
json_t *ks_sweep_to_json(const KsSweep *sweep);
char *ks_sweep_to_csv(const KsSweep *sweep);
