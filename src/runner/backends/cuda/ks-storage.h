/* The memory of a KsBackend: buffers, their parts, and the arrays that textures read. */
#pragma once

#include "runner/backends/cuda/ks-driver.h"
#include "runner/ks-backend.h"

struct KsDeviceMemory {
  KsCuPointer start;
  gsize bytes;
  KsDeviceMemory *whole; /* itself, unless it is a part */
  guint64 version;       /* of a whole: counts what may have changed it */

  KsCuObject *array; /* in place of `start` */
  KsCuArrayLayout layout;
  gboolean is_read_as_integer;
  GHashTable *textures; /* from a sampler's choices to the guint64 object that has been made */
};

KsDriverStatus ks_storage_allocate(gsize bytes, gpointer host, KsDeviceMemory **buffer);
KsDriverStatus ks_storage_take_part(KsDeviceMemory *whole, gsize offset, gsize bytes,
                                    KsDeviceMemory **part);
void ks_storage_release(KsDeviceMemory *memory);
KsDriverStatus ks_storage_write(KsDeviceMemory *buffer, gsize offset, gsize bytes,
                                gconstpointer host, gboolean waits);
KsDriverStatus ks_storage_read(KsDeviceMemory *buffer, gsize offset, gsize bytes, gpointer host,
                               gboolean waits);
KsDriverStatus ks_storage_copy(KsDeviceMemory *to, KsDeviceMemory *from, gsize from_offset,
                               gsize bytes);
KsDriverStatus ks_storage_fill_zeros(KsDeviceMemory *buffer, gsize bytes);

KsDeviceMemory *ks_storage_new(KsCuPointer start, gsize bytes);
