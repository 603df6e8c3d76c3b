// Every half converts to the nearest 8-bit float, with ties to even, on the host and on the device.
#include <cuda_fp8.h>

#include <cmath>

#include "../runtime/check.h"

__global__ void narrow(unsigned char *out, __nv_saturation_t limit, __nv_fp8_interpretation_t format) {
  const unsigned short bits = blockIdx.x * blockDim.x + threadIdx.x;
  out[bits] = __nv_cvt_halfraw_to_fp8({bits}, limit, format);
}

// As if the format had no top.
double value_of(int code, int digits) {
  const int exponent = code >> digits, fraction = code & ((1 << digits) - 1), bias = digits == 2 ? 15 : 7;
  return ldexp(exponent ? fraction + (1 << digits) : fraction, (exponent ? exponent : 1) - bias - digits);
}

int main() {
  unsigned char *out;
  CHECK(cudaMallocManaged(&out, 1 << 16));
  for (auto format : {__NV_E4M3, __NV_E5M2})
    for (auto limit : {__NV_NOSAT, __NV_SATFINITE}) {
      const int digits = format == __NV_E5M2 ? 2 : 3, largest = format == __NV_E5M2 ? 0x7b : 0x7e;
      narrow<<<256, 256>>>(out, limit, format);
      CHECK(cudaDeviceSynchronize());
      for (int bits = 0, code = 0; bits <= 0x7c00; bits++) {
        const double x = __half2float(__ushort_as_half(bits));
        while (code <= largest) {
          const double middle = (value_of(code, digits) + value_of(code + 1, digits)) / 2;
          if (x < middle || (x == middle && code % 2 == 0)) break;
          code++;
        }
        const int wanted = limit == __NV_SATFINITE && code > largest ? largest : code;
        ENSURE(out[bits] == wanted && out[bits | 0x8000] == (wanted | 0x80));
        ENSURE(__nv_cvt_double_to_fp8(x, limit, format) == wanted);
      }
      ENSURE(out[0x7e00] == 0x7f);
      for (int code = 0; code <= largest; code++) ENSURE(__half2float(__nv_cvt_fp8_to_halfraw(code, format)) == value_of(code, digits));
    }
  ENSURE(float(__nv_fp8_e4m3(1000)) == 448 && int(__nv_fp8_e5m2(-3.4f)) == -3);
  const float4 back(__nv_fp8x4_e4m3(make_float4(1, -2, 0.5f, 17)));
  ENSURE(back.x == 1 && back.y == -2 && back.z == 0.5f && back.w == 16);
}
