/* The user's files that a run reads, which nothing that it saves may replace unasked. */
#pragma once

#include "model/experiment/ks-experiment.h"

/* The paths of its source, of all that this includes, and of its buffers' data and references.
 * Reads the included files. */
GStrv ks_originals_list(const KsExperiment *experiment);

/* Whether `path` leads, by any link, to one of them or to a file in a folder among them. */
gboolean ks_originals_contain(GStrv originals, const char *path);
