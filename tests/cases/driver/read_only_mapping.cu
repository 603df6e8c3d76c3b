// A copy or a fill cannot write what is mapped only for reading, nor read what has no access.
// env: OFFRAMP_DEVICE=cpu
#include "check.h"

int main() {
  cudaSetDevice(0);
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
  CUmemGenericAllocationHandle pages;
  CUdeviceptr base;
  size_t bytes;
  int word = 0;
  WORKS(cuMemGetAllocationGranularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  WORKS(cuMemCreate(&pages, bytes, &properties, 0));
  WORKS(cuMemAddressReserve(&base, bytes, 0, 0, 0));
  WORKS(cuMemMap(base, bytes, 0, pages, 0));
  GIVES(cuMemcpyDtoH(&word, base, 4), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuMemSetAccess(base, bytes, &access, 1));
  WORKS(cuMemcpyDtoH(&word, base, 4));
  GIVES(cuMemcpyHtoD(base, &word, 4), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemsetD8(base, 0, 4), CUDA_ERROR_INVALID_VALUE);
}
