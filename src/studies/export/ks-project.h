/* The files of an exported project, in memory. */
#pragma once

#include "studies/export/ks-capture.h"

typedef struct {
  char *name; /* "data/input-src.raw" */
  GBytes *contents;
} KsProjectFile;

/* A list of KsProjectFile. */
GPtrArray *ks_project_make_files(const KsCapture *capture);
