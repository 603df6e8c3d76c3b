// Pools cache what is freed, keep to their limits, and outlive their handles.

#include <cstdint>

#include "check.h"

static uint64_t reading(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t value;
  CHECK(cudaMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

int main() {
  const size_t kBytes = 1 << 20;
  cudaStream_t stream, other;
  cudaMemPool_t standard, own, current;
  char *first, *second;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  CHECK(cudaDeviceGetDefaultMemPool(&standard, 0));

  Gate gate(stream);
  CHECK(cudaMallocAsync(&first, kBytes, stream));
  CHECK(cudaFreeAsync(first, stream));
  EXPECT(cudaFreeAsync(first, stream), cudaErrorInvalidValue);
  CHECK(cudaMallocAsync(&second, kBytes, other));
  ENSURE(second != first);
  CHECK(cudaFreeAsync(second, other));
  CHECK(cudaMallocAsync(&second, kBytes - 1, stream));
  ENSURE(second == first && reading(standard, cudaMemPoolAttrUsedMemCurrent) == kBytes - 1);
  EXPECT(cudaMemsetAsync(second, 0, kBytes, stream), cudaErrorInvalidValue);
  gate.open();
  CHECK(cudaFree(second));
  ENSURE(reading(standard, cudaMemPoolAttrReservedMemCurrent) == 0);
  ENSURE(reading(standard, cudaMemPoolAttrReservedMemHigh) == 2 * kBytes);

  uint64_t all = UINT64_MAX, zero = 0;
  CHECK(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReleaseThreshold, &all));
  CHECK(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReservedMemHigh, &zero));
  CHECK(cudaMallocAsync(&first, kBytes, stream));
  CHECK(cudaFreeAsync(first, stream));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMallocAsync(&second, kBytes, other));
  ENSURE(second == first && reading(standard, cudaMemPoolAttrReservedMemHigh) == kBytes);
  CHECK(cudaFreeAsync(second, other));
  CHECK(cudaMemPoolTrimTo(standard, 0));
  ENSURE(reading(standard, cudaMemPoolAttrReservedMemCurrent) == 0);
  EXPECT(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrUsedMemHigh, &all),
         cudaErrorInvalidValue);
  EXPECT(cudaMallocAsync(&first, (size_t)1 << 50, stream), cudaErrorMemoryAllocation);
  EXPECT(cudaMallocAsync(&first, (size_t)-1, stream), cudaErrorMemoryAllocation);

  cudaMemPoolProps properties = {};
  EXPECT(cudaMemPoolCreate(&own, &properties), cudaErrorInvalidValue);
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.maxSize = kBytes;
  CHECK(cudaMemPoolCreate(&own, &properties));
  CHECK(cudaMallocAsync(&first, kBytes, own, stream));
  CHECK(cudaDeviceSetMemPool(0, own));
  EXPECT(cudaMallocAsync(&second, 1, stream), cudaErrorMemoryAllocation);
  CHECK(cudaMemPoolDestroy(own));
  CHECK(cudaDeviceGetMemPool(&current, 0));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemset(first, 7, kBytes));
  ENSURE(current == standard && fetch(first + kBytes - 1) == 7);
  CHECK(cudaFreeAsync(first, 0));
  EXPECT(cudaMemPoolDestroy(own), cudaErrorInvalidValue);
  EXPECT(cudaMemPoolDestroy(standard), cudaErrorInvalidValue);
  EXPECT(cudaMallocAsync(&first, 1, (cudaMemPool_t)stream, stream), cudaErrorInvalidValue);
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  EXPECT(cudaMemPoolCreate(&own, &properties), cudaErrorNotSupported);
}
