// Every way that host code can name a __managed__ variable reaches the one that kernels see.
// run: -O2 -g
// stdout: before main: 100 3
// stdout: 101 12 13 14 5 7.5 1
// stdout: same address: 1 1 1 1
// stdout: by symbol: 13

__managed__ int total = 100;
namespace inner {
static __device__ __managed__ int parts[4] = {1, 2, 3, 4};
}
template <typename T>
__managed__ T generic = 4;
struct Pair {
  char tag;
  double value;
};
__managed__ Pair pair = {'p', 6.5};
__managed__ int zeroed;
__managed__ int* seen_by_kernel;

int early = total;
__attribute__((constructor(101))) void report() { printf("before main: %d %d\n", total, inner::parts[2]); }

struct Row {
  const char* name;
  int* values[2];
} table[] = {{"@total, (", {nullptr, &inner::parts[3]}}};
int& alias = total;

__global__ void bump() {
  total++, generic<int>++, pair.value++, zeroed++;
  for (int& part : inner::parts) part += 10;
  seen_by_kernel = &inner::parts[3];
}

int main(int count, char**) {
  bump<<<1, 1>>>();
  cudaDeviceSynchronize();
  int* local[] = {&total, &inner::parts[1]};
  int* chosen = count > 0 ? &inner::parts[2] : &total;
  printf("%d %d %d %d %d %g %d\n", *local[0], *local[1], *chosen, *table[0].values[1], generic<int>,
         pair.value, zeroed);
  printf("same address: %d %d %d %d\n", seen_by_kernel == table[0].values[1], &alias == &total,
         (size_t)seen_by_kernel == (size_t)&inner::parts[0] + 12, early == 100);
  int copy = 0;
  cudaMemcpyFromSymbol(&copy, inner::parts, sizeof copy, 2 * sizeof copy);
  printf("by symbol: %d\n", copy);
}
