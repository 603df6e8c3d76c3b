// Each form of gemm, and cuBLASLt's epilogues, agree with plain loops, over types, sizes and transposes.
// run: -O1 -std=c++17 -lcublas -lcublasLt
#include <cublasLt.h>

#include "reference.h"

#define EACH(i, j, s) for (int s = 0; s < count; s++) for (int j = 0; j < n; j++) for (int i = 0; i < m; i++)

template <class In, class Out, class Factor> struct Product {
  int m = any_size(600), n = any_size(m > 100 ? 60 : 600), k = any_size(m * n > 3000 ? 40 : 1200), count;
  cublasOperation_t op_a = one_of<cublasOperation_t>(3), op_b = one_of<cublasOperation_t>(3);
  Matrix<In> a = matrix_for<In>(op_a, m, k, count, sizeof(In) == 1 ? 4 : 1), b = matrix_for<In>(op_b, k, n, count, sizeof(In) == 1 ? 4 : 1);
  Matrix<Out> c{m, n, count};
  Scalar<Factor> alpha, beta;

  explicit Product(int count) : count(count) {
    if (beta.value == 0.0 && !std::is_integral_v<Out>) EACH(i, j, s) c(i, j, s) = NAN;
    c.upload();
  }
  Number at(int i, int j, int s) {
    Number sum = sum_of(k, [&](int l) { return a.turned(op_a, i, l, s) * b.turned(op_b, l, j, s); });
    return alpha.value * sum + (beta.value == 0.0 ? 0 : beta.value * c(i, j, s));
  }
  void judge() {
    EACH(i, j, s) c(i, j, s) = at(i, j, s);
    ENSURE(c.agrees());
  }
};

#define SHAPE handle, p.op_a, p.op_b, p.m, p.n, p.k, &p.alpha.given

template <class T, class Plain, class Strided, class Batched> void forms(Plain plain, Strided strided, Batched batched) {
  int form = between(0, 2), count = form ? between(0, 3) : 1;
  Product<T, T, T> p(count);
  auto &a = p.a, &b = p.b, &c = p.c;
  if (form == 0) OK(plain(SHAPE, a.device, a.ld, b.device, b.ld, &p.beta.given, c.device, c.ld));
  if (form == 1) OK(strided(SHAPE, a.device, a.ld, a.stride, b.device, b.ld, b.stride, &p.beta.given, c.device, c.ld, c.stride, count));
  if (form == 2) OK(batched(SHAPE, a.table(count), a.ld, b.table(count), b.ld, &p.beta.given, c.table(count), c.ld, count));
  p.judge();
}
template <class T> void typed() { forms<T>(BLAS(gemm), BLAS(gemmStridedBatched), BLAS(gemmBatched)); }

template <class In, class Out, class Factor> void mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  int form = between(0, 2), count = form ? between(0, 3) : 1;
  Product<In, Out, Factor> p(count);
  auto &a = p.a, &b = p.b;
  auto &c = p.c;
  auto way = CUBLAS_GEMM_DEFAULT;
  if (form == 0) OK(cublasGemmEx(SHAPE, a.device, in, a.ld, b.device, in, b.ld, &p.beta.given, c.device, out, c.ld, compute, way));
  if (form == 1) OK(cublasGemmStridedBatchedEx(SHAPE, a.device, in, a.ld, a.stride, b.device, in, b.ld, b.stride, &p.beta.given, c.device, out, c.ld, c.stride, count, compute, way));
  if (form == 2) OK(cublasGemmBatchedEx(SHAPE, (void **)a.table(count), in, a.ld, (void **)b.table(count), in, b.ld, &p.beta.given, (void **)c.table(count), out, c.ld, count, compute, way));
  p.judge();
}

double gelu(double x) { return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

template <class T> cublasLtMatrixLayout_t layout_of(Matrix<T> &it, cudaDataType type, int count) {
  cublasLtMatrixLayout_t layout;
  int64_t stride = it.stride;
  OK(cublasLtMatrixLayoutCreate(&layout, type, it.rows, it.columns, it.ld));
  OK(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count));
  OK(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
  return layout;
}

template <class T> void epilogue(cudaDataType type, int kind, double tolerance) {
  int count = between(1, 2), found;
  Product<T, T, float> p(count);
  int m = p.m, n = p.n, length = kind == CUBLASLT_EPILOGUE_BGRADB ? n : m;
  if (!m || !n) return;
  Matrix<T> d(m, n, count), bias(length, 1, count), input(m, n, count, 8);
  Matrix<unsigned char> mask((m + 7) / 8, n, count, 16);
  for (Number &it : mask.host) it = between(0, 255);
  mask.upload();
  bool is_relu = kind & (2 | 8);

  cublasLtMatmulDescOpaque_t operation;
  OK(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
#define SET(name, value) [&](auto it) { OK(cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_##name, &it, sizeof it)); }(value)
  SET(TRANSA, p.op_a), SET(TRANSB, p.op_b), SET(EPILOGUE, kind), SET(BIAS_POINTER, bias.device), SET(BIAS_BATCH_STRIDE, int64_t(bias.stride));
  SET(EPILOGUE_AUX_POINTER, is_relu ? (void *)mask.device : input.device);
  SET(EPILOGUE_AUX_LD, int64_t(is_relu ? 8 * mask.ld : input.ld)), SET(EPILOGUE_AUX_BATCH_STRIDE, int64_t(is_relu ? 8 * mask.stride : input.stride));
  cublasLtMatrixLayout_t layouts[] = {layout_of(p.a, type, count), layout_of(p.b, type, count), layout_of(p.c, type, count), layout_of(d, type, count)};
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulHeuristicResult_t best;
  auto light = (cublasLtHandle_t)handle;
  OK(cublasLtMatmulPreferenceCreate(&preference));
  OK(cublasLtMatmulAlgoGetHeuristic(light, &operation, layouts[0], layouts[1], layouts[2], layouts[3], preference, 1, &best, &found));
  OK(cublasLtMatmul(light, &operation, &p.alpha.given, p.a.device, layouts[0], p.b.device, layouts[1], &p.beta.given, p.c.device, layouts[2], d.device, layouts[3], &best.algo, nullptr, 0, 0));
  for (auto layout : layouts) OK(cublasLtMatrixLayoutDestroy(layout));
  OK(cublasLtMatmulPreferenceDestroy(preference));

  EACH(i, j, s) {
    double x = (p.at(i, j, s) + (kind & 4 ? bias(i, 0, s) : 0)).real(), earlier = input(i, j, s).real();
    Number &byte = mask(i / 8, j, s);
    if (kind == CUBLASLT_EPILOGUE_RELU_AUX || kind == CUBLASLT_EPILOGUE_RELU_AUX_BIAS) byte = (i % 8 ? byte.real() : 0) + ((x > 0) << i % 8);
    if (kind & 32 && kind & 128) input(i, j, s) = x;
    d(i, j, s) = kind & 2 ? fmax(x, 0) : kind & 32 ? gelu(x) : kind & 8 ? x * (int(byte.real()) >> i % 8 & 1)
                 : kind & 64 ? x * (gelu(earlier + 1e-6) - gelu(earlier - 1e-6)) / 2e-6 : x;
  }
  ENSURE(found == 1 && d.agrees(tolerance) && input.agrees() && mask.agrees() && p.c.agrees());
  d.host = d.download();
  for (int s = 0; s < count; s++)
    for (int i = 0; i < length; i++) {
      if (kind & 16) bias(i, 0, s) = sum_of(n, [&](int j) { return d(i, j, s); });
      if (kind & 256) bias(i, 0, s) = sum_of(p.k, [&](int l) { return p.a.turned(p.op_a, i, l, s); });
      if (kind & 512) bias(i, 0, s) = sum_of(p.k, [&](int l) { return p.b.turned(p.op_b, l, i, s); });
    }
  ENSURE(bias.agrees(tolerance));
}

int main() {
  FOR_EACH_TYPE(150, typed);
  for (int round = 0; round < 80; round++) {
    forms<__half>(cublasHgemm, cublasHgemmStridedBatched, cublasHgemmBatched);
    mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
    mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    mixed<signed char, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  }
  for (int round = 0; round < 20; round++)
    for (int kind : {1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512}) {
      epilogue<float>(CUDA_R_32F, kind, 1e-5);
      epilogue<__nv_bfloat16>(CUDA_R_16BF, kind, 1e-2);
    }
}
