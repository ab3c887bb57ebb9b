/* Fixes that need no root, and change nothing outside Kernelscope. Each says "load this library,
 * with these changes to the environment". Applied ones are kept in the user's configuration folder,
 * and every later scan and run uses them.
 *
 *   id           stable, and fit for a command line: "register-nvidia-1a2b3c"
 *   kind         "register"        a vendor's library that no registration names
 *                "search-path"     a library, or one that it needs, lies outside the search path
 *                "replace-icd"     the file `source` is stale, empty or unreadable
 *                "use-ignored"     the loader passes over `source`; see "ignored" in the facts
 *                "set-variable"    `variable` needs `value`
 *                "unset-variable"  `variable` hides devices
 *   library      what to load; also the right content for an .icd file
 *   vendor, source, variable, value, folder (added to the search path): where they apply
 *   changes      to variables: ["NAME=VALUE" or "NAME"]
 *   seen         {NAME: value}: a variable is removed only while it has this value
 *   active       of an applied fix in the facts: false where it has no effect on this computer
 *
 * A candidate in the facts was tried in a worker, so it also has a driver's "environment", "state",
 * "path", "platforms" and "tests", and:
 *
 *   gained       [{name, address, uuid, platform, device}]: the devices that only it brings
 *   worked       one of those passed the test kernel; missing until that has run */
#pragma once

#include "base/ks-json.h"

/* The candidate with this id, or NULL. Offer it only if it "worked". */
const json_t *ks_fixes_find_candidate(const json_t *facts, const char *id);

/* Saves the candidate `id` of `facts`. Refuses one that has not worked, and any in a snapshot.
 * Scan again afterwards. */
gboolean ks_fixes_apply(const json_t *facts, const char *id, GError **error);

gboolean ks_fixes_undo(const char *id, GError **error);

/* The applied fixes, an empty list if there is no file. A damaged file, or one from a later
 * version, is an error here and above, and stays as it is. */
json_t *ks_fixes_load(GError **error);

/* What a fix says to do, without what came of trying it. */
json_t *ks_fix_dup_definition(const json_t *fix);
