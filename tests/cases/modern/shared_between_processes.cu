// One process opens another's allocations and event. Neighbours of what is shared keep their contents.
#include <sys/wait.h>

#include "../runtime/check.h"

struct Handles {
  cudaIpcMemHandle_t small[2], large;
  cudaIpcEventHandle_t done;
};

constexpr int LARGE = 1 << 18;

__global__ void add(int *words, int count, int amount) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] += amount;
}

void borrow(int from, int to) {
  Handles handles;
  ENSURE(read(from, &handles, sizeof handles) == sizeof handles);
  int *words[3], *again;
  cudaEvent_t done;
  for (int i = 0; i < 2; i++) CHECK(cudaIpcOpenMemHandle((void **)&words[i], handles.small[i], cudaIpcMemLazyEnablePeerAccess));
  CHECK(cudaIpcOpenMemHandle((void **)&words[2], handles.large, cudaIpcMemLazyEnablePeerAccess));
  CHECK(cudaIpcOpenMemHandle((void **)&again, handles.large, cudaIpcMemLazyEnablePeerAccess));
  CHECK(cudaIpcCloseMemHandle(again));
  CHECK(cudaIpcOpenEventHandle(&done, handles.done));
  ENSURE(again == words[2] && fetch(words[1]) == 0x02020202);
  CHECK(cudaLaunchHostFunc(0, [](void *) { usleep(100000); }, nullptr));
  for (int i = 0; i < 3; i++) add<<<1, 64>>>(words[i], i < 2 ? 4 : LARGE, 1);
  CHECK(cudaEventRecord(done));
  ENSURE(write(to, "", 1) == 1);
  for (int *each : words) CHECK(cudaIpcCloseMemHandle(each));
  EXPECT(cudaIpcCloseMemHandle(again), cudaErrorInvalidValue);
}

int main() {
  int down[2], up[2];
  ENSURE(pipe(down) == 0 && pipe(up) == 0);
  if (fork() == 0) return close(down[1]), borrow(down[0], up[1]), 0;
  close(up[1]);

  int *small[3], *large, *pinned, status;
  Handles handles;
  cudaEvent_t done;
  for (int i = 0; i < 3; i++) {
    CHECK(cudaMalloc(&small[i], 16));
    CHECK(cudaMemset(small[i], i + 1, 16));
  }
  CHECK(cudaMalloc(&large, LARGE * sizeof(int)));
  CHECK(cudaMemset(large, 0, LARGE * sizeof(int)));
  CHECK(cudaDeviceSynchronize());
  for (int i = 0; i < 2; i++) CHECK(cudaIpcGetMemHandle(&handles.small[i], small[i]));
  CHECK(cudaIpcGetMemHandle(&handles.large, large));
  CHECK(cudaEventCreateWithFlags(&done, cudaEventInterprocess | cudaEventDisableTiming));
  CHECK(cudaIpcGetEventHandle(&handles.done, done));
  ENSURE(write(down[1], &handles, sizeof handles) == sizeof handles && read(up[0], &status, 1) == 1);
  CHECK(cudaStreamWaitEvent(0, done));
  ENSURE(fetch(large + LARGE - 1) == 1 && fetch(small[0]) == 0x01010102);
  CHECK(cudaEventQuery(done));
  ENSURE(wait(&status) > 0 && status == 0);

  ENSURE(cudaIpcOpenMemHandle((void **)&pinned, handles.large, cudaIpcMemLazyEnablePeerAccess) != cudaSuccess);
  ENSURE(cudaIpcOpenMemHandle((void **)&pinned, {"nonsense"}, cudaIpcMemLazyEnablePeerAccess) != cudaSuccess);
  CHECK(cudaMallocHost(&pinned, 4));
  EXPECT(cudaIpcGetMemHandle(&handles.large, pinned), cudaErrorInvalidValue);
  CHECK(cudaFree(small[0]));
  ENSURE(fetch(small[1]) == 0x02020203);
  CHECK(cudaFree(small[1]));
  CHECK(cudaFree(large));
  ENSURE(fetch(small[2]) == 0x03030303);
  CHECK(cudaIpcGetMemHandle(&handles.small[0], small[2]));
  ENSURE(fetch(small[2]) == 0x03030303);
}
