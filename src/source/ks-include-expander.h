/* The one text that a compiler is given for an experiment: its macros, its prelude and its source,
 * with every #include replaced by the file. Drivers cannot be left to do this: they split options
 * at spaces, and NVIDIA's ignores #line. */
#pragma once

#include "model/experiment/ks-experiment.h"

typedef struct {
  char *text;          /* needs no other file; an #include that was not found is left as it is */
  char *options;       /* for clBuildProgram(), without -I */
  gsize after_macros;  /* where in `text` the experiment's macros end */
  GStrv headers;       /* the paths of the included files */
  GArray *spans;       /* private */
  GStringChunk *names; /* private: of the spans' files */
} KsExpandedSource;

/* Where a line of the text came from. */
typedef struct {
  const char *file;
  guint line;
  guint included_at; /* the line of the source itself that brought the file in, or 0 */
} KsOrigin;

/* Reads files. Fails for a wrong macro, and for includes without end. */
KsExpandedSource *ks_expand_includes(const KsExperiment *experiment, GError **error);
void ks_expanded_source_free(KsExpandedSource *expanded);

/* `line` counts from 1. */
KsOrigin ks_expanded_source_locate(const KsExpandedSource *expanded, guint line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsExpandedSource, ks_expanded_source_free)
