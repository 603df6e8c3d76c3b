// Uses what the AMD back end asks of the HIP runtime. See hip_double.cpp.
__managed__ int shared = 5;
__device__ int table[3] = {1, 2, 3};

extern "C" __global__ void plain(char c, double x) { shared = table[c] * x; }
extern "C" __global__ void counted(char, double) { asm volatile("bar.sync 1, 64;"); }

int main() {
  counted<<<1, 64>>>('a', 0);
  printf("counted %s\n", cudaGetLastError() == cudaSuccess ? "ran" : "failed");
  shared += 2;
  plain<<<dim3(1, 2, 3), dim3(4, 5, 6), 16>>>('b', 2.5);

  int copy[3];
  cudaMemcpyFromSymbol(copy, table, sizeof copy);
  printf("table %d %d %d\n", copy[0], copy[1], copy[2]);

  char *rows, text[7] = "";
  cudaMalloc(&rows, 8);
  cudaMemset(rows, '.', 8);
  cudaMemset2D(rows, 4, 'x', 2, 2);
  cudaMemcpy2D(text, 3, rows, 4, 3, 2, cudaMemcpyDeviceToHost);
  printf("rows %s, %s\n", text, cudaGetErrorName(cudaGetLastError()));
}
