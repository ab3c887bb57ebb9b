/* Jansson, with the values it cannot hold itself and readers that tolerate a missing key. */
#pragma once

#include "base/ks-base.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Any text, with bytes that aren't UTF-8 replaced; null for NULL. */
json_t *ks_json_text(const char *text);

/* Any number: NaN is null, and infinities are "inf" and "-inf". */
json_t *ks_json_number(double value);

/* Null for zero, where that stands for "not measured" and must not be taken for a number. */
json_t *ks_json_known(double value);

/* A file name for a worker message, byte for byte. Read it with ks_json_dup_path(). */
json_t *ks_json_path(const char *path);
json_t *ks_json_strv(const char *const *strings);

/* Each gives "", 0, FALSE or an empty list if the key is missing or of another type; a missing
 * number is NaN. `object` may be NULL. */
const char *ks_json_get_text(const json_t *object, const char *key);
gint64 ks_json_get_int(const json_t *object, const char *key);
gboolean ks_json_get_bool(const json_t *object, const char *key);
double ks_json_get_number(const json_t *object, const char *key);
GStrv ks_json_dup_strv(const json_t *object, const char *key);
char *ks_json_dup_path(const json_t *object, const char *key);

/* A copy of the text, or NULL if there is none. */
char *ks_json_dup_text(const json_t *object, const char *key);

/* Text from a stranger's file, or "": at most `most` characters, none of which commands a terminal.
 */
char *ks_json_dup_shown(const json_t *object, const char *key, gsize most);

/* One line for messages, or indented for people. */
char *ks_json_to_string(const json_t *value, gboolean indented);
