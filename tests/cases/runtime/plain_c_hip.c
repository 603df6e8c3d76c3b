// HIP's interface is valid C.
// stdout: hello: hipSuccess

#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(void) {
  char *pinned;
  hipDeviceptr_t device;
  hipHostMalloc((void **)&pinned, 6, hipHostMallocMapped | hipHostMallocCoherent);
  hipMalloc(&device, 6);
  hipMemcpyHtoD(device, "hello", 6);
  hipMemcpyDtoH(pinned, device, 6);
  printf("%s: %s\n", pinned, hipGetErrorName(hipGetLastError()));
  return 0;
}
