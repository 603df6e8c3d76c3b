// The integer, SIMD-in-a-word and conversion intrinsics, against slow and plain host code.
// stdout: integers: ok
// stdout: packed: ok
// stdout: conversions: ok

#include "check.h"
#include "rounding.h"

struct Words {
  unsigned a, b, c;
  u64 x, y;
};

int bit(u64 x, int i) { return x >> i & 1; }
i64 field(u64 x, int bits, int index, bool is_signed) {
  i64 value = x >> bits * index & ((1ull << bits) - 1);
  return is_signed && bit(value, bits - 1) ? value - (1ll << bits) : value;
}
u64 joined(unsigned high, unsigned low) { return u64(high) << 32 | low; }

unsigned nth_set(unsigned mask, int base, int offset) {
  if (offset == 0) return bit(mask, base) ? base : ~0u;
  for (int at = base, left = abs(offset); at >= 0 && at < 32; at += offset > 0 ? 1 : -1)
    if (bit(mask, at) && --left == 0) return at;
  return ~0u;
}

#define DOT(count, first, is_signed) \
  unsigned(c + SUM(count, field(a, 32 / count, i, is_signed) * field(b, 8, first + i, is_signed)))
#define DOTS(X, name, count, first, Signed, Unsigned)                                 \
  X(name(int(a), int(b), int(c)), int(DOT(count, first, true)))                       \
  X(name(a, b, c), DOT(count, first, false))                                          \
  X(name(with_bits<Signed>(a), with_bits<char4>(b), c), int(DOT(count, first, true))) \
  X(name(with_bits<Unsigned>(a), with_bits<uchar4>(b), c), DOT(count, first, false))

#define INTEGERS(X)                                                                       \
  X(__popc(a), SUM(32, bit(a, i)))                                                        \
  X(__popcll(x), SUM(64, bit(x, i)))                                                      \
  X(__clz(a), SUM(32, a >> i == 0))                                                       \
  X(__clzll(x), SUM(64, x >> i == 0))                                                     \
  X(__ffs(a), a ? 1 + SUM(32, a << i == 0) : 0)                                           \
  X(__ffsll(x), x ? 1 + SUM(64, x << i == 0) : 0)                                         \
  X(__fns(a, b % 32, int(c % 17) - 8), nth_set(a, b % 32, int(c % 17) - 8))               \
  X(__brev(a), SUM(32, u64(bit(a, i)) << (31 - i)))                                       \
  X(__brevll(x), SUM(64, u64(bit(x, i)) << (63 - i)))                                     \
  X(__nv_bswap16(a), SUM(2, field(a, 8, 1 - i, false) << 8 * i))                          \
  X(__nv_bswap32(a), SUM(4, field(a, 8, 3 - i, false) << 8 * i))                          \
  X(__nv_bswap64(x), SUM(8, u64(field(x, 8, 7 - i, false)) << 8 * i))                     \
  X(__byte_perm(a, b, c), SUM(4, field(joined(b, a), 8, c >> 4 * i & 7, false) << 8 * i)) \
  X(__funnelshift_l(a, b, c), joined(b, a) << c % 32 >> 32)                               \
  X(__funnelshift_r(a, b, c), unsigned(joined(b, a) >> c % 32))                           \
  X(__funnelshift_lc(a, b, c % 40), joined(b, a) << std::min(c % 40, 32u) >> 32)          \
  X(__funnelshift_rc(a, b, c % 40), unsigned(joined(b, a) >> std::min(c % 40, 32u)))      \
  X(__mulhi(a, b), i64(int(a)) * int(b) >> 32)                                            \
  X(__umulhi(a, b), u64(a) * b >> 32)                                                     \
  X(__mul64hi(x, y), i64(__int128(i64(x)) * i64(y) >> 64))                                \
  X(__umul64hi(x, y), u64((unsigned __int128)x * y >> 64))                                \
  X(__mul24(a, b), int(field(a, 24, 0, true) * field(b, 24, 0, true)))                    \
  X(__umul24(a, b), unsigned(field(a, 24, 0, false) * field(b, 24, 0, false)))            \
  X(__hadd(int(a), int(b)), (i64(int(a)) + int(b)) >> 1)                                  \
  X(__rhadd(a, b), (i64(int(a)) + int(b) + 1) >> 1)                                       \
  X(__uhadd(a, b), (u64(a) + b) / 2)                                                      \
  X(__urhadd(a, b), (u64(a) + b + 1) / 2)                                                 \
  X(__sad(a, b, c), unsigned(llabs(i64(int(a)) - int(b)) + c))                            \
  X(__usad(a, b, c), unsigned(llabs(i64(a) - b) + c))                                     \
  DOTS(X, __dp4a, 4, 0, char4, uchar4)                                                    \
  DOTS(X, __dp2a_lo, 2, 0, short2, ushort2)                                               \
  DOTS(X, __dp2a_hi, 2, 2, short2, ushort2)                                               \
  X(__float_as_int(__int_as_float(a)), int(a))                                            \
  X(__float_as_uint(__uint_as_float(a)), a)                                               \
  X(__uint_as_float(a), with_bits<float>(a))                                              \
  X(__double_as_longlong(__longlong_as_double(x)), x)                                     \
  X(__hiloint2double(a, b), with_bits<double>(joined(a, b)))                              \
  X(__double2hiint(with_bits<double>(x)), int(x >> 32))                                   \
  X(__double2loint(with_bits<double>(x)), int(x))
FAMILY(Integers, Words, INTEGERS);

// Packs what `element` gives for each pair of elements.
template <class Element> u64 packed(unsigned a, unsigned b, int n, bool s, Element element) {
  int bits = 32 / n;
  i64 low = s ? -(1 << (bits - 1)) : 0, high = low + (1 << bits) - 1;
  auto clamp = [&](i64 v) { return std::min(std::max(v, low), high); };
  return SUM(n, field(element(field(a, bits, i, s), field(b, bits, i, s), clamp), bits, 0, false)
                    << bits * i);
}

#define ELEMENT(value) \
  [](i64 p, [[maybe_unused]] i64 q, [[maybe_unused]] auto clamp) -> i64 { return value; }
#define UNARY(X, name, value)                          \
  X(name##2(a), packed(a, b, 2, true, ELEMENT(value))) \
  X(name##4(a), packed(a, b, 4, true, ELEMENT(value)))
#define BINARY(X, name, s, value)                      \
  X(name##2(a, b), packed(a, b, 2, s, ELEMENT(value))) \
  X(name##4(a, b), packed(a, b, 4, s, ELEMENT(value)))
#define SIGNS(X, name, value) BINARY(X, name##s, true, value) BINARY(X, name##u, false, value)
#define ORDER(X, name, holds) SIGNS(X, __vcmp##name, holds ? -1 : 0) SIGNS(X, __vset##name, holds)
#define SAD(X, name, n, s) \
  X(name(a, b), SUM(n, llabs(field(a, 32 / n, i, s) - field(b, 32 / n, i, s))))

#define PACKED(X)                                                                   \
  UNARY(X, __vneg, -p) UNARY(X, __vnegss, clamp(-p))                                \
  UNARY(X, __vabs, llabs(p)) UNARY(X, __vabsss, clamp(llabs(p)))                    \
  BINARY(X, __vadd, false, p + q) BINARY(X, __vsub, false, p - q)                   \
  BINARY(X, __vaddss, true, clamp(p + q)) BINARY(X, __vaddus, false, clamp(p + q))  \
  BINARY(X, __vsubss, true, clamp(p - q)) BINARY(X, __vsubus, false, clamp(p - q))  \
  BINARY(X, __vhaddu, false, (p + q) / 2) SIGNS(X, __vavg, llround((p + q) / 2.0))  \
  SIGNS(X, __vmin, std::min(p, q)) SIGNS(X, __vmax, std::max(p, q))                 \
  SIGNS(X, __vabsdiff, llabs(p - q))                                                \
  BINARY(X, __vcmpeq, false, p == q ? -1 : 0) BINARY(X, __vseteq, false, p == q)    \
  BINARY(X, __vcmpne, false, p != q ? -1 : 0) BINARY(X, __vsetne, false, p != q)    \
  ORDER(X, lt, p < q) ORDER(X, le, p <= q) ORDER(X, gt, p > q) ORDER(X, ge, p >= q) \
  SAD(X, __vsads2, 2, true) SAD(X, __vsadu2, 2, false)                              \
  SAD(X, __vsads4, 4, true) SAD(X, __vsadu4, 4, false)
FAMILY(Packed, Words, PACKED);

#define TO_INTEGER(X, mode, name, from, To) X(name##_##mode(from), saturated<To>(from, mode))
#define TO_FLOAT(X, mode, name, from, format) X(name##_##mode(from), rounded(from, format, mode))
#define TO_INTEGERS(X, name, from)                      \
  EACH_MODE(TO_INTEGER, X, name##2int, from, int)       \
  EACH_MODE(TO_INTEGER, X, name##2uint, from, unsigned) \
  EACH_MODE(TO_INTEGER, X, name##2ll, from, i64)        \
  EACH_MODE(TO_INTEGER, X, name##2ull, from, u64)

#define CONVERSIONS(X)                                      \
  TO_INTEGERS(X, __float, f)                                \
  TO_INTEGERS(X, __double, d)                               \
  EACH_MODE(TO_FLOAT, X, __double2float, d, kFloat)         \
  EACH_MODE(TO_FLOAT, X, __int2float, int(n), kFloat)       \
  EACH_MODE(TO_FLOAT, X, __uint2float, unsigned(n), kFloat) \
  EACH_MODE(TO_FLOAT, X, __ll2float, i64(n), kFloat)        \
  EACH_MODE(TO_FLOAT, X, __ull2float, n, kFloat)            \
  EACH_MODE(TO_FLOAT, X, __ll2double, i64(n), kDouble)      \
  EACH_MODE(TO_FLOAT, X, __ull2double, n, kDouble)          \
  TO_FLOAT(X, rn, __int2double, int(n), kDouble)            \
  TO_FLOAT(X, rn, __uint2double, unsigned(n), kDouble)
FAMILY(Conversions, Number, CONVERSIONS);

int main() {
  std::vector<unsigned> edges = {0,          1,          31,         32,         0x7f,
                                 0x800000,   0x7fffffff, 0x80000000, 0xffffffff, 0x80808080,
                                 0x7f7f7f7f, 0x80008000, 0x7fff8001, 0x00ff01fe};
  std::vector<Words> words;
  for (unsigned a : edges)
    for (unsigned b : edges)
      for (unsigned c : edges) words.push_back({a, b, c, joined(a, b), joined(c, b)});
  for (int i = 0; i < 1000; i++) {
    u64 x = mix(i), y = mix(-i);
    words.push_back({unsigned(x), unsigned(x >> 32), unsigned(y), x, y});
  }
  check<Integers>("integers", words);
  check<Packed>("packed", words);
  check<Conversions>("conversions", hard_numbers());
}
