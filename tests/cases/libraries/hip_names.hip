// The libraries under HIP's names, with wavefronts of 64 lanes.
// run: --offload-arch=gfx90a -lhipblas -lhipfft -lhiprand -lhiprtc
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <hipblaslt/hipblaslt.h>
#include <hipfft/hipfft.h>
#include <hiprand/hiprand_kernel.h>
#include <hipsparse/hipsparse.h>

#include "../runtime/check.h"

__global__ void draw(float *out) {
  hiprandState state;
  hiprand_init(5, threadIdx.x, 0, &state);
  out[threadIdx.x] = hiprand_uniform(&state);
}

int main() {
  float *x = zeroed<float>(64), *y = zeroed<float>(66), sum;
  draw<<<1, 64>>>(x);
  hiprandGenerator_t generator;
  ENSURE(hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_XORWOW) == HIPRAND_STATUS_SUCCESS);
  ENSURE(!hiprandSetPseudoRandomGeneratorSeed(generator, 5) && !hiprandGenerateUniform(generator, y, 64));
  ENSURE(fetch(x + 63) == fetch(y + 63));

  hipblasHandle_t handle;
  hipfftHandle plan;
  ENSURE(hipblasCreate(&handle) == HIPBLAS_STATUS_SUCCESS && !hipblasSasum(handle, 64, x, 1, &sum));
  ENSURE(hipfftPlan1d(&plan, 64, HIPFFT_R2C, 1) == HIPFFT_SUCCESS && !hipfftExecR2C(plan, x, (hipfftComplex *)y));
  ENSURE(sum > 20 && fabs(fetch(y) - sum) < 1e-4);

  hiprtcProgram program;
  ENSURE(!hiprtcCreateProgram(&program, "static_assert(__AMDGCN_WAVEFRONT_SIZE == 64);", "", 0, nullptr, nullptr));
  ENSURE(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_SUCCESS);
}
