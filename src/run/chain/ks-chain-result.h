/* The results of a chain's links, as one. */
#pragma once

#include "run/chain/ks-links.h"

/* Of the links up to `last`, which must have been executed. Its buffers are the scan and the last
 * link's output, with the earlier outputs between them as scratch, named as in "2:mask". It has no
 * timing. An experiment that is no chain gives its own result. */
KsResult *ks_chain_result_new(const KsExperiment *chain, const KsLinks *links, guint last);

/* Adds the CPU's times, each a sum over the links, once every link has its baselines. */
void ks_chain_result_add_baselines(KsResult *result, const KsExperiment *chain,
                                   const KsLinks *links);

/* A buffer that the user asks for by name, in the result of any experiment. In a chain that may be
 * "NAME" or "3:NAME" for the last link. */
const KsResultBuffer *ks_chain_result_find_output(const KsResult *result,
                                                  const KsExperiment *experiment, const char *name,
                                                  GError **error);
