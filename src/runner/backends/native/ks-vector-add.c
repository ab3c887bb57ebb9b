#include "runner/backends/native/ks-native.h"

#define PIECE 16384

KS_WIDE static void
add(const float *a, const float *b, float *sum, gsize count)
{
#pragma omp simd
  for (gsize i = 0; i < count; i++)
    sum[i] = a[i] + b[i];
}

static gboolean
run(KsNativeJob *job)
{
  gsize count = job->out.count;

  if (job->in[0].count != count || job->in[1].count != count)
    return FALSE;
#pragma omp parallel for if (count > PIECE)
  for (gsize i = 0; i < count; i += PIECE)
    add(job->in[0].data + i, job->in[1].data + i, job->out.data + i, MIN(PIECE, count - i));
  return TRUE;
}

const KsNative ks_native_vector_add = {"vector-add", {"a", "b"}, "sum", {NULL}, run};
