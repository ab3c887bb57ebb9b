/* What OpenCL does not tell about a kernel, read from its source. These are only guesses' input:
 * the scan knows nothing of #if. */
#pragma once

#include "base/ks-base.h"

typedef struct KsSourceScan KsSourceScan;

/* Headers are looked for in the current folder, and where the compiler's `options` say. */
KsSourceScan *ks_source_scan_new(const char *source, const char *options);
void ks_source_scan_free(KsSourceScan *scan);

/* The source and its headers, without comments. */
const char *ks_source_scan_get_code(const KsSourceScan *scan);

/* A function's body, with those of the functions and macros it uses, and no comments. */
char *ks_source_scan_dup_code(const KsSourceScan *scan, const char *function);

/* Where the function comes among those of the source; G_MAXUINT if it was not found. */
guint ks_source_scan_get_order(const KsSourceScan *scan, const char *function);

/* The highest axis that `code` asks about, from 1 to 3. */
guint ks_code_count_axes(const char *code);

/* Whether `code` could give another answer with another local size. */
gboolean ks_code_uses_groups(const char *code);

/* Whether it calls read_image or write_image with that suffix on `image`; "" is any image. */
gboolean ks_code_accesses_image(const char *code, const char *image, const char *suffix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsSourceScan, ks_source_scan_free)
