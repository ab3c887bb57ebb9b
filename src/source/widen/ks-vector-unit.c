#include "source/widen/ks-vector-unit.h"

guint
ks_vector_unit_count_lanes(void)
{
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bw") ? 16 : __builtin_cpu_supports("avx2") ? 8 : 4;
#else
  return 4;
#endif
}

const char *
ks_vector_unit_get_name(void)
{
#ifdef __x86_64__
  guint lanes = ks_vector_unit_count_lanes();

  return lanes == 16 ? "AVX-512" : lanes == 8 ? "AVX2" : "SSE";
#elif defined(__aarch64__)
  return "NEON";
#else
  return "SIMD";
#endif
}
