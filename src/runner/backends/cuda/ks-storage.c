#include "runner/backends/cuda/ks-storage.h"

KsDeviceMemory *
ks_storage_new(KsCuPointer start, gsize bytes)
{
  static guint64 n_made;
  KsDeviceMemory *memory = g_new(KsDeviceMemory, 1);

  /* It may have the address of one that was released, but never its version. */
  *memory = (KsDeviceMemory){start, bytes, memory, ++n_made << 32};
  return memory;
}

KsDriverStatus
ks_storage_allocate(gsize bytes, gpointer host, KsDeviceMemory **buffer)
{
  *buffer = ks_storage_new(0, bytes);
  return ks_cu.MemAlloc(&(*buffer)->start, bytes);
}

KsDriverStatus
ks_storage_take_part(KsDeviceMemory *whole, gsize offset, gsize bytes, KsDeviceMemory **part)
{
  *part = ks_storage_new(whole->start + offset, bytes);
  (*part)->whole = whole;
  return KS_DRIVER_OK;
}

static void
destroy_texture(gpointer key, gpointer object, gpointer unused)
{
  ks_cu.TexObjectDestroy(*(guint64 *)object);
}

void
ks_storage_release(KsDeviceMemory *memory)
{
  if (memory->textures != NULL) {
    g_hash_table_foreach(memory->textures, destroy_texture, NULL);
    g_hash_table_unref(memory->textures);
  }
  if (memory->array != NULL)
    ks_cu.ArrayDestroy(memory->array);
  else if (memory->whole == memory && memory->start != 0)
    ks_cu.MemFree(memory->start);
  g_free(memory);
}

static KsDriverStatus
wait_if(gboolean waits, KsDriverStatus status)
{
  return waits && status == KS_DRIVER_OK ? ks_cu.StreamSynchronize(ks_cu.stream) : status;
}

KsDriverStatus
ks_storage_write(KsDeviceMemory *buffer, gsize offset, gsize bytes, gconstpointer host,
                 gboolean waits)
{
  buffer->whole->version++;
  return wait_if(waits, ks_cu.MemcpyHtoDAsync(buffer->start + offset, host, bytes, ks_cu.stream));
}

KsDriverStatus
ks_storage_read(KsDeviceMemory *buffer, gsize offset, gsize bytes, gpointer host, gboolean waits)
{
  return wait_if(waits, ks_cu.MemcpyDtoHAsync(host, buffer->start + offset, bytes, ks_cu.stream));
}

KsDriverStatus
ks_storage_copy(KsDeviceMemory *to, KsDeviceMemory *from, gsize from_offset, gsize bytes)
{
  to->whole->version++;
  return ks_cu.MemcpyDtoDAsync(to->start, from->start + from_offset, bytes, ks_cu.stream);
}

KsDriverStatus
ks_storage_fill_zeros(KsDeviceMemory *buffer, gsize bytes)
{
  buffer->whole->version++;
  return ks_cu.MemsetD8Async(buffer->start, 0, bytes, ks_cu.stream);
}
