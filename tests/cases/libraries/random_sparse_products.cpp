// cuSPARSE's SpMV and SpMM agree with plain loops, over formats, types, bases, orders and transposes.
// run: -O1 -std=c++17 -lcusparse -lcublas
#include <cusparse.h>

#include "reference.h"

cusparseHandle_t sparse;

template <class T, class Index> void product() {
  auto type = form_for<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  auto index = sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  enum { CSR, CSC, COO } format = decltype(format)(between(0, 2));
  int rows = any_size(500), columns = any_size(500), base = between(0, 1), is_vector = between(0, 1), n = is_vector ? 1 : any_size(40);
  auto op_a = one_of<cublasOperation_t>(3), op_b = is_vector ? CUBLAS_OP_N : one_of<cublasOperation_t>(3);
  int m = op_a == CUBLAS_OP_N ? rows : columns, k = rows + columns - m;

  Matrix<T> dense(rows, columns);
  std::vector<Number> firsts, seconds, numbers;
  for (int outer = 0; outer < (format == CSC ? columns : rows); outer++) {
    if (format != COO) firsts.push_back(numbers.size() + base);
    for (int inner = 0; inner < (format == CSC ? rows : columns); inner++) {
      Number &it = format == CSC ? dense(inner, outer) : dense(outer, inner);
      if (between(0, 2)) it = 0;
      else numbers.push_back(it), seconds.push_back(inner + base), firsts.insert(firsts.end(), format == COO, outer + base);
    }
  }
  if (format != COO) firsts.push_back(numbers.size() + base);
  Array<Index> first(firsts.size()), second(seconds.size());
  Array<T> values(numbers.size());
  first.host = firsts, second.host = seconds, values.host = numbers;
  first.upload(), second.upload(), values.upload();
  cusparseSpMatDescr_t a;
  if (format == COO) OK(cusparseCreateCoo(&a, rows, columns, numbers.size(), first.device, second.device, values.device, index, cusparseIndexBase_t(base), type));
  else OK((format == CSR ? cusparseCreateCsr : cusparseCreateCsc)(&a, rows, columns, numbers.size(), first.device, second.device, values.device, index, index, cusparseIndexBase_t(base), type));

  // A matrix in rows is the transpose of one in columns.
  auto order = is_vector ? CUBLAS_OP_N : one_of<cublasOperation_t>(2);
  int b_rows = op_b == CUBLAS_OP_N ? k : n, b_columns = k + n - b_rows;
  auto b = matrix_for<T>(order, b_rows, b_columns), c = matrix_for<T>(order, m, n);
  Scalar<T> alpha, beta;
  size_t bytes;
  if (is_vector) {
    cusparseDnVecDescr_t x, y;
    OK(cusparseCreateDnVec(&x, k, b.device, type) | cusparseCreateDnVec(&y, m, c.device, type));
    OK(cusparseSpMV_bufferSize(sparse, cusparseOperation_t(op_a), &alpha.given, a, x, &beta.given, y, type, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    Array<char> buffer(bytes);
    OK(cusparseSpMV(sparse, cusparseOperation_t(op_a), &alpha.given, a, x, &beta.given, y, type, CUSPARSE_SPMV_ALG_DEFAULT, buffer.device));
    OK(cusparseDestroyDnVec(x) | cusparseDestroyDnVec(y));
  } else {
    cusparseDnMatDescr_t x, y;
    auto lies = order == CUBLAS_OP_N ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
    OK(cusparseCreateDnMat(&x, b_rows, b_columns, b.ld, b.device, type, lies) | cusparseCreateDnMat(&y, m, n, c.ld, c.device, type, lies));
    OK(cusparseSpMM_bufferSize(sparse, cusparseOperation_t(op_a), cusparseOperation_t(op_b), &alpha.given, a, x, &beta.given, y, type, CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
    Array<char> buffer(bytes);
    OK(cusparseSpMM(sparse, cusparseOperation_t(op_a), cusparseOperation_t(op_b), &alpha.given, a, x, &beta.given, y, type, CUSPARSE_SPMM_ALG_DEFAULT, buffer.device));
    OK(cusparseDestroyDnMat(x) | cusparseDestroyDnMat(y));
  }
  OK(cusparseDestroySpMat(a));
  auto right = [&](int i, int j) {
    Number it = op_b == CUBLAS_OP_N ? b.turned(order, i, j) : b.turned(order, j, i);
    return op_b == CUBLAS_OP_C ? conj(it) : it;
  };
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      Number &it = order == CUBLAS_OP_N ? c(i, j) : c(j, i);
      it = alpha.value * sum_of(k, [&](int l) { return dense.turned(op_a, i, l) * right(l, j); }) + beta.value * it;
    }
  ENSURE(c.agrees());
}

template <class T> void both_indices() { product<T, int>(), product<T, int64_t>(); }

int main() {
  OK(cusparseCreate(&sparse));
  FOR_EACH_TYPE(100, both_indices);
  OK(cusparseDestroy(sparse));
}
