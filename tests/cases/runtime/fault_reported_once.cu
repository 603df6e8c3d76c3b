// A store through null is reported on stderr once, however many calls return it. Callbacks hear of
// it, host functions are dropped, handles can still be released, and a reset starts afresh.
// env: OFFRAMP_DEVICE=cpu
// stderr: offramp: error:
// stderr: store

#include "check.h"

__global__ void store(int *where) { *where = 7; }

static cudaError_t heard = cudaSuccess;
static bool called = false;

int main() {
  for (int round = 0; round < 2; round++) {
    int *good = zeroed<int>(), *more;
    cudaStream_t stream;
    cudaEvent_t event;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaEventCreate(&event));
    store<<<1, 1, 0, stream>>>(good);
    ENSURE(fetch(good) == 7);

    int lines = lines_on_stderr([&] {
      Gate gate(stream);
      store<<<1, 1, 0, stream>>>(nullptr);
      CHECK(cudaLaunchHostFunc(stream, [](void *) { called = true; }, nullptr));
      auto listen = [](cudaStream_t, cudaError_t status, void *) { heard = status; };
      CHECK(cudaStreamAddCallback(stream, listen, nullptr, 0));
      CHECK(cudaEventRecord(event, stream));
      gate.open();
      CHECK(cudaGetLastError());

      EXPECT(cudaEventSynchronize(event), cudaErrorIllegalAddress);
      EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
      EXPECT(cudaGetLastError(), cudaErrorIllegalAddress);
      EXPECT(cudaGetLastError(), cudaErrorIllegalAddress);
      EXPECT(cudaStreamQuery(stream), cudaErrorIllegalAddress);
      EXPECT(cudaMalloc(&more, 4), cudaErrorIllegalAddress);
      EXPECT(cudaMemset(good, 0, 4), cudaErrorIllegalAddress);
      EXPECT(cudaFree(good), cudaErrorIllegalAddress);
      CHECK(cudaEventDestroy(event));
      CHECK(cudaStreamDestroy(stream));
      CHECK(cudaDeviceReset());
    });
    ENSURE(lines == 1 && heard == cudaErrorIllegalAddress && !called);
    heard = cudaSuccess;
    CHECK(cudaGetLastError());
  }
}
