// The commonest functions for W lanes of REAL, within OpenCL's error limits. The runtime's own are
// several times slower, and get the rare arguments: huge angles, and what has no finite answer.
#define F V(REAL)
#define I V(BITS)
#define FOR_SIZE(single, twice) (sizeof(REAL) == 4 ? (single) : (twice))
#define DIGITS FOR_SIZE(23, 52)
#define BIAS FOR_SIZE(127, 1023)

// Reading the sum's bits rounds in a way that relaxed arithmetic cannot undo.
INLINE I nearest(F x)
{
  const REAL shifter = FOR_SIZE(0x1.8p23, 0x1.8p52);
  return AS(I, x + shifter) - AS(BITS, shifter);
}
INLINE F magnitude(F x) { return AS(F, AS(I, x) & ~AS(I, (F)-(REAL)0)); }
INLINE bool is_rare(I usual, MASK mask) { return __builtin_expect(any_lane(~TO(MASK, usual) & mask), false); }

// The sum of x^k / (first + step * k)! for k below `count`.
INLINE F series(F x, int first, int step, int count)
{
  F sum = (REAL)inverse_factorials[first + step * (count - 1)];
#pragma unroll
  for (int k = count - 2; k >= 0; k--) sum = sum * x + (REAL)inverse_factorials[first + step * k];
  return sum;
}

// sin(x + quarters * pi / 2). Three parts of pi / 2 are enough for angles up to 100,000.
INLINE F sine(F x, int quarters)
{
  I turns = nearest(x * (REAL)M_2_PI);
  F n = TO(F, TO(V(int), turns));
  F r = x - n * (REAL)M_PI_2;
  r = r - n * (REAL)FOR_SIZE(-0x1.777a5cp-25, 0x1.1a62633145c07p-54);
  r = r - n * (REAL)FOR_SIZE(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110);
  F square = -r * r;
  F odd = r + r * square * series(square, 3, 2, FOR_SIZE(4, 8)), even = series(square, 0, 2, FOR_SIZE(6, 9));
  turns += quarters;
  F got = (turns & 1) != 0 ? even : x == 0 ? x : odd;
  return (turns & 2) != 0 ? -got : got;
}
#define ANGULAR(name, value) \
  INLINE F wide_##name(F x, MASK mask) { \
    I usual = magnitude(x) < (REAL)1e5; \
    if (!HAS_FMA) return name(x); \
    return is_rare(usual, mask) ? (usual ? value : name(x)) : value; \
  }
ANGULAR(sin, sine(x, 0)) ANGULAR(cos, sine(x, 1)) ANGULAR(tan, sine(x, 0) / sine(x, 1))

// In two steps, to reach what is subnormal or infinite.
INLINE F scale(F x, I n) { return x * AS(F, ((n >> 1) + BIAS) << DIGITS) * AS(F, (n - (n >> 1) + BIAS) << DIGITS); }

INLINE F exponential(F x, int terms)
{
  const REAL most = FOR_SIZE(89, 710), least = FOR_SIZE(-104, -746);
  F bounded = x > most ? (F)most : x < least ? (F)0 : x;
  I twos = nearest(bounded * (REAL)M_LOG2E);
  F n = TO(F, TO(V(int), twos));
  F r = bounded - n * (REAL)M_LN2;
  r = r - n * (REAL)FOR_SIZE(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56);
  return x < least ? (F)0 : scale(series(r, 0, 1, terms), twos);
}
INLINE F wide_exp(F x, MASK mask) { return HAS_FMA ? exponential(x, FOR_SIZE(8, 14)) : exp(x); }

// For a positive, normal x: the logarithm of what is left when 2^twos is taken out.
INLINE F logarithm(F x, F *twos, int terms)
{
  I n = (AS(I, x) - AS(BITS, (REAL)M_SQRT1_2)) >> DIGITS;
  F f = AS(F, AS(I, x) - (n << DIGITS)) - 1, s = f / (f + 2), square = s * s, sum = (REAL)2 / (2 * terms + 1);
#pragma unroll
  for (int k = terms - 1; k > 0; k--) sum = sum * square + (REAL)2 / (2 * k + 1);
  *twos = TO(F, TO(V(int), n));
  return f - s * (f - sum * square);
}
INLINE I is_normal(F x) { return (x >= (REAL)FOR_SIZE(FLT_MIN, DBL_MIN)) & (x <= (REAL)FOR_SIZE(FLT_MAX, DBL_MAX)); }
#define LOGARITHMIC(name, value) \
  INLINE F wide_##name(F x, MASK mask) { \
    F twos, rest = logarithm(x, &twos, FOR_SIZE(4, 10)); \
    return is_rare(is_normal(x), mask) ? (is_normal(x) ? value : name(x)) : value; \
  }
LOGARITHMIC(log, twos * (REAL)M_LN2 + rest) LOGARITHMIC(log2, rest * (REAL)M_LOG2E + twos)

INLINE F wide_hypot(F x, F y, MASK mask)
{
  F sum = x * x + y * y;
  I usual = is_normal(sum) | ((x == 0) & (y == 0));
  return is_rare(usual, mask) ? (usual ? sqrt(sum) : hypot(x, y)) : sqrt(sum);
}

// Floats are raised as doubles, so that a power which is a whole number comes out as one.
INLINE F wide_pow(F x, F y, MASK mask)
{
  if (all_lanes(TO(MASK, y == 2))) return x * x;
  if (sizeof(REAL) == 8 || !HAS_FMA) return pow(x, y);

  V(double) twos, rest = logarithm(TO(V(double), magnitude(x)), &twos, 6);
  F size = x == 0 ? (F)0 : TO(F, exponential(TO(V(double), y) * (twos * M_LN2 + rest), 10));
  I whole = nearest(y), is_whole = TO(F, whole) == y;
  I usual = (magnitude(y) < (REAL)0x1p22) & (x == 0 ? y > 0 : (magnitude(x) <= (REAL)FLT_MAX) & ((x > 0) | is_whole));
  F got = (AS(I, x) < 0) & is_whole & ((whole & 1) != 0) ? -size : size;
  return is_rare(usual, mask) ? (usual ? got : pow(x, y)) : got;
}

INLINE F shake(F x, float ulps) { return (AS(I, x) & 255) != 0 ? x * (1 + ulps * (REAL)FOR_SIZE(FLT_EPSILON, DBL_EPSILON)) : x; }
#undef REAL
#undef BITS
