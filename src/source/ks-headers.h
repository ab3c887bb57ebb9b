/* The files that a source includes: where they are, and what is in them. Each is read once. */
#pragma once

#include "model/experiment/ks-experiment.h"
#include "source/ks-directives.h"

typedef struct {
  char *name;            /* for messages; no path, unless that alone tells it from the source */
  char *folder;          /* NULL if it is not from a file */
  char *text;            /* every line ends in "\n" */
  GPtrArray *directives; /* KsDirective */
  char *guard;           /* the macro of an #ifndef around all of it, or NULL */
  gboolean is_once;      /* it has #pragma once */
} KsSourceFile;

typedef struct KsHeaders KsHeaders;

/* `folders` are searched after the includer's own. */
KsHeaders *ks_headers_new(const char *source_name, GPtrArray *folders);
void ks_headers_free(KsHeaders *headers);

/* Text that is already in memory, which stands in for the file at `path`, if that is not NULL. */
const KsSourceFile *ks_headers_add(KsHeaders *headers, const char *name, const char *path,
                                   const char *text);

/* NULL with no error if there is no such file. */
const KsSourceFile *ks_headers_find(KsHeaders *headers, const KsSourceFile *includer,
                                    const char *written, GError **error);

/* The files that have been found. */
GStrv ks_headers_dup_paths(const KsHeaders *headers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsHeaders, ks_headers_free)
