// The host would allocate for `%ms`, and a kernel could not use that memory.
// stderr: sscanf with `%m`
// stdout: cudaErrorLaunchFailure
#include <cstdio>

__global__ void scan(const char *format) {
  char *word;
  sscanf("word", format ? format : "%ms", &word);
}

int main() {
  scan<<<1, 1>>>(nullptr);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
