/* What a script's parameters can be named after, as caller.py's decode() reads it. */
#pragma once

#include "run/chain/ks-links.h"

/* The buffers, the other arguments, and the experiment's parameters. `before` has a KsArray or NULL
 * for each buffer, and must outlast the script; without it, only the names are of use. */
json_t *ks_script_values_new(const KsPlan *plan, GPtrArray *before);

/* The scan, and each parameter that only one link has. */
json_t *ks_script_values_new_for_chain(const KsLinks *links);

/* Their names for people, without those for each axis. */
char *ks_script_values_list(json_t *values);
