// Allocation, pools, pointer attributes, fills, and copies of boxes.
#include <numeric>

#include "check.h"

template <class T> T ask(CUpointer_attribute attribute, CUdeviceptr pointer) {
  T value;
  WORKS(cuPointerGetAttribute(&value, attribute, pointer));
  return value;
}

static void kinds() {
  CUdeviceptr device = counters(10), managed, mapped;
  static int own[4];
  void *host;
  GIVES(cuMemAlloc(&managed, 0), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemAlloc(&managed, 1ull << 60), CUDA_ERROR_OUT_OF_MEMORY);
  WORKS(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
  ENSURE(ask<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device + 5) == CU_MEMORYTYPE_DEVICE);
  ENSURE(ask<CUdeviceptr>(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, device + 5) == device);
  ENSURE(ask<size_t>(CU_POINTER_ATTRIBUTE_RANGE_SIZE, device + 5) == 40);
  ENSURE(!ask<int>(CU_POINTER_ATTRIBUTE_IS_MANAGED, device));
  ENSURE(ask<int>(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed));
  GIVES(cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, device),
        CUDA_ERROR_INVALID_VALUE);

  unsigned type = 9;
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void *answers[] = {&type};
  GIVES(cuPointerGetAttribute(&type, asked, (CUdeviceptr)own), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuPointerGetAttributes(1, &asked, answers, (CUdeviceptr)own));
  ENSURE(type == 0);
  WORKS(cuMemHostRegister(own, sizeof own, CU_MEMHOSTREGISTER_DEVICEMAP));
  WORKS(cuMemHostGetDevicePointer(&mapped, own, 0));
  ENSURE(ask<unsigned>(asked, mapped) == CU_MEMORYTYPE_HOST);
  WORKS(launch_add(load(ADD, "add"), 6, mapped));
  WORKS(cuMemHostUnregister(own));
  ENSURE(own[0] == 6);

  WORKS(cuMemAllocHost(&host, 4));
  WORKS(cuMemcpyHtoDAsync(managed, own, 4, 0));
  WORKS(cuMemcpyDtoD(device, managed, 4));
  WORKS(cuMemcpy((CUdeviceptr)host, device, 4));
  ENSURE(*(int *)host == 6);
  GIVES(cuMemcpyDtoH(own, device + 36, 8), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemcpyHtoD(device, nullptr, 4), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemFreeHost((void *)device), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuMemFree(device));
  GIVES(cuMemFree(device), CUDA_ERROR_INVALID_VALUE);
}

static void pools() {
  CUmemPoolProps wanted = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE,
                           {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool;
  CUdeviceptr memory;
  cuuint64_t used;
  WORKS(cuMemPoolCreate(&pool, &wanted));
  CHECK(cudaDeviceSetMemPool(0, pool));
  WORKS(cuMemAllocAsync(&memory, 1024, 0));
  WORKS(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  ENSURE(used == 1024);
  WORKS(cuMemFreeAsync(memory, 0));
  WORKS(cuMemPoolDestroy(pool));
  GIVES(cuMemAllocFromPoolAsync(&memory, 4, pool, 0), CUDA_ERROR_INVALID_VALUE);
}

static void boxes() {
  CUdeviceptr rows;
  size_t pitch;
  WORKS(cuMemAllocPitch(&rows, &pitch, 16, 6, 4));
  WORKS(cuMemsetD2D8(rows, pitch, 1, 16, 6));
  WORKS(cuMemsetD2D16Async(rows + pitch, pitch, 0x0203, 2, 2, 0));
  ENSURE(value_at(rows + 2 * pitch) == 0x02030203 && value_at(rows + 2 * pitch + 4) == 0x01010101);
  GIVES(cuMemsetD32(rows + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);

  int host[6][4], corner[2][2];
  std::iota(&host[0][0], &host[0][0] + 24, 0);
  CUDA_MEMCPY2D flat = {};
  flat.srcMemoryType = CU_MEMORYTYPE_HOST, flat.srcHost = host, flat.srcPitch = 16;
  flat.dstMemoryType = CU_MEMORYTYPE_DEVICE, flat.dstDevice = rows, flat.dstPitch = pitch;
  flat.srcXInBytes = 4, flat.dstY = 1, flat.WidthInBytes = 12, flat.Height = 5;
  WORKS(cuMemcpy2D(&flat));
  ENSURE(value_at(rows) == 0x01010101 && value_at(rows + 5 * pitch + 8) == host[4][3]);

  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_UNIFIED, box.srcDevice = rows;
  box.srcPitch = pitch, box.srcHeight = 2, box.srcY = box.srcZ = 1;
  box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = corner, box.dstPitch = 8, box.dstHeight = 1;
  box.WidthInBytes = 8, box.Height = 1, box.Depth = 2;
  WORKS(cuMemcpy3D(&box));
  ENSURE(corner[0][0] == host[2][1] && corner[1][1] == host[4][2]);

  flat.srcPitch = 8;
  GIVES(cuMemcpy2D(&flat), CUDA_ERROR_INVALID_VALUE);
  box.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  GIVES(cuMemcpy3D(&box), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuMemcpy3D(nullptr), CUDA_ERROR_INVALID_VALUE);
}

int main() {
  start();
  kinds();
  pools();
  boxes();
}
