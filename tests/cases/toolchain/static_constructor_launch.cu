// Kernels are registered before the program's constructors run, and stay so for its destructors.
// stdout: constructor: 1
// stdout: main: 2
// stdout: destructor: 3

__device__ int launches;
__global__ void count() { launches++; }

void launch(const char* place) {
  int seen = 0;
  count<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, launches, sizeof seen);
  printf("%s: %d\n", place, seen);
}

struct Global {
  Global() { launch("constructor"); }
  ~Global() { launch("destructor"); }
} global;

int main() { launch("main"); }
