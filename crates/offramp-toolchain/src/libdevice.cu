// The device math library that LLVM's front ends, such as Triton, call by `__nv_` names.

#define DEFINE(Result, name, parameters, value) \
  extern "C" __device__ Result __nv_##name parameters { return value; }

// `Real` is the type that a function works on.
#define BOTH(Result, name, parameters, arguments)                                              \
  namespace for_double { using Real = double; DEFINE(Result, name, parameters, name arguments) } \
  namespace for_float { using Real = float; DEFINE(Result, name##f, parameters, name##f arguments) }
#define X(name) BOTH(Real, name, (Real x), (x))
#define XY(name) BOTH(Real, name, (Real x, Real y), (x, y))
#define XYZ(name) BOTH(Real, name, (Real x, Real y, Real z), (x, y, z))
#define XYZW(name) BOTH(Real, name, (Real x, Real y, Real z, Real w), (x, y, z, w))

X(fabs) X(ceil) X(floor) X(trunc) X(round) X(rint) X(nearbyint) X(logb)
X(sqrt) X(rsqrt) X(cbrt) X(rcbrt) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p)
X(sin) X(cos) X(tan) X(sinpi) X(cospi) X(asin) X(acos) X(atan)
X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)
X(erf) X(erfc) X(erfcx) X(erfinv) X(erfcinv) X(normcdf) X(normcdfinv) X(lgamma) X(tgamma)
X(j0) X(j1) X(y0) X(y1) X(cyl_bessel_i0) X(cyl_bessel_i1)
XY(copysign) XY(fmin) XY(fmax) XY(fdim) XY(fmod) XY(remainder) XY(nextafter)
XY(hypot) XY(rhypot) XY(pow) XY(atan2)
XYZ(fma) XYZ(norm3d) XYZ(rnorm3d) XYZW(norm4d) XYZW(rnorm4d)
BOTH(long long, llrint, (Real x), (x))
BOTH(long long, llround, (Real x), (x))
BOTH(int, ilogb, (Real x), (x))
BOTH(Real, ldexp, (Real x, int n), (x, n))
BOTH(Real, scalbn, (Real x, int n), (x, n))
BOTH(Real, jn, (int n, Real x), (n, x))
BOTH(Real, yn, (int n, Real x), (n, x))
BOTH(void, sincos, (Real x, Real *sine, Real *cosine), (x, sine, cosine))

DEFINE(double, powi, (double x, int n), pow(x, double(n)))
DEFINE(float, powif, (float x, int n), float(pow(double(x), double(n))))
DEFINE(int, abs, (int x), abs(x))
DEFINE(long long, llabs, (long long x), llabs(x))
DEFINE(int, finitef, (float x), __builtin_isfinite(x))
DEFINE(int, isfinited, (double x), __builtin_isfinite(x))
DEFINE(int, isinff, (float x), __builtin_isinf(x))
DEFINE(int, isinfd, (double x), __builtin_isinf(x))
DEFINE(int, isnanf, (float x), __builtin_isnan(x))
DEFINE(int, isnand, (double x), __builtin_isnan(x))
DEFINE(int, signbitf, (float x), __builtin_signbit(x))
DEFINE(int, signbitd, (double x), __builtin_signbit(x))
DEFINE(double, rcp64h, (double x), __nvvm_rcp_approx_ftz_d(x))

#define FAST(name) DEFINE(float, fast_##name, (float x), __##name(x))
FAST(sinf) FAST(cosf) FAST(tanf) FAST(tanhf) FAST(expf) FAST(exp10f) FAST(logf) FAST(log2f) FAST(log10f)
DEFINE(float, fast_powf, (float x, float y), __powf(x, y))
DEFINE(float, fast_fdividef, (float x, float y), __fdividef(x, y))
DEFINE(void, fast_sincosf, (float x, float *sine, float *cosine), __sincosf(x, sine, cosine))

// These are the intrinsics of the same names, whose operands have one type.
#define ONE(name, T) DEFINE(decltype(__##name(T())), name, (T x), __##name(x))
#define TWO(name, T) DEFINE(decltype(__##name(T(), T())), name, (T x, T y), __##name(x, y))
#define THREE(name, T) \
  DEFINE(decltype(__##name(T(), T(), T())), name, (T x, T y, T z), __##name(x, y, z))
#define ROUNDED(FORM, name, T) FORM(name##_rn, T) FORM(name##_rz, T) FORM(name##_ru, T) FORM(name##_rd, T)
using LL = long long;
using ULL = unsigned long long;

#define ARITHMETIC(p, T)                                                                        \
  ROUNDED(TWO, p##add, T) ROUNDED(TWO, p##sub, T) ROUNDED(TWO, p##mul, T) ROUNDED(TWO, p##div, T) \
  ROUNDED(ONE, p##rcp, T) ROUNDED(ONE, p##sqrt, T)
ARITHMETIC(f, float) ARITHMETIC(d, double) ROUNDED(THREE, fmaf, float) ROUNDED(THREE, fma, double)
ONE(frsqrt_rn, float) ONE(saturatef, float)

#define CONVERSIONS(T)                                                                            \
  ROUNDED(ONE, T##2int, T) ROUNDED(ONE, T##2uint, T) ROUNDED(ONE, T##2ll, T) ROUNDED(ONE, T##2ull, T) \
  ROUNDED(ONE, ll2##T, LL) ROUNDED(ONE, ull2##T, ULL)
CONVERSIONS(float) CONVERSIONS(double)
ROUNDED(ONE, int2float, int) ROUNDED(ONE, uint2float, unsigned) ROUNDED(ONE, double2float, double)
ONE(int2double_rn, int) ONE(uint2double_rn, unsigned)
ONE(float_as_int, float) ONE(float_as_uint, float) ONE(int_as_float, int) ONE(uint_as_float, unsigned)
ONE(double_as_longlong, double) ONE(longlong_as_double, LL)
ONE(double2hiint, double) ONE(double2loint, double) TWO(hiloint2double, int)

ONE(brev, unsigned) ONE(clz, int) ONE(ffs, int) ONE(popc, unsigned)
ONE(brevll, ULL) ONE(clzll, LL) ONE(ffsll, LL) ONE(popcll, ULL)
TWO(hadd, int) TWO(rhadd, int) TWO(mul24, int) TWO(mulhi, int) TWO(mul64hi, LL) THREE(sad, int)
TWO(uhadd, unsigned) TWO(urhadd, unsigned) TWO(umul24, unsigned) TWO(umulhi, unsigned)
TWO(umul64hi, ULL) THREE(usad, unsigned) THREE(byte_perm, unsigned)
