#include "formats/ks-stream.h"

#include "formats/ks-release.h"

#include <isa-l/igzip_lib.h>

#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_HEADER 10
#define GZIP_TRAILER 8

/* How much may follow the values in a compressed stream. */
#define MAX_SURPLUS (1 << 20)

typedef enum {
  PLAIN,
  GZIPPED,
  WRAPPED, /* by gzip or zlib, and anything may follow */
} Packing;

struct KsStream {
  KsDataSource source; /* a copy that ends where the stream does */
  Packing packing;
  gsize start, position;
  struct inflate_state *inflater; /* NULL if it is plain */
  gboolean is_damaged;
};

#define has_ended(stream) ((stream)->inflater->block_state == ISAL_BLOCK_FINISH)

static void
start_member(KsStream *stream, gsize offset)
{
  isal_inflate_init(stream->inflater);
  stream->inflater->next_in = (guint8 *)stream->source.bytes + offset;
  stream->inflater->crc_flag =
      ks_data_source_has_bytes(&stream->source, offset, GZIP_MAGIC, strlen(GZIP_MAGIC)) ? ISAL_GZIP
                                                                                        : ISAL_ZLIB;
}

static KsStream *
open_stream(const KsDataSource *source, gsize offset, gsize length, Packing packing)
{
  KsStream *stream = g_new0(KsStream, 1);

  stream->source = *source;
  stream->source.size = offset + length;
  stream->packing = packing;
  stream->start = offset;
  if (packing != PLAIN) {
    stream->inflater = g_new(struct inflate_state, 1);
    start_member(stream, offset);
  }
  return stream;
}

KsStream *
ks_stream_new(KsDataSource *source, gsize offset, gsize length)
{
  return open_stream(source, offset, length, PLAIN);
}

KsStream *
ks_stream_new_wrapped(const KsDataSource *source, gsize offset)
{
  return open_stream(source, offset, source->size - offset, WRAPPED);
}

KsStream *
ks_stream_new_whole(const KsDataSource *source)
{
  gboolean gzipped = ks_data_source_has_bytes(source, 0, GZIP_MAGIC, strlen(GZIP_MAGIC));

  return open_stream(source, 0, source->size, gzipped ? GZIPPED : PLAIN);
}

void
ks_stream_free(KsStream *stream)
{
  g_free(stream->inflater);
  g_free(stream);
}

/* Strict enough that compressed data does not look like one by chance. */
static gboolean
is_gzip_member(const KsDataSource *source, gsize offset)
{
  const guint8 *at = source->bytes + offset;

  return source->size - offset > GZIP_HEADER && memcmp(at, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0 &&
         at[3] < 32 && (at[8] & ~6) == 0 && (at[9] < 20 || at[9] == 255);
}

/* Returns how many bytes came. */
static gsize
inflate_some(KsStream *stream, guint8 *bytes, gsize size)
{
  struct inflate_state *inflater = stream->inflater;
  gsize done = 0;

  while (done < size && !stream->is_damaged && !has_ended(stream)) {
    const guint8 *from = inflater->next_in;

    inflater->avail_in = MIN(stream->source.bytes + stream->source.size - from, G_MAXINT);
    inflater->next_out = bytes + done;
    inflater->avail_out = MIN(size - done, G_MAXINT);
    /* One that is cut off is no error to the library, which waits for more. */
    stream->is_damaged =
        isal_inflate(inflater) != ISAL_DECOMP_OK ||
        (inflater->next_in == from && inflater->next_out == bytes + done && !has_ended(stream));
    done = inflater->next_out - bytes;

    /* Parallel compressors write a row of members. */
    gsize next = inflater->next_in - stream->source.bytes;
    if (has_ended(stream) && is_gzip_member(&stream->source, next))
      start_member(stream, next);
  }
  stream->position += done;
  return done;
}

gboolean
ks_stream_read(KsStream *stream, gpointer bytes, gsize size)
{
  if (stream->packing != PLAIN)
    return inflate_some(stream, bytes, size) == size;
  if (size > stream->source.size - stream->start - stream->position)
    return FALSE;
  memcpy(bytes, stream->source.bytes + stream->start + stream->position, size);
  stream->position += size;
  return TRUE;
}

static gboolean
skip_to(KsStream *stream, gsize offset)
{
  guint8 scrap[16384];

  while (stream->position < offset) {
    if (!ks_stream_read(stream, scrap, MIN(sizeof scrap, offset - stream->position)))
      return FALSE;
  }
  return TRUE;
}

gsize
ks_stream_measure(KsStream *stream)
{
  skip_to(stream, G_MAXSIZE);
  ks_data_source_release(&stream->source, 0, stream->source.size);
  return stream->position;
}

static gboolean
has_several_members(const KsDataSource *source)
{
  const guint8 *at = source->bytes, *end = at + source->size;

  while ((at = memchr(at + 1, GZIP_MAGIC[0], end - at - 1)) != NULL) {
    if (is_gzip_member(source, at - source->bytes))
      return TRUE;
  }
  return FALSE;
}

/* Judges without inflating, so that a large file that is cut off is refused at once. */
static gboolean
could_hold(const KsStream *stream, gsize size)
{
  const KsDataSource *source = &stream->source;
  guint32 trailer_size;

  if (size / KS_MAX_DEFLATE_RATIO > source->size - stream->start)
    return FALSE;
  if (stream->packing == WRAPPED)
    return TRUE;
  if (source->size < GZIP_HEADER + GZIP_TRAILER)
    return FALSE;

  /* A gzip member ends with its size modulo 2^32, unless zeros pad the file. */
  memcpy(&trailer_size, source->bytes + source->size - sizeof trailer_size, sizeof trailer_size);
  return (guint32)(GUINT32_FROM_LE(trailer_size) - size) <= MAX_SURPLUS || trailer_size == 0 ||
         has_several_members(source);
}

static gboolean
inflate_values(KsStream *stream, KsArray *array, int byte_order)
{
  gsize total = ks_array_bytes(array);

  for (gsize done = 0; done < total; done += KS_SHARED_PIECE) {
    guint8 *piece = (guint8 *)array->data + done;
    gsize size = MIN(KS_SHARED_PIECE, total - done);
    const guint8 *packed = stream->inflater->next_in;

    ks_shared_claim(array->shared, done, size);
    if (!ks_stream_read(stream, piece, size))
      return FALSE;
    ks_data_source_release(&stream->source, packed - stream->source.bytes,
                           stream->inflater->next_in - packed);
    if (byte_order != G_BYTE_ORDER)
      ks_swap_bytes(piece, size, ks_dtype_size(array->dtype));
    ks_data_source_report(&stream->source, (double)done / (double)total);
  }

  /* The checksum is at the end. */
  skip_to(stream, stream->position + MAX_SURPLUS + 1);
  return has_ended(stream) && !stream->is_damaged;
}

KsArray *
ks_stream_fail_short(const KsShape *shape, GError **error)
{
  g_autofree char *size = ks_shape_to_string(shape);

  return ks_fail_null(error, KS_ERROR_FILE,
                      _("The file is cut off or damaged: it does not unpack to the %s values that "
                        "its header claims. Copy or export it again."),
                      size);
}

KsArray *
ks_stream_read_array(KsStream *stream, gsize offset, KsDtype dtype, const KsShape *shape,
                     int byte_order, GError **error)
{
  gsize size;

  if (stream->packing == PLAIN || ks_shape_count(shape) == 0)
    return ks_data_source_read_packed(&stream->source,
                                      stream->start + MIN(offset, stream->source.size), dtype,
                                      shape, byte_order, error);
  if (!g_size_checked_mul(&size, ks_shape_count(shape), ks_dtype_size(dtype)) ||
      !g_size_checked_add(&size, size, offset) || !could_hold(stream, size) ||
      !skip_to(stream, offset))
    return ks_stream_fail_short(shape, error);

  g_autoptr(KsArray) array = ks_array_new(dtype, shape, error);
  if (array != NULL && !inflate_values(stream, array, byte_order))
    return ks_stream_fail_short(shape, error);
  return g_steal_pointer(&array);
}
