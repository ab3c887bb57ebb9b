/* The device tree, as a pure function of the facts in ks-machine.h, finished or not. */
#pragma once

#include "machine/tree/ks-node.h"

/* The root is not a row: its summary is one sentence on the whole machine. Below it are the cards,
 * the CPU and the software. */
KsNode *ks_tree_build(const json_t *facts);

/* One without children, for that computer, or with "" for this one. Only another's is a row. */
KsNode *ks_tree_new_root(const char *host);

/* The verdicts, checklists and findings as a Markdown document. */
char *ks_tree_to_markdown(const KsNode *root);

/* The rows on developer tools as lines of text, with their flags; "" if it has none. */
char *ks_tree_describe_tools(const KsNode *root);
