// Every kind of memory, copies and fills in one and two dimensions, and the ways to get them wrong.

#include <cstring>

#include "check.h"

__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int shared_with_host[2] = {8, 9};
int on_the_host;

__global__ void sum(const int *a, const int *b, int *out) { *out = *a + *b + table[3]; }

static cudaMemoryType type_of(const void *pointer) {
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

static void kinds() {
  int *device = zeroed<int>(4), *pinned, *mapped, *managed, *none = &on_the_host;
  CHECK(cudaMallocHost(&pinned, 8));
  CHECK(cudaHostGetDevicePointer(&mapped, pinned + 1, 0));
  CHECK(cudaMallocManaged(&managed, 8));
  CHECK(cudaMalloc(&none, 0));
  ENSURE(!none && (size_t)device % 256 == 0);
  ENSURE(type_of(device + 3) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
  ENSURE(type_of(managed) == cudaMemoryTypeManaged);
  ENSURE(type_of(shared_with_host) == cudaMemoryTypeManaged);
  ENSURE(type_of(device + 4) == cudaMemoryTypeUnregistered);

  pinned[1] = 100;
  CHECK(cudaMemset(managed, 1, 8));
  ENSURE(managed[1] == 0x01010101);
  CHECK(cudaMemAdvise(managed, 8, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  CHECK(cudaMemPrefetchAsync(managed, 8, 0));
  sum<<<1, 1>>>(mapped, managed, device + 2);
  CHECK(cudaMemcpy(device, device + 2, 4, cudaMemcpyDeviceToDevice));
  CHECK(cudaMemcpy(pinned, device, 4, cudaMemcpyDefault));
  ENSURE(pinned[0] == 0x01010101 + 104);

  EXPECT(cudaMemPrefetchAsync(managed, 9, 0), cudaErrorInvalidValue);
  EXPECT(cudaMemPrefetchAsync(device, 4, 0), cudaErrorInvalidValue);
  EXPECT(cudaMemPrefetchAsync(managed, 8, 3), cudaErrorInvalidDevice);
  EXPECT(cudaHostGetDevicePointer(&mapped, &on_the_host, 0), cudaErrorInvalidValue);
  EXPECT(cudaHostAlloc(&none, 4, 8), cudaErrorInvalidValue);
  EXPECT(cudaMallocManaged(&none, 4, 0), cudaErrorInvalidValue);
  EXPECT(cudaMalloc((void **)nullptr, 4), cudaErrorInvalidValue);
  EXPECT(cudaMalloc(&none, (size_t)-1), cudaErrorMemoryAllocation);
  EXPECT(cudaFree(device + 1), cudaErrorInvalidValue);
  EXPECT(cudaFree(pinned), cudaErrorInvalidValue);
  EXPECT(cudaFree(&on_the_host), cudaErrorInvalidValue);
  EXPECT(cudaFree(shared_with_host), cudaErrorInvalidValue);
  EXPECT(cudaFreeHost(device), cudaErrorInvalidValue);
  CHECK(cudaFree(device));
  CHECK(cudaFree(managed));
  CHECK(cudaFreeHost(pinned));
}

static void bad_copies() {
  int host[5] = {1, 2, 3, 4, 5}, *device = zeroed<int>(4);
  EXPECT(cudaMemcpy(device, host, 17, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(host, device + 1, 16, cudaMemcpyDefault), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(host, host + 1, (size_t)-4, cudaMemcpyHostToHost), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemset(device + 1, 1, 13), cudaErrorInvalidValue);
  EXPECT(cudaMemset(host, 0, 4), cudaErrorInvalidValue);
  CHECK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  ENSURE(fetch(device) == 0 && fetch(device + 3) == 0 && host[0] == 1);
  CHECK(cudaFree(device));
  EXPECT(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
}

static void rows() {
  char *image, source[] = "ab-cd-", back[13] = "";
  size_t pitch;
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaMallocPitch(&image, &pitch, 4, 3));
  CHECK(cudaMemset2D(image, pitch, '.', 4, 3));
  Gate gate(stream);
  CHECK(cudaMemcpy2DAsync(image + pitch + 1, pitch, source, 3, 2, 2, cudaMemcpyDefault, stream));
  CHECK(cudaMemset2DAsync(image + 3, pitch, '|', 1, 2, stream));
  CHECK(cudaMemsetAsync(image, '#', 2, stream));
  memset(source, '?', 6);
  gate.open();
  CHECK(cudaMemcpy2D(back, 4, image, pitch, 4, 3, cudaMemcpyDeviceToHost));
  ENSURE(!strcmp(back, "##.|.ab|.cd."));
  EXPECT(cudaMemcpy2D(back, 3, image, pitch, 4, 3, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
  EXPECT(cudaMemset2D(image, pitch, 0, 1, 4), cudaErrorInvalidValue);
  EXPECT(cudaMemset2D(image, pitch, 0, 1, ((size_t)1 << 56) + 1), cudaErrorInvalidValue);
  EXPECT(cudaMallocPitch(&image, &pitch, 1, (size_t)1 << 56), cudaErrorMemoryAllocation);
}

static void symbols() {
  int value = 40, back[2];
  void *address;
  CHECK(cudaMemcpyToSymbolAsync(table, &value, 4, 12));
  CHECK(cudaMemcpyFromSymbolAsync(back, table, 8, 8));
  ENSURE(back[0] == 3 && back[1] == 40);
  CHECK(cudaMemcpyToSymbol(shared_with_host, &value, 4, 4));
  ENSURE(shared_with_host[0] == 8 && shared_with_host[1] == 40);
  EXPECT(cudaMemcpyToSymbol(table, &value, 4, 13), cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(table, &value, 4, (size_t)-4), cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost),
         cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaMemcpyToSymbol(on_the_host, &value, 4), cudaErrorInvalidSymbol);
  EXPECT(cudaGetSymbolAddress(&address, "table"), cudaErrorInvalidSymbol);
}

int main() {
  kinds();
  bad_copies();
  rows();
  symbols();
}
