// The interface is valid C.
// stdout: hello from 1 device: no error

#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
  struct cudaDeviceProp properties;
  enum cudaMemcpyKind inferred = cudaMemcpyDefault;
  char back[6] = "";
  void *device;
  int count = 0;
  cudaGetDeviceCount(&count);
  cudaGetDeviceProperties(&properties, 0);
  cudaMalloc(&device, sizeof back);
  cudaMemcpy(device, "hello", sizeof back, inferred);
  cudaMemcpy(back, device, sizeof back, inferred);
  cudaFree(device);
  printf("%s from %d device: %s\n", back, count, cudaGetErrorString(cudaGetLastError()));
  return properties.warpSize != 32;
}
