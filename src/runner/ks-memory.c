#include "runner/ks-memory.h"

#include "base/ks-parallel.h"
#include "base/ks-shortage.h"
#include "base/ks-text.h"
#include "runner/ks-guards.h"
#include "runner/ks-launch.h"
#include "runner/ks-session.h"
#include "runner/ks-slices.h"

/* Several rows of a large picture, and a multiple of every device's alignment. */
#define GUARD_BYTES KS_SHARED_MARGIN

static gboolean
lives_in_storage(const KsMemory *memory)
{
  return memory->storage != NULL && ks_session.is_cpu;
}

/* Where the device's side begins, if that is ours to say. */
static gpointer
get_host_side(const KsMemory *memory)
{
  return lives_in_storage(memory) ? (char *)memory->storage->data - memory->guard : NULL;
}

/* Each step can be undone, so no change to a single word goes unseen. */
static guint64
digest(const guint8 *bytes, gsize size)
{
  guint64 state = 0;

  for (gsize at = 0; at < size; at += sizeof state) {
    guint64 word = 0;

    if (size - at >= sizeof word)
      memcpy(&word, bytes + at, sizeof word);
    else
      memcpy(&word, bytes + at, size - at);
    state = (state ^ word) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    state ^= state >> 29;
  }
  return state;
}

static KsDriverStatus
allocate(KsMemory *memory)
{
  KsDriverStatus status = ks_backend->allocate(memory->bytes + 2 * memory->guard,
                                               get_host_side(memory), &memory->whole);

  memory->handle = memory->whole;
  if (status != KS_DRIVER_OK || memory->guard == 0)
    return status;

  if ((status = ks_guards_write(memory)) == KS_DRIVER_OK)
    status = ks_backend->take_part(memory->whole, memory->guard, memory->bytes, &memory->handle);
  return status;
}

static gboolean
check_allocation(const KsMemory *memory, KsDriverStatus status, GError **error)
{
  if (status == KS_DRIVER_OK)
    return TRUE;

  g_autofree char *size = ks_format_bytes(memory->bytes);
  KsFault fault = ks_backend->find_fault(status);
  if (fault != KS_FAULT_MEMORY && fault != KS_FAULT_RESOURCES && fault != KS_FAULT_SIZE)
    return ks_fail(error, KS_ERROR_OPENCL, _("%s failed with %s (%d)."),
                   ks_backend->allocating_call, ks_backend->name_status(status), status);
  return ks_fail(error, KS_ERROR_MEMORY,
                 _("There is not enough free memory for %s, which needs %s (%s). Close other "
                   "programs that use the device, or use smaller data."),
                 memory->name, size, ks_backend->name_status(status));
}

/* An image has no guards, since it cannot be part of a larger one. */
static gboolean
create_image(KsMemory *memory, const json_t *description, GError **error)
{
  KsDriverStatus status =
      ks_backend->create_image(description, get_host_side(memory), memory->region, &memory->handle);

  if (!ks_backend->check_image(description, memory->name, status, error))
    return FALSE;
  /* Even with contents, which a later request may take away. Untouched zeros cost nothing. */
  if (memory->storage == NULL && (memory->zeros = g_try_malloc0(memory->bytes)) == NULL)
    status = ks_backend->no_host_memory;
  return check_allocation(memory, status, error);
}

static gboolean
open_storage(KsMemory *memory, const json_t *description, GError **error)
{
  memory->storage_index = ks_link->memories->len - 1;
  if ((memory->storage =
           ks_array_from_json_writable(json_object_get(description, "storage"), error)) == NULL)
    return FALSE;
  if (ks_json_get_bool(description, "zeros"))
    return TRUE;

  memory->initial = ks_array_ref(memory->storage);
  if (!memory->read_only || ks_memory_is_downloaded(memory))
    memory->initial_digest = digest(memory->storage->data, memory->bytes);
  return TRUE;
}

static json_t *
dup_layout(const json_t *description)
{
  json_t *layout = json_deep_copy(description);

  json_object_del(layout, "role");
  json_object_del(layout, "data");
  json_object_del(layout, "zeros");
  json_object_del(layout, "same_data");
  json_object_del(layout, "peek");
  return layout;
}

gboolean
ks_memory_fits(const KsMemory *memory, const json_t *description)
{
  g_autoptr(json_t) layout = dup_layout(description);

  return json_equal(layout, memory->layout);
}

gboolean
ks_memory_rebind(KsMemory *memory, const json_t *description, GError **error)
{
  const json_t *data = json_object_get(description, "data");

  ks_role_parse(ks_json_get_text(description, "role"), &memory->role);
  if (memory->initial != NULL && ks_json_get_bool(description, "same_data"))
    return TRUE;
  memory->is_intact = memory->holds_data = FALSE;
  g_clear_pointer(&memory->initial, ks_array_unref);
  return data == NULL || (memory->initial = ks_array_from_json(data, error)) != NULL;
}

static gboolean
find_giver(KsMemory *memory, const json_t *place, GError **error)
{
  guint64 index = ks_json_get_int(place, "link"), buffer = ks_json_get_int(place, "buffer");
  const KsSessionLink *link = index < ks_session.links->len ? ks_session.links->pdata[index] : NULL;

  if (link == NULL || link->backend != ks_backend || buffer >= link->memories->len ||
      ((KsMemory *)link->memories->pdata[buffer])->bytes != memory->bytes)
    return ks_fail(error, KS_ERROR_FAILED, _("The helper process got a damaged request."));
  memory->giver = link->memories->pdata[buffer];
  memory->is_shared = ks_json_get_bool(place, "shares");
  return TRUE;
}

static KsDriverStatus
share(KsMemory *memory)
{
  memory->whole = memory->giver->whole;
  memory->handle = memory->giver->handle;
  memory->guard = memory->giver->guard;
  return ks_slices_divide(memory);
}

/* Pages that are never touched cost nothing. */
static gboolean
keep_on_host(KsMemory *memory, GError **error)
{
  return memory->storage != NULL || memory->role == KS_ROLE_SCRATCH ||
         (memory->ordinary = g_try_malloc0(memory->bytes)) != NULL ||
         check_allocation(memory, ks_backend->no_host_memory, error);
}

KsMemory *
ks_memory_new(const json_t *description, GError **error)
{
  const json_t *giver = json_object_get(description, "giver");
  KsMemory *memory = g_new0(KsMemory, 1);

  g_ptr_array_add(ks_link->memories, memory);
  memory->name = g_strdup(ks_json_get_text(description, "name"));
  memory->bytes = ks_json_get_int(description, "bytes");
  memory->element = MAX(ks_json_get_int(description, "element"), 1);
  memory->read_only = ks_json_get_bool(description, "read_only");
  memory->slices = MAX(ks_json_get_int(description, "slices"), 1);
  memory->stride = ks_json_get_int(description, "stride");
  memory->layout = dup_layout(description);
  if (!ks_memory_rebind(memory, description, error) ||
      (giver != NULL && !find_giver(memory, giver, error)))
    return NULL;
  if (memory->is_shared)
    return check_allocation(memory, share(memory), error) ? memory : NULL;

  if (json_object_get(description, "storage") != NULL && !open_storage(memory, description, error))
    return NULL;
  if ((memory->stays_on_host = ks_json_get_bool(description, "stays_on_host")))
    return keep_on_host(memory, error) ? memory : NULL;
  /* A CPU runtime takes the memory later, and aborts or is killed if there is none. */
  if (ks_session.is_cpu && memory->storage == NULL &&
      !ks_shortage_check_memory(memory->bytes, error))
    return NULL;

  const json_t *image = json_object_get(description, "image");
  KsDriverStatus status = KS_DRIVER_OK;
  if (image != NULL && memory->slices == 1)
    return create_image(memory, image, error) ? memory : NULL;
  if (image != NULL)
    status = ks_backend->create_image(image, NULL, memory->slice_region, &memory->slice_image);
  if (image != NULL && !ks_backend->check_image(image, memory->name, status, error))
    return NULL;

  /* __constant memory cannot be written, and is too small to spare the room. A simulator would
   * take the guards for part of the buffer. */
  guint64 largest = ks_backend->ask_largest_allocation();
  if (!ks_session.is_simulated &&
      !(memory->read_only && ks_json_get_bool(description, "constant")) &&
      memory->bytes + 2 * GUARD_BYTES <= largest)
    memory->guard = GUARD_BYTES;
  if (status == KS_DRIVER_OK)
    status = allocate(memory);
  if (status == KS_DRIVER_OK)
    status = ks_slices_divide(memory);
  return check_allocation(memory, status, error) ? memory : NULL;
}

static void
release(KsDeviceMemory *part)
{
  if (part != NULL)
    ks_backend->release_memory(part);
}

void
ks_memory_free(KsMemory *memory)
{
  for (gsize i = 0; memory->parts != NULL && i < memory->slices; i++)
    release(memory->parts[i]);
  release(memory->slice_image);
  if (!memory->is_shared) {
    release(memory->handle != memory->whole ? memory->handle : NULL);
    release(memory->whole);
  }
  if (memory->pinned != NULL)
    ks_backend->unpin(memory->pinning, memory->pinned);
  g_clear_pointer(&memory->initial, ks_array_unref);
  g_clear_pointer(&memory->storage, ks_array_unref);
  json_decref(memory->layout);
  g_free(memory->parts);
  g_free(memory->pattern);
  g_free(memory->zeros);
  g_free(memory->ordinary);
  g_free(memory->name);
  g_free(memory);
}

gboolean
ks_memory_pin(KsMemory *memory, GError **error)
{
  KsDriverStatus status = ks_backend->pin(memory->bytes, &memory->pinning, &memory->pinned);

  return check_allocation(memory, status, error);
}

static void
copy_initial(const KsMemory *memory, gpointer host)
{
  if (memory->initial != NULL)
    ks_parallel_copy(host, memory->initial->data, memory->bytes);
  else
    memset(host, 0, memory->bytes);
}

gboolean
ks_memory_use_ordinary(KsMemory *memory, GError **error)
{
  if (memory->pinned != NULL) {
    ks_backend->unpin(memory->pinning, g_steal_pointer(&memory->pinned));
    if ((memory->ordinary = g_try_malloc(memory->bytes)) == NULL)
      return check_allocation(memory, ks_backend->no_host_memory, error);
  }
  if (memory->ordinary != NULL)
    copy_initial(memory, memory->ordinary);
  return TRUE;
}

void
ks_memory_stage(KsMemory *memory)
{
  if (memory->pinned == NULL || memory->holds_data)
    return;
  copy_initial(memory, memory->pinned);
  memory->holds_data = TRUE;
}

gpointer
ks_memory_get_conveyed(KsMemory *memory)
{
  memory->holds_data = memory->holds_data && memory->read_only;
  if (!memory->stays_on_host)
    return memory->pinned;
  if (memory->storage != NULL)
    return memory->storage->data;
  return memory->initial != NULL ? memory->initial->data : memory->ordinary;
}

KsDriverStatus
ks_memory_write(const KsMemory *memory, gconstpointer host)
{
  if (memory->stays_on_host)
    return KS_DRIVER_OK;
  if (ks_memory_is_image(memory))
    return ks_backend->write_image(memory->handle, memory->region, host);
  return ks_backend->write(memory->handle, 0, memory->bytes, host, FALSE);
}

KsDriverStatus
ks_memory_read(KsMemory *memory, gpointer host)
{
  memory->holds_data = memory->holds_data && host != memory->pinned;
  if (memory->stays_on_host && host != NULL && host != ks_memory_get_conveyed(memory))
    ks_parallel_copy(host, ks_memory_get_conveyed(memory), memory->bytes);
  if (memory->stays_on_host)
    return KS_DRIVER_OK;
  if (ks_memory_is_image(memory))
    return ks_backend->read_image(memory->handle, memory->region, host);
  return ks_backend->read(memory->handle, 0, memory->bytes, host, FALSE);
}

KsDriverStatus
ks_memory_restore(KsMemory *memory)
{
  const KsMemory *giver = memory->giver;

  if (lives_in_storage(memory) || memory->is_shared || memory->stays_on_host)
    return KS_DRIVER_OK;
  if (giver != NULL && ks_memory_is_image(memory))
    return ks_backend->copy_to_image(memory->handle, memory->region, giver->whole, giver->guard);
  if (giver != NULL)
    return ks_backend->copy(memory->handle, giver->handle, 0, memory->bytes);
  if (memory->initial != NULL) {
    ks_memory_stage(memory);
    return ks_memory_write(memory, memory->pinned != NULL ? memory->pinned : memory->initial->data);
  }
  if (ks_memory_is_image(memory))
    return ks_memory_write(memory, memory->storage != NULL ? memory->storage->data : memory->zeros);
  return ks_backend->fill_zeros(memory->handle, memory->bytes);
}

gboolean
ks_memory_differs(const KsMemory *memory, gconstpointer host)
{
  const guint8 *bytes = host;

  if (memory->initial != NULL && memory->storage != NULL)
    return digest(bytes, memory->bytes) != memory->initial_digest;
  if (memory->initial != NULL)
    return memcmp(bytes, memory->initial->data, memory->bytes) != 0;
  return bytes[0] != 0 || memcmp(bytes, bytes + 1, memory->bytes - 1) != 0;
}
