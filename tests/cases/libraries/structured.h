// Symmetric, Hermitian and triangular matrices in each of BLAS's storages.
#pragma once

#include "reference.h"

enum Storage { FULL, BAND, PACKED };
enum Kind { SYMMETRIC, HERMITIAN, TRIANGULAR };

template <class T> struct Square {
  Storage storage;
  Kind kind;
  int n, k = storage == BAND ? between(0, 4) : n;
  cublasFillMode_t uplo = one_of<cublasFillMode_t>(2);
  cublasDiagType_t diag = one_of<cublasDiagType_t>(2);
  Matrix<T> cells{storage == FULL ? n : storage == BAND ? k + 1 : n * (n + 1) / 2, storage == PACKED ? 1 : n};

  bool is_stored(int i, int j) const { return abs(i - j) <= k && (uplo == CUBLAS_FILL_MODE_LOWER ? i >= j : i <= j); }
  Number &cell(int i, int j) {
    bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
    if (storage == PACKED) return cells(is_lower ? i - j + j * n - j * (j - 1) / 2 : i + j * (j + 1) / 2, 0);
    return cells(storage == FULL ? i : is_lower ? i - j : k + i - j, j);
  }
  Number at(cublasOperation_t op, int i, int j) {
    if (op != CUBLAS_OP_N) return op == CUBLAS_OP_T ? at(CUBLAS_OP_N, j, i) : conj(at(CUBLAS_OP_N, j, i));
    if (i == j) return kind == HERMITIAN ? cell(i, i).real() : kind == TRIANGULAR && diag == CUBLAS_DIAG_UNIT ? 1 : cell(i, i);
    if (is_stored(i, j)) return cell(i, j);
    return kind == TRIANGULAR || !is_stored(j, i) ? 0 : kind == HERMITIAN ? conj(cell(j, i)) : cell(j, i);
  }
  // So that solving with it is well conditioned. All its numbers stay exact.
  void make_dominant() {
    for (Number &it : cells.host) it /= 512;
    for (int i = 0; i < n; i++) cell(i, i) += 2;
    cells.upload();
  }
  template <class Change> void update(Change change) {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        if (is_stored(i, j)) {
          Number value = change(i, j, at(CUBLAS_OP_N, i, j));
          cell(i, j) = i == j && kind == HERMITIAN ? value.real() : value;
        }
  }
};
