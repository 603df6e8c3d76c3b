// Kernels write and read text as the host does. A program may still bring its own strcmp.
// stdout: 64 threads agree
// stdout: 7: [ab] 5 -3 0.5 1e+100 ff xy ]- at 31
// stdout: -1 0 1 5 cut own
#include <cstdio>
#include <cstring>

__device__ int strcmp(const char *, const char *) { return 42; }

__host__ __device__ bool has_two_letters(const char *text) { return std::strlen(text) == 2; }

__global__ void round_trip(int *agreeing) {
  char text[32], name[8];
  int number = -1;
  double half = -1;
  snprintf(text, sizeof text, "t%u: %u,%.1f", threadIdx.x % 3, threadIdx.x, threadIdx.x / 2.0);
  if (sscanf(text, "%7[^:]: %d,%lf", name, &number, &half) == 3 && number == threadIdx.x && 2 * half == number)
    atomicAdd(agreeing, has_two_letters(name) && strncmp(name, text, 2) == 0);
}

__global__ void conversions() {
  char word[4], letters[3] = {}, set[4], text[8];
  signed char tiny[2] = {0, 5};
  float single;
  double wide;
  unsigned long long bits;
  int end, count = sscanf(" ab skip -3 .5 1e100% 0xff xy]-z", "%3s %*s %hhd %f %lg%% %llx %2c%3[]-]%n", word, tiny, &single, &wide,
                          &bits, letters, set, &end);
  printf("%d: [%s] %d %d %g %g %llx %s %s at %d\n", count, word, tiny[1], tiny[0], single, wide, bits, letters, set, end);
  int empty = sscanf(" ", "%d", &end), wrong = sscanf("x", "%d", &end), part = sscanf("1", "%d%d", &end, &end);
  int length = snprintf(word, sizeof word, "cut%d", snprintf(nullptr, 0, "%10d", 1));
  sprintf(text, "%c", 'o');
  printf("%d %d %d %d %s %s\n", empty, wrong, part, length, word, strcmp("", "") == 42 ? strcat(text, "wn") : "");
}

int main() {
  // Host code can still name these without a type to choose by.
  char names[][4] = {"b", "aa"};
  auto measure = strlen;
  qsort(names, 2, sizeof *names, (int (*)(const void *, const void *))strcmp);
  if (!has_two_letters(names[0]) || measure(names[1]) != 1) return 1;

  int *agreeing;
  cudaMallocManaged(&agreeing, sizeof *agreeing);
  *agreeing = 0;
  round_trip<<<1, 64>>>(agreeing);
  cudaDeviceSynchronize();
  printf("%d threads agree\n", *agreeing);
  conversions<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
