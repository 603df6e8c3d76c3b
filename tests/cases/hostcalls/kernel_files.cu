// Each thread of a CUDA kernel has a file of its own, and gets C's results from every function.
// The host's functions of the same names stay usable, also by address.
// stdout: 0 wrong
// stdout: line from lane 0
// stdout: line from lane 1
// stdout: shell 3
// stderr: warning 2.50

#include <memory>

#define EXPECT(condition) \
  if (!(condition)) atomicAdd(&wrong, 1), printf("line %d\n", __LINE__)

__managed__ int wrong;

__device__ int say(FILE *file, const char *format, ...) {
  va_list list;
  va_start(list, format);
  int length = vfprintf(file, format, list);
  va_end(list);
  return length;
}

__global__ void files() {
  __shared__ char tile[40][16];
  char name[] = {'f', char('A' + threadIdx.x), 0}, other[] = {'g', name[1], 0}, *line = tile[threadIdx.x];
  EXPECT(!fopen(name, "r"));
  FILE *file = fopen(name, "w+");
  EXPECT(fprintf(file, "%03d %s\n", threadIdx.x, name) == 7 && say(file, "%c", 'x') == 1);
  EXPECT(fputs("yz", file) >= 0 && fputc(0x1ff, file) == 0xff && fflush(file) == 0);
  EXPECT(fwrite(name, 1, threadIdx.x % 3, file) == threadIdx.x % 3 && ftell(file) == 11 + threadIdx.x % 3);
  EXPECT(fseek(file, -1, SEEK_SET) == -1 && fseek(file, 0, SEEK_SET) == 0);
  EXPECT(fgets(line, 3, file) == line && line[1] == '0' + threadIdx.x / 10 && line[2] == 0);
  EXPECT(fgets(line, 16, file) == line && line[3] == name[1] && line[4] == '\n' && line[5] == 0);
  EXPECT(fgetc(file) == 'x' && ungetc('w', file) == 'w' && !feof(file));
  EXPECT(fread(line, 2, 8, file) == 2 + threadIdx.x % 3 / 2 && line[0] == 'w' && feof(file));
  EXPECT(!fgets(line, 16, file) && !ferror(file));
  clearerr(file);
  EXPECT(!feof(file) && fclose(file) == 0);
  EXPECT(rename(name, other) == 0 && remove(name) == -1 && remove(other) == 0);
}

__global__ void streams() {
  char text[] = "line from lane 0";
  text[15] += threadIdx.x;
  puts(text);
  if (threadIdx.x) return;
  fprintf(stderr, "warning %.2f\n", 2.5f);
  fputs("shell ", stdout);
  putchar('0' + (system("exit 3") >> 8) + (getchar() != EOF));
  putchar('\n');
}

int main() {
  std::unique_ptr<FILE, decltype(&fclose)> unused(tmpfile(), &fclose);
  files<<<1, 40>>>();
  printf("%d wrong\n", cudaDeviceSynchronize() ? -1 : wrong);
  streams<<<1, 2>>>();
}
