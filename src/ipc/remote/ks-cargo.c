#include "ipc/remote/ks-cargo.h"

#include "base/ks-parallel.h"

#include <isa-l/igzip_lib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASHED_BYTES ((gsize)4 << 20)
#define PROBED_BYTES ((gsize)8 << 10)
#define LEAST_GAIN 3

static json_t *
describe(const KsArray *array, guint index)
{
  return json_pack("{si ss so}", "cargo", (int)index, "dtype", ks_dtype_name(array->dtype), "shape",
                   ks_shape_to_json(&array->shape));
}

/* Jansson limits the depth. */
/* NOLINTBEGIN(misc-no-recursion) */
static gboolean
unload(json_t *value, GPtrArray *arrays, GError **error)
{
  const char *key;
  json_t *inner;
  size_t i;

  if (json_is_string(json_object_get(value, "memory"))) {
    KsArray *array = ks_array_from_json(value, error);

    if (array == NULL)
      return FALSE;
    json_object_clear(value);
    json_object_update_new(value, describe(array, arrays->len));
    g_ptr_array_add(arrays, array);
    return TRUE;
  }
  json_array_foreach (value, i, inner) {
    if (!unload(inner, arrays, error))
      return FALSE;
  }
  json_object_foreach (value, key, inner) {
    if (!unload(inner, arrays, error))
      return FALSE;
  }
  return TRUE;
}

json_t *
ks_cargo_unload(const json_t *body, GPtrArray *arrays, GError **error)
{
  g_autoptr(json_t) copy = json_deep_copy(body);

  return unload(copy, arrays, error) ? g_steal_pointer(&copy) : NULL;
}

static gboolean
load_array(json_t *value, GPtrArray *arrays)
{
  guint64 index = ks_json_get_int(value, "cargo");
  KsDtype dtype;
  KsShape shape;
  gsize bytes;

  if (index >= arrays->len || !ks_dtype_parse(ks_json_get_text(value, "dtype"), &dtype) ||
      !ks_shape_from_json(json_object_get(value, "shape"), &shape) ||
      !g_size_checked_mul(&bytes, ks_shape_count(&shape), ks_dtype_size(dtype)) ||
      bytes != ks_array_bytes((KsArray *)arrays->pdata[index]))
    return FALSE;

  g_autoptr(KsArray) view = ks_array_view(arrays->pdata[index], dtype, &shape);
  json_object_clear(value);
  json_object_update_new(value, ks_array_to_json(view));
  return TRUE;
}

static void
blank_controls(json_t *string)
{
  g_autofree char *text = g_strdup(json_string_value(string));

  for (char *at = text; *at != '\0'; at++) {
    if (g_ascii_iscntrl(*at) && !g_ascii_isspace(*at))
      *at = ' ';
  }
  json_string_set(string, text);
}

gboolean
ks_cargo_load(json_t *body, GPtrArray *arrays)
{
  const char *key;
  json_t *inner;
  size_t i;

  if (json_is_string(body))
    blank_controls(body);
  if (json_is_string(json_object_get(body, "memory")))
    return FALSE;
  if (json_is_integer(json_object_get(body, "cargo")))
    return load_array(body, arrays);
  json_array_foreach (body, i, inner) {
    if (!ks_cargo_load(inner, arrays))
      return FALSE;
  }
  json_object_foreach (body, key, inner) {
    if (!ks_cargo_load(inner, arrays))
      return FALSE;
  }
  return TRUE;
}
/* NOLINTEND(misc-no-recursion) */

typedef struct {
  const KsArray *array;
  XXH128_hash_t *parts;
} Hashing;

static gboolean
hash_part(gsize part, gpointer data)
{
  const Hashing *hashing = data;
  gsize start = part * HASHED_BYTES;

  hashing->parts[part] = XXH3_128bits((const guint8 *)hashing->array->data + start,
                                      MIN(HASHED_BYTES, ks_array_bytes(hashing->array) - start));
  return TRUE;
}

char *
ks_cargo_dup_id(const KsArray *array)
{
  gsize n_parts = ks_array_bytes(array) / HASHED_BYTES + 1;
  g_autofree XXH128_hash_t *parts = g_new(XXH128_hash_t, n_parts);

  ks_parallel_for(n_parts, hash_part, &(Hashing){array, parts});
  return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)parts, n_parts * sizeof *parts);
}

static GBytes *
deflate(const guint8 *bytes, gsize size)
{
  g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
  g_autofree guint8 *packed = g_malloc(size / LEAST_GAIN + 1),
                    *tables = g_malloc(ISAL_DEF_LVL1_DEFAULT);

  isal_deflate_stateless_init(stream);
  stream->level = 1;
  stream->level_buf = tables;
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->end_of_stream = TRUE;
  stream->next_in = (guint8 *)bytes;
  stream->avail_in = size;
  stream->next_out = packed;
  stream->avail_out = size / LEAST_GAIN;
  return isal_deflate_stateless(stream) == COMP_OK ? g_bytes_new(packed, stream->total_out) : NULL;
}

/* A piece's middle is tried first, since a picture's edges are often blank. */
GBytes *
ks_cargo_pack(const guint8 *bytes, gsize size)
{
  g_autoptr(GBytes) probe =
      size >= PROBED_BYTES ? deflate(bytes + (size - PROBED_BYTES) / 2, PROBED_BYTES) : NULL;

  return probe != NULL ? deflate(bytes, size) : NULL;
}

gboolean
ks_cargo_unpack(const guint8 *packed, gsize packed_size, guint8 *bytes, gsize size)
{
  g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);

  isal_inflate_init(state);
  state->next_in = (guint8 *)packed;
  state->avail_in = packed_size;
  state->next_out = bytes;
  state->avail_out = size;
  return isal_inflate_stateless(state) == ISAL_DECOMP_OK && state->avail_out == 0;
}
