/* The files that a command is going to write, checked before it spends any time. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  GPtrArray *paths; /* borrowed; NULL while there are none */
  gboolean force;
} KsTargets;

/* --force */
GOptionEntry ks_targets_force_entry(KsTargets *targets);

/* Does nothing for NULL. */
void ks_targets_add(KsTargets *targets, const char *path);

/* Without --force, fails if one would replace any of the `originals`; see ks-originals.h. */
gboolean ks_targets_check(const KsTargets *targets, GStrv originals, GError **error);
void ks_targets_clear(KsTargets *targets);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsTargets, ks_targets_clear)
