// Pages are mapped side by side and twice over, outlive their handles, and are closed until access is set.
#include <cuda.h>

#include "../runtime/check.h"

#define GIVES(call, wanted) ENSURE((call) == (wanted))
#define WORKS(call) GIVES(call, CUDA_SUCCESS)

__global__ void number(int *words, size_t count) {
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) words[i] = i;
}

int main() {
  CHECK(cudaSetDevice(0));
  int has;
  WORKS(cuDeviceGetAttribute(&has, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  ENSURE(has);
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  size_t page;
  WORKS(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));

  CUmemGenericAllocationHandle first, second, twin;
  GIVES(cuMemCreate(&first, page + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemCreate(&first, page << 28, &properties, 0), CUDA_ERROR_OUT_OF_MEMORY);
  WORKS(cuMemCreate(&first, page, &properties, 0));
  WORKS(cuMemCreate(&second, page, &properties, 0));
  int descriptor;
  WORKS(cuMemExportToShareableHandle(&descriptor, second, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  WORKS(cuMemImportFromShareableHandle(&twin, (void *)size_t(descriptor), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  close(descriptor);

  CUdeviceptr base;
  const size_t reserved = size_t(32) << 30, count = 2 * page / sizeof(int);
  WORKS(cuMemAddressReserve(&base, reserved, 0, 0, 0));
  WORKS(cuMemMap(base, page, 0, first, 0));
  WORKS(cuMemMap(base + page, page, 0, second, 0));
  WORKS(cuMemMap(base + 2 * page, page, 0, twin, 0));
  GIVES(cuMemMap(base, page, 0, second, 0), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemMap(base + 4 * page, 2 * page, 0, second, 0), CUDA_ERROR_INVALID_VALUE);
  for (auto handle : {first, second, twin}) WORKS(cuMemRelease(handle));
  GIVES(cuMemRelease(first), CUDA_ERROR_INVALID_VALUE);

  int *words = reinterpret_cast<int *>(base), across[2];
  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  unsigned long long flags;
  WORKS(cuMemGetAccess(&flags, &access.location, base));
  ENSURE(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE);
  GIVES(cuMemSetAccess(base, 4 * page, &access, 1), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuMemSetAccess(base, 3 * page, &access, 1));
  number<<<1, 256>>>(words, count);
  CHECK(cudaMemcpy(across, words + count / 2 - 1, sizeof across, cudaMemcpyDeviceToHost));
  ENSURE(across[0] + 1 == across[1] && across[1] == count / 2 && fetch(words + count + 7) == count / 2 + 7);

  WORKS(cuMemRetainAllocationHandle(&second, words + count - 1));
  GIVES(cuMemAddressFree(base, reserved), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuMemUnmap(base, 3 * page));
  WORKS(cuMemMap(base, page, 0, second, 0));
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
  WORKS(cuMemSetAccess(base, page, &access, 1));
  ENSURE(fetch(words) == count / 2);
  CHECK(cudaDeviceReset());
  WORKS(cuMemUnmap(base, page));
  WORKS(cuMemRelease(second));
  WORKS(cuMemAddressFree(base, reserved));
}
