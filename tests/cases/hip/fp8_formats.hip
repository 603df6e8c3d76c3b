// Every code of AMD's FNUZ formats has the value that its fields give, and converts back to itself.

#include "check.h"

#include <hip/hip_fp8.h>

template <class T>
__global__ void round_trip(float *values, int *codes) {
  T number;
  number.__x = threadIdx.x;
  values[threadIdx.x] = number;
  codes[threadIdx.x] = T(values[threadIdx.x]).__x;
}

template <class T>
void check(int digits, int bias, float largest) {
  float *values;
  int *codes;
  hipMallocManaged(&values, 256 * sizeof(float));
  hipMallocManaged(&codes, 256 * sizeof(int));
  round_trip<T><<<1, 256>>>(values, codes);
  ENSURE(hipDeviceSynchronize() == hipSuccess);
  for (int code = 0; code < 256; code++) {
    int exponent = (code & 127) >> digits, fraction = code % (1 << digits);
    float size = exponent ? ldexpf((1 << digits) + fraction, exponent - bias - digits)
                : ldexpf(fraction, 1 - bias - digits);
    ENSURE(code == 128 ? values[code] != values[code] : values[code] == (code > 128 ? -size : size));
    ENSURE(codes[code] == code);
  }
  ENSURE(float(T(1e9f)) == largest && T(-1e-20f).__x == 0);
  ENSURE(__hip_cvt_float_to_fp8(1e9f, __HIP_NOSAT, T::__default_interpret) == 0x80);
}

int main() {
  check<__hip_fp8_e4m3_fnuz>(3, 8, 240);
  check<__hip_fp8_e5m2_fnuz>(2, 16, 57344);
  ENSURE(float(__hip_fp8_e4m3(1e9f)) == 448);
}
