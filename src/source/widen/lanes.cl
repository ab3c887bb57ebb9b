// For vectors of W lanes. A mask has -1 in each active lane, and no idle lane touches memory.
#define V(type) JOIN(type, W)
#define MASK V(int)
#define HAS_AVX512 (W == 16 && __AVX512BW__ && __AVX512DQ__ && __AVX512VL__)
#define HAS_AVX2 (W == 8 && __AVX2__)
ANY(V(uchar)) ANY(V(ushort)) ANY(V(uint)) ANY(V(ulong))

INLINE uint lane_bits(MASK mask)
{
#if HAS_AVX512
  return (ushort)__builtin_ia32_cvtd2mask512(mask);
#elif HAS_AVX2
  return __builtin_ia32_movmskps256(AS(float8, mask));
#elif W == 4 && __SSE__
  return __builtin_ia32_movmskps(AS(float4, mask));
#else
  uint bits = 0;
  for (int lane = 0; lane < W; lane++) bits |= mask[lane] & 1 << lane;
  return bits;
#endif
}
INLINE bool any_lane(MASK mask) { return lane_bits(mask) != 0; }
INLINE bool all_lanes(MASK mask) { return lane_bits(mask) == (1u << W) - 1; }
INLINE uint last_lane(MASK mask) { return 31 - __builtin_clz(lane_bits(mask)); }

#define BY_LANE(T, OFFSET) \
  INLINE V(T) gather_lanes_##T(bytes root, V(OFFSET) offsets, MASK mask) { \
    V(T) got = 0; \
    EACH_LANE(mask) ((T *)&got)[lane] = *(__global any_##T *)at(root, ((OFFSET *)&offsets)[lane]); \
    return got; \
  } \
  INLINE void scatter_lanes(bytes root, V(OFFSET) offsets, V(T) values, MASK mask) { \
    EACH_LANE(mask) *(__global any_##T *)at(root, ((OFFSET *)&offsets)[lane]) = ((T *)&values)[lane]; \
  }
#define PLAIN_GATHER(T, OFFSET) \
  INLINE V(T) gather_##T(bytes root, V(OFFSET) offsets, MASK mask) { return gather_lanes_##T(root, offsets, mask); }
#define PLAIN_SCATTER(T, OFFSET) \
  INLINE void scatter(bytes root, V(OFFSET) offsets, V(T) values, MASK mask) { scatter_lanes(root, offsets, values, mask); }
#define PLAIN_ROW(T) \
  INLINE V(T) load_##T(bytes first, MASK mask) { \
    if (all_lanes(mask)) return *(__global JOIN(any_, V(T)) *)first; \
    return gather_lanes_##T(first, LANES(V(uint)) * (uint)sizeof(T), mask); \
  } \
  INLINE void store(bytes first, V(T) values, MASK mask) { \
    if (all_lanes(mask)) *(__global JOIN(any_, V(T)) *)first = values; \
    else scatter_lanes(first, LANES(V(uint)) * (uint)sizeof(T), values, mask); \
  }
#define EACH_TYPE(DEFINE, OFFSET) DEFINE(uchar, OFFSET) DEFINE(ushort, OFFSET) DEFINE(uint, OFFSET) DEFINE(ulong, OFFSET)

EACH_TYPE(BY_LANE, uint) EACH_TYPE(BY_LANE, ulong)
EACH_TYPE(PLAIN_GATHER, ulong) EACH_TYPE(PLAIN_SCATTER, ulong)
PLAIN_GATHER(uchar, uint) PLAIN_GATHER(ushort, uint) PLAIN_SCATTER(uchar, uint) PLAIN_SCATTER(ushort, uint)

#define RAW(type, place) ((type *)(ulong)(place))
#if HAS_AVX512
#define MASKED_ROW(T, AS_T, NAME) \
  INLINE V(T) load_##T(bytes first, MASK mask) { \
    return AS(V(T), __builtin_ia32_load##NAME(RAW(void, first), (V(AS_T))0, lane_bits(mask))); \
  } \
  INLINE void store(bytes first, V(T) values, MASK mask) { \
    __builtin_ia32_store##NAME(RAW(void, first), AS(V(AS_T), values), lane_bits(mask)); \
  }
MASKED_ROW(uchar, char, dquqi128_mask) MASKED_ROW(ushort, short, dquhi256_mask) MASKED_ROW(uint, float, ups512_mask)
INLINE ulong16 load_ulong(bytes first, MASK mask)
{
  return AS(ulong16, (double16)(AS(double8, __builtin_ia32_loadupd512_mask(RAW(void, first), (double8)0, lane_bits(mask))),
                                AS(double8, __builtin_ia32_loadupd512_mask(RAW(void, first + 64), (double8)0, lane_bits(mask) >> 8))));
}
INLINE void store(bytes first, ulong16 values, MASK mask)
{
  __builtin_ia32_storeupd512_mask(RAW(void, first), AS(double8, values.lo), lane_bits(mask));
  __builtin_ia32_storeupd512_mask(RAW(void, first + 64), AS(double8, values.hi), lane_bits(mask) >> 8);
}
INLINE uint16 gather_uint(bytes root, uint16 offsets, MASK mask)
{
  return AS(uint16, __builtin_ia32_gathersiv16sf((float16)0, RAW(void, root), AS(int16, offsets), lane_bits(mask), 1));
}
INLINE ulong16 gather_ulong(bytes root, uint16 offsets, MASK mask)
{
  return AS(ulong16, (double16)(AS(double8, __builtin_ia32_gathersiv8df((double8)0, RAW(void, root), AS(int8, offsets.lo), lane_bits(mask), 1)),
                                AS(double8, __builtin_ia32_gathersiv8df((double8)0, RAW(void, root), AS(int8, offsets.hi), lane_bits(mask) >> 8, 1))));
}
INLINE void scatter(bytes root, uint16 offsets, uint16 values, MASK mask)
{
  __builtin_ia32_scattersiv16sf(RAW(void, root), lane_bits(mask), AS(int16, offsets), AS(float16, values), 1);
}
PLAIN_SCATTER(ulong, uint)
#elif HAS_AVX2
INLINE uint8 load_uint(bytes first, MASK mask) { return AS(uint8, __builtin_ia32_maskloadps256(RAW(void, first), mask)); }
INLINE void store(bytes first, uint8 values, MASK mask)
{
  if (all_lanes(mask)) *(__global any_uint8 *)first = values;
  else __builtin_ia32_maskstoreps256(RAW(void, first), mask, AS(float8, values));
}
INLINE uint8 gather_uint(bytes root, uint8 offsets, MASK mask)
{
  return AS(uint8, __builtin_ia32_gatherd_ps256((float8)0, RAW(void, root), AS(int8, offsets), AS(float8, mask), 1));
}
PLAIN_ROW(uchar) PLAIN_ROW(ushort) PLAIN_ROW(ulong) PLAIN_GATHER(ulong, uint) PLAIN_SCATTER(uint, uint) PLAIN_SCATTER(ulong, uint)
#else
PLAIN_ROW(uchar) PLAIN_ROW(ushort) PLAIN_ROW(uint) PLAIN_ROW(ulong)
PLAIN_GATHER(uint, uint) PLAIN_GATHER(ulong, uint) PLAIN_SCATTER(uint, uint) PLAIN_SCATTER(ulong, uint)
#endif

// For lanes that mostly lie side by side, or mostly all want the same place.
#define IS_ROW(offsets, OFFSET, T) \
  all_lanes(TO(MASK, offsets == offsets.s0 + LANES(V(OFFSET)) * (OFFSET)sizeof(T)) | ~mask)
#define LIKELY(T, OFFSET) \
  INLINE V(T) load_near_##T(bytes root, V(OFFSET) offsets, MASK mask) { \
    if (__builtin_expect(IS_ROW(offsets, OFFSET, T), true)) return load_##T(at(root, offsets.s0), mask); \
    return gather_##T(root, offsets, mask); \
  } \
  INLINE V(T) load_same_##T(bytes root, V(OFFSET) offsets, MASK mask) { \
    if (all_lanes(TO(MASK, offsets == offsets.s0))) return (V(T))*(__global any_##T *)at(root, offsets.s0); \
    return gather_##T(root, offsets, mask); \
  } \
  INLINE void store_near(bytes root, V(OFFSET) offsets, V(T) values, MASK mask) { \
    if (__builtin_expect(IS_ROW(offsets, OFFSET, T), true)) store(at(root, offsets.s0), values, mask); \
    else scatter(root, offsets, values, mask); \
  }
EACH_TYPE(LIKELY, uint) EACH_TYPE(LIKELY, ulong)

// A row of float4, or the like, as a vector for each of the four parts.
typedef struct { V(uint) part[4]; } V(quads);
INLINE V(quads) load_quads(bytes first, MASK mask)
{
  __global JOIN(any_, V(uint)) *row = (__global JOIN(any_, V(uint)) *)first;
  V(quads) got;
  if (all_lanes(mask)) {
    V(uint) a = (V(uint))(row[0].even, row[1].even), b = (V(uint))(row[2].even, row[3].even);
    V(uint) c = (V(uint))(row[0].odd, row[1].odd), d = (V(uint))(row[2].odd, row[3].odd);
    got.part[0] = (V(uint))(a.even, b.even), got.part[1] = (V(uint))(c.even, d.even);
    got.part[2] = (V(uint))(a.odd, b.odd), got.part[3] = (V(uint))(c.odd, d.odd);
  } else {
    for (uint i = 0; i < 4; i++) got.part[i] = gather_uint(first, LANES(V(uint)) * 16u + 4 * i, mask);
  }
  return got;
}
INLINE V(uint) zip_low(V(uint) a, V(uint) b) { V(uint) both = 0; both.even = a.lo, both.odd = b.lo; return both; }
INLINE V(uint) zip_high(V(uint) a, V(uint) b) { V(uint) both = 0; both.even = a.hi, both.odd = b.hi; return both; }
INLINE void store_quads(bytes first, V(uint) x, V(uint) y, V(uint) z, V(uint) w, MASK mask)
{
  __global JOIN(any_, V(uint)) *row = (__global JOIN(any_, V(uint)) *)first;
  if (all_lanes(mask)) {
    V(uint) a = zip_low(x, z), b = zip_high(x, z), c = zip_low(y, w), d = zip_high(y, w);
    row[0] = zip_low(a, c), row[1] = zip_high(a, c), row[2] = zip_low(b, d), row[3] = zip_high(b, d);
  } else {
    V(uint) offsets = LANES(V(uint)) * 16u;
    scatter(first, offsets, x, mask), scatter(first + 4, offsets, y, mask);
    scatter(first + 8, offsets, z, mask), scatter(first + 12, offsets, w, mask);
  }
}

// Doubles divide 32-bit integers exactly. The added half keeps that so with a rounded reciprocal.
#define QUOTIENT(T) \
  INLINE V(T) quotient(V(T) a, V(T) b, MASK mask) { \
    V(double) top = TO(V(double), a); \
    return TO(V(T), (top + (top < 0 ? (V(double))-0.5 : (V(double))0.5)) * (1 / TO(V(double), b == (V(T))0 ? (V(T))1 : b))); \
  }
QUOTIENT(char) QUOTIENT(uchar) QUOTIENT(short) QUOTIENT(ushort) QUOTIENT(int) QUOTIENT(uint)
#define LONG_QUOTIENT(T) \
  INLINE V(T) quotient(V(T) a, V(T) b, MASK mask) { \
    V(T) got = 0; \
    if (all_lanes(TO(MASK, (a | b) >> 31 == 0) | ~mask)) return TO(V(T), quotient(TO(V(int), a), TO(V(int), b), mask)); \
    EACH_LANE(mask) ((T *)&got)[lane] = ((T *)&a)[lane] / ((T *)&b)[lane]; \
    return got; \
  }
LONG_QUOTIENT(long) LONG_QUOTIENT(ulong)
#undef HAS_AVX512
#undef HAS_AVX2
