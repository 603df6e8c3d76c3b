// Level 3, geam, dgmm and the batched solvers agree with plain loops, over types, sizes, sides and transposes.
// run: -O1 -std=c++17 -lcublas
#include "structured.h"

#define EACH(i, j, rows, columns) for (int j = 0; j < columns; j++) for (int i = 0; i < rows; i++)

template <class T> void from_either_side() {
  int m = any_size(), n = any_size();
  auto side = one_of<cublasSideMode_t>(2);
  Square<T> a{FULL, one_of<Kind>(3), side == CUBLAS_SIDE_LEFT ? m : n};
  a.make_dominant();
  auto op = a.kind == TRIANGULAR ? one_of<cublasOperation_t>(3) : CUBLAS_OP_N;
  Matrix<T> b(m, n), c(m, n);
  Scalar<T> alpha, beta;
  T *cells = a.cells.device, one = narrow<T>(1);
  if (a.kind == TRIANGULAR) OK(BLAS(trmm)(handle, side, a.uplo, op, a.diag, m, n, &alpha.given, cells, a.cells.ld, b.device, b.ld, c.device, c.ld));
  else OK((a.kind == HERMITIAN ? EITHER(symm, hemm) : BLAS(symm))(handle, side, a.uplo, m, n, &alpha.given, cells, a.cells.ld, b.device, b.ld, &beta.given, c.device, c.ld));
  EACH(i, j, m, n) {
    Number sum = sum_of(a.n, [&](int l) { return side == CUBLAS_SIDE_LEFT ? a.at(op, i, l) * b(l, j) : b(i, l) * a.at(op, l, j); });
    c(i, j) = alpha.value * sum + (a.kind == TRIANGULAR ? 0 : beta.value * c(i, j));
  }
  ENSURE(c.agrees());
  if (a.kind != TRIANGULAR) return;

  OK(BLAS(trmm)(handle, side, a.uplo, op, a.diag, m, n, &one, cells, a.cells.ld, b.device, b.ld, b.device, b.ld));
  if (between(0, 1)) OK(BLAS(trsm)(handle, side, a.uplo, op, a.diag, m, n, &alpha.given, cells, a.cells.ld, b.device, b.ld));
  else OK(BLAS(trsmBatched)(handle, side, a.uplo, op, a.diag, m, n, &alpha.given, a.cells.table(1), a.cells.ld, b.table(1), b.ld, 1));
  EACH(i, j, m, n) b(i, j) *= alpha.value;
  ENSURE(b.agrees(1e-4));
}

template <class T> void rank_updates() {
  Square<T> c{FULL, one_of<Kind>(2), any_size()};
  bool is_hermitian = c.kind == HERMITIAN;
  int n = c.n, k = any_size(), form = between(0, 2), ld = c.cells.ld;
  auto op = between(0, 1) ? CUBLAS_OP_N : is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  auto a = matrix_for<T>(op, n, k), other = matrix_for<T>(op, n, k);
  auto &b = form ? other : a;
  Scalar<T> alpha;
  Scalar<Real<T>> real, beta;
  T wide_beta = narrow<T>(beta.value), *cells = c.cells.device;
  if (form == 0 && is_hermitian) OK(EITHER(syrk, herk)(handle, c.uplo, op, n, k, &real.given, a.device, a.ld, &beta.given, cells, ld));
  else if (form == 0) OK(BLAS(syrk)(handle, c.uplo, op, n, k, &alpha.given, a.device, a.ld, &wide_beta, cells, ld));
  else if (is_hermitian) OK((form == 1 ? EITHER(syrkx, herkx) : EITHER(syr2k, her2k))(handle, c.uplo, op, n, k, &alpha.given, a.device, a.ld, b.device, b.ld, &beta.given, cells, ld));
  else OK((form == 1 ? BLAS(syrkx) : BLAS(syr2k))(handle, c.uplo, op, n, k, &alpha.given, a.device, a.ld, b.device, b.ld, &wide_beta, cells, ld));
  Number factor = form == 0 && is_hermitian ? real.value : alpha.value;
  auto mirror = [&](Number it) { return is_hermitian ? conj(it) : it; };
  auto term = [&](int i, int j) { return factor * sum_of(k, [&](int l) { return a.turned(op, i, l) * mirror(b.turned(op, j, l)); }); };
  if ((factor != 0.0 && k) || beta.value != 1.0)
    c.update([&](int i, int j, Number old) { return term(i, j) + (form == 2 ? mirror(term(j, i)) : 0) + beta.value * old; });
  ENSURE(c.cells.agrees());
}

template <class T> void sums_and_diagonals() {
  int m = any_size(400), n = any_size(400), in_place = between(0, 3);
  auto op_a = in_place & 1 ? CUBLAS_OP_N : one_of<cublasOperation_t>(3), op_b = in_place & 2 ? CUBLAS_OP_N : one_of<cublasOperation_t>(3);
  auto own_a = matrix_for<T>(op_a, m, n), own_b = matrix_for<T>(op_b, m, n);
  Matrix<T> c(m, n), d(m, n);
  auto &a = in_place & 1 ? c : own_a, &b = in_place & 2 ? c : own_b;
  Scalar<T> alpha, beta;
  auto side = one_of<cublasSideMode_t>(2);
  Vector<T> x(side == CUBLAS_SIDE_LEFT ? m : n);
  OK(BLAS(geam)(handle, op_a, op_b, m, n, &alpha.given, a.device, a.ld, &beta.given, b.device, b.ld, c.device, c.ld));
  OK(BLAS(dgmm)(handle, side, m, n, c.device, c.ld, x.device, x.step, d.device, d.ld));
  EACH(i, j, m, n) {
    c(i, j) = alpha.value * a.turned(op_a, i, j) + beta.value * b.turned(op_b, i, j);
    d(i, j) = c(i, j) * x[side == CUBLAS_SIDE_LEFT ? i : j];
  }
  ENSURE(c.agrees() && d.agrees());
}

template <class T> void factors() {
  int n = std::max(1, any_size(40)), count = between(0, 3), sides = any_size(20), shift = between(0, n - 1), bad;
  auto op = one_of<cublasOperation_t>(3);
  Matrix<T> a(n, n, count), inverse(n, n, count), b(n, sides, count);
  Array<int> pivots(n * count), status(count);
  // Well conditioned, but only with pivoting. The last has a column of zeros.
  for (int s = 0; s < count; s++)
    for (int i = 0; i < n; i++) a((i + shift) % n, i, s) = 8 * n;
  if (count) for (int i = 0; i < n; i++) a(i, n / 2, count - 1) = 0;
  a.upload();
  std::vector<Number> solution = b.host;
  for (int s = 0; s < count - 1; s++) EACH(i, j, n, sides) b(i, j, s) = sum_of(n, [&](int l) { return a.turned(op, i, l, s) * solution[s * b.stride + l + j * b.ld]; });
  b.upload();
  int regular = std::max(count - 1, 0);
  auto check_inverse = [&] {
    inverse.host = inverse.download();
    for (int s = 0; s < regular; s++) EACH(i, j, n, n) ENSURE(abs(sum_of(n, [&](int l) { return a(i, l, s) * inverse(l, j, s); }) - Number(i == j)) < 1e-5);
    for (int s = 0; s < count; s++) status.host[s] = s == regular ? n / 2 + 1 : 0;
    ENSURE(status.agrees());
  };
  if (n <= 32) {
    OK(BLAS(matinvBatched)(handle, n, a.table(count), a.ld, inverse.table(count), inverse.ld, status.device, count));
    check_inverse();
  }
  OK(BLAS(getrfBatched)(handle, n, a.table(count), a.ld, pivots.device, status.device, count));
  OK(BLAS(getriBatched)(handle, n, a.table(count), a.ld, pivots.device, inverse.table(count), inverse.ld, status.device, regular));
  check_inverse();
  if (regular) ENSURE(pivots.download()[0] == Number(shift + 1));
  OK(BLAS(getrsBatched)(handle, op, n, sides, a.table(count), a.ld, pivots.device, b.table(count), b.ld, &bad, regular));
  b.host = solution;
  ENSURE(bad == 0 && b.agrees(1e-4));
}

int main() {
  FOR_EACH_TYPE(200, from_either_side);
  FOR_EACH_TYPE(200, rank_updates);
  FOR_EACH_TYPE(100, sums_and_diagonals);
  FOR_EACH_TYPE(60, factors);
}
