/* One buffer on the session's device, between two guard zones. */
#pragma once

#include "array/ks-array.h"
#include "model/experiment/ks-experiment.h"
#include "runner/ks-backend.h"

typedef struct KsMemory {
  char *name;
  gsize bytes, element;
  KsRole role;
  gboolean read_only;
  gboolean changed; /* by the first execution */
  KsArray *initial; /* NULL for zeros */

  json_t *layout;     /* what another request must repeat, to get this memory again */
  gboolean is_intact; /* the device has the initial contents, and no kernel can change them */

  /* In a chain, the output of the link before that is its contents, in place of `initial`. It is
   * copied on the device, unless the two share their memory. */
  struct KsMemory *giver;
  gboolean is_shared;

  struct KsMemory *takes; /* whose device memory it gets between rounds, or NULL */

  /* In a run that executes once, the parent's memory for it, which `initial` shares. A CPU works
   * right there, and any other device's download overwrites it. It moves with `handle`. */
  KsArray *storage;
  guint storage_index;    /* of the buffer that it came with */
  guint64 initial_digest; /* stands for the contents that are overwritten */

  gboolean stays_on_host; /* the device has only slabs of it at a time; see ks-conveyor.h */

  KsDeviceMemory *handle; /* what kernels get: the middle of `whole` */
  KsDeviceMemory *whole;
  gsize guard;
  guint8 *pattern; /* what both guards hold; NULL if it has none of its own */

  gsize slices; /* see ks-slices.h; 1 if it has none, and then no parts */
  gsize stride; /* the bytes from one to the next */
  KsDeviceMemory **parts;
  KsDeviceMemory *slice_image;
  gsize slice_region[3];

  gsize region[3]; /* of an image; otherwise zeros */
  gpointer zeros;  /* what restores an image that has no contents */

  KsPinning *pinning;
  gpointer ordinary;   /* takes over from `pinned` for the last series */
  gpointer pinned;     /* the host's side of transfers */
  gboolean holds_data; /* `pinned` holds the initial contents, not a download */
} KsMemory;

#define ks_memory_is_image(memory) ((memory)->region[0] > 0)
#define ks_memory_is_uploaded(memory)                                                              \
  ((memory)->giver == NULL && ((memory)->role == KS_ROLE_INPUT || (memory)->role == KS_ROLE_BOTH))
#define ks_memory_is_downloaded(memory)                                                            \
  ((memory)->role == KS_ROLE_OUTPUT || (memory)->role == KS_ROLE_BOTH)

/* Adds it to the link, allocates it and writes its guards. */
KsMemory *ks_memory_new(const json_t *description, GError **error);
void ks_memory_free(KsMemory *memory);

/* Whether it can serve a later request's buffer; and, if so, takes on that one's role and data. */
gboolean ks_memory_fits(const KsMemory *memory, const json_t *description);
gboolean ks_memory_rebind(KsMemory *memory, const json_t *description, GError **error);

gboolean ks_memory_pin(KsMemory *memory, GError **error);

/* Gives up the pinned memory for ordinary memory, and fills that with the initial contents. */
gboolean ks_memory_use_ordinary(KsMemory *memory, GError **error);

/* Puts the initial contents in the pinned memory, if a download has replaced them. */
void ks_memory_stage(KsMemory *memory);

/* Where a conveyor finds an input, or puts an output. */
gpointer ks_memory_get_conveyed(KsMemory *memory);

/* These three only queue the work. */
KsDriverStatus ks_memory_write(const KsMemory *memory, gconstpointer host);
KsDriverStatus ks_memory_read(KsMemory *memory, gpointer host);
KsDriverStatus ks_memory_restore(KsMemory *memory);

/* Whether `host` holds something other than the initial contents. */
gboolean ks_memory_differs(const KsMemory *memory, gconstpointer host);
