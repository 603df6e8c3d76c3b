// Level 1 agrees with plain loops, over types, lengths and steps.
// run: -O1 -std=c++17 -lcublas
#include "reference.h"

double size_of(Number it) { return fabs(it.real()) + fabs(it.imag()); }

template <class T> void elementwise() {
  int n = any_size(100000);
  Vector<T> x(n), y(n), z(n, between(1, 3));
  Scalar<T> alpha;
  Scalar<Real<T>> real;
  OK(BLAS(axpy)(handle, n, &alpha.given, x.device, x.step, y.device, y.step));
  OK(BLAS(swap)(handle, n, x.device, x.step, y.device, y.step));
  OK(BLAS(copy)(handle, n, x.device, x.step, z.device, z.step));
  OK(BLAS(scal)(handle, n, &alpha.given, z.device, z.step));
  OK(EITHER(scal, scal)(handle, n, &alpha.given, z.device, -1));
  OK(form_for<T>(cublasSscal, cublasDscal, cublasCsscal, cublasZdscal)(handle, n, &real.given, z.device, z.step));
  OK(BLAS(rot)(handle, n, x.device, x.step, y.device, y.step, &real.given, &alpha.given));
  for (int i = 0; i < n; i++) {
    Number first = y[i] + alpha.value * x[i], second = x[i];
    z[i] = first * alpha.value * real.value;
    x[i] = real.value * first + alpha.value * second;
    y[i] = real.value * second - conj(alpha.value) * first;
  }
  ENSURE(x.agrees() && y.agrees() && z.agrees());
}

template <class T> void reductions() {
  int n = any_size(100000), greatest, least;
  Vector<T> x(n, between(1, 3)), y(n);
  if (n) x[between(0, n - 1)] = 9, x.upload();
  T plain, conjugated;
  Real<T> norm, sum;
  OK(EITHER(dot, dotu)(handle, n, x.device, x.step, y.device, y.step, &plain));
  OK(EITHER(dot, dotc)(handle, n, x.device, x.step, y.device, y.step, &conjugated));
  OK(form_for<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(handle, n, x.device, x.step, &norm));
  OK(form_for<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum)(handle, n, x.device, x.step, &sum));
  OK(form_for<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax)(handle, n, x.device, x.step, &greatest));
  OK(form_for<T>(cublasIsamin, cublasIdamin, cublasIcamin, cublasIzamin)(handle, n, x.device, x.step, &least));
  ENSURE(widen(plain) == sum_of(n, [&](int i) { return x[i] * y[i]; }));
  ENSURE(widen(conjugated) == sum_of(n, [&](int i) { return conj(x[i]) * y[i]; }));
  ENSURE(Number(sum) == sum_of(n, [&](int i) { return size_of(x[i]); }));
  ENSURE(fabs(norm - sqrt(sum_of(n, [&](int i) { return std::norm(x[i]); }).real())) <= 1e-6 * norm);
  int high = n > 0, low = n > 0;
  for (int i = 0; i < n; i++) {
    if (size_of(x[i]) > size_of(x[high - 1])) high = i + 1;
    if (size_of(x[i]) < size_of(x[low - 1])) low = i + 1;
  }
  ENSURE(greatest == high && least == low);
}

template <class T> void givens() {
  Number a = any_number<T>(), b = any_number<T>();
  T r = narrow<T>(a), z = narrow<T>(b), s;
  Real<T> c;
  OK(BLAS(rotg)(handle, &r, &z, &c, &s));
  ENSURE(fabs(c * c + norm(widen(s)) - 1) < 1e-6);
  ENSURE(abs(double(c) * a + widen(s) * b - widen(r)) < 1e-5 && abs(double(c) * b - conj(widen(s)) * a) < 1e-5);
}

// The rotation zeroes the second component, and keeps the weighted length.
void modified_givens() {
  double scale = pow(1e5, between(-2, 2)), d1 = between(1, 4) * scale, d2 = between(1, 4), parameters[5];
  Vector<double> x(1), y(1);
  double first = x[0].real(), second = y[0].real(), length = d1 * first * first + d2 * second * second;
  OK(cublasDrotmg(handle, &d1, &d2, &first, &second, parameters));
  OK(cublasDrotm(handle, 1, x.device, 1, y.device, 1, parameters));
  x[0] = first, y[0] = 0;
  ENSURE(x.agrees(1e-9) && y.agrees(1e-9) && fabs(d1 * first * first - length) <= 1e-12 * length);
}

int main() {
  FOR_EACH_TYPE(60, elementwise);
  FOR_EACH_TYPE(60, reductions);
  FOR_EACH_TYPE(60, givens);
  for (int round = 0; round < 200; round++) modified_givens();
  // Their squares are outside the range of doubles.
  for (double size : {1e200, 1e-200}) {
    Vector<double> x(2);
    x[0] = 3 * size, x[1] = 4 * size, x.upload();
    double norm;
    OK(cublasDnrm2(handle, 2, x.device, abs(x.step), &norm));
    ENSURE(fabs(norm / size - 5) < 1e-14);
  }
}
