
// Hides that a compared value is also one of those to choose from. clang would turn `x < 0 ? x : 0`
// into PTX's `min`, which takes -0 to be less than 0.
static __device__ float __offramp_opaque(float x) { asm("" : "+f"(x)); return x; }
static __device__ double __offramp_opaque(double x) { asm("" : "+d"(x)); return x; }

// Where C leaves the sign of a zero or a NaN open, these give what the host's code gives.
template <class T> static __device__ T __offramp_host_fmin(T a, T b) {
  return __offramp_opaque(b) < a || a != a ? b : a;
}
template <class T> static __device__ T __offramp_host_fmax(T a, T b) {
  return __offramp_opaque(b) > a || a != a ? b : a;
}
template <class T> static __device__ T __offramp_or_invalid(T result, T a, T b) {
  return result == result ? result : a != a || b != b ? a + b : -(T)__builtin_nan("");
}
template <class T> static __device__ T __offramp_host_fmod(T a, T b) {
  return __offramp_or_invalid(fmod(a, b), a, b);
}
template <class T> static __device__ T __offramp_host_remainder(T a, T b) {
  return __offramp_or_invalid(remainder(a, b), a, b);
}

// clang would fold a product of constants, where the original fuses that of its variables with a sum.
template <class T> static __device__ T __offramp_variable(T x) { return x; }

template <class T>
static __device__ bool __offramp_reaches(const T *first, long count, unsigned long start, unsigned long bytes) {
  const unsigned long last_byte = count * sizeof(T) - 1;
  return (unsigned long)first + (last_byte - start) < bytes + last_byte;
}

// Keeps an element's first value. The copies are followed by a byte for each that says it is there.
template <class T>
static __device__ T &__offramp_save(T *row, long at, char *copies, unsigned long start, unsigned long bytes) {
  const long number = (long)((unsigned long)row - start) / (long)sizeof(T) + at;
  if (bytes && !copies[bytes + number]) copies[bytes + number] = 1, ((T *)copies)[number] = row[at];
  return row[at];
}

// A thread's share of a reduction. `Combine` is commutative, and `identity` changes nothing.
template <class T, class Combine> struct __offramp_partial {
  using Bits = decltype(__builtin_choose_expr(sizeof(T) == 8, 0ull, 0u));
  const T identity;
  const Combine combine;
  T value = identity;
  // Whether the order would matter to a minimum or maximum, as it does to NaNs and two kinds of zero.
  bool is_odd = false;

  __device__ static bool is_unordered(T x) { return (x != x) | (__builtin_bit_cast(Bits, x) == (Bits)1 << (8 * sizeof(T) - 1)); }
  __device__ void add(T term) { value = combine(value, term); }
  __device__ void add_ordered(T term) { is_odd |= is_unordered(term) | (term == identity), add(term); }

  template <bool is_warp> __device__ void add_to(T *total, int *reason = nullptr) {
    if (is_odd && !*reason) *reason = __offramp_order_matters;
    for (int step = 16; is_warp && step > 0; step /= 2) add(__shfl_xor_sync(~0u, value, step));
    if (threadIdx.x != 0 || __builtin_bit_cast(Bits, value) == __builtin_bit_cast(Bits, identity)) return;
    for (Bits seen = *(volatile Bits *)total, expected = ~seen; seen != expected;) {
      const T before = __builtin_bit_cast(T, expected = seen);
      if (reason && is_unordered(before)) return void(*reason = __offramp_order_matters);
      seen = atomicCAS((Bits *)total, expected, __builtin_bit_cast(Bits, combine(before, value)));
    }
  }
};
template <class T, class Combine>
static __device__ __offramp_partial<T, Combine> __offramp_reduction(T identity, Combine combine) {
  return {identity, combine};
}
