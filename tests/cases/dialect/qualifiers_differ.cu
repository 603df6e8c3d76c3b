// A function has the qualifiers of all its declarations. A __host__ __device__ one that no kernel
// reaches may call the host's functions. A launch takes its grid and block in bare braces.
// run: -w
// stdout: device 1 2 3 4 5 64, host 3 4
// stdout: 5 threads
#include <cstdio>
#include <string>

struct Shape {
  __device__ int one() const;
};
int Shape::one() const { return 1; }

__device__ int two();
int two() { return 2; }

__host__ __device__ int three();
int three() { return 3; }

int four();
__device__ int four() { return 4; }

template <class T> __global__ void five(T *out) { *out = 5; }
template void five<int>(int *);

__global__ void fill(int *out);
void fill(int *out) {
  out[0] = Shape().one(), out[1] = two(), out[2] = three(), out[3] = four();
  atomicAdd(&out[5], 1);
}

__host__ __device__ void report(int count) { puts((std::to_string(count) + " threads").c_str()); }

int main() {
  int *out;
  cudaMallocManaged(&out, 6 * sizeof *out);
  out[5] = 0;
  fill<<<{2, 4}, {2, 2, 2}>>>(out);
  five<<<1, 1>>>(out + 4);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("device %d %d %d %d %d %d, host %d %d\n", out[0], out[1], out[2], out[3], out[4], out[5],
         three(), four());
  report(out[4]);
}
