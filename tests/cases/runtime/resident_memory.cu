// Memory is committed only when it is touched, and a million launches that alternate between the
// legacy stream and a blocking one, with no wait in between, keep their order and take no more.
// env: OFFRAMP_DEVICE=cpu

#include "check.h"

__global__ void fold(unsigned *digest, unsigned item) { *digest = *digest * 31 + item; }

static long resident_megabytes() {
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  ENSURE(file && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages * getpagesize() >> 20;
}

int main() {
  unsigned *digest = zeroed<unsigned>(), wanted = 0;
  cudaStream_t streams[2] = {};
  CHECK(cudaStreamCreate(&streams[1]));
  fold<<<1, 1>>>(digest, 0);
  CHECK(cudaDeviceSynchronize());

  const size_t kBytes = 128 << 20;
  long before = resident_megabytes();
  void *device, *pinned, *managed, *pooled;
  CHECK(cudaMalloc(&device, kBytes));
  CHECK(cudaMallocHost(&pinned, kBytes));
  CHECK(cudaMallocManaged(&managed, kBytes));
  CHECK(cudaMallocAsync(&pooled, kBytes, 0));
  ENSURE(resident_megabytes() < before + 8);
  CHECK(cudaMemset(managed, 1, kBytes));
  ENSURE(resident_megabytes() >= before + 120);
  CHECK(cudaFree(managed));
  ENSURE(resident_megabytes() < before + 8);

  for (unsigned i = 0; i < 1000000; i++) {
    fold<<<1, 1, 0, streams[i % 2]>>>(digest, i);
    wanted = wanted * 31 + i;
    // Both queues at their longest take about 10 MB.
    if (i % 50000 == 49999) ENSURE(resident_megabytes() < before + 24);
  }
  CHECK(cudaGetLastError());
  ENSURE(fetch(digest) == wanted);
}
