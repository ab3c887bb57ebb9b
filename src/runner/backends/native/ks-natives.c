#include "runner/backends/native/ks-native.h"

static const KsNative *const natives[] = {
    &ks_native_vector_add, &ks_native_gaussian,        &ks_native_gaussian_3d,
    &ks_native_median,     &ks_native_sobel,           &ks_native_bilateral,
    &ks_native_heat,       &ks_native_non_local_means, &ks_native_back_projection,
    &ks_native_histogram,  &ks_native_matrix_product,  &ks_native_n_body,
};

float *
ks_native_scratch(KsNativeJob *job, gsize count)
{
  if (job->scratch == NULL)
    job->scratch = g_aligned_alloc0(count, sizeof(float), 64);
  return job->scratch;
}

const KsNative *
ks_native_find(const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS(natives); i++) {
    if (g_str_equal(natives[i]->name, name))
      return natives[i];
  }
  return NULL;
}
