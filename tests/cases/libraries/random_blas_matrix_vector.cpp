// Level 2 agrees with plain loops, over types, sizes, storages, steps and transposes.
// run: -O1 -std=c++17 -lcublas
#include "structured.h"

template <class T> void general() {
  int m = any_size(700), n = any_size(700), kl = between(0, 3), ku = between(0, 3);
  auto op = one_of<cublasOperation_t>(3);
  bool is_band = between(0, 1);
  int rows = op == CUBLAS_OP_N ? m : n, columns = m + n - rows;
  Matrix<T> a(is_band ? kl + ku + 1 : m, n);
  Vector<T> x(columns), y(rows);
  Scalar<T> alpha, beta;
  if (is_band) OK(BLAS(gbmv)(handle, op, m, n, kl, ku, &alpha.given, a.device, a.ld, x.device, x.step, &beta.given, y.device, y.step));
  else OK(BLAS(gemv)(handle, op, m, n, &alpha.given, a.device, a.ld, x.device, x.step, &beta.given, y.device, y.step));
  auto stored = [&](int i, int j) { return !is_band ? a(i, j) : i - j <= kl && j - i <= ku ? a(ku + i - j, j) : 0; };
  auto at = [&](int i, int j) { return op == CUBLAS_OP_N ? stored(i, j) : op == CUBLAS_OP_T ? stored(j, i) : conj(stored(j, i)); };
  for (int i = 0; i < rows && columns; i++) y[i] = alpha.value * sum_of(columns, [&](int j) { return at(i, j) * x[j]; }) + beta.value * y[i];
  ENSURE(y.agrees());
}

template <class T> void outer() {
  int m = any_size(700), n = any_size(700), conjugates = between(0, 1);
  Matrix<T> a(m, n);
  Vector<T> x(m), y(n);
  Scalar<T> alpha;
  OK((conjugates ? EITHER(ger, gerc) : EITHER(ger, geru))(handle, m, n, &alpha.given, x.device, x.step, y.device, y.step, a.device, a.ld));
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) a(i, j) += alpha.value * x[i] * (conjugates ? conj(y[j]) : y[j]);
  ENSURE(a.agrees());
}

template <class T> void symmetric() {
  auto storage = one_of<Storage>(3);
  Square<T> a{storage, storage == FULL ? one_of<Kind>(2) : HERMITIAN, any_size(300)};
  int n = a.n, ld = a.cells.ld;
  Vector<T> x(n), y(n);
  Scalar<T> alpha, beta;
  Scalar<Real<T>> real;
  T *cells = a.cells.device;
  bool is_hermitian = a.kind == HERMITIAN;
  if (storage == BAND) OK(EITHER(sbmv, hbmv)(handle, a.uplo, n, a.k, &alpha.given, cells, ld, x.device, x.step, &beta.given, y.device, y.step));
  else if (storage == PACKED) OK(EITHER(spmv, hpmv)(handle, a.uplo, n, &alpha.given, cells, x.device, x.step, &beta.given, y.device, y.step));
  else OK((is_hermitian ? EITHER(symv, hemv) : BLAS(symv))(handle, a.uplo, n, &alpha.given, cells, ld, x.device, x.step, &beta.given, y.device, y.step));
  for (int i = 0; i < n; i++) y[i] = alpha.value * sum_of(n, [&](int j) { return a.at(CUBLAS_OP_N, i, j) * x[j]; }) + beta.value * y[i];
  ENSURE(y.agrees());
  if (storage == BAND) return;

  auto mirror = [&](Number it) { return is_hermitian ? conj(it) : it; };
  if (storage == PACKED) OK(EITHER(spr, hpr)(handle, a.uplo, n, &real.given, x.device, x.step, cells));
  else if (is_hermitian) OK(EITHER(syr, her)(handle, a.uplo, n, &real.given, x.device, x.step, cells, ld));
  else OK(BLAS(syr)(handle, a.uplo, n, &alpha.given, x.device, x.step, cells, ld));
  if (Number factor = is_hermitian ? real.value : alpha.value; factor != 0.0) a.update([&](int i, int j, Number old) { return old + factor * x[i] * mirror(x[j]); });

  if (storage == PACKED) OK(EITHER(spr2, hpr2)(handle, a.uplo, n, &alpha.given, x.device, x.step, y.device, y.step, cells));
  else OK((is_hermitian ? EITHER(syr2, her2) : BLAS(syr2))(handle, a.uplo, n, &alpha.given, x.device, x.step, y.device, y.step, cells, ld));
  if (alpha.value != 0.0) a.update([&](int i, int j, Number old) { return old + alpha.value * x[i] * mirror(y[j]) + mirror(alpha.value) * y[i] * mirror(x[j]); });
  ENSURE(a.cells.agrees());
}

template <class T> void triangular() {
  Square<T> a{one_of<Storage>(3), TRIANGULAR, any_size()};
  a.make_dominant();
  auto op = one_of<cublasOperation_t>(3);
  int n = a.n;
  Vector<T> x(n);
  auto apply = [&](bool solves) {
    if (a.storage == FULL) return (solves ? BLAS(trsv) : BLAS(trmv))(handle, a.uplo, op, a.diag, n, a.cells.device, a.cells.ld, x.device, x.step);
    if (a.storage == BAND) return (solves ? BLAS(tbsv) : BLAS(tbmv))(handle, a.uplo, op, a.diag, n, a.k, a.cells.device, a.cells.ld, x.device, x.step);
    return (solves ? BLAS(tpsv) : BLAS(tpmv))(handle, a.uplo, op, a.diag, n, a.cells.device, x.device, x.step);
  };
  std::vector<Number> before = x.host, product;
  OK(apply(false));
  for (int i = 0; i < n; i++) product.push_back(sum_of(n, [&](int j) { return a.at(op, i, j) * x[j]; }));
  for (int i = 0; i < n; i++) x[i] = product[i];
  ENSURE(x.agrees());
  OK(apply(true));
  x.host = before;
  ENSURE(x.agrees(1e-5));
}

int main() {
  FOR_EACH_TYPE(200, general);
  FOR_EACH_TYPE(100, outer);
  FOR_EACH_TYPE(200, symmetric);
  FOR_EACH_TYPE(200, triangular);
}
