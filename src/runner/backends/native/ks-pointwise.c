/* Arithmetic and the threshold: each value from those in the same place. */
#include "runner/backends/native/ks-native.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PIECE 16384

/* An output of so many bytes will not stay in the cache. */
#define STREAMED_BYTES ((gsize)32 << 20)
#define STREAMED_PIECE 128

/* Writes `count` values from `first` on to `out`. */
typedef void (*PieceFunc)(const KsNativeJob *job, gsize first, gsize count, gpointer out);

/* An ordinary store first reads the memory that it replaces; these go past the cache. Returns how
 * many values it has done. */
static gsize
stream(const KsNativeJob *job, gsize first, gsize count, gsize size, PieceFunc work)
{
  gsize done = 0;

#ifdef __SSE2__
  __m128i *out = (__m128i *)(job->out.bytes + first * size), piece[STREAMED_PIECE / 4];

  if (job->out.count * size < STREAMED_BYTES || (guintptr)out % sizeof *out != 0)
    return 0;
  for (; done + STREAMED_PIECE <= count; done += STREAMED_PIECE) {
    work(job, first + done, STREAMED_PIECE, piece);
    for (gsize i = 0; i < STREAMED_PIECE * size / sizeof *out; i++)
      _mm_stream_si128(out++, piece[i]);
  }
  _mm_sfence();
#endif
  return done;
}

/* `size` is that of an output value. */
static gboolean
run_pieces(const KsNativeJob *job, guint n_inputs, gsize size, PieceFunc work)
{
  gsize count = job->out.count;

  if (job->in[0].count != count || job->in[n_inputs - 1].count != count)
    return FALSE;
#pragma omp parallel for if (count > PIECE)
  for (gsize first = 0; first < count; first += PIECE) {
    gsize end = MIN(first + PIECE, count),
          rest = first + stream(job, first, end - first, size, work);

    work(job, rest, end - rest, job->out.bytes + rest * size);
  }
  return TRUE;
}

/* Defines run_NAME(). */
#define DEFINE_ARITHMETIC(name, sign)                                                              \
  KS_WIDE static void name(const KsNativeJob *job, gsize first, gsize count, gpointer out)         \
  {                                                                                                \
    const float *a = job->in[0].data + first, *b = job->in[1].data + first;                        \
                                                                                                   \
    _Pragma("omp simd") for (gsize i = 0; i < count; i++)((float *)out)[i] = a[i] sign b[i];       \
  }                                                                                                \
                                                                                                   \
  static gboolean run_##name(KsNativeJob *job)                                                     \
  {                                                                                                \
    return run_pieces(job, 2, sizeof(float), name);                                                \
  }

DEFINE_ARITHMETIC(add, +)
DEFINE_ARITHMETIC(subtract, -)
DEFINE_ARITHMETIC(multiply, *)
DEFINE_ARITHMETIC(divide, /)

KS_WIDE static void
threshold(const KsNativeJob *job, gsize first, gsize count, gpointer out)
{
  const float *image = job->in->data + first;
  float low = (float)job->values[0], high = (float)job->values[1];

#pragma omp simd
  for (gsize i = 0; i < count; i++)
    ((guint8 *)out)[i] = (image[i] >= low) & (image[i] <= high);
}

static gboolean
run_threshold(KsNativeJob *job)
{
  return run_pieces(job, 1, 1, threshold);
}

#define A_AND_B                                                                                    \
  {                                                                                                \
    KS_FLOATS("a"), KS_FLOATS("b")                                                                 \
  }

const KsNative ks_native_vector_add = {"vector-add", A_AND_B, KS_FLOATS("sum"), {NULL}, run_add};
const KsNative ks_native_add = {"add-images", A_AND_B, KS_FLOATS("sum"), {NULL}, run_add};
const KsNative ks_native_subtract = {
    "subtract-images", A_AND_B, KS_FLOATS("difference"), {NULL}, run_subtract};
const KsNative ks_native_multiply = {
    "multiply-images", A_AND_B, KS_FLOATS("product"), {NULL}, run_multiply};
const KsNative ks_native_divide = {
    "divide-images", A_AND_B, KS_FLOATS("quotient"), {NULL}, run_divide};
const KsNative ks_native_threshold = {
    "threshold", {KS_FLOATS("image")}, KS_MASK("mask"), {"low", "high"}, run_threshold};
