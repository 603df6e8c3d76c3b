/* The interface to the runtime, which `loops/interface.rs` in offramp-runtime describes. */
struct __offramp_file { long version; const char *image; unsigned long image_bytes; void *state; };
struct __offramp_region { struct __offramp_file *file; const char *place; long least_cycles; void *state; };
enum {
  __offramp_read_first = 1, __offramp_gaps = 2, __offramp_uncertain = 4, __offramp_temporary = 8,
  __offramp_on_host = 16, __offramp_rows = 32, __offramp_guarded = 64, __offramp_verdict = 128,
  __offramp_undo = 256, __offramp_keep = 512
};
struct __offramp_row { char *host; long first, last; };
struct __offramp_array {
  const char *name;
  void *host;
  long element_bytes, flags, first, last, first_written, last_written;
  void *device;
};
struct __offramp_kernel {
  const char *name;
  long lanes, warps, warps_along_x, longest_walk;
  double launches, points[3], cycles, scalar_cycles;
};
struct __offramp_call {
  struct __offramp_array *arrays;
  long array_count;
  const struct __offramp_kernel *kernels;
  long kernel_count;
  double original_cycles;
};
void *__offrampLoopsBegin(struct __offramp_region *, const struct __offramp_call *);
void *__offrampLoopsBeginFastMath(struct __offramp_region *, const struct __offramp_call *);
void __offrampLoopsLaunch(void *run, long kernel, const long points[3][2], const void **arguments);
int __offrampLoopsEnd(void *run);
void __offrampLoopsHostEnd(struct __offramp_region *);
void __offrampLoopsFlush(void);
void *__offrampLoopsPeek(const void *address);

static int __offramp_refuse(struct __offramp_region *region) {
  __offrampLoopsBegin(region, 0);
  return 0;
}

/* The flags of an array whose elements are the members of one type in a structure. */
static long __offramp_member(long record, long type) { return record << 32 | type << 16; }

/* With `probes`, the address need not be mapped. */
static __inline__ void *__offramp_load(const void *address, int probes) {
  void *pointer;
  if (probes) return __offrampLoopsPeek(address);
  __builtin_memcpy(&pointer, address, sizeof pointer);
  return pointer;
}

static __inline__ unsigned long __offramp_vector_size(const char *vector, long element_bytes) {
  return ((char *)__offramp_load(vector + 8, 0) - (char *)__offramp_load(vector, 0)) / element_bytes;
}

static struct __offramp_row *__offramp_new_rows(struct __offramp_array *array) {
  const unsigned long count = array->last - array->first + 1;
  array->host = count >> 32 ? 0 : __builtin_malloc(count * sizeof(struct __offramp_row) + 1);
  return (struct __offramp_row *)array->host;
}

static void __offramp_free_rows(struct __offramp_row **rows) { __builtin_free(*rows); }

/* From the first byte that may be written to the last. */
struct __offramp_span { unsigned long start, bytes; };

static struct __offramp_span __offramp_written(const struct __offramp_array *array) {
  const struct __offramp_row whole = { (char *)array->host, array->first_written, array->last_written };
  const int has_rows = array->flags & __offramp_rows;
  const struct __offramp_row *row = has_rows ? (struct __offramp_row *)array->host : &whole;
  struct __offramp_span span = { -1ul, 0 };
  unsigned long end = 0;
  long left;
  for (left = has_rows ? array->last - array->first + 1 : 1; left > 0; left--, row++) {
    const unsigned long from = (unsigned long)row->host + (unsigned long)row->first * array->element_bytes;
    const unsigned long to = (unsigned long)row->host + (row->last + 1ul) * array->element_bytes;
    if (row->last < row->first) continue;
    if (from < span.start) span.start = from;
    if (to > end) end = to;
  }
  if (end) span.bytes = end - span.start;
  else span.start = 0;
  return span;
}

static void __offramp_cover(struct __offramp_array *copies, struct __offramp_span span) {
  copies->host = (void *)span.start;
  copies->last = span.bytes / copies->element_bytes - 1;
}

/* The bits of a scalar that may be written, or zero if it does not exist. */
static unsigned long __offramp_scalar(const struct __offramp_array *scalar) {
  const unsigned long address = (unsigned long)scalar->host;
  unsigned long bits = 0;
  if (scalar->last_written < 0) return 0;
  if (!(scalar->flags & __offramp_uncertain)) return __builtin_memcpy(&bits, scalar->host, scalar->element_bytes), bits;
  bits = (unsigned long)__offrampLoopsPeek((void *)(address & -8ul)) >> address % 8 * 8;
  return bits & -1ul >> (64 - 8 * scalar->element_bytes);
}

static void __offramp_restore(const struct __offramp_array *scalar, unsigned long before) {
  if (__offramp_scalar(scalar) != before) __builtin_memcpy(scalar->host, &before, scalar->element_bytes);
}

/* How many loops around this point leave arrays to their regions, and whether a device may have some. */
static __thread int __offramp_quiet_loops, __offramp_may_have_kept;

static long __offramp_keeps(void) {
  if (!__offramp_has_quiet_loops || !__offramp_quiet_loops) return 0;
  __offramp_may_have_kept = 1;
  return __offramp_keep;
}

/* Brings the host's arrays up to date until `__offramp_resume`, which takes the result. */
static __inline__ __attribute__((always_inline)) int __offramp_use_host(void) {
  const int outer = __offramp_has_quiet_loops ? __offramp_quiet_loops : 0;
  if (outer && __offramp_may_have_kept) __offramp_may_have_kept = 0, __offrampLoopsFlush();
  if (outer) __offramp_quiet_loops = 0;
  return outer;
}

static __inline__ __attribute__((always_inline)) void __offramp_resume(int outer) {
  if (outer) __offramp_quiet_loops = outer;
}

static __inline__ void __offramp_leave_quiet_loop(const int *outer) {
  if (!*outer) __offramp_use_host();
  __offramp_quiet_loops = *outer;
}

static long __offramp_offset(long row, long size, long column, int *overflows) {
  long offset;
  *overflows |= __builtin_mul_overflow(row, size, &offset);
  *overflows |= __builtin_add_overflow(offset, column, &offset);
  return offset;
}

/* Too large a product stays too large. */
static long __offramp_product(long a, long b) {
  long product;
  return __builtin_mul_overflow(a, b, &product) ? 0x7fffffffffffffff : product;
}
