// Each kind of access faults at a misaligned address, and only there, in a warp and in a lone thread.
// cpu-stderr: of kernel `load` made a misaligned access of 4 bytes, at an address 2 past a multiple of 4
// stdout: 24 kinds, 0 wrong
#include <cuda_fp16.h>

#include <cstdio>
#include <initializer_list>

__constant__ __align__(16) char table[1024];

#define KERNEL(name) __global__ void name(char *p, int off, int *out)
#define AT(T, base) reinterpret_cast<T *>((base) + off)
#define T threadIdx.x
#define IS_LAST (threadIdx.x == blockDim.x - 1 && threadIdx.y == blockDim.y - 1)

__noinline__ __device__ int through(int *pointer, int depth) {
  return depth ? through(pointer, depth - 1) * 3 + through(pointer, depth / 2) : *pointer;
}

KERNEL(load) { out[T] = AT(int, p)[T]; }
KERNEL(store) { AT(short, p)[T] = T; }
KERNEL(uniform) { out[T] = *AT(double, p); }
KERNEL(atomic) { atomicAdd(AT(int, p) + T, 1); }
KERNEL(atomic_pair) { atomicAdd(AT(__half2, p), __floats2half2_rn(1, 2)); }
KERNEL(retry) { atomicAdd(AT(double, p), 1.0); }
KERNEL(read_only) { out[T] = __ldg(AT(const int2, p) + T).x + __ldg(AT(const int2, p) + T).y; }
KERNEL(constant) { out[T] = AT(int, table)[T]; }
KERNEL(generic) { out[T] = through(AT(int, p), out[63]); }
KERNEL(last_lane) { out[T] = *reinterpret_cast<int *>(p + 4 * T + (IS_LAST ? off : 0)); }
KERNEL(last_row) { out[T] = reinterpret_cast<int *>(p + (threadIdx.y + 2 - blockDim.y) * off)[T]; }
KERNEL(stride) { out[T] = *reinterpret_cast<int *>(p + (T + 1) * off); }
KERNEL(loaded) { out[T] = *AT(int, p + out[32 + T]); }
KERNEL(later_iteration) {
  for (int i = 0; i < out[63] + 3; i++, p += off) out[T] += *reinterpret_cast<int *>(p);
}
KERNEL(in_loop) {
  for (int i = 0; i < out[63] + 3; i++) out[T] += AT(int, p)[i * 16 + T];
}
KERNEL(after_barrier) {
  out[T] = 1;
  __syncthreads();
  AT(int, p)[T] = 1;
}
KERNEL(shared) {
  __shared__ __align__(16) char bytes[256];
  AT(int, bytes)[T] = T;
  __syncthreads();
  out[T] = bytes[T];
}
KERNEL(local) {
  char bytes[64];
  for (int i = 0; i < 64; i++) bytes[i] = p[i];
  out[T] = AT(int, bytes)[T % 8];
}
KERNEL(tile_store) {
  __shared__ __align__(16) float tile[2][128];
  *reinterpret_cast<float4 *>(&tile[1][4 * T + off / 4]) = reinterpret_cast<float4 *>(p)[T];
  __syncthreads();
  out[T] = tile[1][T + 8];
}
KERNEL(tile_to_registers) {
  __shared__ __align__(16) float tile[128];
  float r[4];
  tile[T] = p[T];
  __syncthreads();
  reinterpret_cast<float4 &>(r[0]) = reinterpret_cast<float4 &>(tile[4 * T + off / 4]);
  out[T] = r[0] + r[1] + r[2] + r[3];
}
KERNEL(global_to_registers) {
  float r[8];
  for (int i = 0; i < 2; i++) reinterpret_cast<float4 *>(r)[i] = AT(float4, p)[2 * T + i];
  out[T] = r[T % 8];
}
KERNEL(two_vectors) { reinterpret_cast<double4 *>(p + 2048)[T] = AT(double4, p)[T]; }
KERNEL(vector) {
  asm volatile("st.v4.b32 [%0], {%1, %1, %1, %1};" ::"l"(p + off), "r"(T) : "memory");
}
KERNEL(part_of_vector) {
  int4 v = AT(int4, p)[T];
  out[T] = v.x + v.y + v.z;
}

cudaError_t run(void (*kernel)(char *, int, int *), dim3 block, int off) {
  char *p;
  int *out;
  cudaMalloc(&p, 4096);
  cudaMalloc(&out, 64 * sizeof(int));
  cudaMemset(p, 0, 4096);
  cudaMemset(out, 0, 64 * sizeof(int));
  kernel<<<1, block>>>(p, off, out);
  cudaError_t error = cudaDeviceSynchronize();
  cudaDeviceReset();
  return error;
}

int main() {
  int kinds = 0, wrong = 0;
  auto check = [&](const char *name, void (*kernel)(char *, int, int *), int bytes) {
    kinds++;
    for (dim3 block : {dim3(16, 2), dim3(1)}) {
      cudaError_t good = run(kernel, block, bytes), bad = run(kernel, block, bytes / 2);
      if (good == cudaSuccess && bad == cudaErrorMisalignedAddress) continue;
      printf("%s, %d wide: %s, %s\n", name, block.x, cudaGetErrorName(good), cudaGetErrorName(bad));
      wrong++;
    }
  };
#define CHECK(name, bytes) check(#name, name, bytes)
  CHECK(load, 4), CHECK(store, 2), CHECK(uniform, 8), CHECK(atomic, 4), CHECK(atomic_pair, 4);
  CHECK(retry, 8), CHECK(read_only, 8), CHECK(constant, 4), CHECK(generic, 4), CHECK(last_lane, 4);
  CHECK(last_row, 4), CHECK(stride, 4), CHECK(loaded, 4), CHECK(later_iteration, 4);
  CHECK(in_loop, 4), CHECK(after_barrier, 4), CHECK(shared, 4), CHECK(local, 4);
  CHECK(vector, 16), CHECK(part_of_vector, 16), CHECK(tile_store, 16);
  CHECK(tile_to_registers, 16), CHECK(global_to_registers, 16), CHECK(two_vectors, 16);
  printf("%d kinds, %d wrong\n", kinds, wrong);
}
