// Does what its argument names, for the profiler to watch.

#include <cuda_profiler_api.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <offramp/profiler.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

constexpr int N = 256;

__global__ void count(int *data) { data[threadIdx.x] = threadIdx.x; }

__global__ void shuffle(const int *index, const int *in, int *out) {
  int value = in[index[threadIdx.x]];
  out[value] = value;
}

__global__ void greet() { printf("."); }

__global__ void leave() { exit(7); }

static int *allocate(int count) {
  int *data;
  cudaMalloc(&data, count * sizeof(int));
  return data;
}

static void everything(int *data) {
  int host[N] = {}, *scratch = allocate(3 * N);
  cudaStream_t named, plain;
  cudaStreamCreate(&named);
  cudaStreamCreate(&plain);
  nvtxNameCudaStreamA(named, "side");

  nvtxRangePushA("say \"hi\"\\\n\xff");
  int depth = nvtxRangePushW(L"inner \u00e9");
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  count<<<1, N>>>(data);
  cudaDeviceSynchronize();
  printf("%d %d", depth, nvtxRangePop());
  nvtxRangePop();
  printf(" %d", nvtxRangePop());

  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "step");
  nvtxRangeId_t step = nvtxDomainRangeStartEx(domain, &event);

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(plain, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(scratch, 0, sizeof host, plain);
  count<<<1, N, 0, plain>>>(scratch);
  cudaStreamEndCapture(plain, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < 2; i++) cudaGraphLaunch(executable, plain);
  shuffle<<<1, N, 0, named>>>(data, data, scratch + N);
  greet<<<3, 1>>>();
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(scratch);
  nvtxRangeEnd(step);
  nvtxMark("done");
  nvtxRangePush("never popped");
}

static void read_records() {
  auto print = [](const char *name, uint64_t count, double total, double min, double max, void *) {
    printf("%s %d %d;", name, int(count), 0 < min && min <= max && max <= total);
  };
  printf("%s;", cudaGetErrorName(offrampProfilerRead(print, nullptr)));
}

static long peak_kib_after(int launches, int *data) {
  for (int i = 0; i < launches; i++) count<<<1, 32>>>(data);
  cudaDeviceSynchronize();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int, char **argv) {
  std::string what = argv[1];
  if (what == "print") return !printf("started");
  int *data = allocate(N);
  if (what == "everything") {
    everything(data);
    return 0;
  }
  count<<<1, N>>>(data);
  if (what == "pause") {
    cudaProfilerStop();
    count<<<1, N>>>(data);
    cudaProfilerStart();
    count<<<1, N>>>(data);
    read_records();
    offrampProfilerClear();
    read_records();
  } else if (what == "fault") {
    cudaDeviceSynchronize();
    shuffle<<<1, N>>>(nullptr, data, data);
    if (cudaDeviceSynchronize() != cudaSuccess) abort();
  } else if (what == "exit") {
    leave<<<1, 1>>>();
    cudaDeviceSynchronize();
  } else if (what == "reset") {
    cudaDeviceReset();
    if (fork() == 0) exit(0);
    wait(nullptr);
    count<<<1, N>>>(allocate(2 * N));
  } else if (what == "many") {
    long before = peak_kib_after(50000, data);
    printf("%ld", peak_kib_after(949999, data) - before);
  }
}
