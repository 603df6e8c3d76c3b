// A kernel asks the host for something that only the host knows, and prints the answers:
//
//     offramp run examples/host_call.cu

#include <offramp/host_call.h>
#include <sys/stat.h>

enum { kFileSize = 1 };

struct Path {
  char text[32];
};

static long file_size(Path path) {
  struct stat status;
  return stat(path.text, &status) == 0 ? status.st_size : -1;
}

__constant__ Path paths[] = {{"/etc/passwd"}, {"/bin/sh"}, {"/no/such/file"}};

__global__ void measure() {
  const Path &path = paths[threadIdx.x];
  printf("thread %d: %s has size %ld\n", threadIdx.x, path.text, offramp::call<long>(kFileSize, path));
}

int main() {
  offramp::register_call(kFileSize, file_size);
  measure<<<1, 3>>>();
  return cudaDeviceSynchronize();
}
