/* The facts as a file, to be opened on another computer. */
#pragma once

#include "base/ks-json.h"

#define KS_SNAPSHOT_SUFFIX ".kssnap"

/* A copy without user names, host names, home folders or serial numbers. Each UUID gets one
 * stand-in throughout, so devices still find their cards. Also for reports that leave the machine.
 */
json_t *ks_snapshot_anonymize(const json_t *facts);

/* Anonymizes, then writes. */
gboolean ks_snapshot_save(const json_t *facts, const char *path, GError **error);

/* Facts with a "snapshot" part. Nothing in them is ever loaded, run or applied: they give a tree
 * and verdicts, but no device to run on. */
json_t *ks_snapshot_open(const char *path, GError **error);

gboolean ks_facts_is_snapshot(const json_t *facts);

/* Whether facts from a stranger have the form and the limits that their readers rely on. */
gboolean ks_facts_are_sound(json_t *facts);
