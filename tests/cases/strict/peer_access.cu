// Peer access is given in one direction, for plain allocations and for each pool apart, and can be
// taken away. Pinned and managed memory serve every device without it.
// env: OFFRAMP_CPU_DEVICES=3
// stdout: can 1, itself 0, link 1
// stdout: disable first: cudaErrorPeerAccessNotEnabled
// stdout: enable again: cudaErrorPeerAccessAlreadyEnabled
// stdout: enabled: cudaSuccess 1
// stdout: the other way: cudaErrorIllegalAddress
// stdout: a third device: cudaErrorIllegalAddress
// stdout: a pool without access: cudaErrorIllegalAddress
// stdout: after a reset: cudaErrorIllegalAddress
// stdout: a pool with access: cudaSuccess 1
// stdout: disabled: cudaErrorIllegalAddress
// stdout: pinned: cudaSuccess 1
// stdout: managed: cudaSuccess 1
// cpu-stderr: accessed another device's memory at 0x
// cpu-stderr: cudaDeviceEnablePeerAccess
#include <cstdio>

__global__ void add_one(int *value) { ++*value; }

static void attempt(const char *what, int device, int *value) {
  cudaSetDevice(device);
  int result = 0;
  cudaMemcpy(value, &result, sizeof result, cudaMemcpyDefault);
  add_one<<<1, 1>>>(value);
  cudaError_t status = cudaMemcpy(&result, value, sizeof result, cudaMemcpyDefault);
  printf(status ? "%s: %s\n" : "%s: %s %d\n", what, cudaGetErrorName(status), result);
  if (status) cudaDeviceReset();
}

static int *allocate_on(int device) {
  int *value;
  cudaSetDevice(device);
  cudaMalloc(&value, sizeof(int));
  return value;
}

int main() {
  int can, itself, link;
  cudaDeviceCanAccessPeer(&can, 1, 0);
  cudaDeviceCanAccessPeer(&itself, 1, 1);
  cudaDeviceGetP2PAttribute(&link, cudaDevP2PAttrAccessSupported, 1, 0);
  printf("can %d, itself %d, link %d\n", can, itself, link);

  int *value = allocate_on(0);
  cudaSetDevice(1);
  printf("disable first: %s\n", cudaGetErrorName(cudaDeviceDisablePeerAccess(0)));
  cudaDeviceEnablePeerAccess(0, 0);
  printf("enable again: %s\n", cudaGetErrorName(cudaDeviceEnablePeerAccess(0, 0)));
  attempt("enabled", 1, value);
  attempt("the other way", 0, allocate_on(1));
  value = allocate_on(0);
  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
  attempt("a third device", 2, value);

  int *pooled, *pinned, *managed;
  cudaMemPool_t pool;
  cudaSetDevice(0);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMallocAsync(&pooled, sizeof(int), 0);
  cudaMallocHost(&pinned, sizeof(int));
  cudaMallocManaged(&managed, sizeof(int));
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  cudaDeviceDisablePeerAccess(0);
  attempt("a pool without access", 1, pooled);
  cudaDeviceEnablePeerAccess(0, 0);
  cudaDeviceReset();
  attempt("after a reset", 1, value);
  cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  cudaMemPoolSetAccess(pool, &access, 1);
  attempt("a pool with access", 1, pooled);

  access.flags = cudaMemAccessFlagsProtNone;
  cudaMemPoolSetAccess(pool, &access, 1);
  cudaDeviceEnablePeerAccess(0, 0);
  cudaDeviceDisablePeerAccess(0);
  attempt("disabled", 1, value);
  attempt("pinned", 2, pinned);
  attempt("managed", 2, managed);
}
