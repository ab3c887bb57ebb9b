/* The examples in plain C, threaded and vectorised: their reference, and a fair CPU opponent. */
#pragma once

#include "base/ks-base.h"

/* Compiles a function for each level of x86 vector unit; the best is chosen at start-up. OpenMP
 * moves a parallel loop's body out of its function, so such a loop must call one of these. */
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__)
#define KS_WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KS_WIDE
#endif

/* How many values an inner loop keeps in registers at a time. */
#define KS_LANES 64

typedef struct {
  float *data;
  int width, height, depth;
  gsize count; /* of floats, which is more than the sizes' product where elements are vectors */
} KsNativeArray;

typedef struct {
  KsNativeArray in[2], out;
  double values[4];
  float *scratch;
} KsNativeJob;

typedef struct {
  const char *name;
  const char *inputs[2], *output; /* buffers of the experiment */
  const char *values[4];          /* its kernels' arguments, or its parameters */
  /* FALSE if the sizes or values are not those of the example. */
  gboolean (*run)(KsNativeJob *job);
  gboolean counts; /* its output holds uint, and not float */
} KsNative;

extern const KsNative ks_native_vector_add, ks_native_gaussian, ks_native_gaussian_3d,
    ks_native_median, ks_native_sobel, ks_native_bilateral, ks_native_non_local_means,
    ks_native_back_projection, ks_native_histogram, ks_native_matrix_product, ks_native_n_body,
    ks_native_heat;

/* NULL if there is none. On Windows this leads into the module that suits the processor. */
const KsNative *ks_native_find(const char *name);

/* Working memory that lasts from one execution to the next, as a device's buffers do. */
float *ks_native_scratch(KsNativeJob *job, gsize count);

/* Row `y` of slice `z`; a row beyond the edge is the edge. */
static inline float *
ks_native_row(const KsNativeArray *plane, int y, int z)
{
  return plane->data + ((gsize)z * plane->height + CLAMP(y, 0, plane->height - 1)) * plane->width;
}
