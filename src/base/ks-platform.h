/* The few things GLib does not abstract. Each platform's folder implements all of them. */
#pragma once

#include "base/ks-base.h"

#include <stdio.h>

void ks_platform_init(void);

/* The absolute path of the running program. */
char *ks_platform_program_path(void);

/* In a worker, before any driver loads: returns the real stdout for messages, and sends whatever
 * else is printed to stderr. */
FILE *ks_platform_become_worker(void);

/* For a helper that is of no use alone, and whose parent may be killed. */
void ks_platform_end_with_parent(void);

/* Keeps this thread, and those it starts from now on, on one processor core. */
void ks_platform_use_one_core(void);

/* The threads that this process may keep busy: fewer than the processor has, where it is confined
 * to some cores or to a share of their time. */
guint ks_platform_count_usable_threads(void);

/* Whether the processor runs several threads on each core. */
gboolean ks_platform_cores_are_shared(void);

/* The most bytes that this process could still be given, within the computer's memory and swap and
 * every limit set on it. */
guint64 ks_platform_count_spare_memory(void);

/* How many processes the system has ended for lack of memory since it started. */
guint64 ks_platform_count_memory_kills(void);

/* How often a thread of this process has had to give up its core; 0 where that is not counted. */
guint64 ks_platform_count_preemptions(void);

/* Zero-filled memory that another of our processes can open by name while this handle lives. It
 * vanishes with its last handle, however the processes end. */
typedef struct KsShared KsShared;

KsShared *ks_shared_new(gsize size, GError **error);

/* Read-only, so that a wild kernel in a worker cannot damage its parent's data. */
KsShared *ks_shared_open(const char *name, gsize size, GError **error);

/* For a worker that runs kernels in its parent's memory. It may also write to a margin of this many
 * bytes on either side. */
#define KS_SHARED_MARGIN ((gsize)256 << 10)
KsShared *ks_shared_open_writable(const char *name, gsize size, GError **error);

KsShared *ks_shared_ref(KsShared *shared);
void ks_shared_unref(KsShared *shared);

/* Memory is had fastest in pieces of this size, by a thread that is about to fill them. */
#define KS_SHARED_PIECE ((gsize)2 << 20)

/* Only a hint, for the whole pieces within a range of new memory. */
void ks_shared_claim(KsShared *shared, gsize offset, gsize size);

/* Likewise: the whole pieces within a range will not be read again, and their memory is given back.
 */
void ks_shared_discard(KsShared *shared, gsize offset, gsize size);
gpointer ks_shared_get_data(KsShared *shared);
char *ks_shared_dup_name(KsShared *shared);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsShared, ks_shared_unref)
