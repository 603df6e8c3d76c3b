struct Affine {
  char offset;
  double factor;
};

__global__ void scale(float *data, float factor, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] *= factor;
}

__global__ void mixed(bool negate, Affine affine, short x, double *out) {
  *out = (negate ? -1 : 1) * (affine.factor * x + affine.offset);
}

__global__ void append(unsigned long long *number, int digit) { *number = *number * 10 + digit; }

__global__ void __launch_bounds__(64) reverse(int *data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__device__ int bonus = 100;

__global__ void add_when_told(const volatile int *go, const int *in, int *out) {
  while (!*go) {
  }
  out[threadIdx.x] = in[threadIdx.x] + bonus;
}

__global__ void give_up() { __trap(); }

namespace generic {
template <class T> __global__ void fill(T *data, T value) { data[threadIdx.x] = value; }
template __global__ void fill(int *, int);
template __global__ void fill(float *, float);
}  // namespace generic
