/* The user's files that a run reads, which nothing that it saves may replace unasked. */
#pragma once

#include "plan/ks-inputs.h"

/* The paths of its source, of all that this includes, and of its buffers' data and references.
 * That takes in the files that a header points to, once `inputs` has read it. Reads the includes.
 */
GStrv ks_originals_list(const KsExperiment *experiment, KsInputs *inputs);

/* Those of them that are no source. */
GStrv ks_originals_list_data(const KsExperiment *experiment, KsInputs *inputs);

/* Whether saving to `path` would replace, by any link, one of them, the folder that holds one, or
 * a file in a folder among them. */
gboolean ks_originals_contain(GStrv originals, const char *path);
