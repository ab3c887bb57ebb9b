/* A key file that people edit: it knows the line of each key, and which keys nobody asked for.
 * Only the first fault is kept, so that a reader can go on and check once at the end. */
#pragma once

#include "base/ks-base.h"

typedef struct KsKeyFile KsKeyFile;

KsKeyFile *ks_key_file_new(const char *text, GError **error);
void ks_key_file_free(KsKeyFile *self);

GStrv ks_key_file_list_groups(KsKeyFile *self);
GStrv ks_key_file_list_keys(KsKeyFile *self, const char *group);

/* NULL if there is no such key. */
char *ks_key_file_take(KsKeyFile *self, const char *group, const char *key);
GStrv ks_key_file_take_list(KsKeyFile *self, const char *group, const char *key);

/* Notes a fault at a key or, if `key` is NULL, at the group's heading. */
G_GNUC_PRINTF(4, 5)
void ks_key_file_fault(KsKeyFile *self, const char *group, const char *key, const char *format,
                       ...);

/* Fails with the first fault or, failing that, the first key that was not taken. */
gboolean ks_key_file_finish(KsKeyFile *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsKeyFile, ks_key_file_free)
