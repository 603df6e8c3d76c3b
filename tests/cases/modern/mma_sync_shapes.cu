// mma.sync has the manual's layout of fragments for each shape and type.
// run: -gencode arch=compute_80,code=sm_80 -gencode arch=compute_89,code=sm_89
#include <cuda_fp8.h>

#include <cstring>

#include "../runtime/check.h"

// Each lane's registers.
struct Warp {
  unsigned long long a[32][4], b[32][2];
  double c[32][8], d[32][8];
};

#define WORD(m, i) "r"(unsigned(warp->m[threadIdx.x][i]))
#define A1 WORD(a, 0)
#define A2 A1, WORD(a, 1)
#define A4 A2, WORD(a, 2), WORD(a, 3)
#define B1 WORD(b, 0)
#define B2 B1, WORD(b, 1)
#define KERNEL(name, Sum, ...)                              \
  __global__ void name(Warp *warp) {                        \
    Sum s[8];                                               \
    for (int i = 0; i < 8; i++) s[i] = warp->c[threadIdx.x][i]; \
    asm("mma.sync.aligned." __VA_ARGS__);                   \
    for (int i = 0; i < 8; i++) warp->d[threadIdx.x][i] = s[i]; \
  }
#define FOUR(r) "+" r(s[0]), "+" r(s[1]), "+" r(s[2]), "+" r(s[3])
#define SMALL(name, Sum, r, text) KERNEL(name, Sum, text " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : FOUR(r) : A2, B1)
#define LARGE(name, Sum, r, text) KERNEL(name, Sum, text " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : FOUR(r) : A4, B2)

SMALL(f16_k8, float, "f", "m16n8k8.row.col.f32.f16.f16.f32")
LARGE(f16_k16, float, "f", "m16n8k16.row.col.f32.f16.f16.f32")
SMALL(bf16_k8, float, "f", "m16n8k8.row.col.f32.bf16.bf16.f32")
LARGE(bf16_k16, float, "f", "m16n8k16.row.col.f32.bf16.bf16.f32")
SMALL(tf32_k4, float, "f", "m16n8k4.row.col.f32.tf32.tf32.f32")
LARGE(tf32_k8, float, "f", "m16n8k8.row.col.f32.tf32.tf32.f32")
#if __CUDA_ARCH__ == 800
__global__ void fp8_k32(Warp *) {}
#else
LARGE(fp8_k32, float, "f", "m16n8k32.row.col.f32.e4m3.e5m2.f32")
#endif
SMALL(s8_k16, int, "r", "m16n8k16.row.col.s32.s8.u8.s32")
LARGE(s8_k32, int, "r", "m16n8k32.row.col.s32.u8.s8.s32")
SMALL(s4_k32, int, "r", "m16n8k32.row.col.s32.s4.u4.s32")
LARGE(s4_k64, int, "r", "m16n8k64.row.col.s32.u4.s4.s32")
SMALL(b1_k128, int, "r", "m16n8k128.row.col.s32.b1.b1.s32.and.popc")
LARGE(b1_k256, int, "r", "m16n8k256.row.col.s32.b1.b1.s32.and.popc")
KERNEL(s8_m8, int, "m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(s[0]), "+r"(s[1]) : A1, B1)
KERNEL(f64_m8, double, "m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(s[0]), "+d"(s[1])
       : "d"(__longlong_as_double(warp->a[threadIdx.x][0])), "d"(__longlong_as_double(warp->b[threadIdx.x][0])))
KERNEL(f16_m8, float, "m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
       : FOUR("f"), "+f"(s[4]), "+f"(s[5]), "+f"(s[6]), "+f"(s[7]) : A2, B2)

// Its width, its values, and their bits.
struct Type {
  int bits, least, count;
  unsigned long long (*encode)(int);
};
template <class T> unsigned long long bits_of(int value) {
  const T number(value * 1.0f);
  unsigned long long bits = 0;
  memcpy(&bits, &number, sizeof number);
  return bits;
}
template <int Bits> unsigned long long low(int value) { return value & ((1u << Bits) - 1); }
const Type F16{16, -4, 9, bits_of<half>}, BF16{16, -4, 9, bits_of<nv_bfloat16>}, TF32{32, -4, 9, bits_of<float>},
    F64{64, -4, 9, bits_of<double>}, E4M3{8, -4, 9, bits_of<__nv_fp8_e4m3>}, E5M2{8, -4, 9, bits_of<__nv_fp8_e5m2>},
    S8{8, -128, 256, low<8>}, U8{8, 0, 256, low<8>}, S4{4, -8, 16, low<4>}, U4{4, 0, 16, low<4>}, B{1, 0, 2, low<1>};

int element(const Type &type, int matrix, int line, int k) {
  return int(((matrix * 64 + line) * 256 + k) * 2654435761u >> 13) % type.count + type.least;
}

Warp *warp;

void run(void (*kernel)(Warp *)) {
  for (int lane = 0; lane < 32; lane++)
    for (int i = 0; i < 8; i++) warp->c[lane][i] = lane * 8 + i;
  kernel<<<1, 32>>>(warp);
  CHECK(cudaDeviceSynchronize());
}

// A lane holds neighbouring elements of the line `lane / 4`, and for A of the line eight below too.
void compare(const char *name, void (*kernel)(Warp *), int m, int depth, const Type &a, const Type &b) {
  *warp = {};
  const int run_length = a.bits < 32 ? 32 / a.bits : 1;
  for (int k = 0; k < depth; k++) {
    const int share = k / run_length % 4, part = k / run_length / 4, shift = k % run_length * a.bits;
    for (int row = 0; row < m; row++) warp->a[row % 8 * 4 + share][part * m / 8 + row / 8] |= a.encode(element(a, 0, row, k)) << shift;
    for (int column = 0; column < 8; column++) warp->b[column * 4 + share][part] |= b.encode(element(b, 1, column, k)) << shift;
  }
  run(kernel);
  for (int lane = 0; lane < 32; lane++)
    for (int i = 0; i < m / 4; i++) {
      int sum = lane * 8 + i;
      for (int k = 0; k < depth; k++) sum += element(a, 0, lane / 4 + i / 2 * 8, k) * element(b, 1, lane % 4 * 2 + i % 2, k);
      if (warp->d[lane][i] != sum) printf("%s: %g in lane %d at %d, not %d\n", name, warp->d[lane][i], lane, i, sum), exit(1);
    }
}
#define COMPARE(kernel, ...) compare(#kernel, kernel, __VA_ARGS__)

// With halves, m8n8k4 is four products. Lanes 4p to 4p + 3 and those 16 above hold product p.
void compare_four_products() {
  *warp = {};
  for (int lane = 0; lane < 32; lane++)
    for (int k = 0; k < 4; k++) {
      const int product = lane / 4 % 4, line = lane % 4 + lane / 16 * 4;
      warp->a[lane][k / 2] |= F16.encode(element(F16, product, line, k)) << k % 2 * 16;
      warp->b[lane][k / 2] |= F16.encode(element(F16, 4 + product, line, k)) << k % 2 * 16;
    }
  run(f16_m8);
  for (int lane = 0; lane < 32; lane++)
    for (int i = 0; i < 8; i++) {
      const int product = lane / 4 % 4, row = (lane & 1) + (i & 2) + lane / 16 * 4, column = (i & 4) + (lane & 2) + (i & 1);
      int sum = lane * 8 + i;
      for (int k = 0; k < 4; k++) sum += element(F16, product, row, k) * element(F16, 4 + product, column, k);
      ENSURE(warp->d[lane][i] == sum);
    }
}

// Lane l gets the elements (2 (l % 4), l / 4) and the one below it.
__global__ void transpose(unsigned *words) { asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(words[threadIdx.x])); }

int main() {
  CHECK(cudaMallocManaged(&warp, sizeof *warp));
  COMPARE(f16_k8, 16, 8, F16, F16);
  COMPARE(f16_k16, 16, 16, F16, F16);
  COMPARE(bf16_k8, 16, 8, BF16, BF16);
  COMPARE(bf16_k16, 16, 16, BF16, BF16);
  COMPARE(tf32_k4, 16, 4, TF32, TF32);
  COMPARE(tf32_k8, 16, 8, TF32, TF32);
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  // The CPU device takes on 8.9. An older card has no such instruction.
  if (10 * device.major + device.minor >= 89) COMPARE(fp8_k32, 16, 32, E4M3, E5M2);
  COMPARE(s8_k16, 16, 16, S8, U8);
  COMPARE(s8_k32, 16, 32, U8, S8);
  COMPARE(s4_k32, 16, 32, S4, U4);
  COMPARE(s4_k64, 16, 64, U4, S4);
  COMPARE(b1_k128, 16, 128, B, B);
  COMPARE(b1_k256, 16, 256, B, B);
  COMPARE(s8_m8, 8, 16, S8, S8);
  COMPARE(f64_m8, 8, 4, F64, F64);
  compare_four_products();

  auto *elements = reinterpret_cast<unsigned short *>(warp);
  for (int i = 0; i < 64; i++) elements[i] = i;
  transpose<<<1, 32>>>(reinterpret_cast<unsigned *>(warp));
  CHECK(cudaDeviceSynchronize());
  for (int i = 0; i < 64; i++) ENSURE(elements[i] == i % 8 * 8 + i / 8);
}
