// Every atomic function for each type and scope, the loads and stores with cache hints, and the
// address spaces.
// stdout: atomics: ok
// stdout: contention: ok
// stdout: hints: ok

#include <cuda_bf16.h>

#include "check.h"

// Each thread has cells of its own, so that the results do not depend on the order of threads.
struct Cell {
  u64 a, b;
  uint4 *global;

  // Mixes what the function returned with what it left behind.
  template <class T, class Function> __device__ u64 apply(Function function) const {
    T *cell = reinterpret_cast<T *>(global);
    *cell = operand<T>(a);
    T old = function(cell, operand<T>(b));
    return both(old, *cell);
  }
  template <class T> static __host__ __device__ u64 both(T old, T now) {
    return mix(result(old)) ^ result(now);
  }
  template <class T> static __host__ __device__ T operand(u64 n) { return T(i64(n)); }

  __device__ u64 vector_add() const {
    float4 *cell = reinterpret_cast<float4 *>(global);
    *cell = make_float4(1, 2, 3, 4);
    float4 old = atomicAdd(cell, make_float4(10, 20, 30, 40));
    float2 later = atomicAdd_system(reinterpret_cast<float2 *>(cell), make_float2(100, 200));
    return old.w + later.y + cell->x + cell->y + cell->z + cell->w;
  }

  // Stores a pattern and loads it back, with the bytes behind it, which must be left alone.
  template <class T, class Store, class Load> __device__ u64 copied(Store store, Load load) const {
    unsigned char bytes[32];
    for (int i = 0; i < 32; i++) bytes[i] = mix(a + i);
    T pattern;
    memcpy(&pattern, bytes, sizeof pattern);
    global[0] = global[1] = make_uint4(0, 0, 0, 0);
    store(reinterpret_cast<T *>(global), pattern);
    memcpy(bytes, global, sizeof bytes);
    pattern = load(reinterpret_cast<const T *>(global));
    memcpy(bytes, &pattern, sizeof pattern);
    u64 digest = 0;
    for (int i = 0; i < 32; i++) digest += mix(i) * bytes[i];
    return digest;
  }

  // The third cell holds `a` and `b`, and no kernel writes it.
  template <class T> __device__ u64 read_only() const {
    T value = __ldg(reinterpret_cast<const T *>(global + 2));
    u64 words[2] = {};
    memcpy(words, &value, sizeof value);
    return words[0] + mix(words[1]);
  }
  u64 first_bytes(int count) const {
    return (count < 8 ? a & ((1ull << 8 * count) - 1) : a) + mix(count > 8 ? b : 0);
  }
};

#define SCOPED(X, name, T, arguments, updated)              \
  X(apply<T>([&](T *cell, T q) { return name arguments; }), \
    ([&](T p, T q) { return both<T>(p, updated); }(operand<T>(a), operand<T>(b))))
#define SCOPES(X, name, ...)           \
  SCOPED(X, name, __VA_ARGS__)         \
  SCOPED(X, name##_block, __VA_ARGS__) \
  SCOPED(X, name##_system, __VA_ARGS__)
#define ATOMIC(X, name, T, updated) SCOPES(X, name, T, (cell, q), updated)
#define INTEGERS(X, name, updated) \
  ATOMIC(X, name, int, updated) ATOMIC(X, name, unsigned, updated) ATOMIC(X, name, u64, updated)
#define ALL_INTEGERS(X, name, updated) INTEGERS(X, name, updated) ATOMIC(X, name, i64, updated)
#define SWAP(X, T) SCOPES(X, atomicCAS, T, (cell, q, T(77)), p == q ? 77 : p)

#define ATOMICS(X)                                                                      \
  INTEGERS(X, atomicAdd, u64(p) + q) ATOMIC(X, atomicAdd, float, p + q)                 \
  ATOMIC(X, atomicAdd, double, p + q)                                                   \
  ATOMIC(X, atomicSub, int, u64(p) - q) ATOMIC(X, atomicSub, unsigned, p - q)           \
  INTEGERS(X, atomicExch, q) ATOMIC(X, atomicExch, float, q)                            \
  ALL_INTEGERS(X, atomicMin, std::min(p, q)) ALL_INTEGERS(X, atomicMax, std::max(p, q)) \
  ALL_INTEGERS(X, atomicAnd, p & q) ALL_INTEGERS(X, atomicOr, p | q)                    \
  ALL_INTEGERS(X, atomicXor, p ^ q) ATOMIC(X, atomicInc, unsigned, p >= q ? 0 : p + 1)  \
  ATOMIC(X, atomicDec, unsigned, p == 0 || p > q ? q : p - 1)                           \
  SWAP(X, int) SWAP(X, unsigned) SWAP(X, u64) SWAP(X, uint16_t)                         \
  X(vector_add(), 4 + 22 + 111 + 222 + 33 + 44)
FAMILY(Atomics, Cell, ATOMICS);

#define COPY(X, T, store, load)                                                    \
  X(copied<T>([](T *p, T v) { store(p, v); }, [](const T *p) { return load(p); }), \
    SUM(sizeof(T), mix(i) * uint8_t(mix(a + i))))
#define LDG(X, T) X(read_only<T>(), first_bytes(sizeof(T)))
#define LDG_VECTORS(X, name) LDG(X, name##2) LDG(X, u##name##2)

__constant__ int constant_cell = 7;

__device__ unsigned spaces_of(const void *p) {
  return __isGlobal(p) + 2 * __isShared(p) + 4 * __isConstant(p) + 8 * __isLocal(p);
}
__device__ unsigned spaces_of_shared_and_local() {
  __shared__ int shared_cells[2];
  int local_cell = 0;
  size_t offset = __cvta_generic_to_shared(shared_cells);
  bool round_trip = __cvta_shared_to_generic(offset + 4) == &shared_cells[1];
  return round_trip ? spaces_of(shared_cells) * 16 + spaces_of(&local_cell) : 0;
}

#define HINTS(X)                                                                                  \
  COPY(X, char, __stwb, __ldca) COPY(X, half, __stcg, __ldcg) COPY(X, float, __stcs, __ldcs)      \
  COPY(X, double, __stwt, __ldlu) COPY(X, float4, __stcg, __ldcv) COPY(X, short3, __stcs, __ldcg) \
  COPY(X, double4, __stwb, __ldcs)                                                                \
  LDG(X, char) LDG(X, int8_t) LDG(X, uint8_t) LDG(X, short) LDG(X, uint16_t) LDG(X, int)          \
  LDG(X, unsigned) LDG(X, int64_t) LDG(X, uint64_t) LDG(X, i64) LDG(X, u64) LDG(X, float)         \
  LDG(X, double) LDG_VECTORS(X, char) LDG_VECTORS(X, short) LDG_VECTORS(X, int)                   \
  LDG_VECTORS(X, long) LDG_VECTORS(X, longlong) LDG(X, char4) LDG(X, uchar4) LDG(X, short4)       \
  LDG(X, ushort4) LDG(X, int4) LDG(X, uint4) LDG(X, float2) LDG(X, float4) LDG(X, double2)        \
  LDG(X, half) LDG(X, half2) LDG(X, nv_bfloat16) LDG(X, nv_bfloat162)                             \
  X(spaces_of(global), 1) X(spaces_of(&constant_cell) & ~1, 4)                                    \
  X(spaces_of_shared_and_local(), 0x28)
FAMILY(Hints, Cell, HINTS);

struct Totals {
  half2 halves;
  nv_bfloat162 bfloats;
  int lock, guarded;
};

// The lock has no fence, so only the headers keep the compiler from moving the sum out of it.
__global__ void contend(Totals *totals) {
  atomicAdd(&totals->halves, half2(1, 2));
  atomicAdd(&totals->bfloats, nv_bfloat162(2, 1));
  for (int round = 0; round < 2; round++) {
    while (atomicCAS(&totals->lock, 0, 1) != 0) __nanosleep(10);
    totals->guarded += 1;
    atomicExch(&totals->lock, 0);
  }
}

int main() {
  std::vector<u64> values = {0, 1, 2, 77, 0x7fffffff, 0x80000000, ~0ull, 1ull << 63, 1ull << 32};
  for (int i = 0; i < 7; i++) values.push_back(mix(i));
  std::vector<Cell> cells;
  std::vector<ulonglong2> memory;
  for (u64 a : values)
    for (u64 b : values) {
      cells.push_back({a, b, nullptr});
      memory.insert(memory.end(), 3, make_ulonglong2(a, b));
    }
  REQUIRE(cells.size() == kBlock);
  uint4 *global = reinterpret_cast<uint4 *>(upload(memory));
  for (int i = 0; i < kBlock; i++) cells[i].global = global + 3 * i;
  check<Atomics>("atomics", cells);

  Totals *totals = upload(std::vector<Totals>(1));
  contend<<<1, 96>>>(totals);
  Totals got = download(totals, 1)[0];
  REQUIRE(got.halves == half2(96, 192) && got.bfloats == nv_bfloat162(192, 96));
  REQUIRE(got.guarded == 192);
  printf("contention: ok\n");

  check<Hints>("hints", cells);
}
