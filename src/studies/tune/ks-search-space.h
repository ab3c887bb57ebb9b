/* What tuning may change, and the values that are worth trying. */
#pragma once

#include "plan/ks-plan.h"

#define KS_MAX_TRIES 64

typedef struct {
  char *name;   /* as in a setting: see ks-variant.h */
  GStrv values; /* as listed; NULL for a local size */
  guint step;   /* of a local size */
} KsTunable;

/* The values of "2, 4, max(8, 16)". Fails if the name is wrong, or there are none or too many. */
GStrv ks_tries_parse(const char *name, const char *text, GError **error);

/* Defines each listed macro that has no value, not even in the source, as its list's first. */
void ks_tries_give_start(KsExperiment *experiment);

/* A KsTunable for each of the experiment's lists. */
GPtrArray *ks_search_space_new(const KsExperiment *experiment, GError **error);

/* Adds one for each step whose local size is free, and to `notes` why the others are not. */
void ks_search_space_add_steps(GPtrArray *tunables, const KsExperiment *experiment,
                               const KsPlan *plan, GPtrArray *notes);

/* Local sizes that step `index` can run with, the likeliest to be fast first. `plan` is the
 * experiment's, made from `inputs` for `device`. */
GStrv ks_search_space_list_sizes(const KsExperiment *experiment, const KsPlan *plan, guint index,
                                 KsInputs *inputs, const KsDevice *device);
