// Operators that are __device__ only under __CUDA_ARCH__ do not make the host's expressions ambiguous,
// and the kernels that such an expression stands beside are still compiled.
// stdout: 3 4

struct Number {
  int value;
  __host__ __device__ operator int() const { return value; }
  __host__ __device__ operator float() const { return value; }
};

#ifdef __CUDA_ARCH__
__device__
#endif
inline Number operator+(Number a, Number b) { return {a.value + b.value}; }

template <class T> __global__ void twice(T x) { printf("%d\n", (x + x).value); }

template <class T> void show(T one, T two) {
  T sum = one + two;
  printf("%d ", sum.value);
  fflush(stdout);
  twice<<<1, 1>>>(two);
}

int main() {
  show(Number{1}, Number{2});
  return cudaDeviceSynchronize();
}
