// The error, gamma and Bessel functions stay within CUDA's error bounds, and give the documented
// special values.
// stdout: 36 of 36 passed

#include "references.h"

// CUDA gives double lgamma no bound here.
static bool among_lgamma_zeros(double x) { return x > -23.0001 && x < -2.2637; }

// Next to a zero the reference itself is only good to an absolute error.
template <class T> Bound bessel_bound(T x) {
  return std::fabs(x) < 8 ? Bound(EITHER(9, 7), 2e-19) : Bound(0, EITHER(2.2e-6, 5e-12));
}

// The order that a second argument stands for.
template <class T> __host__ __device__ int order(T y) { return fabs(y) <= 200 ? int(y) : 128; }

// Below its order a Bessel function has no zeros, and we keep the relative error small.
template <class T> Bound order_n_bound(T x, T y) {
  if (std::fabs(x) < order(y)) return std::ceil(2 + 2.5 * order(y));
  return Bound(std::fabs(x) < 1 ? 7 : 0, EITHER(2.2e-6, 5e-12));
}

// The doubles nearest to the zeros below 8, and the values there, from mpmath.
static const Exact kAtZeros[][2] = {
    {2.404825557695773, -6.10876525973673039708e-17L},   // j0
    {5.520078110286311, -2.75226494326218314721e-17L},   // j0
    {3.8317059702075125, -6.14980735699490609139e-17L},  // j1
    {7.015586669815619, 2.82533940947892937556e-17L},    // j1
    {0.8935769662791675, -2.33892792840621031187e-17L},  // y0
    {3.957678419314858, -4.33310646429351963885e-17L},   // y0
    {7.086051060301773, 2.65144817255050409018e-17L},    // y0
    {2.197141326031017, 2.51330667892212206872e-17L},    // y1
    {5.429681040794135, 1.41657863802036927121e-16L},    // y1
};

static void check_bessel_zeros() {
  std::vector<Point<double>> zeros;
  for (const Exact *row : kAtZeros) zeros.push_back({double(row[0]), double(zeros.size())});
  auto function = [] __device__(double x, double row, double, double) {
    return row < 2 ? j0(x) : row < 4 ? j1(x) : row < 7 ? y0(x) : y1(x);
  };
  compare<double>(
      "Bessel functions at their zeros", zeros, on_device(function, zeros),
      [](double, double row, double, double) { return kAtZeros[int(row)][1]; },
      [](double, double) { return Bound(7); });
}

int main(int argc, char **argv) {
  start(argc, argv);
  const Range unit = between(-1, 1), few = between(-8, 8), small = binades(1e-18, 1);
  const Range inner = between(0, 8), outer = between(8, 200), large = binades(1, 1e18);
  const Range tiny = binades(5e-324, 1);
  const Domain orders(between(0, 300), between(0, 130)), low_orders(inner, between(-2, 12));

  CHECK(erf, 1, 2, 2, between(-2, 2), few, small)
  CHECK(erfc, 1, 4, 5, unit, few, small, between(0, EITHER(11, 28)))
  CHECK(erfcx, 1, 4, 4, unit, few, small, large, between(EITHER(-10, -28), 0))
  CHECK(normcdf, 1, 5, 5, unit, few, between(EITHER(-15, -39), 0))
  CHECK(erfinv, 1, 2, 5, unit, small, between(0.99, 1))
  CHECK(erfcinv, 1, 4, 6, between(0, 2), small, between(1.99, 2), tiny)
  CHECK(normcdfinv, 1, 5, 8, between(0, 1), small, between(0.99, 1), tiny)

  CHECK(lgamma, 1, 6, among_lgamma_zeros(x) ? kUnbounded : 4, between(-3, 3), between(-30, 30),
        small, large)
  CHECK_AS(double, "lgamma among its zeros", 1, lgamma(x), lgammal(x),
           among_lgamma_zeros(x) ? Bound(4, 1e-15) : kUnbounded, between(-23, -2))
  CHECK(tgamma, 1, 5, 10, between(-12, 12), between(EITHER(-45, -190), EITHER(36, 173)), small)

  CHECK(j0, 1, bessel_bound(x), bessel_bound(x), few, outer, small)
  CHECK(j1, 1, bessel_bound(x), bessel_bound(x), few, outer, small)
  CHECK(y0, 1, bessel_bound(x), bessel_bound(x), inner, outer, small)
  CHECK(y1, 1, bessel_bound(x), bessel_bound(x), inner, outer, small)
  check_bessel_zeros();
  CHECK_BOTH("jn", 2, jn(order(y), x), order(y) < 0 ? NAN : jnl(order(y), x), order_n_bound(x, y),
             orders, low_orders)
  CHECK_BOTH("yn", 2, yn(order(y), x), order(y) < 0 ? NAN : ynl(order(y), x), order_n_bound(x, y),
             orders, low_orders)
  CHECK(cyl_bessel_i0, 1, 6, 6, few, small, between(0, EITHER(95, 720)))
  CHECK(cyl_bessel_i1, 1, 6, 6, few, small, between(0, EITHER(95, 720)))
  return finish();
}
