// The host's generators give what kernels get from the same subsequences, however the calls are cut.
// Each distribution has its mean and variance, and the published first numbers are right.
// run: -O1 -std=c++17 -lcurand
#include <curand_kernel.h>

#include <algorithm>
#include <vector>

#include "../runtime/check.h"

#define OK(...) ENSURE((__VA_ARGS__) == 0)

constexpr int N = 20000, SEED = 1234, OFFSET = 70001;

template <class T> std::vector<T> download(T *device) {
  std::vector<T> values(N);
  CHECK(cudaMemcpy(values.data(), device, N * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

curandGenerator_t start(curandRngType_t type, int offset, bool is_on_host = false) {
  curandGenerator_t generator;
  OK((is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type));
  if (type < CURAND_RNG_QUASI_DEFAULT) OK(curandSetPseudoRandomGeneratorSeed(generator, SEED));
  OK(curandSetGeneratorOffset(generator, offset));
  return generator;
}

// The host's sequence takes `run` words from each of so many subsequences in turn.
template <class State> __global__ void words(int subsequences, int run, unsigned *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, at = i + OFFSET;
  State state;
  curand_init(SEED, at / run % subsequences, at / run / subsequences * run + at % run, &state);
  out[i] = curand(&state);
}

template <class State> __global__ void points(unsigned *directions, unsigned *out) {
  State state;
  curand_init(directions + 32 * threadIdx.x, OFFSET, &state);
  for (int i = 0; i < N / 4; i++) out[threadIdx.x * (N / 4) + i] = curand(&state);
}

template <class State> __global__ void draw(int which, double mean, double *out) {
  State state;
  curand_init(SEED, threadIdx.x, 0, &state);
  for (int i = threadIdx.x; i < N; i += blockDim.x) {
    out[i] = which == 0   ? curand_uniform_double(&state)
             : which == 1 ? curand_normal_double(&state)
             : which == 2 ? curand_log_normal(&state, 0, 0.5f)
                          : curand_poisson(&state, mean);
  }
}

template <class T> void judge(T *device, double mean, double variance) {
  double first = 0, second = 0;
  for (double it : download(device)) first += (it - mean) / N, second += (it - mean) * (it - mean) / N;
  ENSURE(fabs(first) < 5 * sqrt(variance / N) && fabs(second / variance - 1) < 0.1);
}

unsigned *bits = zeroed<unsigned>(N);
double *doubles = zeroed<double>(N);
float *floats = zeroed<float>(N);
const double LOG_MEAN = exp(0.125), LOG_VARIANCE = (exp(0.25) - 1) * exp(0.25), MEANS[] = {0.5, 30, 3000, 1e6};

void distributions(curandRngType_t type) {
  curandGenerator_t it = start(type, 0);
  OK(curandGenerateUniform(it, floats, N) | curandGenerateUniformDouble(it, doubles, N));
  judge(floats, 0.5, 1 / 12.0), judge(doubles, 0.5, 1 / 12.0);
  OK(curandGenerateNormal(it, floats, N, 3, 2) | curandGenerateNormalDouble(it, doubles, N, 3, 2));
  judge(floats, 3, 4), judge(doubles, 3, 4);
  OK(curandGenerateLogNormal(it, floats, N, 0, 0.5f) | curandGenerateLogNormalDouble(it, doubles, N, 0, 0.5));
  judge(floats, LOG_MEAN, LOG_VARIANCE), judge(doubles, LOG_MEAN, LOG_VARIANCE);
  for (double mean : MEANS) {
    OK(curandGeneratePoisson(it, bits, N, mean));
    judge(bits, mean, mean);
  }
  ENSURE(curandGenerateNormal(it, floats, 3, 0, 1) == (type < CURAND_RNG_QUASI_DEFAULT ? CURAND_STATUS_LENGTH_NOT_MULTIPLE : 0));
  OK(curandDestroyGenerator(it));
}

template <class State> void pseudorandom(curandRngType_t type, int subsequences, int run) {
  words<State><<<N / 160, 160>>>(subsequences, run, bits);
  std::vector<unsigned> wanted = download(bits), on_host(N);
  CHECK(cudaMemset(bits, 0, N * sizeof *bits));
  curandGenerator_t generator = start(type, OFFSET);
  for (int done = 0, part = 0; done < N; done += part, part = std::min(3 * part + 1, N - done)) OK(curandGenerate(generator, bits + done, part));
  OK(curandGenerate(start(type, OFFSET, true), on_host.data(), N));
  ENSURE(download(bits) == wanted && on_host == wanted);

  draw<State><<<1, 64>>>(0, 0, doubles), judge(doubles, 0.5, 1 / 12.0);
  draw<State><<<1, 64>>>(1, 0, doubles), judge(doubles, 0, 1);
  draw<State><<<1, 64>>>(2, 0, doubles), judge(doubles, LOG_MEAN, LOG_VARIANCE);
  for (double mean : MEANS) draw<State><<<1, 64>>>(3, mean, doubles), judge(doubles, mean, mean);
  distributions(type);
}

int main() {
  pseudorandom<curandState>(CURAND_RNG_PSEUDO_XORWOW, 4096, 1);
  pseudorandom<curandStateMRG32k3a>(CURAND_RNG_PSEUDO_MRG32K3A, 4096, 1);
  pseudorandom<curandStatePhilox4_32_10_t>(CURAND_RNG_PSEUDO_PHILOX4_32_10, 65536, 4);
  for (int type = CURAND_RNG_QUASI_SOBOL32; type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64; type++) distributions(curandRngType_t(type));

  curandDirectionVectors32_t *directions;
  unsigned *on_device = zeroed<unsigned>(4 * 32);
  OK(curandGetDirectionVectors32(&directions, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  CHECK(cudaMemcpy(on_device, directions, 4 * sizeof *directions, cudaMemcpyHostToDevice));
  points<curandStateSobol32><<<1, 4>>>(on_device, bits);
  std::vector<unsigned> wanted = download(bits);
  for (int offset : {OFFSET, 0}) {
    curandGenerator_t sobol = start(CURAND_RNG_QUASI_SOBOL32, offset);
    OK(curandSetQuasiRandomGeneratorDimensions(sobol, 4) | curandGenerate(sobol, bits, N));
    ENSURE((download(bits) == wanted) == (offset == OFFSET));
  }
  // Joe and Kuo's third dimension, in eighths.
  wanted = download(bits);
  for (int i = 0; i < 8; i++) ENSURE(wanted[N / 2 + i] == unsigned("04265173"[i] - '0') << 29);

  // What programs print on a card, for the seeds 1234 and 0.
  OK(curandGenerateUniform(start(CURAND_RNG_PSEUDO_DEFAULT, 0), floats, N));
  std::vector<float> first = download(floats);
  ENSURE(fabs(first[0] - 0.1455) < 1e-4 && fabs(first[1] - 0.8202) < 1e-4 && fabs(first[2] - 0.5504) < 1e-4);
  curandState state;
  curand_init(0, 0, 0, &state);
  for (double known : {0.740219, 0.438451, 0.517013}) ENSURE(fabs(curand_uniform(&state) - known) < 1e-6);
}
