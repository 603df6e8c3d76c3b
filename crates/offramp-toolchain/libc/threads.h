// What each thread has of its own, and what the compiler's edits in src/ir/program call.
#pragma once

#include "common.h"

typedef struct Handler Handler;

// A variable-length array, or another that is kept off the stack.
typedef struct Local {
  struct Local *earlier;
} Local;

// A `jmp_buf`.
typedef struct {
  // Where `setjmp`'s result goes. It is in the frame to come back to, and so identifies that.
  int *result;
  int site;
  size_t locals;
} Target;

// The runtime zeroes THREAD_STATE_BYTES for each.
typedef struct {
  // Not null while `longjmp` unwinds. offramp_ptx::add_unwinding reads it here.
  _Alignas(64) int *jump_result;
  int jump_site, jump_value, error;
  Local *newest_local;
  size_t locals;
  // The destructors of its thread-local variables.
  Handler *handlers;
} Thread;

_Static_assert(sizeof(Thread) == 64, "");

Thread *__offramp_threads;
static size_t thread_count;

static uint64_t thread_number(void) {
  return (uint64_t)__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}

static Thread *self(void) { return __offramp_threads + thread_number(); }

int *__errno_location(void) { return &self()->error; }
void __offramp_set_errno(int number) { errno = number; }

__attribute__((noinline, noreturn)) static void fail(const char *message) {
  fputs(message, stderr);
  abort();
}

// Room for `count` things after `before` bytes.
static char *allocate_array(size_t before, size_t count, size_t size, size_t alignment) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || __builtin_add_overflow(bytes, before, &bytes)) return NULL;
  return __offramp_aligned_alloc(alignment, bytes);
}

void __offramp_lock(Lock *lock) {
  for (uint64_t own = thread_number() + 1, owner; (owner = __atomic_load_n(&lock->owner, __ATOMIC_RELAXED)) != own; relax())
    if (!owner && __atomic_compare_exchange_n(&lock->owner, &owner, own, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) break;
  lock->depth++;
}

void __offramp_unlock(Lock *lock) {
  if (--lock->depth == 0) __atomic_store_n(&lock->owner, 0, __ATOMIC_RELEASE);
}

typedef struct {
  char *first;
  size_t stride;
} Copies;

void __offramp_copy_for_threads(Copies *copies, const void *model, size_t size, size_t alignment) {
  // Files may share a variable.
  if (copies->first) return;
  copies->stride = (size + alignment - 1) & -alignment;
  copies->first = allocate_array(0, thread_count, copies->stride, alignment);
  if (!copies->first) fail("there is no memory for the thread-local variables\n");
  for (size_t i = 0; i < thread_count; i++) memcpy(copies->first + i * copies->stride, model, size);
}

void *__offramp_stack_allocate(size_t count, size_t size, size_t alignment) {
  size_t before = alignment > 16 ? alignment : 16;
  Local *local = (Local *)allocate_array(before, count, size, before);
  if (!local) fail("there is no memory for a local array\n");
  local->earlier = self()->newest_local;
  self()->newest_local = local, self()->locals++;
  return (char *)local + before;
}

void *__offramp_stack_save(void) { return (void *)self()->locals; }

__attribute__((noinline)) void __offramp_stack_restore(void *saved) {
  for (Thread *thread = self(); thread->locals > (size_t)saved; thread->locals--) {
    Local *local = thread->newest_local;
    thread->newest_local = local->earlier;
    free(local);
  }
}

void __offramp_setjmp(Target *target, int *result, int site) {
  *target = (Target){result, site, self()->locals};
  *result = 0;
}

// It returns, and so does each caller up to the target.
#define JUMPS(name)                                                       \
  PUBLIC void own_##name(Target *, int) __asm__(#name);                   \
  void own_##name(Target *target, int value) {                            \
    self()->jump_result = target->result;                                 \
    self()->jump_site = target->site, self()->jump_value = value ?: 1;    \
    __offramp_stack_restore((void *)target->locals);                      \
  }
JUMPS(longjmp)
JUMPS(_longjmp)
JUMPS(siglongjmp)

int __offramp_is_unwinding(void) { return self()->jump_result != NULL; }

// Which `setjmp` of this frame is the target, or zero.
int __offramp_landing(int *result) {
  if (self()->jump_result != result) return 0;
  self()->jump_result = NULL, *result = self()->jump_value;
  return self()->jump_site;
}
