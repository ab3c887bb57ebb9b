/* What a script's parameters can be named after, as caller.py's decode() reads it. */
#pragma once

#include "run/chain/ks-links.h"

/* The buffers, the other arguments, and the experiment's parameters. `before` has a KsArray or NULL
 * for each buffer, and must outlast the script; without it, only the names are of use. */
json_t *ks_script_values_new(const KsPlan *plan, GPtrArray *before);

#define KS_LINK_VALUES "filter_%u"

/* The scan, each parameter that only one link has, and a dictionary of each link's own values. */
json_t *ks_script_values_new_for_chain(const KsLinks *links);

/* Their names for people, without those for each axis. */
char *ks_script_values_list(json_t *values, gboolean are_parameters);

/* A kernel's argument may well be called "in" or "lambda". */
gboolean ks_python_reserves(const char *name);
