/* The files of an exported project, in memory. */
#pragma once

#include "studies/export/ks-capture.h"

typedef struct {
  char *name; /* "data/input-src.raw" */
  GBytes *contents;
} KsProjectFile;

/* Every name that the project may use, before the capture has executed. */
GPtrArray *ks_project_list_names(const KsCapture *capture);

/* A list of KsProjectFile. */
GPtrArray *ks_project_make_files(const KsCapture *capture);
