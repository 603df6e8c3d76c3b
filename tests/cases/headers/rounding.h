// Reference roundings, done in long double, which holds every input exactly.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "check.h"

enum Mode { rn, rz, rd, ru };

#define EACH_MODE(ROW, X, ...) \
  ROW(X, rn, __VA_ARGS__) ROW(X, rz, __VA_ARGS__) ROW(X, rd, __VA_ARGS__) ROW(X, ru, __VA_ARGS__)

struct Format {
  int digits, max_exponent;
};
constexpr Format kHalf{11, 15}, kBfloat16{8, 127}, kFloat{24, 127}, kDouble{53, 1023};

inline long double whole(long double x, Mode mode) {
  return mode == rn ? rintl(x) : mode == rz ? truncl(x) : mode == rd ? floorl(x) : ceill(x);
}

inline double rounded(long double x, Format format, Mode mode = rn) {
  if (x == 0 || !std::isfinite(x)) return x;
  int last_place = std::max(ilogbl(x), 1 - format.max_exponent) - (format.digits - 1);
  long double y = ldexpl(whole(ldexpl(x, -last_place), mode), last_place);
  long double largest = ldexpl(2 - ldexpl(1, 1 - format.digits), format.max_exponent);
  if (fabsl(y) <= largest) return y;
  bool overflows = mode == rn || mode == (x < 0 ? rd : ru);
  return copysignl(overflows ? INFINITY : largest, x);
}

template <class Integer> Integer saturated(long double x, Mode mode) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return sizeof(Integer) == 8 ? Integer(1ull << 63) : 0;
  long double low = Limits::min(), high = static_cast<long double>(Limits::max());
  return Integer(fminl(fmaxl(whole(x, mode), low), high));
}

// Ties at every precision, their neighbours, and numbers with no pattern.
inline std::vector<u64> hard_integers() {
  std::vector<u64> all;
  for (int top = 0; top < 64; top++)
    for (int digits : {0, 8, 11, 24, 53})
      for (u64 odd : {1, 3})
        for (int nudge : {-1, 0, 1}) {
          u64 n = (1ull << top) + (digits && digits <= top ? odd << (top - digits) : 0) + nudge;
          all.insert(all.end(), {n, 0 - n});
        }
  for (int i = 0; i < 256; i++) all.push_back(mix(i) >> i % 64);
  return all;
}

struct Number {
  u64 n;
  double d;
  float f;
};

inline std::vector<Number> hard_numbers() {
  std::vector<Number> all;
  for (double d : {0.0, 0.5, 1.5, 2.5, 65519.99, 65520.0, 0x1p-25, 0x1.8p-24, 0x1p-134, 0x1p-150,
                   0x1.ffp127, 1e300, 1e-300, double(INFINITY)})
    all.insert(all.end(), {{0, d, float(d)}, {0, -d, float(-d)}});
  for (u64 n : hard_integers())
    for (int scale : {0, -1, -20, -45, -70, -170, 70}) {
      double d = std::ldexp(double(i64(n)), scale);
      all.push_back({n, d, float(d)});
    }
  return all;
}
