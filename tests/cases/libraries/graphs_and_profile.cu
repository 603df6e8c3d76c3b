// Libraries' calls keep their stream's order, are captured with the scalars that they were given, and are profiled.
// run: -lcublas -lcurand -lcufft
// env: OFFRAMP_PROFILE=1
// stderr: cublasSaxpy
// stderr: cufftExecC2C
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include "../runtime/check.h"

#define OK(...) ENSURE((__VA_ARGS__) == 0)

__global__ void count_up(float *x) { ++*x; }

int main() {
  cudaStream_t stream;
  cublasHandle_t handle;
  curandGenerator_t generator;
  cufftHandle plan;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cublasCreate(&handle) | curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) | cufftPlan1d(&plan, 4, CUFFT_C2C, 1));
  OK(cublasSetStream(handle, stream) | curandSetStream(generator, stream) | cufftSetStream(plan, stream));
  float *x = zeroed<float>(8), *y = zeroed<float>(8), *spectrum = zeroed<float>(8), *noise = zeroed<float>(), alpha = 10;
  CHECK(cudaDeviceSynchronize());
  auto submit = [&] {
    count_up<<<1, 1, 0, stream>>>(x);
    OK(cublasSaxpy(handle, 1, &alpha, x, 1, y, 1));
    OK(cufftExecC2C(plan, (cufftComplex *)y, (cufftComplex *)spectrum, CUFFT_FORWARD));
    OK(curandGenerateUniform(generator, noise, 1));
  };
  submit();

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  submit();
  CHECK(cudaStreamEndCapture(stream, &graph));
  alpha = 0;
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaStreamSynchronize(stream));
  ENSURE(fetch(spectrum + 6) == 10);
  for (float sum : {30, 60}) {
    float before = fetch(noise);
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
    ENSURE(fetch(spectrum + 6) == sum && fetch(noise) != before);
  }
  CHECK(cudaGraphExecDestroy(executable));
  OK(cublasDestroy(handle) | curandDestroyGenerator(generator) | cufftDestroy(plan));
}
