// What the cases in this folder share. One that prints nothing has passed.
#pragma once

#include <hip/hip_runtime.h>

#include "../runtime/check.h"

typedef unsigned long long u64;

// The lowest line at which a thread found something wrong.
__device__ unsigned failed_line = ~0u;
#define REQUIRE(...) ((__VA_ARGS__) ? void() : void(atomicMin(&failed_line, __LINE__)))

inline int conclude() {
  unsigned line;
  CHECK(hipGetLastError());
  CHECK(hipMemcpyFromSymbol(&line, HIP_SYMBOL(failed_line), sizeof line));
  if (line != ~0u) printf("line %u does not hold\n", line);
  return line != ~0u;
}
